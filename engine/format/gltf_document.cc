#include "engine/format/gltf_document.h"

#include <algorithm>
#include <string>

#include "engine/core/text.h"
#include "engine/format/encoding.h"
#include "engine/format/glb.h"

namespace posed::gltf {
namespace {

constexpr size_t kMaxRequiredExtensions = 256;

constexpr std::string_view kReadExtensions[] = {"EXT_meshopt_compression",
                                                "KHR_meshopt_compression", "KHR_animation_pointer"};

// Words in the names of extensions that move no node, as in KHR_materials_unlit.
constexpr std::string_view kHarmlessWords[] = {
    "_material",  "_texture",    "_image",         "_light",       "_mesh_",   "_primitive",
    "_technique", "_gaussian",   "_camera",        "_audio",       "_physics", "_collision",
    "_xmp",       "_visibility", "_selectability", "_hoverability"};

Status CheckVersion(const Json& root) {
  const Json version = root["asset"]["version"];
  // Files of version 1 often state none, but they key their nodes by name.
  const bool keyed_by_name = !root["nodes"].Count() && !root["scenes"].Count();
  const Result<std::string_view> text = version.Text();
  const bool one = text ? text->starts_with("1") : version.Whole() == 1U || keyed_by_name;
  if (one) return Invalid("it is glTF 1.0, which is not read: convert it to glTF 2.0");
  if (text && !text->starts_with("2")) {
    return version.Refuse("glTF {} is not read: convert it to glTF 2.0", Quoted(*text));
  }
  if (!version.present() && !root["nodes"].present()) {
    return Invalid("it is JSON, but not glTF: it has neither asset.version nor nodes");
  }
  return {};
}

// Whether any item of `array` has the extension.
bool Extends(std::string_view extension, const Json& array) {
  for (size_t i = 0, count = array.Count().value_or(0); i < count; ++i) {
    if (array[i]["extensions"][extension].present()) return true;
  }
  return false;
}

// An extension with a name that tells nothing is judged by where it is used.
bool IsAboutLooks(std::string_view extension, const Json& root) {
  const auto named = [&](std::string_view word) {
    return extension.find(word) != std::string_view::npos;
  };
  if (std::ranges::any_of(kHarmlessWords, named)) return true;
  for (const char* array : {"buffers", "bufferViews", "accessors", "skins", "animations"}) {
    if (Extends(extension, root[array])) return false;
  }
  for (const char* array : {"materials", "textures", "images", "samplers", "meshes", "cameras"}) {
    if (Extends(extension, root[array])) return true;
  }
  const Json meshes = root["meshes"];
  for (size_t i = 0, count = meshes.Count().value_or(0); i < count; ++i) {
    if (Extends(extension, meshes[i]["primitives"])) return true;
  }
  return false;
}

Status CheckExtensions(const Json& root) {
  const Json required = root["extensionsRequired"];
  const size_t count = POSED_TRY(required.Count());
  if (count > kMaxRequiredExtensions) {
    return OverLimit("{}: {} are more than the limit of {}", required.place(), count,
                     kMaxRequiredExtensions);
  }
  for (size_t i = 0; i < count; ++i) {
    const std::string_view name = POSED_TRY(required[i].Text());
    if (std::ranges::count(kReadExtensions, name) == 0 && !IsAboutLooks(name, root)) {
      return required[i].Refuse("the extension {} is not supported: export the file without it",
                                Quoted(name));
    }
  }
  return {};
}

}  // namespace

Result<Json> Document::Follow(const Json& index, std::string_view array) const {
  const Json items = root[array];
  const size_t count = POSED_TRY(items.Count());
  return items[POSED_TRY(index.Index(count, array))];
}

Result<Document> ParseDocument(std::string_view bytes, Warnings& warnings) {
  Chunks chunks{bytes};
  if (IsGlb(bytes)) chunks = POSED_TRY(SplitGlb(bytes, warnings));
  const Json root = POSED_TRY(Json::Parse(format::DecodeText(chunks.json)));
  POSED_TRY(CheckVersion(root));
  POSED_TRY(CheckExtensions(root));
  return Document{root, chunks.binary};
}

}  // namespace posed::gltf

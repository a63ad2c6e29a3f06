#include "engine/format/detect.h"

#include <string>

#include "engine/core/text.h"
#include "engine/format/encoding.h"
#include "engine/format/glb.h"

namespace posed::format {
namespace {

constexpr size_t kHeadBytes = 4096;

// Files that people mistake for ones that can be imported.
struct Stranger {
  std::string_view start;
  std::string_view verdict;
};

constexpr std::string_view kFbx = "it is an FBX file, which is not read: export it as glTF";
constexpr std::string_view kWebPage = "it is a web page: download the raw file instead";

constexpr Stranger kStrangers[] = {
    {"Kaydara FBX", kFbx},
    {"; FBX", kFbx},
    {"FBXHeaderExtension", kFbx},
    {"BLENDER", "it is a Blender file, which is not read: export it as glTF"},
    {"%YAML 1.1\n%TAG !u!", "it is a Unity file, which is not read: export it as glTF"},
    {"<!DOCTYPE html", kWebPage},
    {"<html", kWebPage},
    {"PK\x03\x04", "it is a zip archive: unpack it first"},
    {"\x1f\xc2\x8b", "it is compressed with gzip: unpack it first"},  // 1f 8b, once decoded.
};

std::string Extension(std::string_view path) {
  const size_t dot = path.rfind('.');
  return dot == std::string_view::npos ? "" : Lowercase(path.substr(dot));
}

}  // namespace

Result<Kind> Detect(std::string_view path, std::string_view bytes) {
  if (gltf::IsGlb(bytes)) return Kind::kGltf;
  POSED_TRY(CheckNotLfsPointer(bytes));
  const std::string decoded = DecodeText(bytes.substr(0, kHeadBytes));
  const std::string_view head = Trim(decoded);
  if (head.empty() && bytes.size() <= kHeadBytes) return Invalid("the file is empty");
  if (KindByExtension(path) == Kind::kCharacter) return Kind::kCharacter;
  if (head.starts_with('{')) return Kind::kGltf;
  if (StartsWithAnyCase(head, "HIERARCHY") || StartsWithAnyCase(head, "ROOT")) return Kind::kBvh;
  if (head.starts_with("animation:")) return Kind::kTml;
  for (const Stranger& stranger : kStrangers) {
    if (StartsWithAnyCase(head, stranger.start)) return Invalid("{}", stranger.verdict);
  }

  const std::string extension = Extension(path);
  if (extension == ".fbx") return Invalid("{}", kFbx);
  if (extension == ".glb") return Invalid("it does not start with 'glTF', as a GLB file must");
  if (const std::optional<Kind> kind = KindByExtension(path)) return *kind;
  return Invalid("it is not a glTF, GLB, BVH or TML file: export it as one of those");
}

std::optional<Kind> KindByExtension(std::string_view path) {
  const std::string extension = Extension(path);
  if (extension == ".gltf" || extension == ".glb") return Kind::kGltf;
  if (extension == ".bvh") return Kind::kBvh;
  if (extension == ".anim") return Kind::kTml;
  if (extension == ".yaml" || extension == ".yml") return Kind::kCharacter;
  return std::nullopt;
}

Status CheckNotLfsPointer(std::string_view bytes) {
  if (!bytes.starts_with("version https://git-lfs.")) return {};
  return Invalid("it is a Git LFS pointer, not the file itself: run `git lfs pull`");
}

}  // namespace posed::format

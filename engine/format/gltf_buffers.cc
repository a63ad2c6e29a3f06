#include "engine/format/gltf_buffers.h"

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/detect.h"
#include "engine/format/meshopt.h"
#include "engine/format/uri.h"

namespace posed::gltf {
namespace {

// What either meshopt extension says about a buffer or a view.
Json Compression(const Json& item) {
  Json ratified = item["extensions"]["KHR_meshopt_compression"];
  return ratified.present() ? ratified : item["extensions"]["EXT_meshopt_compression"];
}

// A fallback buffer repeats the compressed views for readers that cannot decode them.
bool IsFallback(const Json& buffer) {
  return Compression(buffer)["fallback"].Flag(false).value_or(false);
}

std::string Fold(std::string_view path) { return Lowercase(format::NormalizePath(path)); }

Result<std::string_view> FindFile(std::string_view uri, const FileSet& set,
                                  const std::string& folder,
                                  const std::multimap<std::string, std::string_view>& folded) {
  const std::vector<std::string> paths = POSED_TRY(format::PathsOfUri(uri));
  for (const std::string& path : paths) {
    std::string_view bytes;
    if (const auto exact = set.files.find(folder + path); exact != set.files.end()) {
      bytes = exact->second;
    } else if (const std::string key = Fold(folder + path); folded.count(key) == 1) {
      bytes = folded.find(key)->second;
    } else {
      continue;
    }
    POSED_TRY(Within(Quoted(path), format::CheckNotLfsPointer(bytes)));
    return bytes;
  }
  return NotFound("{} is missing: keep it with the file that names it", Quoted(paths.front()));
}

}  // namespace

Result<Buffers> Buffers::Open(const Document& document, const FileSet& set, std::string_view path,
                              Warnings& warnings) {
  FoldedPaths folded;
  for (const auto& [name, bytes] : set.files) folded.emplace(Fold(name), bytes);
  const std::string folder(path.substr(0, path.find_last_of("/\\") + 1));

  Buffers opened(document);
  const Json buffers = document.root["buffers"];
  for (size_t i = 0, count = POSED_TRY(buffers.Count()); i < count; ++i) {
    POSED_TRY(opened.AddBuffer(buffers[i], set, folder, folded));
    const std::optional<std::string_view>& bytes = opened.buffers_.back();
    if (!bytes) continue;
    const size_t stated = POSED_TRY(buffers[i]["byteLength"].Whole(bytes->size()));
    if (stated > bytes->size() || stated + 3 < bytes->size()) {  // Up to three may be padding.
      warnings.Add(buffers[i].place(), "byteLength is {}, but there are {} bytes", stated,
                   bytes->size());
    }
  }
  const Json views = document.root["bufferViews"];
  for (size_t i = 0, count = POSED_TRY(views.Count()); i < count; ++i) {
    POSED_TRY(opened.AddView(views[i]));
  }
  return opened;
}

Status Buffers::AddBuffer(const Json& buffer, const FileSet& set, const std::string& folder,
                          const FoldedPaths& folded) {
  const Json uri = buffer["uri"];
  const std::string_view text = POSED_TRY(uri.Text(""));
  std::optional<std::string_view> bytes;
  if (format::IsDataUri(text)) {
    bytes = decoded_.emplace_back(POSED_TRY(Within(uri.place(), format::DecodeDataUri(text))));
  } else if (IsFallback(buffer)) {
    bytes = std::nullopt;
  } else if (!text.empty()) {
    bytes = POSED_TRY(Within(uri.place(), FindFile(text, set, folder, folded)));
  } else if (buffers_.empty()) {
    bytes = document_->binary_chunk;
  }
  buffers_.push_back(bytes);
  return {};
}

Status Buffers::AddView(const Json& view) {
  const Json compression = Compression(view);
  const Json& source = compression.present() ? compression : view;
  const size_t index = POSED_TRY(source["buffer"].Index(buffers_.size(), "buffers"));
  const size_t offset = POSED_TRY(source["byteOffset"].Whole(0));
  const size_t length = POSED_TRY(source["byteLength"].Whole());
  const std::optional<std::string_view>& buffer = buffers_[index];
  if (!buffer) {
    return source.Refuse("buffers[{}] has no uri and no binary chunk: is the file truncated?",
                         index);
  }
  if (offset + length > buffer->size()) {
    const std::string_view uri = document_->root["buffers"][index]["uri"].Text("").value_or("");
    return source.Refuse(
        "it ends at byte {}, but buffers[{}]{} has {}: the buffer is truncated", offset + length,
        index, uri.empty() || format::IsDataUri(uri) ? "" : " " + Quoted(uri), buffer->size());
  }
  views_.push_back({{buffer->substr(offset, length), POSED_TRY(view["byteStride"].Whole(0))},
                    compression.present()});
  return {};
}

Result<View> Buffers::Follow(const Json& index) {
  const size_t i = POSED_TRY(index.Index(views_.size(), "bufferViews"));
  Slot& slot = views_[i];
  if (slot.compressed) POSED_TRY(Decompress(Compression(document_->root["bufferViews"][i]), slot));
  return slot.view;
}

Status Buffers::Decompress(const Json& compression, Slot& slot) {
  const MeshoptLayout layout{.count = POSED_TRY(compression["count"].Whole()),
                             .stride = POSED_TRY(compression["byteStride"].Whole()),
                             .mode = POSED_TRY(compression["mode"].Text()),
                             .filter = POSED_TRY(compression["filter"].Text("NONE"))};
  if (layout.stride > 0 &&
      layout.count > (limits::kAssetBytes - decompressed_bytes_) / layout.stride) {
    return OverLimit("{}: {} elements of {} bytes take the decoded views past the limit of {} MiB",
                     compression.place(), layout.count, layout.stride, limits::kAssetBytes >> 20);
  }
  decompressed_bytes_ += layout.count * layout.stride;
  slot.view.bytes = decoded_.emplace_back(
      POSED_TRY(Within(compression.place(), DecodeMeshopt(slot.view.bytes, layout))));
  slot.compressed = false;
  return {};
}

std::vector<Json> FileUris(const Document& document) {
  std::vector<Json> uris;
  const Json buffers = document.root["buffers"];
  for (size_t i = 0, count = buffers.Count().value_or(0); i < count; ++i) {
    Json uri = buffers[i]["uri"];
    const std::string_view text = uri.Text().value_or("");
    if (text.empty() || format::IsDataUri(text) || IsFallback(buffers[i])) continue;
    uris.push_back(std::move(uri));
  }
  return uris;
}

}  // namespace posed::gltf

#pragma once

#include <list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/format/file_set.h"
#include "engine/format/gltf_document.h"

namespace posed::gltf {

struct View {
  std::string_view bytes;
  size_t stride = 0;  // Zero where elements are packed.
};

// The bytes behind a document's buffer views. The document and the files must outlive it.
class Buffers {
 public:
  // Checks that every buffer is there and holds its views, needed or not, so that a truncated file
  // never passes. `path` is the document's own.
  static Result<Buffers> Open(const Document& document, const FileSet& set, std::string_view path,
                              Warnings& warnings);

  Buffers(Buffers&&) noexcept = default;  // A copy would point into the original.

  // The view that `index` refers to. A compressed one is decoded when first asked for.
  Result<View> Follow(const Json& index);

 private:
  using FoldedPaths = std::multimap<std::string, std::string_view>;

  struct Slot {
    View view;
    bool compressed = false;
  };

  explicit Buffers(const Document& document) : document_(&document) {}

  Status AddBuffer(const Json& buffer, const FileSet& set, const std::string& folder,
                   const FoldedPaths& folded);
  Status AddView(const Json& view);
  Status Decompress(const Json& compression, Slot& slot);

  const Document* document_;
  std::vector<std::optional<std::string_view>> buffers_;  // None for one that has no data.
  std::vector<Slot> views_;
  std::list<std::string> decoded_;  // The strings of a list stay where they are.
  size_t decompressed_bytes_ = 0;
};

// The URIs of the buffers that Buffers::Open looks for among the files. Each holds text.
std::vector<Json> FileUris(const Document& document);

}  // namespace posed::gltf

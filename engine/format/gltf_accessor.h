#pragma once

#include <vector>

#include "engine/format/gltf_buffers.h"
#include "engine/format/gltf_document.h"

namespace posed::gltf {

// An accessor's shape, which is known before any of it is read.
struct Accessor {
  Json json;
  size_t count = 0;  // Of elements.
  size_t width = 0;  // Numbers in an element.

  size_t numbers() const { return count * width; }
};

// The accessor that `index` refers to. It has at most limits::kAssetNumbers numbers.
Result<Accessor> FindAccessor(const Document& document, const Json& index);

// All its numbers, whatever their type, stride and sparseness. None is NaN or infinite.
Result<std::vector<float>> ReadFloats(const Accessor& accessor, Buffers& buffers);

// Holds all that a file would have read against limits::kAssetNumbers. A few bytes of JSON can use
// a large accessor once more, so the file's size is no bound.
class NumberBudget {
 public:
  Status Spend(size_t numbers, const Json& user);

 private:
  size_t spent_ = 0;
};

}  // namespace posed::gltf

#include "engine/core/hash.h"

#include <xxhash.h>

namespace posed {

Hasher& Hasher::AddBytes(const void* data, size_t size) {
  value_ = XXH3_64bits_withSeed(data, size, value_);
  return *this;
}

}  // namespace posed

// Packs: skeletons and baked clips as bytes, exact to the bit. See docs/wire-recipes.md.

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "engine/core/result.h"

namespace posed {
struct BakedClip;
class Skeleton;
}  // namespace posed

namespace posed::wire {

inline constexpr uint32_t kPackFormatVersion = 1;
inline constexpr size_t kMaxPackBytes = size_t{1} << 30;

// What a pack holds.
using Packed = std::variant<std::shared_ptr<const Skeleton>, std::shared_ptr<const BakedClip>>;

// A pack's name is Skeleton::hash() or BakedClip::hash.
std::vector<uint8_t> Pack(const Skeleton& skeleton);
std::vector<uint8_t> Pack(const BakedClip& clip);

uint64_t HashOf(const Packed& packed);

// Whatever it accepts is safe to evaluate. It allocates in proportion to `bytes`, or within the
// limits on assets. The caller compares HashOf with the name that it asked for.
Result<Packed> Unpack(std::span<const uint8_t> bytes);

}  // namespace posed::wire

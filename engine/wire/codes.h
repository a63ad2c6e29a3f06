// The integers that stand for a pose, and the way back from them.

#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "engine/asset/pose_layout.h"
#include "engine/wire/schema.h"

namespace posed::wire {

enum class Part : uint8_t { kRotation, kTranslation, kScale };
inline constexpr int kParts = 3;

// Codes lie in blocks of one part of eight slots: their x, then their y, then their z.
inline constexpr size_t kBlockCodes = size_t{3} * kRowLanes;
inline constexpr size_t kZ = size_t{2} * kRowLanes;  // From an x to its z.

constexpr size_t GroupsOf(size_t slots) { return (slots + kRowLanes - 1) / kRowLanes; }
constexpr size_t ScaleCodeCount(size_t slots) { return GroupsOf(slots) * kBlockCodes; }
constexpr size_t CodeCount(size_t slots) { return 2 * ScaleCodeCount(slots); }

// Of x. Those of y and z are each kRowLanes further. Blocks of rotations and of translations take
// turns in ActorState::codes, and scales lie apart, in ActorState::scale_codes.
constexpr size_t CodeIndex(Part part, size_t slot) {
  const size_t group = slot / kRowLanes;
  const size_t block = part == Part::kScale ? group : 2 * group + static_cast<size_t>(part);
  return block * kBlockCodes + slot % kRowLanes;
}

// The most that the quantizer makes of a translation. A pose that needs more goes as floats.
inline constexpr float kLargestCode = 0x1p30F;

// What steps are multiplied by at a level.
constexpr float Fineness(int level) { return 1.0F / static_cast<float>(1 << level); }

// A rotation is coded as its stereographic projection `p`. That takes no square root to undo, and
// an error in it turns the rotation by at most four times as much, in any direction.
inline Quat Unproject(Vec3 p) {
  const float square = glm::dot(p, p);
  const float over = 1 / (1 + square);
  return QuatXyzw(2 * p.x * over, 2 * p.y * over, 2 * p.z * over, (1 - square) * over);
}

// A scale is coded as the high bits of its float, so its error is relative and zero stays zero.
constexpr int ScaleShift(int shift, int level) { return std::max(0, shift - level); }

inline int32_t ScaleCode(float scale, float rest, int shift) {
  if (scale == rest) return 0;
  const uint32_t rounded = (std::bit_cast<uint32_t>(scale) + (1U << shift >> 1)) >> shift;
  return static_cast<int32_t>(rounded - (std::bit_cast<uint32_t>(rest) >> shift));
}

inline float ScaleOf(int32_t code, float rest, int shift) {
  if (code == 0) return rest;
  const uint32_t high = (std::bit_cast<uint32_t>(rest) >> shift) + static_cast<uint32_t>(code);
  return std::bit_cast<float>(high << shift);
}

// `codes` points at the slot's x.
inline Vec3 ScalesOf(const Slot& slot, int level, const int32_t* codes) {
  const int shift = ScaleShift(slot.scale_shift, level);
  const Vec3 rest = slot.rest.scale;
  return {ScaleOf(codes[0], rest.x, shift), ScaleOf(codes[kRowLanes], rest.y, shift),
          ScaleOf(codes[kZ], rest.z, shift)};
}

// What may be sent as floats. A rotation need not have unit length, but must have a direction.
inline bool IsRotation(Quat q) { return glm::dot(q, q) >= 1e-30F && glm::dot(q, q) <= 1e30F; }

inline bool IsTransform(const Transform& t) {
  return IsFinite(t.translation) && IsRotation(t.rotation) && IsFinite(t.scale);
}

}  // namespace posed::wire

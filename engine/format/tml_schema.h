// What TML's reader and writer must agree on.

#pragma once

#include <cstddef>
#include <string_view>

#include "engine/asset/track.h"

namespace posed::tml {

inline constexpr int kVersion = 2;

// LDK's limits.
inline constexpr size_t kDepth = 256;  // Nodes open at one time.
inline constexpr size_t kPropertyBytes = 95;
inline constexpr size_t kNumberTextBytes = 31;  // A target or a u64.
inline constexpr size_t kEntityNameBytes = 31;
inline constexpr size_t kEntityDepth = 128;

// Posed's. A key takes a node and two to five values.
inline constexpr size_t kFileBytes = size_t{128} << 20;
inline constexpr size_t kNodesAndValues = size_t{8} << 20;

struct TypeCode {
  int code;
  ValueType type;
};

inline constexpr TypeCode kTypeCodes[] = {
    {0, ValueType::kBool}, {1, ValueType::kI32},     {2, ValueType::kU32},  {3, ValueType::kFloat},
    {4, ValueType::kVec2}, {5, ValueType::kVec3},    {6, ValueType::kVec4}, {7, ValueType::kQuat},
    {9, ValueType::kEnum}, {17, ValueType::kString}, {21, ValueType::kU64}};

struct TransformProperty {
  std::string_view name;
  ValueType type;
  Channel channel;
};

inline constexpr TransformProperty kTransformProperties[] = {
    {"local_position", ValueType::kVec3, Channel::kTranslation},
    {"local_rotation", ValueType::kQuat, Channel::kRotation},
    {"local_scale", ValueType::kVec3, Channel::kScale}};

// A file names no interpolation: the type settles it.
constexpr Interpolation InterpolationOf(ValueType type) {
  return type == ValueType::kQuat ? Interpolation::kNormalized : Interpolation::kLinear;
}

}  // namespace posed::tml

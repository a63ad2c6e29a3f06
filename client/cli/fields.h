// Component fields as people write them: "light.color" on the actor, "hand:light.color" on a joint.

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "engine/asset/skeleton.h"
#include "posed/v1/types.pb.h"

namespace posed::cli {

// `index` may come from the wire, and is shown as a number if the skeleton lacks it.
std::string FieldLabel(const Skeleton& skeleton, size_t index);

// The index of the field with that label. The joint is a path or a unique name.
Result<int> FindField(const Skeleton& skeleton, std::string_view label);

// A word for each number of a vector or a quaternion, and otherwise one. Integers may be
// hexadecimal, after "0x".
Result<v1::Value> ParseValue(ValueType type, std::span<const std::string_view> words);

}  // namespace posed::cli

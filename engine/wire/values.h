// Values that both schemas and records hold. Floats that are read may be NaN or infinite.

#pragma once

#include "engine/asset/value.h"
#include "engine/core/math.h"
#include "engine/wire/bits.h"

namespace posed::wire {

void WriteVec3(Vec3 vector, BitWriter& out);
Vec3 ReadVec3(BitReader& in);

void WriteQuat(Quat rotation, BitWriter& out);
Quat ReadQuat(BitReader& in);

void WriteTransform(const Transform& transform, BitWriter& out);
Transform ReadTransform(BitReader& in);

// Without its type. What is read is checked.
void WriteValue(const Value& value, BitWriter& out);
Result<Value> ReadValue(ValueType type, BitReader& in);

}  // namespace posed::wire

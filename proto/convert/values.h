#pragma once

#include "engine/asset/clip.h"
#include "engine/asset/value.h"
#include "posed/v1/types.pb.h"

namespace posed::convert {

// Refuses `curves_value`, which is no Value, and whatever Validate refuses.
Result<Value> Read(const v1::Value& in);
Result<Payload> Read(const v1::Payload& in);

// Text from a file that is not UTF-8 is made so, since protobuf insists.
void Write(const Value& in, v1::Value& out);
void Write(const Payload& in, v1::Payload& out);

v1::ValueType ToProto(ValueType type);

}  // namespace posed::convert

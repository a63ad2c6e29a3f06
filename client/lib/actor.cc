#include "posed/client/actor.h"

#include <utility>

#include "client/lib/rig.h"
#include "engine/core/text.h"
#include "engine/wire/stream_decoder.h"

namespace posed::client {
namespace {

const wire::StreamActor& Of(const void* record) {
  return *static_cast<const wire::StreamActor*>(record);
}

// Like convert::Write, which would bring the whole simulation into a client.
void Write(const Value& in, v1::Value& out) {
  const auto floats = [&](v1::Floats* to) {
    to->mutable_values()->Assign(in.floats().begin(), in.floats().end());
  };
  switch (in.type()) {
    case ValueType::kBool:
      return out.set_bool_value(in.integer() != 0);
    case ValueType::kI32:
      return out.set_i32_value(static_cast<int32_t>(in.integer()));
    case ValueType::kU32:
      return out.set_u32_value(static_cast<uint32_t>(in.integer()));
    case ValueType::kU64:
      return out.set_u64_value(static_cast<uint64_t>(in.integer()));
    case ValueType::kEnum:
      return out.set_enum_value(in.integer());
    case ValueType::kColor:
      return out.set_color_value(static_cast<uint32_t>(in.integer()));
    case ValueType::kFloat:
      return out.set_float_value(in.floats()[0]);
    case ValueType::kVec2:
      return floats(out.mutable_vec2_value());
    case ValueType::kVec3:
      return floats(out.mutable_vec3_value());
    case ValueType::kVec4:
      return floats(out.mutable_vec4_value());
    case ValueType::kQuat:
      return floats(out.mutable_quat_value());
    case ValueType::kString:
      return out.set_string_value(ToUtf8(in.text()));
  }
}

}  // namespace

v1::Value ToMessage(const Value& value) {
  v1::Value message;
  Write(value, message);
  return message;
}

uint64_t Actor::id() const { return Of(record_).id; }
uint64_t Actor::generation() const { return Of(record_).generation; }
const std::string& Actor::asset() const { return rig_->schema->asset(); }
std::span<const std::string> Actor::tags() const { return Of(record_).tags; }
uint64_t Actor::tick() const { return Of(record_).tick; }
double Actor::time() const { return ToSeconds(Of(record_).state.time); }
uint32_t Actor::teleports() const { return Of(record_).state.teleports; }
ActorPlacement Actor::placement() const { return rig_->PlacementOf(Of(record_).state); }
const v1::Skeleton& Actor::skeleton() const { return *rig_->skeleton; }

v1::Value Actor::field(int index) const {
  const std::vector<Value>& fields = Of(record_).state.fields;
  return index >= 0 && index < std::ssize(fields) ? ToMessage(fields[index]) : v1::Value();
}

Result<void> Actor::ReadPose(ActorPose& pose, Detail detail) const {
  pose.generation = generation();
  return rig_->ReadPose(Of(record_).state, detail, pose);
}

}  // namespace posed::client

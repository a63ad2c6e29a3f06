#include "engine/world/actor_property.h"

#include <array>

#include "engine/pose/evaluator.h"

namespace posed {
namespace {

Value ChannelOf(const Transform& transform, Channel channel) {
  if (channel == Channel::kRotation) {
    const Quat q = transform.rotation;
    return Value::Floats(ValueType::kQuat, std::array{q.x, q.y, q.z, q.w});
  }
  const Vec3 v = channel == Channel::kScale ? transform.scale : transform.translation;
  return Value::Floats(ValueType::kVec3, std::array{v.x, v.y, v.z});
}

}  // namespace

Result<PropertyValue> ReadProperty(const Actor& actor, const PropertyName& name) {
  const Skeleton& skeleton = actor.character().skeleton();
  const auto [node, channel, field] = POSED_TRY(FindProperty(skeleton, name));
  if (field != nullptr) return actor.fields()[field - skeleton.fields().data()].value;
  if (node == kActorNode) {
    const Placement& own = actor.view().placement;
    return ChannelOf({own.position, own.rotation, Vec3(own.scale)}, channel);
  }
  RecipeBook book;
  actor.Emit(book);
  const Pose pose = Evaluate(book[0]);
  if (channel != Channel::kCurves) return ChannelOf(pose.local[node], channel);
  const auto [first, count] = skeleton.curves_of(node);
  return CurveValues(pose.curves.begin() + first, pose.curves.begin() + first + count);
}

}  // namespace posed

#include "tests/engine/wire/pose_link.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "engine/wire/body.h"
#include "tests/support/pose_error.h"
#include "tests/support/results.h"
#include "tests/support/rigs.h"

namespace posed::test {

Bytes Body(const wire::Schema& schema, const wire::ActorState& state,
           const wire::ActorState* base) {
  Bytes body;
  EncodeBody(schema, state, base, body);
  return body;
}

PoseLink::PoseLink(std::shared_ptr<const Skeleton> skeleton, wire::SchemaOptions options)
    : options_(std::move(options)),
      schema_(Must(wire::Schema::Create(std::move(skeleton), options_))) {}

double PoseLink::Send(wire::ActorInput input) {
  input.time = kSecond / 30 * std::ssize(frames_);
  quantizer_.Quantize(*schema_, input, next());
  Deliver();
  return PoseError(*schema_, options_.probes, {input.root, input.local},
                   {received().root(), received_pose()});
}

void PoseLink::Send(const wire::ActorInput& input, const Recipe& recipe) {
  wire::ActorInput timed = input;
  timed.time = kSecond / 30 * std::ssize(frames_);
  Must(CaptureRecipe(*schema_, timed, recipe, &sent(), next()));
  Deliver();
}

void PoseLink::Deliver() {
  const Bytes body = Body(*schema_, next(), frames_.empty() ? nullptr : &sent());
  body_bytes_ = body.size();
  wire::FrameWriter writer;
  writer.Begin(frames_.size(), next().time);
  if (frames_.empty()) {
    writer.Define(1, *schema_);
    writer.Enter(kId, 1, 1, std::array<std::string, 1>{"tag"}, body);
  } else {
    writer.Update(kId, 1, body);
  }
  frames_.push_back(writer.Finish()[0]);
  Must(decoder_.Decode(frames_.back()));
  if (received().state != sent()) throw std::runtime_error("the client's state differs");
}

std::vector<Transform> PoseLink::received_pose() const {
  std::vector<Transform> local(schema_->skeleton().joints().size());
  received().LocalPose(local);
  return local;
}

std::vector<Transform> RestPose(const Skeleton& skeleton) {
  std::vector<Transform> local;
  for (const Joint& joint : skeleton.joints()) local.push_back(joint.rest);
  return local;
}

Quat RandomRotation(std::mt19937& random) {
  const Vec3 v = RandomVector(random, 1);
  return Normalize(QuatXyzw(v.x, v.y, v.z, Uniform(random, -1, 1)));
}

SkeletonDefinition RandomRig(std::mt19937& random, int joints, int spread, float bone) {
  SkeletonDefinition rig;
  for (int i = 0; i < joints; ++i) {
    const int parent = std::max(kNoJoint, i - 1 - static_cast<int>(random() % spread));
    rig.joints.push_back({"j", parent, {RandomVector(random, bone), RandomRotation(random)}});
  }
  return rig;
}

std::shared_ptr<const Skeleton> StickWithFields() {
  SkeletonDefinition definition = Stick()->definition();
  definition.fields.clear();
  for (int i = 0; i <= static_cast<int>(ValueType::kString); ++i) {
    const auto type = static_cast<ValueType>(i);
    definition.fields.push_back({i % 3 - 1, "all", std::string(Name(type)), Value(type)});
  }
  return Must(Skeleton::Create(std::move(definition)));
}

}  // namespace posed::test

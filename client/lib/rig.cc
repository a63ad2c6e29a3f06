#include "client/lib/rig.h"

#include <bit>
#include <utility>

#include "client/lib/failure.h"
#include "client/lib/pack_store.h"
#include "engine/core/text.h"
#include "engine/pose/evaluator.h"

namespace posed::client {
namespace {

// Lets the engine write straight into the caller's arrays.
template <typename Engine, typename Public>
std::span<Engine> As(std::vector<Public>& items) {
  static_assert(sizeof(Engine) == sizeof(Public) && alignof(Engine) == alignof(Public));
  return {reinterpret_cast<Engine*>(items.data()), items.size()};
}

template <typename Numbers, typename Message>
void WriteXyz(const Numbers& in, Message& out) {
  out.set_x(in.x);
  out.set_y(in.y);
  out.set_z(in.z);
}

v1::Skeleton Describe(const Skeleton& in) {
  v1::Skeleton out;
  for (int i = 0; i < in.joint_count(); ++i) {
    const Joint& joint = in.joints()[i];
    v1::Joint& message = *out.add_joints();
    message.set_name(ToUtf8(joint.name));
    message.set_path(ToUtf8(in.path(i)));
    message.set_path_hash(static_cast<uint64_t>(in.path_hash(i)));
    if (joint.parent != kNoJoint) message.set_parent(joint.parent);
    v1::Transform& rest = *message.mutable_rest();
    WriteXyz(joint.rest.translation, *rest.mutable_translation());
    WriteXyz(joint.rest.rotation, *rest.mutable_rotation());
    rest.mutable_rotation()->set_w(joint.rest.rotation.w);
    WriteXyz(joint.rest.scale, *rest.mutable_scale());
    const auto bind = std::bit_cast<FloatMatrix>(in.inverse_binds()[i]);
    message.mutable_inverse_bind()->Add(bind.begin(), bind.end());
  }
  for (const Curve& curve : in.curves()) {
    v1::Curve& message = *out.add_curves();
    message.set_name(ToUtf8(curve.name));
    message.set_joint(curve.joint);
    message.set_rest(curve.rest);
  }
  for (const Field& field : in.fields()) {
    v1::Field& message = *out.add_fields();
    if (field.node != kActorNode) message.set_joint(field.node);
    message.set_component(ToUtf8(field.component));
    message.set_name(ToUtf8(field.name));
    *message.mutable_initial() = ToMessage(field.initial);
    message.set_component_id(field.component_id);
    message.set_stepped(field.stepped);
  }
  return out;
}

Failure WhyMissing(const wire::RecipeState& recipe, PackStore& packs) {
  std::vector<uint64_t> hashes;
  recipe.ListPacks(hashes);
  std::optional<Error> failure;
  for (const uint64_t hash : hashes) {
    if (std::optional<Error> its = packs.Want(hash)) failure = std::move(its);
  }
  if (failure && failure->code == ErrorCode::kDataLoss) return Failure(*failure);
  return Fail(ErrorCode::kUnavailable, "the actor has no pose until its packs have come{}",
              failure ? "; the last attempt failed: " + failure->message : "");
}

Result<void> Cook(const wire::RecipeState& recipe, PackStore& packs, const PoseOutput& output) {
  thread_local RecipeBook book;
  thread_local Evaluator evaluator;
  if (std::cmp_not_equal(recipe.layout.joints(), output.local.size()) ||
      std::cmp_not_equal(recipe.layout.curves(), output.curves.size())) {
    return Broken("a recipe does not fit its actor's skeleton");
  }
  const Status added = recipe.AddTo(book, packs.cache());
  if (added) evaluator.Evaluate(book[0], output);
  book.Clear();
  if (added) return {};
  if (added.error().code == posed::ErrorCode::kNotFound) return WhyMissing(recipe, packs);
  return Broken("{}", added.error().message);
}

void MakeSkinning(const Skeleton& skeleton, ActorPose& pose) {
  pose.skinning.resize(pose.model.size());
  for (size_t i = 0; i < pose.model.size(); ++i) {
    pose.skinning[i] = std::bit_cast<FloatMatrix>(std::bit_cast<Affine>(pose.model[i]) *
                                                  skeleton.inverse_binds()[i]);
  }
}

}  // namespace

Rig::Rig(std::shared_ptr<const wire::Schema> its_schema, std::shared_ptr<PackStore> its_packs)
    : schema(std::move(its_schema)),
      packs(std::move(its_packs)),
      skeleton(std::make_shared<v1::Skeleton>(Describe(schema->skeleton()))) {}

Result<void> Rig::ReadPose(const wire::ActorState& state, Detail detail, ActorPose& pose) const {
  const Skeleton& bones = schema->skeleton();
  const auto make_room = [&](Detail room) {
    pose.local.resize(room >= Detail::kLocal ? bones.joint_count() : 0);
    pose.curves.resize(room >= Detail::kLocal ? bones.curve_count() : 0);
    pose.model.resize(room >= Detail::kModel ? bones.joint_count() : 0);
    pose.skinning.resize(room >= Detail::kSkinning ? bones.joint_count() : 0);
  };
  pose.skeleton = skeleton;
  pose.placement = PlacementOf(state);
  make_room(detail);
  if (detail == Detail::kPlacement) return {};

  if (!state.is_recipe()) {
    wire::LocalPoseOf(*schema, state, As<Transform>(pose.local));
    pose.curves = state.curves;
    Derive(detail, pose);
    return {};
  }
  // The evaluator's own model matrices are the daemon's to the bit.
  Result<void> cooked =
      Cook(state.recipe, *packs, {As<Transform>(pose.local), As<Affine>(pose.model), pose.curves});
  if (!cooked) {
    make_room(Detail::kPlacement);
  } else if (detail == Detail::kSkinning) {
    MakeSkinning(bones, pose);
  }
  return cooked;
}

void Rig::Derive(Detail detail, ActorPose& pose) const {
  pose.model.resize(detail >= Detail::kModel ? pose.local.size() : 0);
  if (detail >= Detail::kModel) {
    schema->skeleton().ToModel(As<Transform>(pose.local), As<Affine>(pose.model));
  }
  if (detail == Detail::kSkinning) return MakeSkinning(schema->skeleton(), pose);
  pose.skinning.clear();
}

ActorPlacement Rig::PlacementOf(const wire::ActorState& state) const {
  const auto [position, rotation, scale] = wire::RootOf(*schema, state);
  return {{position.x, position.y, position.z},
          {rotation.x, rotation.y, rotation.z, rotation.w},
          scale};
}

}  // namespace posed::client

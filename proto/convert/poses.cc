#include "proto/convert/poses.h"

#include <algorithm>

#include "engine/core/text.h"
#include "engine/graph/arguments.h"
#include "proto/convert/actors.h"
#include "proto/convert/types.h"

namespace posed::convert {
namespace {

// Few enough that the matrices are still in the cache when other spaces are derived from them.
constexpr size_t kPosesAtOnce = 32;

static_assert(sizeof(Transform) == 10 * sizeof(float) && sizeof(Affine) == 12 * sizeof(float));

// Sizes `field` to hold `count` of T, which is made of the field's numbers alone.
template <typename T, typename Number>
std::span<T> Resize(google::protobuf::RepeatedField<Number>& field, size_t count) {
  const auto numbers = static_cast<int>(count * sizeof(T) / sizeof(Number));
  field.Clear();
  if (count == 0) return {};
  field.Reserve(numbers);
  return {reinterpret_cast<T*>(field.AddNAlreadyReserved(numbers)), count};
}

Result<Moment> ReadMoment(const Animation& animation, Loop loop, const v1::SampleClipRequest& in) {
  const Timeline& timeline = animation.timeline();
  if (!in.has_frame()) {
    const Moment moment = timeline.Locate(POSED_TRY(ToPlaybackTime(in.time())), loop);
    return in.snap() ? timeline.Snap(moment, loop) : moment;
  }
  if (std::cmp_greater_equal(in.frame(), timeline.frame_count())) {
    return Fail(ErrorCode::kOutOfRange, "clip {} has no frame {}; its last is {}",
                Quoted(animation.name()), in.frame(), timeline.frame_count() - 1);
  }
  return Moment{0, timeline.TimeOfFrame(static_cast<int>(in.frame()))};
}

void WritePose(const RecipeBook& book, const Placement& placement, Spaces spaces, v1::Pose& out) {
  PoseWriter writer(spaces);
  writer.Add(book[0], placement, out);
  writer.Flush();
}

}  // namespace

Result<Spaces> ReadSpaces(const google::protobuf::RepeatedField<int>& in) {
  Spaces spaces{.model = in.empty()};
  for (const int space : in) {
    if (!v1::Space_IsValid(space) || space == v1::SPACE_UNSPECIFIED) {
      return Invalid("{} is no space that a pose can be in", space);
    }
    spaces.local |= space == v1::SPACE_LOCAL;
    spaces.model |= space == v1::SPACE_MODEL;
    spaces.world |= space == v1::SPACE_WORLD;
    spaces.skinning |= space == v1::SPACE_SKINNING;
  }
  return spaces;
}

size_t PoseWriter::Bytes(const Skeleton& skeleton) const {
  const size_t matrices =
      (spaces_.model ? 1 : 0) + (spaces_.world ? 2 : 0) + (spaces_.skinning ? 1 : 0);
  const size_t joint = (spaces_.local ? sizeof(Transform) : 0) + matrices * sizeof(Affine);
  return joint * skeleton.joints().size() + sizeof(float) * skeleton.curves().size();
}

void PoseWriter::Add(const Recipe& recipe, const Placement& placement, v1::Pose& out) {
  const size_t joints = recipe.skeleton->joints().size();
  // The model matrices go in their field even if only others are wanted, and are cleared later.
  const bool needs_model = spaces_.model || spaces_.world || spaces_.skinning;
  recipes_.push_back(recipe);
  outputs_.push_back({Resize<Transform>(*out.mutable_local(), spaces_.local ? joints : 0),
                      Resize<Affine>(*out.mutable_model(), needs_model ? joints : 0),
                      Resize<float>(*out.mutable_curves(), recipe.skeleton->curves().size())});
  destinations_.push_back({&placement, &out});
  if (recipes_.size() == kPosesAtOnce) Flush();
}

void PoseWriter::Flush() {
  evaluator_.Evaluate(recipes_, outputs_);
  for (size_t i = 0; i < recipes_.size(); ++i) {
    Derive(*recipes_[i].skeleton, outputs_[i].model, destinations_[i]);
  }
  recipes_.clear();
  outputs_.clear();
  destinations_.clear();
}

void PoseWriter::Write(const Skeleton& skeleton, const Pose& pose, const Placement& placement,
                       v1::Pose& out) const {
  const auto copy = []<typename T>(const std::vector<T>& from, auto& field) {
    std::ranges::copy(from, Resize<T>(field, from.size()).begin());
  };
  if (spaces_.local) copy(pose.local, *out.mutable_local());
  if (spaces_.model) copy(pose.model, *out.mutable_model());
  copy(pose.curves, *out.mutable_curves());
  Derive(skeleton, pose.model, {&placement, &out});
}

void PoseWriter::Derive(const Skeleton& skeleton, std::span<const Affine> model,
                        Destination to) const {
  if (spaces_.world) {
    auto column = Resize<DVec3>(*to.message->mutable_world(), 4 * model.size()).begin();
    for (const Affine& joint : model) {
      for (const Vec3 axis : {joint.x, joint.y, joint.z}) *column++ = to.placement->Direction(axis);
      *column++ = to.placement->Point(joint.origin);
    }
  }
  if (spaces_.skinning) {
    const Skin* skin = spaces_.skin;
    const std::span<const Affine> binds =
        skin != nullptr ? skin->inverse_binds : skeleton.inverse_binds();
    const std::span<Affine> out = Resize<Affine>(*to.message->mutable_skinning(), binds.size());
    for (size_t i = 0; i < out.size(); ++i) {
      out[i] = model[skin != nullptr ? skin->joints[i] : i] * binds[i];
    }
  }
  if (!spaces_.model) to.message->clear_model();
}

Status GetPose(const Actor& actor, const v1::GetPoseRequest& request, v1::GetPoseResponse& out) {
  Spaces spaces = POSED_TRY(ReadSpaces(request.spaces()));
  if (request.has_skin()) {
    const std::span<const Skin> skins = actor.character().skeleton().skins();
    if (request.skin() >= skins.size()) {
      return NotFound("asset {} has {} skins, and so no skin {}", Quoted(actor.character().name()),
                      skins.size(), request.skin());
    }
    spaces.skin = &skins[request.skin()];
  }
  RecipeBook book;
  actor.Emit(book);
  Write(actor.view(), *out.mutable_actor());
  WritePose(book, actor.view().placement, spaces, *out.mutable_pose());
  return {};
}

Status SampleClip(const Character& character, const v1::SampleClipRequest& request,
                  v1::SampleClipResponse& out) {
  const auto animation = POSED_TRY(character.Find(request.clip()));
  const Spaces spaces = POSED_TRY(ReadSpaces(request.spaces()));
  const Loop loop = POSED_TRY(Read(request.loop())).value_or(Loop::kOnce);
  const Moment moment = POSED_TRY(ReadMoment(*animation, loop, request));
  Write(animation->timeline(), moment, loop, *out.mutable_position());

  RecipeBook book;
  book.AddAlone(character.skeleton(), animation->baked(),
                animation->timeline().TimeAt(moment, loop));
  WritePose(book, {}, spaces, *out.mutable_pose());
  return {};
}

}  // namespace posed::convert

#include "engine/world/actor.h"

#include <algorithm>

#include "engine/core/overloaded.h"
#include "engine/core/text.h"
#include "engine/graph/arguments.h"
#include "engine/pose/evaluator.h"

namespace posed {
namespace {

Result<Outcome> ToOutcome(Status status) {
  POSED_TRY(std::move(status));
  return Outcome{};
}

Result<Outcome> ToOutcome(Result<Handle> handle) { return Outcome{POSED_TRY(std::move(handle))}; }

void WriteOwnTransform(const Binding& binding, double seconds, Placement& placement) {
  Transform own;
  binding.Evaluate(seconds, kToOwnTransform, {.transforms = {&own, 1}});
  // Channel by channel, so that a position that is not bound keeps the precision of its doubles.
  for (const Binding::Write& write : binding.writes(kToOwnTransform)) {
    if (write.channel == Channel::kTranslation) placement.position = own.translation;
    if (write.channel == Channel::kRotation) placement.rotation = own.rotation;
    if (write.channel == Channel::kScale) {
      placement.scale = std::clamp(own.scale.x, Placement::kMinScale, Placement::kMaxScale);
    }
  }
}

// The local pose that shows where no clip plays.
Pose PoseBeneath(const Skeleton& skeleton, const FrozenPose* held) {
  const Step step = held != nullptr ? Step(Hold{held}) : Step(Mix{});
  return Evaluate({&skeleton, {&step, 1}, {}});
}

// An additive clip's channels are taken over the rest pose, so applying one twice adds nothing.
void WritePose(const Skeleton& skeleton, const Animation& animation, bool in_place, Time time,
               Pose& pose) {
  if (!animation.additive() && !(in_place && animation.root_track() != nullptr)) {
    animation.binding().Evaluate(ToSeconds(time), kToPose, {pose.local, pose.curves});
    return;
  }
  const Pose composed = SamplePose(skeleton, animation.in_place(), time);
  for (const auto& [track, channel, slot, count] : animation.binding().writes(kToPose)) {
    if (channel == Channel::kCurves) std::copy_n(&composed.curves[slot], count, &pose.curves[slot]);
    if (channel == Channel::kTranslation)
      pose.local[slot].translation = composed.local[slot].translation;
    if (channel == Channel::kRotation) pose.local[slot].rotation = composed.local[slot].rotation;
    if (channel == Channel::kScale) pose.local[slot].scale = composed.local[slot].scale;
  }
}

}  // namespace

Actor::Actor(ActorId id, uint64_t generation, std::shared_ptr<const Character> character,
             const Placement& placement, Tick tick)
    : view_{id, generation, character.get(), placement, {}},
      character_(std::move(character)),
      fields_(character_->skeleton(), Number(tick)) {}

Result<Outcome> Actor::Apply(const command::Action& action, Tick tick, Events& events) {
  return std::visit(
      Overloaded{
          [&](const command::Place& place) -> Result<Outcome> {
            view_.placement = POSED_TRY(Changed(view_.placement, place.placement));
            return Outcome{};
          },
          [&](const command::SetRootMotion& set) -> Result<Outcome> {
            view_.root_motion.mode = set.mode;
            if (set.mode == RootMotionMode::kOff) view_.root_motion.delta = {};
            return Outcome{};
          },
          [&](const command::SetField& set) { return ToOutcome(SetField(set, tick)); },
          [&](const command::ApplyClip& apply) { return ApplyClip(apply, tick); },
          [&](const command::ResetMixer&) -> Result<Outcome> {
            mixer_.Reset(events);
            return Outcome{};
          },
          [&](const auto& other) -> Result<Outcome> {
            if constexpr (requires { mixer_.Apply(other, *character_, events); }) {
              return ToOutcome(mixer_.Apply(other, *character_, events));
            } else if constexpr (requires { mixer_.Apply(other, events); }) {
              return ToOutcome(mixer_.Apply(other, events));
            } else {
              return Invalid("this command is for a world, and not for an actor");
            }
          },
      },
      action);
}

Status Actor::SetField(const command::SetField& set, Tick tick) {
  const Skeleton& skeleton = character_->skeleton();
  const int node = POSED_TRY(skeleton.FindNode(set.node));
  const int index = POSED_TRY(skeleton.FindField(node, set.component, set.field));
  const Field& field = skeleton.fields()[index];
  POSED_TRY(Validate(set.value));
  if (!Compatible(set.value.type(), field.type())) {
    return Invalid("field {} holds a {}, not a {}", Quoted(field.name), Name(field.type()),
                   Name(set.value.type()));
  }
  fields_.Set(index, set.value.As(field.type()), Number(tick));
  return {};
}

Result<Outcome> Actor::ApplyClip(const command::ApplyClip& apply, Tick tick) {
  const auto animation = POSED_TRY(character_->Find(apply.clip));
  const Time given = POSED_TRY(ToPlaybackTime(apply.time));
  const Time time = animation->timeline().Locate(given, Loop::kOnce).offset;
  if (!animation->binding().writes(kToPose).empty()) {
    const Skeleton& skeleton = character_->skeleton();
    Pose pose = PoseBeneath(skeleton, mixer_.held());
    WritePose(skeleton, *animation, view_.root_motion.mode != RootMotionMode::kOff, time, pose);
    mixer_.Hold(std::make_shared<const FrozenPose>(Freeze(skeleton, pose)));
  }
  const Effects::Writer writer{animation.get(), time, 1};
  WriteState({&writer, 1}, tick);
  return Outcome{.unbound = animation->binding().shared_dropped()};
}

void Actor::Upgrade(const std::shared_ptr<const Character>& newer) {
  if (newer->skeleton().hash() != character_->skeleton().hash()) return;
  character_ = newer;
  view_.character = newer.get();
}

void Actor::Advance(Time step, Tick tick, Effects& effects) {
  effects.Reset(view_.root_motion.mode != RootMotionMode::kOff);
  mixer_.Advance(step, effects);
  if (effects.wants_root_motion) Move(effects.root_motion());
  if (!effects.writers.empty()) WriteState(effects.writers, tick);
}

void Actor::Move(const Motion& delta) {
  RootMotion& motion = view_.root_motion;
  motion.delta = delta;
  motion.total = motion.total * delta;
  if (motion.mode == RootMotionMode::kApplied) view_.placement.Move(delta);
}

void Actor::WriteState(std::span<const Effects::Writer> writers, Tick tick) {
  fields_.Write(character_->skeleton(), writers, Number(tick));
  const Effects::Writer* heaviest = nullptr;
  for (const Effects::Writer& writer : writers) {
    if (writer.animation->binding().writes(kToOwnTransform).empty()) continue;
    if (heaviest == nullptr || writer.weight >= heaviest->weight) heaviest = &writer;
  }
  if (heaviest == nullptr) return;
  WriteOwnTransform(heaviest->animation->binding(), ToSeconds(heaviest->time), view_.placement);
}

void Actor::Emit(RecipeBook& book) const {
  book.Begin(character_->skeleton());
  book.KeepAlive(character_);
  mixer_.Emit(view_.root_motion.mode != RootMotionMode::kOff, book);
}

void Actor::Hash(Hasher& hasher) const {
  const auto& [id, generation, character, placement, motion] = view_;
  hasher.Add(id).Add(generation).Add(character->version());
  hasher.Add(placement.position).Add(placement.rotation).Add(placement.scale);
  hasher.Add(motion.mode).Add(motion.delta).Add(motion.total);
  mixer_.Hash(hasher);
  fields_.Hash(hasher);
}

}  // namespace posed

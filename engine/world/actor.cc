#include "engine/world/actor.h"

#include <algorithm>

#include "engine/core/overloaded.h"
#include "engine/core/text.h"
#include "engine/graph/arguments.h"
#include "engine/pose/evaluator.h"

namespace posed {
namespace {

// Metres at scale 1. Unless the game says otherwise, a longer move is a teleport.
constexpr double kLongestStep = 5;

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
      fields_(character_->skeleton(), Number(tick)),
      stack_(character_->graph()) {}

void Actor::Open(Events& events) {
  stack_.Open(StackContext(events));
  outfit_.Open(character_->graph());
}

Result<Outcome> Actor::Apply(const command::Action& action, Tick tick, Events& events) {
  return std::visit(
      Overloaded{
          [&](const command::Place& place) { return ToOutcome(Place(place)); },
          [&](const command::SetTags& set) { return ToOutcome(SetTags(set.tags)); },
          [&](const command::SetRootMotion& set) -> Result<Outcome> {
            view_.root_motion.mode = set.mode;
            if (set.mode == RootMotionMode::kOff) view_.root_motion.delta = {};
            return Outcome{};
          },
          [&](const command::SetField& set) { return ToOutcome(SetField(set, tick)); },
          [&](const command::ApplyClip& apply) { return ApplyClip(apply, tick, events); },
          [&](const command::SetGarment& set) { return outfit_.Apply(set, *character_); },
          [&](const auto& other) -> Result<Outcome> {
            if constexpr (requires { stack_.Apply(other, StackContext(events)); }) {
              return stack_.Apply(other, StackContext(events));
            } else if constexpr (requires { posture_->Apply(other, *character_); }) {
              const bool had_none = !posture_;
              Result<Outcome> outcome = posture_.Open().Apply(other, *character_);
              if (had_none && !outcome) posture_ = {};
              return outcome;
            } else {
              return Invalid("this command is for a world, and not for an actor");
            }
          },
      },
      action);
}

Status Actor::Place(const command::Place& place) {
  const Placement before = view_.placement;
  view_.placement = POSED_TRY(Changed(before, place.placement));
  const double moved = glm::distance(before.position, view_.placement.position);
  if (place.teleport.value_or(moved > kLongestStep * before.scale)) ++view_.teleports;
  return {};
}

Status Actor::CheckTags(std::span<const std::string> tags) {
  POSED_TRY(CheckCount(tags.size(), "tags", kMaxTags));
  for (const std::string& tag : tags) {
    if (tag.empty()) return Invalid("a tag cannot be empty");
    POSED_TRY(CheckCount(tag.size(), "bytes in a tag", kMaxTagBytes));
  }
  return {};
}

Status Actor::SetTags(std::vector<std::string> tags) {
  POSED_TRY(CheckTags(tags));
  std::ranges::sort(tags);
  tags.erase(std::unique(tags.begin(), tags.end()), tags.end());
  // Streams send an actor afresh when this pointer changes.
  if (std::ranges::equal(tags, view_.Tags())) return {};
  view_.tags = tags.empty() ? nullptr : std::make_shared<std::vector<std::string>>(std::move(tags));
  return {};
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

Result<Outcome> Actor::ApplyClip(const command::ApplyClip& apply, Tick tick, Events& events) {
  const auto animation = POSED_TRY(character_->Find(apply.clip));
  const Time given = POSED_TRY(ToPlaybackTime(apply.time));
  const Time time = animation->timeline().Locate(given, Loop::kOnce).offset;
  const Binding& binding = animation->binding();
  if (binding.empty())
    return Outcome{.declined = kNothingBound, .unbound = binding.shared_dropped()};
  if (!binding.writes(kToPose).empty()) {
    const Skeleton& skeleton = character_->skeleton();
    Pose pose = PoseBeneath(skeleton, mixer().held());
    WritePose(skeleton, *animation, in_place(), time, pose);
    stack_.Hold(std::make_shared<const FrozenPose>(Freeze(skeleton, pose)), StackContext(events));
  }
  const Effects::Writer writer{animation.get(), time, 1};
  WriteState({&writer, 1}, tick);
  return Outcome{.unbound = binding.shared_dropped()};
}

void Actor::Upgrade(const std::shared_ptr<const Character>& newer) {
  const uint64_t graph = character_->graph().hash;
  if (newer->skeleton().hash() != character_->skeleton().hash()) return;
  if (newer->graph().hash != graph) {
    if (graph != 0) return;
    stack_.Adopt(newer->graph());
  }
  character_ = newer;
  view_.character = newer.get();
}

void Actor::Advance(Time step, Tick tick, Effects& effects) {
  effects.Reset(in_place());
  stack_.Advance(step, StackContext(effects.events), effects);
  if (in_place()) Move(effects.weighted_motion);
  if (!effects.writers.empty()) WriteState(effects.writers, tick);
  if (stack_.matching() != nullptr) LockFeet(step);
  if (posture_) posture_->Advance(step);
  if (outfit_.simulated()) {
    thread_local RecipeBook body;
    EmitBody(body);
    outfit_.Advance(step, character_->graph(), body[0], view_.placement);
    body.Clear();
  }
}

void Actor::LockFeet(Time step) {
  const Matching& matching = *stack_.matching();
  const bool locks = matching.LocksFeet() && Weight(stack_.MatchingWeight()) == Weight(1);
  if (!locks && !(foot_locks_ && foot_locks_->active())) {
    if (foot_locks_) foot_locks_->Forget();
    return;
  }
  thread_local RecipeBook animated;
  animated.Begin(character_->skeleton());
  stack_.Emit(character_->graph(), {animated, in_place()});
  foot_locks_.Open().Advance(step, locks ? &matching : nullptr, animated[0], view_.placement);
  animated.Clear();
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

void Actor::EmitBody(RecipeBook& book) const {
  book.Begin(character_->skeleton());
  stack_.Emit(character_->graph(), {book, in_place()});
  if (foot_locks_) foot_locks_->Emit(character_->skeleton(), book);
  if (posture_) posture_->Emit(view_.placement, book);
}

void Actor::Emit(RecipeBook& book) const {
  book.KeepAlive(character_);
  EmitBody(book);
  if (outfit_.simulated()) outfit_.Emit(book);
}

void Actor::Prefetch(std::span<Actor* const> upcoming) {
  if (upcoming.size() <= 6) return;
  posed::Prefetch(std::span<const Actor>(upcoming[6], 1));
  upcoming[4]->stack_.PrefetchSlots();
  if (const Posture* posture = upcoming[4]->posture()) posed::Prefetch(std::span(posture, 1));
  upcoming[2]->stack_.PrefetchVoices();
  if (const Posture* posture = upcoming[2]->posture()) posed::Prefetch(posture->goals());
}

size_t Actor::bytes() const {
  return sizeof(*this) + stack_.heap_bytes() + fields_.heap_bytes() + outfit_.heap_bytes() +
         (posture_ ? posture_->bytes() : 0) + (foot_locks_ ? foot_locks_->bytes() : 0);
}

void Actor::Hash(Hasher& hasher) const {
  const auto& [id, generation, character, placement, motion, teleports, tags] = view_;
  hasher.Add(id).Add(generation).Add(character->version());
  hasher.Add(placement.position).Add(placement.rotation).Add(placement.scale);
  hasher.Add(motion.mode).Add(motion.delta).Add(motion.total);
  hasher.Add(teleports);
  for (const std::string& tag : view_.Tags()) hasher.AddText(tag);
  stack_.Hash(hasher);
  if (posture_) posture_->Hash(hasher);
  if (foot_locks_) foot_locks_->Hash(hasher);
  outfit_.Hash(hasher);
  fields_.Hash(hasher);
}

}  // namespace posed

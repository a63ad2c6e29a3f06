// Motion matching as a stack's base: its voice, its switches, and starting and stopping it.

#include <algorithm>
#include <array>

#include "engine/graph/arguments.h"
#include "engine/graph/stack_cut.h"
#include "engine/pose/evaluator.h"

namespace posed {
namespace {

Playhead PlayheadOf(const Matching& matching, Time time, Handle handle) {
  const matching::Matcher::Place place = matching.matcher.place();
  const matching::Stretch& clip = matching.set->database->clips()[place.clip];
  return {clip.animation(), handle, clip.loops() && clip.whole() ? Loop::kRepeat : Loop::kOnce,
          false, time};
}

Matching::Interrupted Remember(const Slot& base) {
  Matching::Interrupted was;
  const Voice* voice = base.fader.current();
  if (base.machine.running()) {
    was.machine = base.machine.machine();
    was.leaf = base.machine.state();
  } else if (voice != nullptr && !voice->matched()) {
    was.state.speed = voice->speed();
    was.phase = voice->Phase();
    if (voice->blend() != nullptr) {
      was.state.source = voice->blend()->shared_space();
    } else {
      was.state.source = voice->clip()->playhead.shared_animation();
      was.state.loop = voice->clip()->playhead.loop();
    }
  }
  return was;
}

}  // namespace

bool Stack::matches() const {
  const Voice* voice = matching_ && !slots_.empty() ? slots_[kBase].fader.current() : nullptr;
  return voice != nullptr && voice->matched();
}

float Stack::MatchingWeight() const {
  if (!matches()) return 0;
  const Fader& base = slots_[kBase].fader;
  return base.WeightOf(*base.current()) * (1 - slots_[kOneShot].fader.Coverage());
}

bool Stack::MatchingInterrupts() const {
  return matches() && slots_[kBase].fader.current()->handle() == matching_->interrupted.by;
}

// Of the root, in its own frame. Copies are played for a moment to find out.
Vec3 Stack::BaseVelocity() const {
  thread_local Effects effects;
  effects.Reset(true);
  const Fader& fader = slots_[kBase].fader;
  if (!mixer_.playbacks().empty() && !slots_[kBase].Hides()) {
    Mixer(mixer_).Advance(MovingPose::kInterval, 1 - fader.Coverage(), effects);
  }
  for (const Voice& voice : fader.voices()) {
    Voice(voice).Advance(MovingPose::kInterval, voice.speed(), {fader.WeightOf(voice), false},
                         effects);
  }
  const Vec3 velocity(effects.weighted_motion.translation / ToSeconds(MovingPose::kInterval));
  effects.Reset(false);
  return velocity;
}

// Valid until the thread's next call.
std::optional<matching::Database::ForeignPose> Stack::BasePose(const Context& context) const {
  const Slot& base = slots_[kBase];
  if (base.fader.voices().empty() && mixer_.playbacks().empty()) return std::nullopt;
  thread_local RecipeBook book;
  thread_local Evaluator evaluator;
  thread_local std::array<std::vector<Affine>, 3> models;
  RecordMoving(kBase, context.character, true, book);
  for (size_t i = 0; i < models.size(); ++i) {
    models[i].resize(context.character.skeleton().joint_count());
    evaluator.Evaluate(book[i], {.model = models[i]});
  }
  book.Clear();

  const std::optional<DVec3>& actual = matching_->matcher.intent().wish().actual_velocity;
  const Vec3 velocity = actual ? Vec3(context.placement.Inward(*actual)) : BaseVelocity();
  return {{models[0], models[1], models[2], ToSeconds(MovingPose::kInterval), velocity}};
}

Voice Stack::MatchedVoice(const std::shared_ptr<const MotionSet>& set, const Context& context) {
  OpenSlot(kBase, context.graph());
  Matching& matching = matching_.Open();
  const auto pose = BasePose(context);
  matching.set = set;
  // A filter was checked when it was set, but the clips that passed it may have gone since.
  matching.matcher.Begin(
      set->database, set->tuning,
      set->Resolve(matching.FilterOf(set->name)).value_or(matching::Constraint{}),
      pose ? &*pose : nullptr, context.placement, context.turn);
  return {ClipPlayer{
              .playhead = PlayheadOf(matching, matching.matcher.place().time, mixer_.NewHandle()),
              .matched = true,
              .root_velocity = pose ? pose->root_velocity : Vec3(0)},
          {}};
}

void Stack::Match(Time step, const Context& context) {
  Slot& base = slots_[kBase];
  Matching& matching = matching_.Open();
  matching::Matcher& matcher = matching.matcher;
  double speed = 1;
  if (const MachineRun& run = base.machine; run.running()) {
    const State& state = context.graph().machines[run.machine()].states[run.state()];
    speed = std::max(0.0, StateSpeed(state).factor());
  }

  Voice& voice = *base.fader.current();
  ClipPlayer& player = *voice.clip();
  const matching::Matcher::Cue cue =
      matcher.Advance(player.playhead.time(), step, speed, context.placement);
  if (cue.cut_to) {
    const Cut cut(*this, kBase, matching.set->tuning.settle_time, context);
    voice.Silence(base.fader.WeightOf(voice), context.events);
    player.playhead = PlayheadOf(matching, *cue.cut_to, voice.handle());
  }
  voice.set_speed(Speed(cue.speed));
  player.root_velocity = cue.root_rate.translation;
  player.turn_rate = static_cast<float>(cue.root_rate.yaw);
}

Result<Outcome> Stack::Apply(const command::StartMatching& start, const Context& context) {
  const auto set = POSED_TRY(FindMotionSet(context.graph(), start.motion_set));
  const Time fade = POSED_TRY(ToFadeTime(start.fade));
  Slot& base = OpenSlot(kBase, context.graph());
  Matching& matching = matching_.Open();
  if (!MatchingInterrupts()) matching.interrupted = Remember(base);
  if (matches() && matching.set->fingerprint == set->fingerprint) {
    matching.interrupted.by = base.fader.current()->handle();
  } else {
    Voice voice = MatchedVoice(set, context);
    matching.interrupted.by = voice.handle();
    Change(kBase, std::move(voice), {fade}, context, Blend::kCrossFade);
  }
  base.machine.Stop(context.graph(), context.events);
  return Outcome{matching.interrupted.by};
}

Result<Outcome> Stack::Apply(const command::StopMatching& stop, const Context& context) {
  const Time fade = POSED_TRY(ToFadeTime(stop.fade));
  if (!matches()) return Outcome{};
  const Matching::Interrupted was =
      MatchingInterrupts() ? std::exchange(matching_->interrupted, {}) : Matching::Interrupted{};
  if (was.machine >= 0) {
    StartState(kBase, was.machine, was.leaf, fade, context, Blend::kCrossFade);
  } else {
    Change(kBase, StateVoice(was.state, was.phase, context), {fade}, context, Blend::kCrossFade);
    slots_[kBase].machine.Stop(context.graph(), context.events);
  }
  return Outcome{};
}

}  // namespace posed

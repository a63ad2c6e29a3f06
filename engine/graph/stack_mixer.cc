// The mixer's commands, as they bear on the stack above it.

#include "engine/graph/arguments.h"
#include "engine/graph/stack_cut.h"

namespace posed {

template <typename Command>
Result<Outcome> Stack::FadeInMixer(Command command, bool takes_base, const Context& context) {
  const Time fade = POSED_TRY(ToFadeTime(command.fade));
  const Time settle_time = SettleTime(kBase, fade);
  takes_base &= Playing(kBase);
  // Under a base that hides it, the mixer can be ready at once, and the base fade away from it.
  if (settle_time > Time::zero() || (takes_base && slots_[kBase].Hides())) command.fade = 0;

  Outcome outcome;
  {
    const Cut cut(*this, kBase, settle_time, context);
    if constexpr (requires { command.clip; }) {
      outcome.handle = POSED_TRY(mixer_.Apply(command, context.character, context.events));
    } else {
      POSED_TRY(mixer_.Apply(command, context.events));
    }
    if (takes_base) DropInterrupted(outcome.handle, context);
    if (takes_base) YieldToMixer(fade, settle_time > Time::zero(), context);
  }
  if (takes_base && AvoidReversal(kBase, context)) return outcome;
  // Play and Stop change a mix, whose rule holds whatever comes of it. These go from one pose to
  // another.
  constexpr bool kCrossFades =
      std::same_as<Command, command::SwitchTo> || std::same_as<Command, command::CrossFade>;
  if (kCrossFades && mixer_.BeginsFade(fade) && WillReverse(kBase, fade, context)) {
    OpenSlot(kBase, context.graph());
    const Cut cut(*this, kBase, InPlaceOfFade(fade), context, Gap::Extent::kEverything);
    mixer_.FinishFades(fade, context.events);
  }
  return outcome;
}

// What the mixer kept for StopMatching is not wanted once it has been given something new.
void Stack::DropInterrupted(Handle but, const Context& context) {
  if (!MatchingInterrupts() || !slots_[kBase].Hides()) return;
  for (size_t i = mixer_.playbacks().size(); i-- > 0;) {
    const Handle handle = mixer_.playbacks()[i].playhead.handle();
    if (handle != but) std::ignore = mixer_.Apply(command::Stop{handle}, context.events);
  }
}

void Stack::YieldToMixer(Time fade, bool inertialized, const Context& context) {
  Slot& base = slots_[kBase];
  if (fade == Time::zero() && !inertialized) base.settling = {};
  base.Start(std::nullopt, {inertialized ? Time::zero() : fade}, context.events);
  base.machine.Stop(context.graph(), context.events);
}

Result<Outcome> Stack::Apply(const command::Play& play, const Context& context) {
  return FadeInMixer(play, true, context);
}

Result<Outcome> Stack::Apply(const command::SwitchTo& switch_to, const Context& context) {
  return FadeInMixer(switch_to, true, context);
}

Result<Outcome> Stack::Apply(const command::CrossFade& cross_fade, const Context& context) {
  // A cut on this tick has already counted the weights as they stand.
  if (slots_.empty() || slots_[kBase].settling.fresh_duration() == Time::zero()) {
    POSED_TRY(mixer_.Prepare(cross_fade));
  }
  return FadeInMixer(cross_fade, false, context);
}

Result<Outcome> Stack::Apply(const command::Stop& stop, const Context& context) {
  return FadeInMixer(stop, false, context);
}

Result<Outcome> Stack::Apply(const command::SetPlayback& set, const Context& context) {
  const Cut cut(*this, kBase, JumpTime(kBase), context);
  return ToOutcome(mixer_.Apply(set, context.events));
}

Result<Outcome> Stack::Apply(const command::SetMixer& set, const Context& context) {
  const Cut cut(*this, kBase, JumpTime(kBase), context);
  return ToOutcome(mixer_.Apply(set, context.events));
}

Result<Outcome> Stack::Apply(const command::ResetMixer& /*reset*/, const Context& context) {
  const Time settle_time = SettleTime(kBase, settle_time_);
  const Cut cut(*this, kBase, settle_time, context);
  mixer_.Reset(context.events);
  if (!slots_.empty()) YieldToMixer({}, settle_time > Time::zero(), context);
  return Outcome{};
}

void Stack::Hold(std::shared_ptr<const FrozenPose> pose, const Context& context) {
  const Cut cut(*this, kBase, JumpTime(kBase), context);
  mixer_.Hold(std::move(pose));
}

}  // namespace posed

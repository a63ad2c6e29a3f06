// Commands that play clips and blend spaces in a stack's slots.

#include <algorithm>

#include "engine/asset/limits.h"
#include "engine/graph/arguments.h"
#include "engine/graph/stack_cut.h"

namespace posed {
namespace {

Result<std::shared_ptr<const BlendSpace>> FindSpace(
    const Graph& graph, const std::variant<std::string, uint32_t>& name_or_id) {
  if (const auto* name = std::get_if<std::string>(&name_or_id)) {
    return graph.blend_spaces[POSED_TRY(graph.blend_spaces.Find("blend space", *name))];
  }
  const uint32_t id = std::get<uint32_t>(name_or_id);
  for (const auto& space : graph.blend_spaces) {
    if (space->id == id) return space;
  }
  return NotFound("no blend space has the id {}", id);
}

}  // namespace

Result<int> Stack::FindLayer(const Graph& graph, std::string_view name) {
  return kFirstLayer + POSED_TRY(graph.layers.Find("layer", name));
}

Result<int> Stack::FindSlot(const Graph& graph, std::string_view layer, int unnamed) {
  return layer.empty() ? unnamed : FindLayer(graph, layer);
}

Voice Stack::ClipVoice(std::shared_ptr<const Animation> animation, Loop loop, Speed speed,
                       std::optional<Time> start) {
  const Handle handle = mixer_.NewHandle();
  return {ClipPlayer{Playhead(std::move(animation), handle, loop, speed.backwards(), start)},
          speed};
}

Voice Stack::BlendVoice(std::shared_ptr<const BlendSpace> space, Speed speed, double phase) {
  return {BlendPlayer(std::move(space), mixer_.NewHandle(), parameters_, phase), speed};
}

Outcome Stack::Replace(int index, std::optional<Voice> voice, Time fade, const Context& context) {
  const LayerEvents named(index, context);
  const Handle handle = voice ? voice->handle() : Handle::kNone;
  Change(index, std::move(voice), {fade}, context);
  slots_[index].machine.Stop(context.graph(), context.events);
  return {handle};
}

Outcome Stack::StartShot(int index, Voice voice, Time fade_in, Time fade_out,
                         const Context& context) {
  const bool driven = voice.clip()->clock == ClipPlayer::Clock::kDriven;
  const Outcome outcome = Replace(index, std::move(voice), fade_in, context);
  slots_[index].shot = driven ? Slot::Shot::kDriven : Slot::Shot::kPlaying;
  slots_[index].shot_fade_out = fade_out;
  return outcome;
}

// A fade-out that is under way is left to run, unless it is to end at once.
void Stack::Release(int index, Time fade, const Context& context) {
  if (slots_.empty() || slots_[index].idle()) return;
  const Slot& slot = slots_[index];
  if ((slot.fader.current() != nullptr && slot.playing()) || fade == Time::zero()) {
    Replace(index, std::nullopt, fade, context);
  } else {
    const LayerEvents named(index, context);
    slots_[index].machine.Stop(context.graph(), context.events);
  }
}

Result<Outcome> Stack::Apply(const command::LoopClip& loop, const Context& context) {
  auto animation = POSED_TRY(context.character.Find(loop.clip));
  const int index = POSED_TRY(FindSlot(context.graph(), loop.layer, kBase));
  const Time fade = POSED_TRY(ToFadeTime(loop.fade));
  const Speed speed = POSED_TRY(ToSpeed(loop.speed));
  const Time start = POSED_TRY(ToPlaybackTime(loop.start_time));

  const Slot& slot = OpenSlot(index, context.graph());
  const Voice* now = slot.fader.current();
  if (now != nullptr && now->clip() != nullptr && now->loops() && !now->matched() &&
      !slot.machine.running() && now->clip()->playhead.animation().hash() == animation->hash() &&
      now->speed() == speed && slot.changing() && fade > Time::zero()) {
    return Outcome{now->handle()};
  }
  const Loop mode = WayToLoop(*animation);
  return Replace(index, ClipVoice(std::move(animation), mode, speed, start), fade, context);
}

Result<Outcome> Stack::Apply(const command::SelectBlendSpace& select, const Context& context) {
  auto space = POSED_TRY(FindSpace(context.graph(), select.space));
  const int index = POSED_TRY(FindSlot(context.graph(), select.layer, kBase));
  Slot& slot = OpenSlot(index, context.graph());
  Voice* now = slot.fader.current();
  if (now != nullptr && now->blend() != nullptr && now->blend()->space().id == space->id) {
    const LayerEvents named(index, context);
    slot.machine.Stop(context.graph(), context.events);
    now->set_speed({});
    return Outcome{now->handle()};
  }
  return Replace(index, BlendVoice(std::move(space)), SettleTime(index, settle_time_), context);
}

Result<Outcome> Stack::Apply(const command::PlayOneShot& play, const Context& context) {
  auto animation = POSED_TRY(context.character.Find(play.clip));
  const int index = POSED_TRY(FindSlot(context.graph(), play.layer, kOneShot));
  const auto start = POSED_TRY(IfGiven(play.start_time, ToPlaybackTime));
  const Speed speed = POSED_TRY(ToSpeed(play.speed));
  const Time fade_in = POSED_TRY(ToFadeTime(play.fade_in));
  const Time fade_out = POSED_TRY(ToFadeTime(play.fade_out));
  if (Playing(index)) {
    return Outcome{.declined = index == kOneShot ? kOneShotPlaying : kLayerOccupied};
  }
  return StartShot(index, ClipVoice(std::move(animation), Loop::kOnce, speed, start), fade_in,
                   fade_out, context);
}

Result<Outcome> Stack::Apply(const command::BeginDrivenOneShot& begin, const Context& context) {
  auto animation = POSED_TRY(context.character.Find(begin.clip));
  const Time fade = POSED_TRY(ToFadeTime(begin.fade));
  const Time time = POSED_TRY(ToPlaybackTime(begin.first.time));
  const Vec3 shift(
      POSED_TRY(ToVector("the translation", begin.first.translation, limits::kMagnitude)));
  if (Playing(kOneShot)) return Outcome{.declined = kOneShotPlaying};
  Voice voice = ClipVoice(std::move(animation), Loop::kOnce, Speed(0), time);
  ClipPlayer& player = *voice.clip();
  player.clock = ClipPlayer::Clock::kDriven;
  player.shift = shift;
  driven_ = {player.playhead.time(), shift};
  return StartShot(kOneShot, std::move(voice), fade, {}, context);
}

Result<Outcome> Stack::Apply(const command::DriveOneShot& drive, const Context& context) {
  const Time time = POSED_TRY(ToPlaybackTime(drive.time));
  const Vec3 shift(POSED_TRY(ToVector("the translation", drive.translation, limits::kMagnitude)));
  if (slots_.empty() || slots_[kOneShot].shot != Slot::Shot::kDriven) {
    return Fail(ErrorCode::kWrongState, "no driven one-shot is playing; begin one first");
  }
  const Cut cut(*this, kOneShot, JumpTime(kOneShot), context);
  Fader& fader = slots_[kOneShot].fader;
  ClipPlayer& player = *fader.current()->clip();
  player.shift = shift;
  // In the first moment of a fade it has no weight yet, and its markers would be lost.
  const float weight = std::max(fader.WeightOf(*fader.current()), Weight::kStep);
  Effects effects;
  player.playhead.PlayTo(player.playhead.animation().timeline().Locate(time, Loop::kOnce), false,
                         {weight}, effects);
  std::ranges::move(effects.events, std::back_inserter(context.events));
  return Outcome{};
}

Result<Outcome> Stack::Apply(const command::StopOneShot& stop, const Context& context) {
  Release(kOneShot, POSED_TRY(ToFadeTime(stop.fade)), context);
  return Outcome{};
}

Result<Outcome> Stack::Apply(const command::StopLayer& stop, const Context& context) {
  const int index = POSED_TRY(FindLayer(context.graph(), stop.layer));
  Release(index, POSED_TRY(ToFadeTime(stop.fade)), context);
  return Outcome{};
}

Result<Outcome> Stack::Apply(const command::SetLayerWeight& set, const Context& context) {
  const int index = POSED_TRY(FindLayer(context.graph(), set.layer));
  POSED_TRY(CheckRange("the weight", set.weight, 0, 1));
  const Time fade = POSED_TRY(ToFadeTime(set.fade));
  OpenSlot(index, context.graph()).weight.HeadFor(set.weight, fade);
  return Outcome{};
}

Result<Outcome> Stack::SeekMixer(const command::Seek& seek, const Context& context) {
  const Cut cut(*this, kBase, JumpTime(kBase), context);
  return ToOutcome(mixer_.Seek(seek.to, seek.by_phase, context.events));
}

Result<Outcome> Stack::Apply(const command::Seek& seek, const Context& context) {
  const int index = POSED_TRY(FindSlot(context.graph(), seek.layer, kBase));
  if (seek.by_phase) POSED_TRY(CheckRange("the phase", seek.to, 0, 1));
  Time time = POSED_TRY(ToPlaybackTime(seek.to));
  // A layer that is fading out can be taken up again.
  const bool in_layer = index >= kFirstLayer;
  const Slot* found = slots_.empty() ? nullptr : &slots_[index];
  if (!in_layer && !Playing(kBase) && !mixer_.playbacks().empty()) return SeekMixer(seek, context);
  if (found == nullptr || found->fader.voices().empty() ||
      (found->fader.current() == nullptr && (!in_layer || found->machine.running()))) {
    return Fail(ErrorCode::kWrongState, "{} plays no clip or blend space that could be sought",
                in_layer ? "layer " + Quoted(seek.layer) : "the base");
  }
  if (found->fader.voices().back().matched()) {
    return Fail(ErrorCode::kWrongState, "the base is matching, and chooses its own place");
  }
  if (const BlendPlayer* blend = found->fader.voices().back().blend(); blend && !seek.by_phase) {
    return Invalid("blend space {} has a phase and no time; seek it by phase",
                   Quoted(blend->space().name));
  }

  const LayerEvents named(index, context);
  const Cut cut(*this, index, JumpTime(index), context);
  Slot& slot = slots_[index];
  if (in_layer) slot.ShowNewest(context.events);
  Voice& voice = *slot.fader.current();
  const float weight = slot.fader.WeightOf(voice);
  if (voice.blend() != nullptr) {
    voice.blend()->Seek(seek.to, weight, context.events);
  } else {
    Playhead& playhead = voice.clip()->playhead;
    if (seek.by_phase) time = playhead.animation().timeline().TimeOfPhase(seek.to);
    if (in_layer) time = std::clamp(time, Time::zero(), playhead.period());
    playhead.Seek(time, weight, context.events);
  }
  slot.machine.Advance({}, &voice);
  return Outcome{};
}

Result<Outcome> Stack::Apply(const command::SetInertialization& set, const Context& context) {
  settle_time_ = POSED_TRY(IfGiven(set.settle_time, ToFadeTime)).value_or(settle_time_);
  inertializes_ = set.enabled.value_or(inertializes_);
  if (inertializes_) {
    OpenSlot(kBase, context.graph());  // For the gaps to come.
  } else {
    armed_ = Time::zero();
  }
  return Outcome{};
}

Result<Outcome> Stack::Apply(const command::Inertialize& inertialize, const Context& /*context*/) {
  const auto settle_time = POSED_TRY(IfGiven(inertialize.settle_time, ToFadeTime));
  if (inertializes_) armed_ = settle_time.value_or(settle_time_);
  return Outcome{};
}

}  // namespace posed

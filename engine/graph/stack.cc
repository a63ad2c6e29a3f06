// A stack's tick, and its recipe.

#include "engine/graph/stack.h"

#include <algorithm>

#include "engine/graph/stack_cut.h"

namespace posed {

void Stack::Adopt(const Graph& graph) {
  parameters_ = ParameterSet(graph.parameters.items());
  if (!slots_.empty()) OpenSlot(kBase, graph);
}

Slot& Stack::OpenSlot(int index, const Graph& graph) {
  const int first_new = std::max(last_slot() + 1, kFirstLayer);
  slots_.resize(kFirstLayer + graph.layers.size());
  for (int i = first_new; i <= last_slot(); ++i) {
    slots_[i].weight = Ramp(graph.layers[i - kFirstLayer].weight);
  }
  return slots_[index];
}

void Stack::Advance(Time step, const Context& context, Effects& effects) {
  const Graph& graph = context.graph();
  for (int index = 0; index <= last_slot(); ++index) {
    if (!slots_[index].idle()) Decide(index, context);
  }
  parameters_.Expire(graph.parameters.items(), step);
  armed_ = Time::zero();
  if (matching_) matches() ? Match(step, context) : matching_->matcher.Wait(step);
  if (slots_.empty()) return mixer_.Advance(step, 1, effects);

  Slot& base = slots_[kBase];
  Slot& shot = slots_[kOneShot];
  const float gain = shot.idle() ? 1 : 1 - shot.fader.Coverage(step);
  if (!mixer_.playbacks().empty()) {
    const bool hidden = base.Hides(step);
    if (hidden && base.playing() && !MatchingInterrupts()) mixer_.StopAll(effects.events);
    mixer_.Advance(step, hidden ? 0 : gain * (1 - base.fader.Coverage(step)), effects);
  }
  base.Advance(step, gain, effects);
  if (shot.shot == Slot::Shot::kDriven) TrackDriver(step);
  if (!shot.idle()) shot.Advance(step, 1, effects);

  effects.wants_root_motion = false;  // Layers do not move the actor.
  for (int index = kFirstLayer; index <= last_slot(); ++index) {
    Slot& layer = slots_[index];
    layer.weight.Advance(step);
    if (layer.idle()) continue;
    const LayerEvents named(index, context);
    layer.Advance(step, LayerWeight(graph, index - kFirstLayer), effects);
  }
  effects.wants_root_motion = context.in_place;
}

// Everything here acts on the pose that the last tick showed, as a command does.
inline void Stack::Decide(int index, const Context& context) {
  const LayerEvents named(index, context);
  Slot& slot = slots_[index];
  if (slot.shot == Slot::Shot::kEnded) Change(index, std::nullopt, {slot.shot_fade_out}, context);
  if (slot.shot_machine >= 0) {
    slot.fader.current()->set_speed(
        StateSpeed(context.graph().machines[slot.shot_machine].states[slot.shot_state]));
  }
  if (slot.machine.running()) RunTransitions(index, context);
  Steer(index, context);
}

// A blend space that is fading out keeps its last value, so the change of parameter that ended it
// does not show in it.
inline void Stack::Steer(int index, const Context& context) {
  Voice* voice = slots_[index].fader.current();
  if (voice == nullptr || voice->blend() == nullptr) return;
  if (index == kBase && armed_ > Time::zero()) {
    const Cut cut(*this, index, armed_, context);
    return voice->blend()->Steer(parameters_);
  }
  voice->blend()->Steer(parameters_);
}

// A cut has to know how fast the caller has been moving a driven one-shot.
void Stack::TrackDriver(Time step) {
  Voice& voice = *slots_[kOneShot].fader.current();
  ClipPlayer& player = *voice.clip();
  const Driven now{player.playhead.time(), player.shift};
  voice.set_speed(Speed(ToSeconds(now.time - driven_.time) / ToSeconds(step)));
  player.shift_velocity = (now.shift - driven_.shift) / static_cast<float>(ToSeconds(step));
  driven_ = now;
}

void Stack::Retire(const Context& context) {
  mixer_.Reset(context.events);
  for (int index = 0; index <= last_slot(); ++index) {
    const LayerEvents named(index, context);
    slots_[index].Start(std::nullopt, {}, context.events);
    slots_[index].machine.Stop(context.graph(), context.events);
  }
}

float Stack::LayerWeight(const Graph& graph, int layer, Time ahead) const {
  const Layer& declared = graph.layers[layer];
  const float weight =
      slots_.empty() ? declared.weight : slots_[kFirstLayer + layer].weight.value(ahead);
  if (declared.weight_parameter == kNoParameter) return weight;
  return weight * static_cast<float>(std::clamp(parameters_[declared.weight_parameter], 0.0, 1.0));
}

void Stack::EmitUpTo(int last, const Graph& graph, const Emission& emission) const {
  if (slots_.empty()) return mixer_.Emit(emission);
  const Time ahead = emission.ahead;
  const Slot& base = slots_[kBase];
  const Slot& shot = slots_[kOneShot];
  const bool with_shot = last >= kOneShot && !shot.idle();
  if (!with_shot || !shot.Hides(ahead)) {
    if (!base.Hides(ahead)) mixer_.Emit(emission);
    base.EmitWhole(mixer_, emission);
  }
  if (with_shot) shot.EmitWhole(mixer_, emission);
  for (int layer = 0; layer <= last - kFirstLayer; ++layer) {
    const Slot& slot = slots_[kFirstLayer + layer];
    if (!slot.idle())
      slot.EmitLayer(graph.layers[layer], LayerWeight(graph, layer, ahead), emission);
  }
}

void Stack::ListWindows(std::vector<WindowPlace>& out) const {
  mixer_.ListWindows(out);
  for (const Slot& slot : slots_) {
    for (const Voice& voice : slot.fader.voices()) voice.ListWindows(out);
  }
}

bool Stack::inertializing() const {
  return !slots_.empty() && (slots_[kBase].settling.active() || slots_[kOneShot].settling.active());
}

size_t Stack::heap_bytes() const {
  size_t bytes = mixer_.heap_bytes() + parameters_.heap_bytes() + slots_.capacity() * sizeof(Slot);
  for (const Slot& slot : slots_) bytes += slot.fader.heap_bytes() + slot.settling.heap_bytes();
  return bytes + (matching_ ? matching_->bytes() : 0);
}

void Stack::Hash(Hasher& hasher) const {
  mixer_.Hash(hasher);
  parameters_.Hash(hasher);
  for (const Slot& slot : slots_) slot.Hash(hasher);
  if (matching_) matching_->Hash(hasher);
  hasher.Add(armed_).Add(settle_time_).Add(driven_.time).Add(driven_.shift).Add(inertializes_);
}

}  // namespace posed

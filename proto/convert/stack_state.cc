#include "proto/convert/stack_state.h"

#include "engine/world/readings.h"
#include "proto/convert/types.h"

namespace posed::convert {
namespace {

void WriteVoice(const Fader& fader, const Voice& voice, v1::Slot& out) {
  const auto add = [&](const Animation& animation, Moment moment, Loop loop, float share) {
    v1::ClipState* clip = out.add_clips();
    clip->set_clip(animation.name());
    clip->set_handle(static_cast<uint32_t>(voice.handle()));
    clip->set_duration(ToSeconds(animation.timeline().period()));
    Write(animation.timeline(), moment, loop, *clip->mutable_position());
    clip->set_weight(fader.WeightOf(voice) * share);
    clip->set_leaving(&voice != fader.current());
    return clip;
  };
  if (const ClipPlayer* player = voice.clip()) {
    add(player->playhead.animation(), player->playhead.moment(), player->playhead.loop(), 1);
    return;
  }
  const BlendPlayer& blend = *voice.blend();
  for (int i = 0; i < blend.shares().count; ++i) {
    const int sample = blend.shares().samples[i];
    add(*blend.space().samples[sample].animation, blend.MomentOf(sample), Loop::kRepeat,
        blend.shares().weights[i])
        ->set_blend_space(blend.space().name);
  }
}

void WriteBlend(const BlendPlayer& blend, v1::BlendState& out) {
  out.set_name(blend.space().name);
  out.set_id(blend.space().id);
  out.add_value(blend.shares().value.x);
  if (blend.space().parameters[1] != kNoParameter) out.add_value(blend.shares().value.y);
  out.set_phase(blend.phase());
}

void WriteMachine(const Machine& machine, const MachineRun& run, v1::MachineState& out) {
  out.set_name(machine.name);
  out.set_state(machine.states[run.state()].path);
  out.set_time_in_state(ToSeconds(run.time_in_state()));
  const MachineRun::Crossing* crossing = run.crossing(machine);
  if (crossing == nullptr) return;
  v1::TransitionState& transition = *out.mutable_transition();
  transition.set_from_state(machine.states[crossing->from].path);
  transition.set_to_state(out.state());
  transition.set_elapsed(out.time_in_state());
  transition.set_duration(ToSeconds(machine.transitions[crossing->transition].duration));
  transition.set_blend(crossing->inertialized ? v1::TRANSITION_BLEND_INERTIALIZE
                                              : v1::TRANSITION_BLEND_CROSS_FADE);
}

void WriteSlot(const Actor& actor, int index, v1::Slot& out) {
  if (actor.stack().slots().empty()) return;
  const Slot& slot = actor.stack().slots()[index];
  out.set_playing(slot.playing());
  out.set_coverage(slot.fader.Coverage());
  out.set_settling(slot.settling.active());
  out.set_driven(slot.shot == Slot::Shot::kDriven);
  for (const Voice& voice : slot.fader.voices()) WriteVoice(slot.fader, voice, out);
  if (slot.machine.running()) {
    WriteMachine(actor.character().graph().machines[slot.machine.machine()], slot.machine,
                 *out.mutable_machine());
  }
  const Voice* voice = slot.fader.current();
  if (voice == nullptr) return;
  if (voice->blend() != nullptr) return WriteBlend(*voice->blend(), *out.mutable_blend_space());
  out.set_clip(voice->clip()->playhead.animation().name());
  out.set_time(ToSeconds(voice->clip()->playhead.time()));
}

void WriteChain(const Skeleton& skeleton, const ChainReading& in, v1::IkChainState& out) {
  const Posture::Goal& goal = in.goal;
  out.set_name(std::string(in.name));
  out.set_handle(static_cast<uint32_t>(goal.handle));
  out.set_upper(skeleton.path(goal.chain.upper));
  out.set_mid(skeleton.path(goal.chain.mid));
  out.set_end(skeleton.path(goal.chain.end));
  out.set_weight(goal.weight);
  out.set_rotation_weight(goal.rotation_weight);
  if (goal.weight > 0) Write(goal.target, *out.mutable_target());
  if (goal.pole) Write(*goal.pole, *out.mutable_pole());
  if (goal.rotation_weight > 0) Write(goal.rotation, *out.mutable_rotation());
  Write(in.animated_end.position, *out.mutable_animated_end());
  Write(in.animated_end.rotation, *out.mutable_animated_end_rotation());
  Write(in.animated_mid, *out.mutable_animated_mid());
  Write(in.solved_end, *out.mutable_solved_end());
}

void WritePosture(const Skeleton& skeleton, const Posture& posture, v1::ActorState& out) {
  for (const Posture::JointOffset& offset : posture.offsets()) {
    v1::JointOffset& message = *out.add_offsets();
    message.set_joint(skeleton.path(offset.joint));
    Write(offset.by, *message.mutable_offset());
  }
  for (const Posture::JointRotation& rotation : posture.rotations()) {
    v1::JointRotation& message = *out.add_rotations();
    message.set_joint(skeleton.path(rotation.joint));
    Write(rotation.given, *message.mutable_rotation());
    message.set_weight(rotation.weight);
  }
  if (posture.pinned().empty()) return;
  out.mutable_pose_override()->set_weight(posture.override_weight());
  out.mutable_pose_override()->set_joint_count(static_cast<uint32_t>(posture.pinned().size()));
}

}  // namespace

void WriteStack(const Actor& actor, v1::ActorState& out) {
  const Graph& graph = actor.character().graph();
  const Stack& stack = actor.stack();
  WriteSlot(actor, Stack::kBase, *out.mutable_base());
  WriteSlot(actor, Stack::kOneShot, *out.mutable_one_shot());
  for (int i = 0; i < graph.layers.size(); ++i) {
    v1::LayerState& layer = *out.add_layers();
    layer.set_name(*graph.layers[i].name);
    layer.set_weight(stack.LayerWeight(graph, i));
    WriteSlot(actor, Stack::kFirstLayer + i, *layer.mutable_slot());
  }
  for (int i = 0; i < graph.parameters.size(); ++i) {
    v1::ParameterValue& parameter = *out.add_parameters();
    parameter.set_name(graph.parameters[i].name);
    const Parameter::Type type = graph.parameters[i].type;
    if (type == Parameter::Type::kFloat || type == Parameter::Type::kInt) {
      parameter.set_number(stack.parameters()[i]);
    } else {
      parameter.set_flag(stack.parameters()[i] != 0);
    }
  }
  v1::InertializationState& inertialization = *out.mutable_inertialization();
  inertialization.set_enabled(stack.inertialization_enabled());
  inertialization.set_settle_time(ToSeconds(stack.settle_time()));
  inertialization.set_active(stack.inertializing());
}

void WriteProcedures(const Actor& actor, v1::ActorState& out) {
  const Graph& graph = actor.character().graph();
  const Skeleton& skeleton = actor.character().skeleton();
  if (actor.posture() != nullptr) WritePosture(skeleton, *actor.posture(), out);
  const Readings readings = TakeReadings(actor);
  for (const ChainReading& chain : readings.chains)
    WriteChain(skeleton, chain, *out.add_ik_chains());
  for (int i = 0; i < graph.garments.size(); ++i) {
    v1::GarmentState& garment = *out.add_garments();
    garment.set_name(graph.garments[i].name);
    garment.set_active(actor.outfit().active(i));
    Write(DVec3(actor.outfit().wind(graph, i)), *garment.mutable_wind());
  }
  for (int i = 0; i < graph.sockets.size(); ++i) {
    v1::SocketState& socket = *out.add_sockets();
    socket.set_name(graph.sockets[i].name);
    Write(readings.sockets[i].position, *socket.mutable_position());
    Write(readings.sockets[i].rotation, *socket.mutable_rotation());
    Write(DVec3(readings.sockets[i].scale), *socket.mutable_scale());
  }
}

}  // namespace posed::convert

// The commands for an actor's stack and its procedural steps.

#include <utility>

#include "posed/client/batch.h"

namespace posed::client {

void Batch::SetNumber(uint64_t actor, std::string parameter, double value) {
  v1::SetParameter& change = *Add(actor).mutable_set_parameter();
  change.set_name(std::move(parameter));
  change.set_number(value);
}

void Batch::SetFlag(uint64_t actor, std::string parameter, bool value) {
  v1::SetParameter& change = *Add(actor).mutable_set_parameter();
  change.set_name(std::move(parameter));
  change.set_flag(value);
}

void Batch::Trigger(uint64_t actor, std::string parameter) {
  Add(actor).mutable_trigger()->set_name(std::move(parameter));
}

void Batch::SetBlendParameter(uint64_t actor, std::string parameter, double value) {
  v1::SetBlendParameter& change = *Add(actor).mutable_set_blend_parameter();
  change.set_name(std::move(parameter));
  change.set_value(value);
}

v1::LoopClip& Batch::LoopClip(uint64_t actor, std::string clip) {
  v1::LoopClip& loop = *Add(actor).mutable_loop_clip();
  loop.set_clip(std::move(clip));
  return loop;
}

v1::SelectBlendSpace& Batch::SelectBlendSpace(uint64_t actor, std::string name) {
  v1::SelectBlendSpace& select = *Add(actor).mutable_select_blend_space();
  select.set_name(std::move(name));
  return select;
}

v1::SelectBlendSpace& Batch::SelectBlendSpace(uint64_t actor, uint32_t id) {
  v1::SelectBlendSpace& select = *Add(actor).mutable_select_blend_space();
  select.set_id(id);
  return select;
}

v1::RunMachine& Batch::RunMachine(uint64_t actor, std::string machine) {
  v1::RunMachine& run = *Add(actor).mutable_run_machine();
  run.set_machine(std::move(machine));
  return run;
}

v1::PlayState& Batch::PlayState(uint64_t actor, std::string state) {
  v1::PlayState& play = *Add(actor).mutable_play_state();
  play.set_state(std::move(state));
  return play;
}

v1::Enter& Batch::Enter(uint64_t actor, std::string entry) {
  v1::Enter& enter = *Add(actor).mutable_enter();
  enter.set_entry(std::move(entry));
  return enter;
}

v1::Seek& Batch::Seek(uint64_t actor, double time) {
  v1::Seek& seek = *Add(actor).mutable_seek();
  seek.set_time(time);
  return seek;
}

v1::Seek& Batch::SeekPhase(uint64_t actor, double phase) {
  v1::Seek& seek = *Add(actor).mutable_seek();
  seek.set_phase(phase);
  return seek;
}

v1::PlayOneShot& Batch::PlayOneShot(uint64_t actor, std::string clip) {
  v1::PlayOneShot& play = *Add(actor).mutable_play_one_shot();
  play.set_clip(std::move(clip));
  return play;
}

v1::BeginDrivenOneShot& Batch::BeginDrivenOneShot(uint64_t actor, std::string clip) {
  v1::BeginDrivenOneShot& begin = *Add(actor).mutable_begin_driven_one_shot();
  begin.set_clip(std::move(clip));
  return begin;
}

void Batch::DriveOneShot(uint64_t actor, double time, const Vector& translation) {
  v1::DriveOneShot& drive = *Add(actor).mutable_drive_one_shot();
  drive.set_time(time);
  Write(translation, *drive.mutable_translation());
}

v1::StopOneShot& Batch::StopOneShot(uint64_t actor) { return *Add(actor).mutable_stop_one_shot(); }

v1::StopLayer& Batch::StopLayer(uint64_t actor, std::string layer) {
  v1::StopLayer& stop = *Add(actor).mutable_stop_layer();
  stop.set_layer(std::move(layer));
  return stop;
}

void Batch::SetLayerWeight(uint64_t actor, std::string layer, float weight, double fade) {
  v1::SetLayerWeight& change = *Add(actor).mutable_set_layer_weight();
  change.set_layer(std::move(layer));
  change.set_weight(weight);
  change.set_fade(fade);
}

v1::SetInertialization& Batch::SetInertialization(uint64_t actor, bool enabled) {
  v1::SetInertialization& change = *Add(actor).mutable_set_inertialization();
  change.set_enabled(enabled);
  return change;
}

v1::Inertialize& Batch::Inertialize(uint64_t actor) { return *Add(actor).mutable_inertialize(); }

void Batch::SetJointOffset(uint64_t actor, std::string joint, const Vector& offset) {
  v1::SetJointOffset& change = *Add(actor).mutable_set_joint_offset();
  change.set_joint(std::move(joint));
  Write(offset, *change.mutable_offset());
}

v1::Quat& Batch::SetJointRotation(uint64_t actor, std::string joint, float weight) {
  v1::SetJointRotation& change = *Add(actor).mutable_set_joint_rotation();
  change.set_joint(std::move(joint));
  change.set_weight(weight);
  change.mutable_rotation()->set_w(1);
  return *change.mutable_rotation();
}

void Batch::AddIkChain(uint64_t actor, std::string upper, std::string mid, std::string end) {
  v1::AddIkChain& chain = *Add(actor).mutable_add_ik_chain();
  chain.set_upper(std::move(upper));
  chain.set_mid(std::move(mid));
  chain.set_end(std::move(end));
}

v1::SetIk& Batch::SetIk(uint64_t actor, std::string chain, const std::optional<Vector>& target) {
  v1::SetIk& goal = *Add(actor).mutable_set_ik();
  goal.set_name(std::move(chain));
  if (target) Write(*target, *goal.mutable_target());
  return goal;
}

v1::SetIk& Batch::SetIk(uint64_t actor, uint32_t handle, const std::optional<Vector>& target) {
  v1::SetIk& goal = SetIk(actor, std::string(), target);
  goal.set_handle(handle);  // In place of the name.
  return goal;
}

v1::SetPoseOverride& Batch::SetPoseOverride(uint64_t actor) {
  return *Add(actor).mutable_set_pose_override();
}

v1::ClearPoseOverride& Batch::ClearPoseOverride(uint64_t actor) {
  return *Add(actor).mutable_clear_pose_override();
}

v1::SetGarment& Batch::SetGarment(uint64_t actor, std::string garment) {
  v1::SetGarment& change = *Add(actor).mutable_set_garment();
  change.set_garment(std::move(garment));
  return change;
}

}  // namespace posed::client

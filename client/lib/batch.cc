#include "posed/client/batch.h"

#include <utility>

namespace posed::client {

void Batch::Write(const Vector& from, v1::Vec3& to) {
  to.set_x(from[0]);
  to.set_y(from[1]);
  to.set_z(from[2]);
}

v1::Spawn& Batch::Spawn(uint64_t actor, std::string asset) {
  v1::Spawn& spawn = *Add(actor).mutable_spawn();
  spawn.set_asset(std::move(asset));
  return spawn;
}

void Batch::Despawn(uint64_t actor) { Add(actor).mutable_despawn(); }

v1::Placement& Batch::Place(uint64_t actor) {
  return *Add(actor).mutable_place()->mutable_placement();
}

v1::Placement& Batch::Teleport(uint64_t actor) {
  v1::Place& place = *Add(actor).mutable_place();
  place.set_teleport(true);
  return *place.mutable_placement();
}

void Batch::SetTags(uint64_t actor, const std::vector<std::string>& tags) {
  Add(actor).mutable_set_tags()->mutable_tags()->Assign(tags.begin(), tags.end());
}

void Batch::SetRootMotion(uint64_t actor, v1::RootMotionMode mode) {
  Add(actor).mutable_set_root_motion()->set_mode(mode);
}

v1::Value& Batch::SetField(uint64_t actor, std::string node, std::string component,
                           std::string field) {
  v1::SetField& change = *Add(actor).mutable_set_field();
  change.set_node(std::move(node));
  change.set_component(std::move(component));
  change.set_field(std::move(field));
  return *change.mutable_value();
}

void Batch::ApplyClip(uint64_t actor, std::string clip, double time) {
  v1::ApplyClip& apply = *Add(actor).mutable_apply_clip();
  apply.set_clip(std::move(clip));
  apply.set_time(time);
}

v1::Play& Batch::Play(uint64_t actor, std::string clip, double fade) {
  v1::Play& play = *Add(actor).mutable_play();
  play.set_clip(std::move(clip));
  play.set_fade(fade);
  return play;
}

v1::SwitchTo& Batch::SwitchTo(uint64_t actor, std::string clip, double fade) {
  v1::SwitchTo& switch_to = *Add(actor).mutable_switch_to();
  switch_to.set_clip(std::move(clip));
  switch_to.set_fade(fade);
  return switch_to;
}

v1::CrossFade& Batch::CrossFade(uint64_t actor, uint32_t from_handle, uint32_t to_handle,
                                double fade) {
  v1::CrossFade& cross_fade = *Add(actor).mutable_cross_fade();
  cross_fade.set_from_handle(from_handle);
  cross_fade.set_to_handle(to_handle);
  cross_fade.set_fade(fade);
  return cross_fade;
}

v1::SetPlayback& Batch::SetPlayback(uint64_t actor, uint32_t handle, double fade) {
  v1::SetPlayback& change = *Add(actor).mutable_set_playback();
  change.set_handle(handle);
  change.set_fade(fade);
  return change;
}

v1::Stop& Batch::Stop(uint64_t actor, uint32_t handle, double fade) {
  v1::Stop& stop = *Add(actor).mutable_stop();
  stop.set_handle(handle);
  stop.set_fade(fade);
  return stop;
}

void Batch::ResetMixer(uint64_t actor) { Add(actor).mutable_reset_mixer(); }

v1::SetMixer& Batch::SetMixer(uint64_t actor) { return *Add(actor).mutable_set_mixer(); }

void Batch::AtTick(uint64_t tick, bool refuse_if_late) {
  message_.set_tick(tick);
  message_.set_refuse_if_late(refuse_if_late);
}

v1::Command& Batch::Add(uint64_t actor) {
  v1::Command& command = *message_.add_commands();
  command.set_actor(actor);
  return command;
}

}  // namespace posed::client

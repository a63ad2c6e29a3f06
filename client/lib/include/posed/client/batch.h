#pragma once

#include <cstdint>
#include <string>

#include "posed/v1/command.pb.h"

namespace posed::client {

// Builds commands that take effect together, in order, on one tick. A method takes what its command
// cannot do without, and returns the message so that the rest can be set:
//
//   batch.Spawn(7, "mannequin");
//   batch.Play(7, "walk").set_weight(0.5F);
//
// Those references stay good while more commands are added. Fades are in seconds.
class Batch {
 public:
  v1::Spawn& Spawn(uint64_t actor, std::string asset);
  void Despawn(uint64_t actor);
  v1::Placement& Place(uint64_t actor);
  void SetRootMotion(uint64_t actor, v1::RootMotionMode mode);
  // `node` is a joint, or empty for the actor itself. The caller fills in the value.
  v1::Value& SetField(uint64_t actor, std::string node, std::string component, std::string field);
  void ApplyClip(uint64_t actor, std::string clip, double time);

  v1::Play& Play(uint64_t actor, std::string clip, double fade = 0);
  v1::SwitchTo& SwitchTo(uint64_t actor, std::string clip, double fade = 0);
  v1::CrossFade& CrossFade(uint64_t actor, uint32_t from_handle, uint32_t to_handle, double fade);
  v1::SetPlayback& SetPlayback(uint64_t actor, uint32_t handle, double fade = 0);
  v1::Stop& Stop(uint64_t actor, uint32_t handle, double fade = 0);
  void ResetMixer(uint64_t actor);
  v1::SetMixer& SetMixer(uint64_t actor);

  // The index that the next command's result will have.
  int size() const { return message_.commands_size(); }

  // Its `id` and `all_or_nothing` are set here.
  v1::Batch& message() { return message_; }
  const v1::Batch& message() const { return message_; }

 private:
  v1::Command& Add(uint64_t actor);

  v1::Batch message_;
};

}  // namespace posed::client

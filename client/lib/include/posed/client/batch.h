#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "posed/client/pose.h"
#include "posed/v1/command.pb.h"

namespace posed::client {

// For motion matching, in world space and metres a second. By default, it is to stand still.
struct Intent {
  Vector velocity{};
  std::optional<Vector> facing{};           // By default, the way of travel.
  std::optional<Vector> actual_velocity{};  // If the game moves the actor itself.
};

struct Waypoint {
  double time = 0;  // Seconds from now.
  Vector position{};
  std::optional<Vector> facing{};  // By default, the way from the point before.
};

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
  // Place, with a jump that subscribers do not smooth over, however short it is.
  v1::Placement& Teleport(uint64_t actor);
  void SetTags(uint64_t actor, const std::vector<std::string>& tags);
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

  // SetParameter, for a float or an int, and for a bool.
  void SetNumber(uint64_t actor, std::string parameter, double value);
  void SetFlag(uint64_t actor, std::string parameter, bool value);
  void Trigger(uint64_t actor, std::string parameter);
  void SetBlendParameter(uint64_t actor, std::string parameter, double value);

  // These are for the base, unless the message is given a layer.
  v1::LoopClip& LoopClip(uint64_t actor, std::string clip);
  v1::SelectBlendSpace& SelectBlendSpace(uint64_t actor, std::string name);
  v1::SelectBlendSpace& SelectBlendSpace(uint64_t actor, uint32_t id);
  v1::RunMachine& RunMachine(uint64_t actor, std::string machine);
  v1::Seek& Seek(uint64_t actor, double time);
  v1::Seek& SeekPhase(uint64_t actor, double phase);

  v1::PlayState& PlayState(uint64_t actor, std::string state);
  v1::Enter& Enter(uint64_t actor, std::string entry);
  v1::PlayOneShot& PlayOneShot(uint64_t actor, std::string clip);
  v1::BeginDrivenOneShot& BeginDrivenOneShot(uint64_t actor, std::string clip);
  void DriveOneShot(uint64_t actor, double time, const Vector& translation = {});
  v1::StopOneShot& StopOneShot(uint64_t actor);
  v1::StopLayer& StopLayer(uint64_t actor, std::string layer);
  void SetLayerWeight(uint64_t actor, std::string layer, float weight, double fade = 0);
  v1::SetInertialization& SetInertialization(uint64_t actor, bool enabled);
  v1::Inertialize& Inertialize(uint64_t actor);

  // With no name, the set that the actor last played, or else the first.
  v1::StartMatching& StartMatching(uint64_t actor, std::string motion_set = {});
  v1::StopMatching& StopMatching(uint64_t actor);
  void SetIntent(uint64_t actor, const Intent& intent);
  void SetTrajectory(uint64_t actor, std::span<const Waypoint> points);
  // Left empty, it frees the search.
  v1::SetMatchFilter& SetMatchFilter(uint64_t actor);
  void SetFootLocking(uint64_t actor, bool enabled);

  // Everything here is in world space.
  void SetJointOffset(uint64_t actor, std::string joint, const Vector& offset);
  // The caller fills in the rotation, which starts as none.
  v1::Quat& SetJointRotation(uint64_t actor, std::string joint, float weight = 1);
  void AddIkChain(uint64_t actor, std::string upper, std::string mid, std::string end);
  // A goal with no target and no rotation lets the chain go.
  v1::SetIk& SetIk(uint64_t actor, std::string chain, const std::optional<Vector>& target = {});
  v1::SetIk& SetIk(uint64_t actor, uint32_t handle, const std::optional<Vector>& target = {});
  v1::SetPoseOverride& SetPoseOverride(uint64_t actor);
  v1::ClearPoseOverride& ClearPoseOverride(uint64_t actor);
  // With no name, all of them.
  v1::SetGarment& SetGarment(uint64_t actor, std::string garment = {});

  // Names the first tick that is to show the commands, which wait until then. If that tick has been
  // run, the next takes them, or else the batch is refused with kOutOfRange.
  void AtTick(uint64_t tick, bool refuse_if_late = false);

  // The index that the next command's result will have.
  int size() const { return message_.commands_size(); }

  // Its `id` and `all_or_nothing` are set here.
  v1::Batch& message() { return message_; }
  const v1::Batch& message() const { return message_; }

 private:
  static void Write(const Vector& from, v1::Vec3& to);

  v1::Command& Add(uint64_t actor);

  v1::Batch message_;
};

}  // namespace posed::client

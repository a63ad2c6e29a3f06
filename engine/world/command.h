#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/core/result.h"
#include "engine/graph/matching_commands.h"
#include "engine/graph/mixer_commands.h"
#include "engine/graph/outcome.h"
#include "engine/graph/stack_commands.h"
#include "engine/world/placement.h"
#include "engine/world/procedural_commands.h"

namespace posed {

// Chosen by the caller, and never 0.
enum class ActorId : uint64_t {};

// A world's ticks count from 0.
enum class Tick : uint64_t {};

constexpr uint64_t Number(ActorId id) { return static_cast<uint64_t>(id); }
constexpr uint64_t Number(Tick tick) { return static_cast<uint64_t>(tick); }
constexpr Tick Next(Tick tick) { return Tick{Number(tick) + 1}; }

enum class RootMotionMode : uint8_t {
  kOff,       // It is left in the pose.
  kReported,  // It is taken out of the pose.
  kApplied,   // It is taken out, and moves the actor.
};

namespace command {

struct Spawn {
  std::string asset;
  PlacementChange placement{};
  RootMotionMode root_motion = RootMotionMode::kOff;
  bool bare = false;
  std::vector<std::string> tags{};
};

struct Despawn {};

struct Place {
  PlacementChange placement;
  std::optional<bool> teleport{};
};

struct SetTags {
  std::vector<std::string> tags{};
};

struct SetRootMotion {
  RootMotionMode mode = RootMotionMode::kOff;
};

struct SetField {
  std::string node;
  std::string component;
  std::string field;
  Value value;
};

struct ApplyClip {
  std::string clip;
  double time = 0;
};

// Stands in for a command that could not be decoded, so that it fails in its turn.
struct Malformed {
  Error error;
};

// Recordings store a place in this list, so a new action goes at the end.
using Action =
    std::variant<Spawn, Despawn, Malformed, Place, SetTags, SetRootMotion, SetField, ApplyClip,
                 Play, SwitchTo, CrossFade, SetPlayback, Stop, ResetMixer, SetMixer, SetParameter,
                 Trigger, SetBlendParameter, LoopClip, SelectBlendSpace, RunMachine, PlayState,
                 Enter, PlayOneShot, BeginDrivenOneShot, DriveOneShot, StopOneShot, StopLayer,
                 SetLayerWeight, Seek, SetInertialization, Inertialize, SetJointOffset,
                 SetJointRotation, AddIkChain, SetIk, SetPoseOverride, ClearPoseOverride,
                 SetGarment, StartMatching, StopMatching, SetIntent, SetTrajectory, SetMatchFilter,
                 SetFootLocking>;

}  // namespace command

struct Command {
  ActorId actor{};
  command::Action action;
};

// Commands that take effect together, in order.
struct Batch {
  static constexpr size_t kMaxCommands = 20'000;
  static constexpr size_t kMaxIdBytes = 128;

  // Stands alone so that a decoder can refuse a batch before building it.
  static Status CheckSize(size_t commands, size_t id_bytes) {
    if (commands <= kMaxCommands && id_bytes <= kMaxIdBytes) return {};
    return OverLimit(
        "a batch has at most {} commands and an id of {} bytes, and this has {} and {}",
        kMaxCommands, kMaxIdBytes, commands, id_bytes);
  }

  std::vector<Command> commands;
  bool all_or_nothing = false;
  std::string id{};            // If not empty, a retry is answered and not applied.
  std::optional<Tick> tick{};  // The first that is to show it. By default, the next.
  bool refuse_if_late = false;
};

struct BatchResult {
  Tick tick{};  // The first that shows the commands.
  std::vector<Result<Outcome>> outcomes;
  bool repeated = false;
  bool pending = false;  // It waits for its tick, and has no outcomes yet.
  uint64_t ticks_late = 0;
  Tick received{};  // The tick that was next when it came.
  std::string id{};
};

}  // namespace posed

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "engine/asset/timeline.h"
#include "engine/asset/track.h"
#include "engine/core/result.h"

namespace posed {

using Payload = std::variant<int32_t, std::string>;

// A marker; or, with an end, a window.
struct ClipEvent {
  double time = 0;  // Seconds.
  Payload payload{};
  std::optional<double> end{};

  bool operator==(const ClipEvent&) const = default;
};

// Where a clip's root track is taken from.
struct RootMotionSource {
  enum class Kind : uint8_t {
    kAuto,  // A joint called root, if there is one; otherwise the hips, projected.
    kNone,
    kJoint,      // The joint's own yaw and translation.
    kProjected,  // The joint's, projected on the ground and smoothed: for motion capture.
  };

  Kind kind = Kind::kAuto;
  std::string joint{};      // A path or a unique name.
  double smoothing = 0.25;  // Seconds, for kProjected.
  // The axis of the joint that points ahead. By default, whichever is +Z in the rest pose.
  std::optional<Vec3> forward{};

  bool operator==(const RootMotionSource&) const = default;
};

// Sends the tracks of one of a clip's targets to a node that they would not find by themselves.
struct MapEntry {
  std::string from;     // The target's path, name, or hash as "0x" and 16 digits.
  std::string to;       // A node's path or unique name; "." is the actor itself.
  int first_curve = 0;  // Which of the node's curves the target's first goes to.

  bool operator==(const MapEntry&) const = default;
};

// The source form of an animation: keyed, editable, and tied to no skeleton. Ticks read its baked
// form.
struct Clip {
  std::string name;
  std::string skeleton{};  // The name of the skeleton it was made on.
  double duration = 1;     // Seconds. Zero holds one pose.
  double frame_rate = 30;  // Frames a second. Zero holds the first pose.
  std::vector<Track> tracks{};
  std::vector<ClipEvent> events{};  // By time, and at equal times in the order they were made.

  // Its joint and curve tracks hold differences: a translation, scale or curve is added, and a
  // rotation is multiplied on the right.
  bool additive = false;

  // How a character uses it. No clip file stores these.
  std::optional<Loop> loop{};  // For a play that names none. By default, the mixer's setting.
  RootMotionSource root_motion{};
  std::vector<MapEntry> map{};

  bool operator==(const Clip&) const = default;
};

// The time of the last key, or zero.
double LastKeyTime(std::span<const Track> tracks);

// The same for the last key or event.
double LastTime(const Clip& clip);

// The rate that keyed tracks were most likely made at: one whose frames the keys lie on, or
// else 30.
double GuessFrameRate(std::span<const Track> tracks);

// Key times and values, to be held against limits::kAssetNumbers.
size_t CountNumbers(const Clip& clip);

// Needs no skeleton.
Status Validate(const Clip& clip);

uint64_t ContentHash(const Clip& clip);

}  // namespace posed

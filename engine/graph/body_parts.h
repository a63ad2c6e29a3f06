// What a joint's name says about it.

#pragma once

#include <cstdint>
#include <string_view>

namespace posed {

enum class BodyPart : uint8_t {
  kUnknown,
  kRoot,    // What a rig hangs from.
  kHelper,  // IK targets, sockets, cloth and the like, with all that is below them.
  kEnd,     // It only marks where its parent's bone ends.
  kTorso,
  kNeck,
  kHead,
  kShoulder,
  kArm,
  kHand,
  kFinger,
  kLeg,
  kFoot,
  kToe,
};

struct JointRole {
  BodyPart part = BodyPart::kUnknown;
  std::string_view side{};  // "left", "right" or empty.
};

// It reads English names as the common tools write them: "mixamorig:LeftForeArm", "DEF-shin.R".
JointRole GuessRole(std::string_view name);

}  // namespace posed

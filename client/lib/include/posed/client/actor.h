// What a subscription knows of an actor.

#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "posed/client/result.h"
#include "posed/v1/clip.pb.h"
#include "posed/v1/types.pb.h"

namespace posed::client {

struct Rig;

// From an actor's model space to the world's: it scales, then rotates, then translates.
struct ActorPlacement {
  std::array<double, 3> position{0, 0, 0};
  std::array<float, 4> rotation{0, 0, 0, 1};  // x y z w.
  float scale = 1;

  bool operator==(const ActorPlacement&) const = default;
};

// Relative to the joint's parent. Its ten floats lie as in v1::Pose::local.
struct JointTransform {
  std::array<float, 3> translation{0, 0, 0};
  std::array<float, 4> rotation{0, 0, 0, 1};
  std::array<float, 3> scale{1, 1, 1};

  bool operator==(const JointTransform&) const = default;
};

// The X, Y and Z axes, and then the origin, as in v1::Pose::model.
using FloatMatrix = std::array<float, 12>;

// How much of a pose to make. Each includes those before it.
enum class Detail { kPlacement, kLocal, kModel, kSkinning };

// What was not asked for is empty. Filling one again allocates nothing once it has grown.
struct ActorPose {
  uint64_t generation = 0;
  std::shared_ptr<const v1::Skeleton> skeleton;
  ActorPlacement placement;
  std::vector<JointTransform> local;  // Joints that the interest leaves out are at rest.
  std::vector<float> curves;          // They come with `local`.
  std::vector<FloatMatrix> model;
  std::vector<FloatMatrix> skinning;
};

// An actor in view, as of its last update. This is a small handle. It, and all that it refers to,
// lasts until its subscription is next asked for a frame. Until then any threads may read it.
class Actor {
 public:
  uint64_t id() const;
  uint64_t generation() const;
  const std::string& asset() const;
  std::span<const std::string> tags() const;

  // Of its last update. The time is in seconds of world time.
  uint64_t tick() const;
  double time() const;

  // How many times it has been teleported.
  uint32_t teleports() const;
  ActorPlacement placement() const;

  // Its joints, curves and fields. For skins, see GetAsset.
  const v1::Skeleton& skeleton() const;

  // By index into the skeleton's fields. With any other index the value is empty.
  v1::Value field(int index) const;

  // Makes the pose. Only a recipe can fail: with kUnavailable while its packs are on their way, and
  // with kDataLoss if they are unusable. `pose` then has only what kPlacement gives.
  Result<void> ReadPose(ActorPose& pose, Detail detail = Detail::kLocal) const;

 private:
  friend class Interpolator;
  friend class View;

  Actor(const void* record, const Rig* rig) : record_(record), rig_(rig) {}

  const void* record_;
  const Rig* rig_;
};

}  // namespace posed::client

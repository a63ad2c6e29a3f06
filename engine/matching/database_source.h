// What a database is built from. Lengths are in the skeleton's units, and times in seconds.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/asset/animation.h"
#include "engine/asset/graph_terms.h"
#include "engine/matching/constraint.h"

namespace posed::matching {

// A stretch of an animation. A set may take several from one.
struct MotionClip {
  std::shared_ptr<const Animation> animation;  // Never null.
  double begin = 0;
  std::optional<double> end{};  // By default, the animation's.
  Tags tags = 0;
  bool loops = false;  // From `end` to `begin`.
  int take = 0;        // The same for a clip and its mirror image, and for no other.
};

// Features that are normalized and weighted together.
struct FeatureGroup {
  using Kind = FeatureKind;

  Kind kind = Kind::kPositions;
  std::vector<std::string> joints{};  // Paths or unique names. The future has none.
  float weight = 1;                   // Multiplies differences, so its square multiplies costs.
  std::string name{};
};

// A foot is planted while one of its joints, such as the ankle or the toe, is slow and low.
struct ContactSettings {
  std::vector<std::vector<std::string>> feet{};
  // Slow is under this, or under `speed_share` of the root's speed: a runner's foot never rests.
  float speed = 0.4F;
  float speed_share = 0.25F;
  float height = 0.1F;  // Above the lowest that the joint gets in its clip.
};

struct DatabaseSource {
  std::vector<MotionClip> clips{};
  std::vector<FeatureGroup> features{};
  std::vector<double> future_times{1.0 / 3, 2.0 / 3, 1};  // Increasing.
  double rate = 60;                                       // Frames a second.
  // No search lands this near the end of a clip that does not loop, except on its first frame.
  double tail = 0.25;
  ContactSettings contacts{};
};

// The feet's positions and velocities, the hips' velocity, and the future: 27 numbers with two feet
// and three future times.
std::vector<FeatureGroup> DefaultFeatures(const std::vector<std::string>& feet,
                                          const std::string& hips);

Status Validate(const MotionClip& clip, const Skeleton& skeleton);

// Everything but its joints' names and its size.
Status Validate(const DatabaseSource& set, const Skeleton& skeleton);

}  // namespace posed::matching

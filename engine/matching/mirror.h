// Turns a clip into its mirror image, so that one take to the left gives another to the right.

#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "engine/asset/clip.h"
#include "engine/asset/skeleton.h"

namespace posed::matching {

struct MirrorSettings {
  using Pairs = std::vector<std::pair<std::string, std::string>>;

  Pairs joints{};  // Paths or unique names. A joint in no pair is its own image.
  // A local pose that is its own mirror image, such as standing straight. By default, the rest
  // pose.
  std::vector<Transform> reference{};
  Vec3 lateral = kAxisX;  // From one side of that pose to the other, in model space.
  Pairs events{};         // Texts that swap, such as "footstep_left" and "footstep_right".
};

// In model space, a joint turns from the reference by the reflection of its partner's turn. So the
// joints' own axes may be anything, and bones keep their lengths.
class Mirror {
 public:
  static Result<Mirror> Create(const Skeleton& skeleton, const MirrorSettings& settings);

  // Key for key, with the same name and settings. Curves and fields are copied as they are.
  Result<Clip> Reflect(const Clip& clip) const;

 private:
  Mirror() = default;

  Status PairJoints(const MirrorSettings::Pairs& pairs);
  void FindCorrections();
  void AlignLimbs();

  Vec3 Reflected(Vec3 vector) const;
  Quat Reflected(Quat rotation) const;
  Quat ParentCorrection(int joint) const;

  // A joint's track from its partner's.
  Track Image(int joint, Track track) const;
  void AddRestImages(const std::vector<bool>& driven, Channel channel, Clip& clip) const;

  std::shared_ptr<const Skeleton> skeleton_;
  std::vector<Transform> reference_;
  Vec3 lateral_{};  // Of unit length.
  MirrorSettings::Pairs events_;
  std::vector<int> partners_;
  // A joint's model rotation is its partner's, reflected, times this.
  std::vector<Quat> corrections_;
};

}  // namespace posed::matching

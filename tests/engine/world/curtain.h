#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "engine/core/trig.h"
#include "engine/world/cloth.h"
#include "tests/support/results.h"

namespace posed::test {

// A garment on a rail, and the little of an actor that it takes to simulate one. Joint 0 is the
// rail. Its chains start 0.2 m apart along X, the first at the rail's origin.
struct Curtain {
  static constexpr int kRail = 0;

  Curtain(int chains, int rows, Vec3 bone) {
    SkeletonDefinition definition{.joints = {{.name = "rail"}}};
    for (int column = 0; column < chains; ++column) {
      std::vector<int>& chain = garment.chains.emplace_back();
      for (int row = 0; row < rows; ++row) {
        const Vec3 translation = row == 0 ? kAxisX * (0.2F * static_cast<float>(column)) : bone;
        definition.joints.push_back(
            {.parent = row == 0 ? kRail : chain.back(), .rest = {.translation = translation}});
        chain.push_back(static_cast<int>(definition.joints.size()) - 1);
      }
    }
    for (const Joint& joint : definition.joints) animated.push_back(joint.rest);
    skeleton = Must(Skeleton::Create(std::move(definition)));
    shown.resize(animated.size());
    garment.stiffness = 0;
  }

  void Add(const Capsule& capsule) {
    garment.capsules.push_back(static_cast<int>(capsules.size()));
    capsules.push_back(capsule);
  }

  void Tick() {
    if (!cloth) cloth.emplace(garment);
    skeleton->ToModel(animated, shown);
    cloth->Advance(garment, {*skeleton, capsules, shown, placement}, wind, step);
    std::vector<Transform> local = animated;
    for (const SetLocal& set : cloth->joints()) {
      local[set.joint].translation = set.translation;
      local[set.joint].rotation = set.rotation;
    }
    skeleton->ToModel(local, shown);
  }

  // `move` is told the seconds from the start of this run to the end of the coming tick.
  void Run(double seconds, const std::function<void(double)>& move = [](double) {}) {
    for (Time now = step; now <= FromSeconds(seconds); now += step) {
      move(ToSeconds(now));
      Tick();
    }
  }

  // In model space.
  Vec3 At(int chain, int row) const { return shown[garment.chains[chain][row]].origin; }
  Vec3 Tip(int chain = 0) const { return shown[garment.chains[chain].back()].origin; }

  // The first chain's angle from straight down towards +Z, in degrees.
  double Lean() const {
    const Vec3 hang = Tip() - At(0, 0);
    return Degrees(Atan2(hang.z, -hang.y));
  }

  std::shared_ptr<const Skeleton> skeleton;
  Garment garment;  // Limp, and otherwise as by default.
  std::vector<Capsule> capsules;
  std::vector<Transform> animated;
  Placement placement;
  Vec3 wind{0};
  Time step = kSecond / 60;

  std::optional<Cloth> cloth;
  std::vector<Affine> shown;
};

}  // namespace posed::test

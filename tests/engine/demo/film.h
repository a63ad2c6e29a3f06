// A clip of the mannequin as the oracle plays it, seen on its keys and between them.

#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "engine/asset/clip.h"
#include "engine/asset/skeleton.h"
#include "tests/support/oracle.h"
#include "tests/support/results.h"

namespace posed::test {

// Metres. A point this low is on the ground, and may sink or slide no further than this.
inline constexpr double kFootTolerance = 0.003;

class Film {
 public:
  static constexpr int kShotsPerFrame = 4;
  static constexpr double kShotsPerSecond = 30 * kShotsPerFrame;

  Film(const Skeleton& skeleton, const Clip& clip) : skeleton_(skeleton) {
    const oracle::BoundClip bound(skeleton, clip);
    for (int shot = 0; shot <= ShotAt(clip.duration); ++shot) {
      const oracle::Input input{&bound, shot / kShotsPerSecond};
      shots_.push_back(oracle::ToModel(skeleton, oracle::Mix(skeleton, {&input, 1})));
    }
  }

  static int ShotAt(double seconds) {
    return static_cast<int>(std::lround(seconds * kShotsPerSecond));
  }
  int last() const { return static_cast<int>(shots_.size()) - 1; }

  DVec3 Point(int shot, const std::string& joint, DVec3 offset = DVec3(0)) const {
    return {shots_[shot][Must(skeleton_.Find(joint))] * glm::dvec4(offset, 1)};
  }

  // Under the heel, the ball and the tips of the toes. `side` is "_l" or "_r".
  std::array<DVec3, 3> Sole(int shot, const std::string& side) const {
    return {Point(shot, "foot" + side, {0, -0.08, -0.06}), Point(shot, "toe" + side, {0, -0.02, 0}),
            Point(shot, "toe" + side, {0, -0.02, 0.06})};
  }

  double SoleHeight(int shot, const std::string& side) const {
    const auto [heel, ball, tip] = Sole(shot, side);
    return std::min({heel.y, ball.y, tip.y});
  }

  // Of the lower foot.
  double Clearance(int shot) const {
    return std::min(SoleHeight(shot, "_l"), SoleHeight(shot, "_r"));
  }

  // The farthest that a point of the sole gets from where it touched the ground, while it does.
  double Slide(const std::string& side) const {
    double worst = 0;
    std::array<DVec3, 3> touched = Sole(0, side);
    for (int shot = 1; shot <= last(); ++shot) {
      const std::array<DVec3, 3> sole = Sole(shot, side);
      for (size_t i = 0; i < sole.size(); ++i) {
        if (std::max(touched[i].y, sole[i].y) > kFootTolerance) touched[i] = sole[i];
        worst = std::max(worst, std::hypot(sole[i].x - touched[i].x, sole[i].z - touched[i].z));
      }
    }
    return worst;
  }

 private:
  const Skeleton& skeleton_;
  std::vector<std::vector<glm::dmat4>> shots_;
};

}  // namespace posed::test

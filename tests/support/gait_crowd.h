// The crowd on which the wire format's sizes are measured.

#pragma once

#include <array>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "engine/pose/evaluator.h"
#include "engine/wire/actor_state.h"
#include "engine/world/world.h"

namespace posed::test {

// Actors at different phases of three gaits, in a world of 30 ticks a second. Their ids count
// from 1.
class GaitCrowd {
 public:
  using Gaits = std::array<std::string, 3>;

  struct Options {
    int actors = 500;
    // As `posectl load --scenario mixer` does: three actors in four blend all the gaits and the
    // fourth cross-fades among them, and each gets a command every second. If not, each plays one.
    bool blended = false;
    // Each runs on a circle of its own, at up to 7 m/s.
    bool moving = false;
  };

  GaitCrowd(const std::shared_ptr<const Character>& character, Gaits gaits, Options options);

  void Step();

  const Frame& frame() const { return frame_; }
  Placement root(size_t index) const;
  Pose pose(size_t index) const { return Evaluate(frame_.recipe(index)); }

 private:
  std::array<float, 3> RollWeights();
  void Drive(size_t index, Batch& batch);

  Gaits gaits_;
  Options options_;
  World world_;
  Frame frame_;
  std::mt19937 random_{1};
  std::vector<std::array<Handle, 3>> handles_;
};

}  // namespace posed::test

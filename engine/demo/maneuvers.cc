#include "engine/demo/maneuvers.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/demo/gait.h"
#include "engine/demo/spline.h"

namespace posed::demo {
namespace {

// A change of speed and heading between two frames. Speeds are shares of the gait's.
struct Change {
  FrameRange during;
  double from = 1;
  double to = 1;
  double turn = 0;     // Degrees.
  double slowing = 0;  // The share of its speed that it has shed halfway through.
};

RootPath Integrate(const Gait& gait, const Change& change, int frames) {
  constexpr int kSamplesInAFrame = 4;
  constexpr double kStep = 1.0 / kSamplesInAFrame;
  const int lead = 3 * gait.cycle;  // FollowPath reads beyond both ends.
  std::vector<Placement> samples(1);
  for (int i = 0; i < (frames + 2 * lead) * kSamplesInAFrame; ++i) {
    const double frame = (i + 0.5) * kStep - lead;
    const double part =
        Ease((frame - change.during.begin) / (change.during.end - change.during.begin));
    const double share = (change.from + (change.to - change.from) * part) *
                         (1 - change.slowing * 4 * part * (1 - part));
    const Placement here{samples.back().position, change.turn * part};
    samples.push_back(here * Placement{gait.velocity * (share * kStep / kFrameRate)});
  }
  const DVec3 start = samples[static_cast<size_t>(lead) * kSamplesInAFrame].position;
  return [samples = std::move(samples), lead, start](double frame) {
    const double at = (frame + lead) * kSamplesInAFrame;
    const Placement& a = samples.at(static_cast<size_t>(at));
    const Placement& b = samples.at(static_cast<size_t>(at) + 1);
    const double part = at - std::floor(at);
    return Placement{a.position - start + (b.position - a.position) * part,
                     a.yaw + (b.yaw - a.yaw) * part};
  };
}

Take Perform(std::string name, const Gait& gait, int frames, const Change& change) {
  return FollowPath(std::move(name), gait, Integrate(gait, change, frames), frames);
}

Take Steady(std::string name, const Gait& gait, double share) {
  Take take = Perform(std::move(name), gait, gait.cycle, {{0, 1}, share, share});
  take.loops = true;
  return take;
}

}  // namespace

std::vector<Take> Maneuvers() {
  return {Steady("walk_slow", Walk(), 0.38),
          Steady("walk_easy", Walk(), 0.62),
          Steady("run_easy", Run(), 0.6),
          Perform("walk_start", Walk(), 40, {{4, 24}, 0, 1}),
          Perform("walk_stop", Walk(), 52, {{18, 40}, 1, 0}),
          Perform("walk_turn", Walk(), 52, {{12, 38}, 1, 1, 90, 0.15}),
          Perform("walk_turn_around", Walk(), 58, {{10, 44}, 1, 1, 180, 0.7}),
          Perform("run_start", Run(), 42, {{4, 32}, 0, 1}),
          Perform("run_stop", Run(), 52, {{14, 42}, 1, 0}),
          Perform("run_turn", Run(), 48, {{10, 36}, 1, 1, 90, 0.25}),
          Perform("run_turn_around", Run(), 54, {{8, 42}, 1, 1, 180, 0.85}),
          Perform("stand_turn", Walk(), 44, {{4, 34}, 0, 0, 90})};
}

}  // namespace posed::demo

// The built-in character, generated so that Posed needs no files to show something.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/asset/source_asset.h"

namespace posed {

// A humanoid of 1.75 m that faces +Z, the same to the bit on every machine. Its joint "root"
// carries all root motion. The clips idle, walk, run, walk_back, step_left and step_right loop, as
// do the slower gaits; jump, wave, attack and the starts, stops and turns play once. Each strike of
// a foot is a marker, "footstep_left" or "footstep_right", and the attack has a window, "hit". The
// clips named aim_* are single poses. Its graph is in mannequin.yaml.
SourceAsset MakeMannequin();

// What happens when in one of the mannequin's clips, in seconds.
struct MannequinTiming {
  struct Interval {
    double begin = 0;
    double end = 0;
  };

  struct Foot {
    std::vector<double> strikes{};     // In [0, duration), so a loop has each of them once.
    std::vector<Interval> contacts{};  // On the ground. Cut off at the ends of the clip.
  };

  std::string clip;
  bool loops = false;
  Foot left{};
  Foot right{};
  std::optional<Interval> hit{};  // While an attack can do harm.
};

// One for each clip, in the same order.
std::vector<MannequinTiming> MannequinTimings();

}  // namespace posed

// A piece of the mannequin's motion, and its recording as a clip.

#pragma once

#include <functional>
#include <optional>
#include <string>

#include "engine/asset/clip.h"
#include "engine/asset/skeleton.h"
#include "engine/demo/body.h"
#include "engine/demo/footwork.h"

namespace posed::demo {

inline constexpr double kFrameRate = 30;

struct FrameRange {
  double begin = 0;
  double end = 0;
};

struct Take {
  std::string name;
  int frames = 0;  // The number of the last one. The first is 0.
  bool loops = false;
  Footwork footwork{};  // From before the first frame until after the last.

  // Its feet come placed by the footwork, and the rest is for this function to fill in.
  std::function<void(double frame, Controls& controls)> perform{};

  std::optional<FrameRange> hit{};  // While an attack can do harm.
};

// A linear key on every frame, for every rotation of the body and for the translation of the root
// and the hips. `skeleton` is the one from MakeSkeleton.
Clip Record(const Take& take, const Skeleton& skeleton);

}  // namespace posed::demo

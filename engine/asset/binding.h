#pragma once

#include <vector>

#include "engine/asset/clip.h"
#include "engine/asset/skeleton.h"

namespace posed {

// Which of a clip's tracks drives each channel of a skeleton. It points into the clip.
struct PoseBinding {
  // Null where the clip leaves the channel alone.
  struct JointTracks {
    const Track* translation = nullptr;
    const Track* rotation = nullptr;
    const Track* scale = nullptr;
  };
  struct CurveTrack {
    const Track* track = nullptr;
    int component = 0;
  };

  std::vector<JointTracks> joints;
  std::vector<CurveTrack> curves;
};

// Targets are matched by path, then by unique name. Those that match nothing are left out.
PoseBinding BindPose(const Skeleton& skeleton, const Clip& clip);

}  // namespace posed

// Splits a clip's motion in two: a root track R, and the pose that is left. For every time,
// R times what is left is the clip as it was.

#pragma once

#include <optional>

#include "engine/asset/actor_binding.h"
#include "engine/asset/root_track.h"

namespace posed {

struct RootExtraction {
  // The source joint's tracks with the root's motion taken out.
  struct Remainder {
    int joint;
    Track translation;  // Each has no keys unless the clip drives that part of the root.
    Track rotation;
  };

  RootTrack track;
  RootChannels driven;
  std::optional<Remainder> remainder;  // Nothing if the root never leaves the origin.
};

// Nothing if the clip has no source of root motion, or does not drive it.
Result<std::optional<RootExtraction>> ExtractRoot(const Skeleton& skeleton, const Clip& clip,
                                                  const PoseTracks& tracks);

}  // namespace posed

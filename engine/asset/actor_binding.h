#pragma once

#include <memory>
#include <vector>

#include "engine/asset/binding.h"

namespace posed {

// The destinations of a binding to an actor, in order.
enum ActorDestination : size_t { kToPose, kToOwnTransform, kToComponents };

// Targets go where the clip's map says. The others go by path, then by hash, then by a name that is
// unique on both sides, but never to a node that the map has filled.
Result<Binding> BindToActor(const Skeleton& skeleton, std::shared_ptr<const Clip> clip);

// The writes to a pose, turned round to be looked up by joint and by curve.
struct PoseTracks {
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

// Of a binding made by BindToActor. It points into the binding's clip.
PoseTracks TracksOfPose(const Binding& binding);

}  // namespace posed

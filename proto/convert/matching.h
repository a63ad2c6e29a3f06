#pragma once

#include "engine/world/actor.h"
#include "posed/v1/graph.pb.h"
#include "posed/v1/matching.pb.h"

namespace posed::convert {

command::SetIntent Read(const v1::SetIntent& in);
command::SetTrajectory Read(const v1::SetTrajectory& in);
command::SetMatchFilter Read(const v1::SetMatchFilter& in);

// The actor's stack has used motion matching.
void Write(const Actor& in, v1::MatchingState& out);

void Write(const MotionSet& in, v1::MotionSetInfo& out);

}  // namespace posed::convert

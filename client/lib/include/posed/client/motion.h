#pragma once

#include "posed/v1/types.pb.h"

namespace posed::client {

// The root motion between two readings of one actor's `total`, in the frame that the actor had at
// the first. It is the same however many ticks were skipped in between.
v1::Motion MotionBetween(const v1::Motion& from, const v1::Motion& to);

}  // namespace posed::client

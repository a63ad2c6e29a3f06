// Sensible readings of keys that break the rules harmlessly.

#pragma once

#include <string_view>

#include "engine/asset/track.h"
#include "engine/format/warnings.h"

namespace posed::format {

// Makes a track's times increase from zero and its rotations unit, and warns of what it changed.
// Times that go backwards are an error. The track needs finite numbers, and a value for each time.
Status Repair(Track& track, std::string_view place, Warnings& warnings);

// Whether a rotation is further from unit length than rounding it to bytes would explain.
bool IsFarFromUnit(Quat rotation);

}  // namespace posed::format

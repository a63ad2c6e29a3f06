#pragma once

#include <span>

#include "engine/asset/clip.h"

namespace posed {

// The part of a valid clip between two times, moved to start at zero. Every track keeps its shape.
// Markers outside are dropped, and windows are cut to fit.
//
// `fields` is empty, or has for each track the field that it drives, if any: only the field knows
// whether a value steps or is a colour.
Result<Clip> Trim(Clip clip, double from, double to, std::span<const Field* const> fields = {});

}  // namespace posed

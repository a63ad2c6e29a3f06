// The same motion, for a file format that goes between keys in another way.

#pragma once

#include "engine/asset/track.h"

namespace posed::format {

// How far a rekeyed track may stray in any number: a tenth of a millimetre, or 0.01 degrees.
inline constexpr float kRekeyTolerance = 1e-4F;

// `track`, which has a type, with the interpolation kLinear or kNormalized and with keys added
// where it would otherwise stray. Fails rather than make more than `max_keys`.
Result<Track> Rekey(const Track& track, Interpolation interpolation, size_t max_keys);

// Rounds the times to binary32. A key that would land on the one before goes just after it.
void RoundTimes(Track& track);

}  // namespace posed::format

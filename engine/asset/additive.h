// Making a clip additive. There is one convention: a translation, scale or curve is added, and a
// rotation is multiplied on the right.

#pragma once

#include <optional>

#include "engine/asset/clip.h"
#include "engine/asset/skeleton.h"

namespace posed {

// What the differences are taken from.
struct AdditiveReference {
  // The clip holds differences already, as exporters write them: a scale of 1 changes nothing.
  bool stored_deltas = false;

  // Otherwise this clip, which may be the one being converted. Where it has no track, or if there
  // is none, the rest pose.
  const Clip* clip = nullptr;

  // One moment of it, in seconds. By default, each moment against the same moment.
  std::optional<double> time{};
};

// Both clips must be valid, and are bound to `skeleton`. Channels that `clip` does not drive get no
// difference. Fields keep their values.
Result<Clip> MakeAdditive(Clip clip, const Skeleton& skeleton, const AdditiveReference& reference);

}  // namespace posed

// From the numbers that callers send to the engine's own types. NaN is never accepted.

#pragma once

#include <optional>
#include <string_view>

#include "engine/core/math.h"
#include "engine/core/result.h"
#include "engine/core/time.h"

namespace posed {

// `what` names the argument in the message.
Status CheckRange(std::string_view what, double value, double low, double high);

Result<float> ToWeight(double weight);
Result<Speed> ToSpeed(double factor);
Result<Time> ToFadeTime(double seconds);
Result<Time> ToPlaybackTime(double seconds);

// No coordinate may be further than `limit` from zero.
Result<DVec3> ToVector(std::string_view what, DVec3 vector, double limit);

// Of unit length.
Result<Quat> ToRotation(Quat rotation);

// Converts an argument that may be left out.
template <typename Given, typename Taken, typename T>
Result<std::optional<T>> IfGiven(const std::optional<Given>& given, Result<T> (*convert)(Taken)) {
  if (!given) return std::nullopt;
  return POSED_TRY(convert(*given));
}

}  // namespace posed

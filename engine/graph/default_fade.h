#pragma once

#include "engine/core/time.h"

namespace posed {

// For a transition or a command that names no fade.
inline constexpr Time kDefaultFade = kSecond * 15 / 100;

namespace command {

inline constexpr double kDefaultFade = ToSeconds(posed::kDefaultFade);

}  // namespace command
}  // namespace posed

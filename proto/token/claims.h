// What a token says of its holder. docs/security.md specifies the JSON.

#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/result.h"

namespace posed::token {

using Clock = std::chrono::system_clock;

// Each may do all that those before it may.
enum class Role : uint8_t { kWatch, kControl, kAdmin };

std::string_view NameOf(Role role);

struct Claims {
  using Actors = std::optional<std::vector<uint64_t>>;  // Sorted. Nothing stands for all.

  bool Covers(std::string_view world) const;
  bool CoversEveryWorld() const;
  bool Sees(uint64_t actor) const;
  bool Drives(uint64_t actor) const;

  // Whether there is an actor that it may not see, or may not drive.
  bool names_actors() const { return see || drive; }

  std::string subject;
  Role role = Role::kWatch;
  std::vector<std::string> worlds{};  // Names, or prefixes that end in '*'.
  Actors see{};                       // Besides those that it drives.
  Actors drive{};                     // Without it, those that it sees.
  Clock::time_point expires{};
  Clock::time_point starts{};
};

Result<Claims> ReadClaims(std::string_view json);
std::string WriteClaims(const Claims& claims);

// As in "2030-01-31 12:00:00 UTC".
std::string Date(Clock::time_point time);

}  // namespace posed::token

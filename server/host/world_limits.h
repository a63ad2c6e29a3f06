#pragma once

#include <cstddef>
#include <optional>

namespace posed {

struct WorldLimits {
  static constexpr size_t kMaxWorlds = 4096;

  size_t worlds = kMaxWorlds;
  std::optional<size_t> actors{};  // In all worlds.
  std::optional<size_t> world_actors{};
};

}  // namespace posed

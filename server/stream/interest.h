// What a subscriber asks for. proto/posed/v1/subscription.proto describes each field.

#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/world/command.h"

namespace posed {

struct Area {
  DVec3 center{0};
  double radius = 0;
  double hysteresis = 0;

  bool operator==(const Area&) const = default;
};

struct Interest {
  static constexpr size_t kMaxTags = 64;

  bool all = false;
  std::vector<ActorId> actors{};
  std::vector<std::string> tags{};
  std::optional<Area> area{};
  std::vector<std::string> joints{};
  uint32_t rate = 0;
  uint32_t bytes_per_second = 0;
  bool without_events = false;
  // Not the subscriber's to choose: the only actors that it may know of, sorted.
  std::optional<std::vector<ActorId>> visible{};

  bool everyone() const { return all && !visible; }
  const std::vector<ActorId>& named() const { return all && visible ? *visible : actors; }
  bool Hides(ActorId id) const { return visible && !std::ranges::binary_search(*visible, id); }

  bool operator==(const Interest&) const = default;
};

// With its lists sorted, and each entry once.
Result<Interest> Checked(Interest interest);

// All that the bytes of a pose depend on.
struct Quality {
  bool recipes = false;
  double error = 0.001;  // Metres.
  std::vector<std::string> joints{};

  auto operator<=>(const Quality&) const = default;
};

}  // namespace posed

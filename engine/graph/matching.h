#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/graph/event.h"
#include "engine/graph/machine.h"
#include "engine/graph/motion_set.h"
#include "engine/matching/matcher.h"

namespace posed {

// What a stack keeps for motion matching, from the first command or state that needs it.
struct Matching {
  // What the base played when StartMatching took it over.
  struct Interrupted {
    Handle by = Handle::kNone;  // It is forgotten once the base plays anything else.
    int machine = -1;           // With `leaf`, if a machine ran.
    int leaf = kNoState;
    State state{};  // Or else this, from `phase` on. With no source, it was the mixer.
    double phase = 0;
  };

  struct SetFilter {
    std::string set;
    MatchFilter filter;
  };

  // Of the set with that name.
  const MatchFilter& FilterOf(std::string_view name) const;
  bool LocksFeet() const { return locks_feet.value_or(set && set->locks_feet); }

  size_t bytes() const;
  void Hash(Hasher& hasher) const;

  std::shared_ptr<const MotionSet> set;  // The last that was played, if any.
  matching::Matcher matcher;
  std::vector<SetFilter> filters;
  std::optional<bool> locks_feet;  // By default, as the set says.
  Interrupted interrupted;
};

}  // namespace posed

// Where the game wants an actor to go, and the trajectory that follows from that.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/core/hash.h"
#include "engine/core/placement.h"
#include "engine/core/stored.h"
#include "engine/matching/tuning.h"

namespace posed::matching {

// It is kept in world space, so it holds however the actor turns. By default it is to stand still.
class Intent {
 public:
  struct Wish {
    DVec3 velocity{0};
    std::optional<DVec3> actual_velocity{};  // By default, where the spring has got to.
    std::optional<DVec3> facing{};           // By default, the way of travel.
  };

  struct Waypoint {
    Time time{};
    DVec3 position{0};
    DVec3 facing = kAxisZ;
    bool turns_gradually = false;  // Or else it faces so all the way from the point before.
  };

  // What an intent comes to, in world space. The facing has unit length.
  struct Gist {
    DVec3 velocity{0};
    DVec3 actual_velocity{0};
    DVec3 facing = kAxisZ;
  };

  // Each replaces the other. A path's times count from now, and increase from zero.
  void Set(const Wish& wish);
  void Follow(std::vector<Waypoint> path);

  // The spring starts from this velocity.
  void Launch(DVec3 velocity);

  void Advance(Time step, const Tuning& tuning);

  // Where the root should be after so many seconds, in the actor's own frame and before its scale.
  Motion Predict(double seconds, const Placement& placement, const Tuning& tuning) const;

  Gist Summarize(const Placement& placement) const;

  const Wish& wish() const { return wish_; }
  bool follows_path() const { return !path_.empty(); }

  size_t heap_bytes() const { return path_.capacity() * sizeof(Waypoint); }
  void Hash(Hasher& hasher) const;

 private:
  Waypoint OnPath(Time ahead) const;

  Wish wish_;
  DVec3 velocity_{0};
  DVec3 acceleration_{0};
  std::vector<Waypoint> path_;
  Time path_time_{};

  POSED_STORED(wish_, velocity_, acceleration_, path_, path_time_);
};

}  // namespace posed::matching

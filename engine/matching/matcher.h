#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/core/stored.h"
#include "engine/matching/database.h"
#include "engine/matching/intent.h"
#include "engine/matching/stride.h"

namespace posed::matching {

// One actor's way through a database: when it searches, and whether it switches. Its caller plays
// the clips. A tick allocates nothing.
class Matcher {
 public:
  using Place = Database::Place;

  // The last search.
  struct Search {
    int from = -1;                 // The frame whose pose it asked for. -1 for a foreign pose.
    std::vector<Motion> future{};  // As in Database::MakeQuery.
    float bound = kNoBound;
    float cost = 0;              // Of what played on.
    std::vector<float> parts{};  // Of that cost, by feature group.
  };

  // These two outlast Begin, and need no database.
  void Wish(const Intent::Wish& wish);
  void Follow(std::vector<Intent::Waypoint> path);

  // The database can meet it.
  void Constrain(Constraint constraint);

  // Starts at the frame that best continues `pose`. With none it starts standing, and leaves the
  // first search to its turn, so that a crowd can spawn at once. Consecutive numbers for `turn`
  // spread searches evenly over the interval.
  void Begin(std::shared_ptr<const Database> database, const Tuning& tuning, Constraint constraint,
             const Database::ForeignPose* pose, const Placement& placement, uint64_t turn);

  // How to play one step.
  struct Cue {
    std::optional<Time> cut_to{};  // First, in the clip of place().
    double speed = 1;
    Motion root_rate{};  // In a second.
  };

  // The clip is at `time`. `speed` is that of its state, and is not negative.
  Cue Advance(Time time, Time step, double speed, const Placement& placement);

  // Keeps a path's clock going while nothing is matched.
  void Wait(Time step) { intent_.Advance(step, tuning_); }

  const Intent& intent() const { return intent_; }
  const Stride& stride() const { return stride_; }
  const Search& last_search() const { return last_; }
  // After the last step.
  Place place() const { return place_; }
  int frame() const { return database_->FrameAt(place_); }
  uint64_t searches() const { return searches_; }
  uint64_t switches() const { return switches_; }

  size_t heap_bytes() const;
  void Hash(Hasher& hasher) const;

 private:
  const Stretch& clip() const { return database_->clips()[place_.clip]; }
  bool Decide(Time step, double speed, const Placement& placement);
  bool IntentChangedSharply(const Placement& placement) const;
  bool RunsOut(Time within, double speed) const;
  void Predict(double speed, const Placement& placement);
  bool SearchFromHere(bool must_leave);
  bool PlaysOn(const Place& found) const;
  void Conclude(const Database::Query& query);

  std::shared_ptr<const Database> database_;
  Tuning tuning_;
  Constraint constraint_;
  Intent intent_;
  Intent::Gist searched_for_;
  Stride stride_;
  Search last_;
  Place place_;
  Time until_turn_{};
  uint64_t searches_ = 0;
  uint64_t switches_ = 0;
  bool intent_changed_ = false;  // Since the last tick.
  bool awaits_first_tick_ = false;

  POSED_STORED(database_, tuning_, constraint_, intent_, searched_for_, stride_, last_, place_,
               until_turn_, searches_, switches_, intent_changed_, awaits_first_tick_);
};

}  // namespace posed::matching

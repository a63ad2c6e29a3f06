// One moment of a history: which ticks it lies between, who is near, and how each one stands.

#pragma once

#include <optional>
#include <vector>

#include "engine/world/archive.h"
#include "engine/world/contact.h"
#include "engine/world/packed_recipe.h"
#include "engine/world/query.h"

namespace posed {

// Fails once the budget is spent.
Status Spend(QueryBudget& budget, int64_t work);

// An actor on the earlier tick of a Stage.
struct Sighting {
  const Member* member = nullptr;
  uint32_t row = 0;
  std::optional<uint32_t> later_row{};  // Only if it is interpolated.
  DVec3 from{0};                        // Its position on each of the two ticks.
  DVec3 to{0};
  double radius = 0;  // As Member::radius, at any moment between them.

  Ball BoundAt(double fraction) const { return {from + (to - from) * fraction, radius}; }
};

// The ticks on either side of a moment, of those that a stream carries. They are the same if there
// is nothing to interpolate towards.
class Stage {
 public:
  // With `onward`, a moment that is on a tick is the start of the way to the next.
  static Result<Stage> At(const Archive& archive, double tick, uint32_t stream_rate,
                          bool onward = false);

  const Archive& archive() const { return *archive_; }
  uint64_t earlier_tick() const { return earlier_; }
  uint64_t later_tick() const { return later_; }
  const Slice& earlier() const { return archive_->at(earlier_); }
  const Slice& later() const { return archive_->at(later_); }

  // From 0 at the earlier tick to 1 at the later.
  double FractionOf(double tick) const;

  Sighting See(uint32_t row) const;
  Result<Sighting> Find(ActorId id) const;

 private:
  Stage(const Archive& archive, uint64_t earlier, uint64_t later)
      : archive_(&archive), earlier_(earlier), later_(later) {}

  const Archive* archive_;
  uint64_t earlier_;
  uint64_t later_;
};

// The broad phase. It gives each actor of a stage at most once, and only those that a filter
// admits. A thread has one at a time.
class Search {
 public:
  Search(const Stage& stage, const query::Filter& filter, QueryBudget& budget);

  // A box around all that Near has yet to give, with their hitboxes. It may be inside out.
  DVec3 low() const { return stage_->earlier().low - margin_; }
  DVec3 high() const { return stage_->earlier().high + margin_; }
  double cell_size() const { return 1 / stage_->earlier().grid.cells_per_metre; }

  // Whether it has given everybody.
  bool exhausted() const { return exhausted_; }

  // Those that may touch `probe` at some moment of the stage and have not been given, as far as
  // they do so inside a box. Every call has the same probe. The first also gives those that the
  // grid does not hold. Valid until the next call.
  Result<std::span<const Sighting>> Near(const Shape& probe, DVec3 low, DVec3 high);
  Result<std::span<const Sighting>> Near(const Shape& probe);

  Result<std::span<const Sighting>> Everybody();

 private:
  bool Claim(uint32_t row) const;
  void Give(uint32_t row);
  int64_t GiveOutliers();

  const Stage* stage_;
  const query::Filter* filter_;
  QueryBudget* budget_;
  double margin_ = 0;
  bool started_ = false;
  bool exhausted_ = false;
};

// Each list of the filter is sorted.
bool Admits(const query::Filter& filter, const Member& actor);
bool Admits(const query::Filter& filter, const Hitbox& hitbox);

// Poses one actor at a time, at any moment of a stage, exactly as a client's interpolator does.
class Figure {
 public:
  Status Load(const Stage& stage, const Sighting& sighting, QueryBudget& budget);
  void MoveTo(double fraction);

  // What MoveTo and PlaceHitboxes cost.
  int64_t work() const;

  const Member& member() const { return *member_; }
  const Placement& placement() const { return placement_; }
  const Pose& pose() const { return *shown_; }
  RewoundActor Who() const;

  // Valid until the next call. The second leaves out those that have no substance, too.
  std::span<const PlacedHitbox> PlaceHitboxes();
  std::span<const PlacedHitbox> PlaceHitboxes(const query::Filter& filter);

  // Of a point that rides on a joint.
  WorldTransform Locate(int joint, const Transform& offset) const;

 private:
  struct Key {
    Placement placement;
    Pose pose;
  };

  void Evaluate(const Stage& stage, const Slice& slice, uint32_t row, bool to_model, Key& key);

  const Member* member_ = nullptr;
  bool moves_ = false;
  Key from_, to_;
  Pose between_;
  const Pose* shown_ = nullptr;
  Placement placement_;
  std::vector<PlacedHitbox> placed_;
  Unpacker unpacker_;
  Evaluator evaluator_;
};

}  // namespace posed

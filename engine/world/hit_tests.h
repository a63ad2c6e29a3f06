// The queries that find hits. They have been checked: a direction has unit length, a rotation
// too, and the lists of the filter are sorted.

#pragma once

#include <vector>

#include "engine/world/rewind.h"

namespace posed {

// What the parts of one query share.
struct Inquiry {
  const Archive& archive;
  double tick;
  uint32_t stream_rate;
  const query::Filter& filter;
  query::Mode mode;
  std::optional<ActorId> explain;
  QueryBudget& budget;
  Figure& figure;
};

// Collects hits, and keeps those that the mode asks for.
class HitList {
 public:
  explicit HitList(const Inquiry& inquiry) : inquiry_(&inquiry) {}

  // `rank` orders them, lowest first.
  void Add(double rank, const Member& actor, const Hitbox& hitbox, const Contact& contact,
           double distance, double tick);

  // No hit of a higher rank is wanted.
  double cutoff() const { return inquiry_->mode == query::Mode::kFirst ? least_rank_ : INFINITY; }

  // An actor's hitbox counts once, at its lowest rank.
  Answer Finish();

 private:
  struct Ranked {
    double rank;
    Hit hit;
  };

  const Inquiry* inquiry_;
  std::vector<Ranked> hits_;
  double least_rank_ = INFINITY;
};

Result<Answer> TestRay(const Inquiry& inquiry, const query::Ray& ray);
Result<Answer> TestOverlap(const Inquiry& inquiry, const Shape& probe);
Result<Answer> TestSweep(const Inquiry& inquiry, const query::Sweep& sweep, double from_tick);

// How `probe` lies against one actor at `tick`, which is within the stage.
Result<Explanation> Explain(const Inquiry& inquiry, const Stage& stage, const Sighting& target,
                            double tick, const Shape& probe);

}  // namespace posed

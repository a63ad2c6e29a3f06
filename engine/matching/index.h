// Finds the frame whose features are nearest to a query's, exactly.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/core/result.h"
#include "engine/matching/box_tree.h"

namespace posed::matching {

// It never changes, so any thread may search it. Nothing but Create allocates, and every result is
// the same to the bit on every vector target.
class Index {
 public:
  // `features` has `width` numbers for each of `frames`.
  static Result<Index> Create(std::span<const float> features, int width,
                              std::span<const IndexedFrame> frames);

  // `features` are as many as a frame's.
  Point Project(std::span<const float> features) const { return axes_.Project(features); }

  // The cheapest entry that `constraint` allows, and of equals the lowest, if it costs less than
  // `bound`. A tight bound makes the search faster. A query that is not finite finds nothing.
  std::optional<Match> Search(const Point& query, const Constraint& constraint = {},
                              float bound = kNoBound) const;

  // The same by trying every entry: the baseline.
  std::optional<Match> Scan(const Point& query, const Constraint& constraint = {},
                            float bound = kNoBound) const;

  // Of any frame, whether or not it is an entry.
  float Cost(const Point& query, int frame) const { return CostOfFrame(tree_, query, frame); }

  // Whether `constraint` allows an entry.
  bool CanMeet(const Constraint& constraint) const;

  size_t bytes() const;

 private:
  Index(std::span<const float> features, int width, std::span<const IndexedFrame> frames);

  PrincipalAxes axes_;
  BoxTree tree_;
  std::vector<Label> entry_labels_;  // Each once.
};

}  // namespace posed::matching

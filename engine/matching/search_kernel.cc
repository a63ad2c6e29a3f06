// A lane is a frame or a box, and never a feature, so no sum depends on the width of a vector.

#include <bit>

#include "engine/matching/box_tree.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/matching/search_kernel.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace posed::matching::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kFan = BoxTree::kFan;
using Lanes = BoxTree::Lanes;
using D = hn::CappedTag<float, kFan>;
using V = hn::Vec<D>;
constexpr int kWidth = hn::MaxLanes(D());

// Frames, as the places in them that are nearest to a coordinate.
struct Frames {
  const Lanes* rows;

  HWY_INLINE V Nearest(V /*to*/, int axis, int lane) const {
    return hn::Load(D(), rows[axis].data() + lane);
  }
};

// The same for boxes.
struct Boxes {
  const Lanes* lows;
  const Lanes* highs;

  HWY_INLINE V Nearest(V to, int axis, int lane) const {
    return hn::Min(hn::Max(to, hn::Load(D(), lows[axis].data() + lane)),
                   hn::Load(D(), highs[axis].data() + lane));
  }
};

// Writes eight costs, and returns a bit for each that is at most `most`.
//
// Boxes and frames go through the same operations in the same order, and rounding never swaps two
// numbers. So in floats too, a box costs no more than any frame in it.
template <typename Shapes>
HWY_INLINE unsigned Measure(const Shapes& shapes, const Point& query, int width, float most,
                            Lanes& costs) {
  unsigned within = 0;
  for (int lane = 0; lane < kFan; lane += kWidth) {
    const auto square = [&](int axis) HWY_ATTR {
      const V wanted = hn::Set(D(), query.along[axis]);
      const V apart = wanted - shapes.Nearest(wanted, axis, lane);
      return apart * apart;
    };
    V sum = hn::Zero(D());
    // In pairs, to halve the chain of additions that wait for each other.
    for (int axis = 0; axis < width; axis += 2) sum = sum + (square(axis) + square(axis + 1));
    hn::Store(sum, D(), costs.data() + lane);
    std::array<uint8_t, 8> bits{};
    hn::StoreMaskBits(D(), sum <= hn::Set(D(), most), bits.data());
    within |= unsigned{bits[0]} << lane;
  }
  return within;
}

struct Search {
  const BoxTree& tree;
  const Point& query;
  const Constraint& constraint;
  Match best;

  HWY_INLINE void VisitBlock(int block) {
    Lanes costs;
    unsigned open = Measure(Frames{tree.block(block)}, query, tree.width, best.cost, costs);
    for (; open != 0; open &= open - 1) {
      const int lane = std::countr_zero(open);
      const int slot = block * kFan + lane;
      const Match match{tree.frame_in_slot[slot], costs[lane]};
      if (Beats(match, best) && constraint.Allows(tree.label_in_slot[slot])) best = match;
    }
  }

  // Nearest child first, since what it finds may close the others.
  void VisitNode(int index) {
    const BoxTree::Node& node = tree.nodes[index];
    Lanes bounds;
    unsigned open =
        Measure(Boxes{tree.lows(index), tree.highs(index)}, query, tree.width, best.cost, bounds);
    while (open != 0) {
      const int lane = Least(bounds, open);
      if (bounds[lane] > best.cost) return;
      open &= ~(1U << lane);
      const BoxTree::Child& child = node.children[lane];
      if (!Beats({child.lowest_frame, bounds[lane]}, best)) continue;
      if (!constraint.MayAllow(child.labels)) continue;
      if (node.over_blocks) {
        VisitBlock(node.first_child + lane);
      } else {
        VisitNode(node.first_child + lane);
      }
    }
  }

  static HWY_INLINE int Least(const Lanes& values, unsigned lanes) {
    int least = std::countr_zero(lanes);
    while ((lanes &= lanes - 1) != 0) {
      const int lane = std::countr_zero(lanes);
      least = values[lane] < values[least] ? lane : least;
    }
    return least;
  }
};

}  // namespace

Match SearchTree(const BoxTree& tree, const Point& query, const Constraint& constraint,
                 Match best) {
  Search search{tree, query, constraint, best};
  if (!tree.nodes.empty()) search.VisitNode(static_cast<int>(tree.nodes.size()) - 1);
  return search.best;
}

Match ScanBlocks(const BoxTree& tree, const Point& query, const Constraint& constraint,
                 Match best) {
  Search search{tree, query, constraint, best};
  for (int block = 0; block < tree.entry_blocks; ++block) search.VisitBlock(block);
  return search.best;
}

float CostOfFrame(const BoxTree& tree, const Point& query, int frame) {
  const int slot = tree.slot_of_frame[frame];
  Lanes costs;
  Measure(Frames{tree.block(slot / kFan)}, query, tree.width, kNoBound, costs);
  return costs[slot % kFan];
}

}  // namespace posed::matching::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posed::matching {

HWY_EXPORT(SearchTree);
HWY_EXPORT(ScanBlocks);
HWY_EXPORT(CostOfFrame);

Match SearchTree(const BoxTree& tree, const Point& query, const Constraint& constraint,
                 Match best) {
  return HWY_DYNAMIC_DISPATCH(SearchTree)(tree, query, constraint, best);
}

Match ScanBlocks(const BoxTree& tree, const Point& query, const Constraint& constraint,
                 Match best) {
  return HWY_DYNAMIC_DISPATCH(ScanBlocks)(tree, query, constraint, best);
}

float CostOfFrame(const BoxTree& tree, const Point& query, int frame) {
  return HWY_DYNAMIC_DISPATCH(CostOfFrame)(tree, query, frame);
}

}  // namespace posed::matching
#endif

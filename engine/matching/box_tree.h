// The layout that searches read: frames in blocks of eight, under nodes of eight boxes.

#pragma once

#include <array>
#include <limits>
#include <span>
#include <vector>

#include "engine/matching/constraint.h"
#include "engine/matching/principal_axes.h"

namespace posed::matching {

inline constexpr float kNoBound = std::numeric_limits<float>::infinity();

struct Match {
  int frame = -1;
  float cost = kNoBound;  // The square of the distance.

  bool operator==(const Match&) const = default;
};

// A tie goes to the lower frame, so no order of visiting frames can change the winner.
inline bool Beats(const Match& a, const Match& b) {
  return a.cost < b.cost || (a.cost == b.cost && a.frame < b.frame);
}

struct IndexedFrame {
  Label label{};
  bool entry = true;  // Whether a search may return it.
};

struct BoxTree {
  static constexpr int kFan = 8;
  static constexpr int kNoFrame = std::numeric_limits<int>::max();

  // One coordinate of eight frames or boxes. A lane that holds none is at infinity.
  struct alignas(32) Lanes : std::array<float, kFan> {};

  struct Child {
    LabelDigest labels{};
    int lowest_frame = kNoFrame;
  };

  struct Node {
    std::array<Child, kFan> children{};
    int first_child = 0;       // The others follow it.
    bool over_blocks = false;  // Or else over nodes.
  };

  // `points` has `width` numbers for each of `frames`, and `width` is even.
  static BoxTree Build(std::span<const float> points, int width,
                       std::span<const IndexedFrame> frames);

  const Lanes* block(size_t index) const { return &blocks[index * width]; }
  const Lanes* lows(size_t node) const { return &boxes[node * 2 * width]; }
  const Lanes* highs(size_t node) const { return lows(node) + width; }

  int width = 0;
  int entry_blocks = 0;  // These come first, in k-d order. No node is over the rest.
  std::vector<Lanes> blocks{};
  std::vector<Node> nodes{};  // The last is the root. There is none without an entry.
  std::vector<Lanes> boxes{};

  // A slot is a lane of a block.
  std::vector<int> frame_in_slot{};
  std::vector<Label> label_in_slot{};
  std::vector<int> slot_of_frame{};
};

// Each gives the allowed entry that beats all others and `best`; or else `best`.
Match SearchTree(const BoxTree& tree, const Point& query, const Constraint& constraint, Match best);
Match ScanBlocks(const BoxTree& tree, const Point& query, const Constraint& constraint, Match best);

// To the bit what they would find it to cost.
float CostOfFrame(const BoxTree& tree, const Point& query, int frame);

}  // namespace posed::matching

#include "engine/matching/box_tree.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace posed::matching {
namespace {

constexpr int kFan = BoxTree::kFan;

int WholeFans(size_t count) { return static_cast<int>((count + kFan - 1) / kFan); }

BoxTree::Lanes EmptyLanes() {
  BoxTree::Lanes lanes;
  lanes.fill(kNoBound);
  return lanes;
}

size_t AxisOfMostSpread(std::span<const float> points, size_t width, std::span<const int> frames) {
  std::array<double, limits::kMatchFeatures> sums{};
  std::array<double, limits::kMatchFeatures> spreads{};
  for (const int frame : frames) {
    for (size_t axis = 0; axis < width; ++axis) {
      const double value = points[frame * width + axis];
      sums[axis] += value;
      spreads[axis] += value * value;
    }
  }
  for (size_t axis = 0; axis < width; ++axis) {
    spreads[axis] -= sums[axis] * sums[axis] / static_cast<double>(frames.size());
  }
  return std::max_element(spreads.begin(), spreads.begin() + width) - spreads.begin();
}

// Cuts fall on powers of two, so every block and every node is one cell of the k-d tree. The order
// decides how fast a search is, and never what it finds.
void PutInKdOrder(std::span<const float> points, size_t width, std::span<int> frames) {
  if (frames.size() <= kFan) return;
  const size_t axis = AxisOfMostSpread(points, width, frames);
  const size_t cut = std::bit_floor(frames.size() - 1);
  std::ranges::nth_element(
      frames, frames.begin() + static_cast<ptrdiff_t>(cut), {},
      [&](int frame) { return std::pair(points[frame * width + axis], frame); });
  PutInKdOrder(points, width, frames.first(cut));
  PutInKdOrder(points, width, frames.subspan(cut));
}

void AppendBlocks(std::span<const int> order, std::span<const float> points,
                  std::span<const IndexedFrame> frames, BoxTree& tree) {
  const size_t width = tree.width;
  size_t slot = tree.frame_in_slot.size();
  const size_t blocks = slot / kFan + WholeFans(order.size());
  tree.blocks.resize(blocks * width, EmptyLanes());
  tree.frame_in_slot.resize(blocks * kFan, BoxTree::kNoFrame);
  tree.label_in_slot.resize(blocks * kFan);
  for (const int frame : order) {
    for (size_t axis = 0; axis < width; ++axis) {
      tree.blocks[slot / kFan * width + axis][slot % kFan] = points[frame * width + axis];
    }
    tree.frame_in_slot[slot] = frame;
    tree.label_in_slot[slot] = frames[frame].label;
    tree.slot_of_frame[frame] = static_cast<int>(slot++);
  }
}

// Makes one lane of the last node enclose what is under it. A frame is a box of no size.
void Enclose(int lane, BoxTree& tree) {
  BoxTree::Node& node = tree.nodes.back();
  const int below = node.first_child + lane;
  BoxTree::Child& child = node.children[lane];
  int count = 0;
  for (; count < kFan; ++count) {
    const int slot = below * kFan + count;
    const BoxTree::Child part =
        node.over_blocks
            ? BoxTree::Child{LabelDigest::Of(tree.label_in_slot[slot]), tree.frame_in_slot[slot]}
            : tree.nodes[below].children[count];
    if (part.lowest_frame == BoxTree::kNoFrame) break;
    child.labels.Add(part.labels);
    child.lowest_frame = std::min(child.lowest_frame, part.lowest_frame);
  }
  const BoxTree::Lanes* lows = node.over_blocks ? tree.block(below) : tree.lows(below);
  const BoxTree::Lanes* highs = node.over_blocks ? lows : tree.highs(below);
  const std::span box = std::span(tree.boxes).last(size_t{2} * tree.width);
  for (int axis = 0; axis < tree.width; ++axis) {
    box[axis][lane] = std::ranges::min(std::span(lows[axis].data(), count));
    box[tree.width + axis][lane] = std::ranges::max(std::span(highs[axis].data(), count));
  }
}

void AppendNodes(BoxTree& tree) {
  int first = 0;
  int count = tree.entry_blocks;
  for (bool over_blocks = true; count > (over_blocks ? 0 : 1); over_blocks = false) {
    const auto level = static_cast<int>(tree.nodes.size());
    tree.boxes.reserve(size_t{2} * tree.width * (level + WholeFans(count)));
    for (int done = 0; done < count; done += kFan) {
      tree.nodes.push_back({.first_child = first + done, .over_blocks = over_blocks});
      tree.boxes.resize(tree.nodes.size() * 2 * tree.width, EmptyLanes());
      for (int lane = 0; lane < std::min(kFan, count - done); ++lane) Enclose(lane, tree);
    }
    first = level;
    count = WholeFans(count);
  }
}

}  // namespace

BoxTree BoxTree::Build(std::span<const float> points, int width,
                       std::span<const IndexedFrame> frames) {
  std::vector<int> entries;
  std::vector<int> others;
  for (int frame = 0; frame < std::ssize(frames); ++frame) {
    (frames[frame].entry ? entries : others).push_back(frame);
  }
  PutInKdOrder(points, width, entries);

  BoxTree tree{.width = width, .entry_blocks = WholeFans(entries.size())};
  tree.slot_of_frame.resize(frames.size());
  tree.blocks.reserve(static_cast<size_t>(tree.entry_blocks + WholeFans(others.size())) * width);
  AppendBlocks(entries, points, frames, tree);
  AppendBlocks(others, points, frames, tree);
  AppendNodes(tree);
  return tree;
}

}  // namespace posed::matching

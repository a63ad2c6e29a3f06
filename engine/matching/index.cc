#include "engine/matching/index.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace posed::matching {
namespace {

// No frame is this low, so none wins a tie with the bound.
constexpr int kNoFrame = -1;

std::optional<Match> Found(const Match& match) {
  return match.frame == kNoFrame ? std::nullopt : std::optional(match);
}

template <typename... T>
size_t BytesOf(const std::vector<T>&... vectors) {
  return ((vectors.capacity() * sizeof(T)) + ...);
}

}  // namespace

Result<Index> Index::Create(std::span<const float> features, int width,
                            std::span<const IndexedFrame> frames) {
  if (frames.empty() || width < 1) return Invalid("an index needs a frame and a feature");
  POSED_TRY(CheckCount(width, "features", limits::kMatchFeatures));
  POSED_TRY(CheckCount(frames.size(), "frames", limits::kMatchFrames));
  if (features.size() != frames.size() * width) {
    return Invalid("{} numbers are not {} features for each of {} frames", features.size(), width,
                   frames.size());
  }
  for (size_t i = 0; i < features.size(); ++i) {
    if (std::abs(features[i]) <= limits::kMatchMagnitude) continue;
    return Invalid("feature {} of frame {} is {}, and must be within {} of zero", i % width,
                   i / width, features[i], limits::kMatchMagnitude);
  }
  return Index(features, width, frames);
}

Index::Index(std::span<const float> features, int width, std::span<const IndexedFrame> frames)
    : axes_(features, width) {
  const int even_width = width + width % 2;
  std::vector<float> points;
  points.reserve(frames.size() * even_width);
  std::set<Label> labels;
  for (size_t frame = 0; frame < frames.size(); ++frame) {
    const Point point = Project(features.subspan(frame * width, width));
    points.insert(points.end(), point.along.begin(), point.along.begin() + even_width);
    if (frames[frame].entry) labels.insert(frames[frame].label);
  }
  tree_ = BoxTree::Build(points, even_width, frames);
  entry_labels_.assign(labels.begin(), labels.end());
}

std::optional<Match> Index::Search(const Point& query, const Constraint& constraint,
                                   float bound) const {
  return Found(SearchTree(tree_, query, constraint, {kNoFrame, bound}));
}

std::optional<Match> Index::Scan(const Point& query, const Constraint& constraint,
                                 float bound) const {
  return Found(ScanBlocks(tree_, query, constraint, {kNoFrame, bound}));
}

bool Index::CanMeet(const Constraint& constraint) const {
  return std::ranges::any_of(entry_labels_,
                             [&](const Label& label) { return constraint.Allows(label); });
}

size_t Index::bytes() const {
  return BytesOf(tree_.blocks, tree_.nodes, tree_.boxes, tree_.frame_in_slot, tree_.label_in_slot,
                 tree_.slot_of_frame, entry_labels_);
}

}  // namespace posed::matching

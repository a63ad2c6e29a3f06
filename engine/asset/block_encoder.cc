#include "engine/asset/block_encoder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/asset/knots.h"

namespace posed {
namespace {

constexpr float kShortRange = 32767;

// A few keys over a long time would swell into frames without limit, so those stay keyed.
constexpr size_t kFramesAlwaysAllowed = 512;
constexpr size_t kFramesPerKey = 32;

Quat LaneRotation(const BlockValues& values, int lane) {
  return QuatXyzw(values[0][lane], values[1][lane], values[2][lane], values[3][lane]);
}

bool Jumps(const Track& track) {
  if (track.interpolation != Interpolation::kStep) return false;
  for (size_t i = track.width; i < track.values.size(); ++i) {
    if (std::abs(track.values[i] - track.values[i - track.width]) > 1e-3F) return true;
  }
  return false;
}

}  // namespace

BlockEncoder::BlockEncoder(const BlockSource& source, const LaneReach& reach, const FrameGrid& grid)
    : source_(source), reach_(reach), grid_(grid) {
  std::vector<const Track*> tracks;
  for (const BlockSource::Lane& lane : source_.lanes) {
    if (lane.track != nullptr) tracks.push_back(lane.track);
  }
  key_times_ = KeyTimes(tracks, grid.duration);
  if (source_.driven() == 0) {
    error_ = 0;
  } else if (source_.is_rotation) {
    TryNext();
  }
}

bool BlockEncoder::Tighten(float tolerance) {
  if (error_ < 0) error_ = Measure(tolerance);
  const bool moves = error_ > tolerance;
  while (error_ > tolerance) {
    TryNext();
    error_ = Measure(tolerance);
  }
  return moves;
}

bool BlockEncoder::FramesAreWorthwhile(int level) const {
  const size_t frames = size_t{grid_.intervals} << level;
  return level < kLevels && grid_.duration > 0 &&
         frames <= kFramesAlwaysAllowed + kFramesPerKey * key_times_.size() &&
         std::ranges::none_of(source_.lanes, [](const BlockSource::Lane& lane) {
           return lane.track != nullptr && Jumps(*lane.track);
         });
}

void BlockEncoder::TryNext() {
  floats_.clear();
  shorts_.clear();
  if (encoding_ == Encoding::kNothing) {
    encoding_ = Encoding::kConstant;
    const BlockValues first = source_.Sample(0);
    floats_.assign(first.begin(), first.begin() + source_.rows());
  } else if (encoding_ == Encoding::kShorts) {
    encoding_ = Encoding::kFloats;
    SampleFrames();
  } else if (const int level = has_frames() ? level_ + 1 : 0; FramesAreWorthwhile(level)) {
    encoding_ = Encoding::kShorts;
    level_ = level;
    SampleFrames();
    Quantize();
  } else {
    encoding_ = Encoding::kKeyed;
    level_ = 0;
  }
}

void BlockEncoder::SampleFrames() {
  BlockValues before{};
  for (uint32_t frame = 0; frame <= grid_.intervals << level_; ++frame) {
    BlockValues values = source_.Sample(frame / (grid_.rate * (1 << level_)));
    for (int lane = 0; source_.is_rotation && lane < kRowLanes; ++lane) {
      // Neighbours get the same sign, so that sampling need not look for the shorter arc.
      const bool flip = glm::dot(LaneRotation(values, lane), LaneRotation(before, lane)) < 0;
      for (Row& row : values) row[lane] *= flip ? -kRotationUnit : kRotationUnit;
    }
    floats_.insert(floats_.end(), values.begin(), values.begin() + source_.rows());
    before = values;
  }
}

void BlockEncoder::Quantize() {
  const std::vector<Row> frames = std::exchange(floats_, {});
  const size_t rows = source_.rows();
  if (!source_.is_rotation) floats_.resize(2 * rows);
  shorts_.resize(frames.size());
  for (size_t row = 0; row < rows; ++row) {
    for (int lane = 0; lane < kRowLanes; ++lane) {
      float middle = 0;
      float unit = 1;
      if (!source_.is_rotation) {
        float low = frames[row][lane];
        float high = low;
        for (size_t i = row; i < frames.size(); i += rows) {
          low = std::min(low, frames[i][lane]);
          high = std::max(high, frames[i][lane]);
        }
        middle = floats_[row][lane] = (low + high) / 2;
        // A floor keeps the unit a normal number: subnormal ones are slow.
        unit = floats_[rows + row][lane] = std::max((high - low) / (2 * kShortRange), 1e-20F);
      }
      for (size_t i = row; i < frames.size(); i += rows) {
        const float units = std::round((frames[i][lane] - middle) / unit);
        shorts_[i][lane] = static_cast<int16_t>(std::clamp(units, -kShortRange, kShortRange));
      }
    }
  }
}

BlockValues BlockEncoder::Frame(uint32_t frame) const {
  BlockValues values{};
  const size_t first = size_t{frame} * source_.rows();
  for (int row = 0; row < source_.rows(); ++row) {
    if (encoding_ == Encoding::kShorts) {
      std::ranges::copy(shorts_[first + row], values[row].begin());
    } else {
      values[row] = floats_[first + row];
    }
  }
  return values;
}

BlockValues BlockEncoder::Decode(double seconds) const {
  if (encoding_ == Encoding::kNothing) return {};
  if (encoding_ == Encoding::kConstant) return Frame(0);
  if (encoding_ == Encoding::kKeyed) return source_.Sample(seconds);

  const auto [frame, t] = grid_.Locate(seconds, level_);
  const BlockValues a = Frame(frame);
  const BlockValues b = Frame(frame + 1);
  const SlerpShare share_a = SlerpShare::At(1 - t, 1);
  const SlerpShare share_b = SlerpShare::At(t, 1);
  BlockValues values{};
  for (int lane = 0; lane < kRowLanes; ++lane) {
    const float dot = glm::dot(LaneRotation(a, lane), LaneRotation(b, lane));
    for (int row = 0; row < source_.rows(); ++row) {
      float& value = values[row][lane];
      if (source_.is_rotation) {
        value = a[row][lane] * (share_a.fixed + share_a.slope * dot) +
                b[row][lane] * (share_b.fixed + share_b.slope * dot);
        continue;
      }
      value = a[row][lane] + (b[row][lane] - a[row][lane]) * t;
      if (encoding_ == Encoding::kShorts) {
        value = floats_[row][lane] + floats_[kLinearRows + row][lane] * value;
      }
    }
  }
  return values;
}

float BlockEncoder::Distance(const BlockValues& a, const BlockValues& b) const {
  float worst = 0;
  for (int i = 0; i < static_cast<int>(source_.lanes.size()); ++i) {
    if (source_.lanes[i].track == nullptr) continue;
    float distance = 0;
    if (source_.is_rotation) {
      // The length of a rotation is its weight in a mix, but that matters far less.
      const Quat p = Normalize(LaneRotation(a, i));
      const Quat q = Normalize(LaneRotation(b, i));
      distance = 2 * glm::length(glm::dot(p, q) < 0 ? p + q : p - q);
    } else {
      distance = std::abs(a[i / kRowLanes][i % kRowLanes] - b[i / kRowLanes][i % kRowLanes]);
    }
    worst = std::max(worst, distance * reach_[i]);
  }
  return worst;
}

std::vector<double> BlockEncoder::Knots() const {
  std::vector<double> knots = key_times_;
  for (uint32_t frame = 1; has_frames() && frame < grid_.intervals << level_; ++frame) {
    knots.push_back(std::min(frame / (grid_.rate * (1 << level_)), grid_.duration));
  }
  MergeTimes(knots);
  return knots;
}

float BlockEncoder::Measure(float give_up_above) const {
  if (encoding_ == Encoding::kKeyed) return 0;
  float worst = 0;
  for (const double seconds : ProbeTimes(Knots())) {
    worst = std::max(worst, Distance(source_.Sample(seconds), Decode(seconds)));
    if (worst > give_up_above) break;
  }
  return worst;
}

void BlockEncoder::AppendTo(BakedClip& clip) const {
  const bool keyed = encoding_ == Encoding::kKeyed;
  clip.blocks.push_back({
      .encoding = encoding_,
      .level = static_cast<uint8_t>(level_),
      .driven = source_.driven(),
      .floats = static_cast<uint32_t>(keyed ? clip.keyed.size() : clip.floats.size()),
      .shorts = static_cast<uint32_t>(clip.shorts.size()),
  });
  if (keyed) clip.keyed.push_back(source_);
  clip.floats.insert(clip.floats.end(), floats_.begin(), floats_.end());
  clip.shorts.insert(clip.shorts.end(), shorts_.begin(), shorts_.end());
}

}  // namespace posed

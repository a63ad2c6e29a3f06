#pragma once

#include <array>
#include <vector>

#include "engine/asset/baked_clip.h"

namespace posed {

// For each lane of a block, how far an error of one unit or one radian moves the pose.
using LaneReach = std::array<float, kLinearRows * kRowLanes>;

// Finds the cheapest encoding of one block that stays within a tolerance.
class BlockEncoder {
 public:
  BlockEncoder(const BlockSource& source, const LaneReach& reach, const FrameGrid& grid);

  // Moves on to dearer encodings until one is within `tolerance`. Returns whether it moved.
  bool Tighten(float tolerance);

  // What the evaluator will read at `seconds`.
  BlockValues Decode(double seconds) const;

  // Times that bound the stretches over which both the source and the encoding are smooth.
  std::vector<double> Knots() const;

  const BlockSource& source() const { return source_; }

  void AppendTo(BakedClip& clip) const;

 private:
  bool has_frames() const {
    return encoding_ == Encoding::kShorts || encoding_ == Encoding::kFloats;
  }
  bool FramesAreWorthwhile(int level) const;
  void TryNext();
  void SampleFrames();
  void Quantize();
  BlockValues Frame(uint32_t frame) const;
  float Distance(const BlockValues& a, const BlockValues& b) const;
  float Measure(float give_up_above) const;

  BlockSource source_;
  LaneReach reach_;
  FrameGrid grid_;
  std::vector<double> key_times_;

  Encoding encoding_ = Encoding::kNothing;
  int level_ = 0;
  std::vector<Row> floats_;
  std::vector<ShortRow> shorts_;
  float error_ = -1;  // Negative until it is measured.
};

}  // namespace posed

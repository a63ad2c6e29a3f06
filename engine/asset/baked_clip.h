// The form of a clip that ticks read: for one skeleton, block by block, on uniform frames, so that
// sampling needs no search and no state.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "engine/asset/block_source.h"

namespace posed {

struct alignas(16) ShortRow : std::array<int16_t, kRowLanes> {};

// What 1 is stored as in the frames of a rotation block.
inline constexpr float kRotationUnit = 32767;

// From cheapest to dearest. Baking takes the first that is accurate enough.
enum class Encoding : uint8_t {
  kNothing,   // Undriven, or linear and at rest.
  kConstant,  // One value, in float rows.
  kShorts,    // Frames of 16-bit rows. A linear block's middle and unit come first in float rows.
  kFloats,    // Frames of float rows.
  kKeyed,     // Sampled from the source: steps, and curves that no frame rate follows.
};

// A block of level L has 2^L frames for each of the clip's.
inline constexpr int kLevels = 4;

struct Block {
  Encoding encoding = Encoding::kNothing;
  uint8_t level = 0;
  uint32_t driven = 0;  // As BlockSource::driven.
  uint32_t floats = 0;  // Its first float row; or, if keyed, its index among the keyed sources.
  uint32_t shorts = 0;  // Its first 16-bit row.
};

// A time between two frames.
struct FrameCursor {
  uint32_t frame = 0;
  float fraction = 0;
};

// The frames of level 0.
struct FrameGrid {
  double duration = 0;  // Seconds. The last frame is at or after it.
  double rate = 0;      // Frames a second.
  uint32_t intervals = 1;

  FrameCursor Locate(double seconds, int level) const {
    const double position = seconds * rate * (1 << level);
    const uint32_t frame = std::min(static_cast<uint32_t>(position), (intervals << level) - 1);
    return {frame, static_cast<float>(position - frame)};
  }
};

// Slerp gives one of two rotations the share sin(t * angle) / sin(angle). To first order in the
// cosine that is `fixed + slope * cosine`, which is far closer than a normalized lerp and needs no
// square root. These take stored rotations and their dot product, and fold in a weight.
struct SlerpShare {
  float fixed;
  float slope;

  static SlerpShare At(float t, float weight) {
    const float bend = t * (t * t - 1) * (1.0F / 3);
    const float scale = weight * (1 / kRotationUnit);
    return {(t - bend) * scale, bend * scale * (1 / (kRotationUnit * kRotationUnit))};
  }
};

// How much longer than at rest something can make a skeleton, along its worst chain of joints.
// Rotations add nothing, and the strain of a weighted sum is at most the weighted sum of theirs.
struct Strain {
  float slide = 0;  // The sum of the changes in translation, in model space at rest.
  float swell = 0;  // The sum of the changes in scale, each as a part of the scale at rest.
};

struct BakedClip {
  FrameGrid grid;
  int levels = 1;                // One more than the highest level of a block.
  std::vector<Block> blocks;     // One for each block of the skeleton's layout.
  std::vector<uint64_t> moving;  // A bit for each block that is linear and not kNothing.
  bool scaled = false;           // Whether any of those is a block of scales.
  std::vector<Row> floats;
  std::vector<ShortRow> shorts;
  std::vector<BlockSource> keyed;  // These point into the tracks that were baked.
  bool additive = false;

  // The largest distance from the source that baking measured, in model space.
  float error = 0;

  // These two are not sent to the far end of a stream.
  std::string_view name;  // Its Animation's.
  Strain strain;          // At any time.

  PoseLayout layout;  // Its skeleton's.
  uint64_t hash = 0;  // Of all that sampling reads.

  // Shares in whatever owns it and its tracks, for those who have only a recipe's pointer.
  std::weak_ptr<const BakedClip> self;

  size_t bytes() const {
    return sizeof(*this) + blocks.size() * sizeof(Block) + floats.size() * sizeof(Row) +
           shorts.size() * sizeof(ShortRow) + keyed.size() * sizeof(BlockSource);
  }
};

// The tracks that keyed blocks read, each once, in order of first use.
struct KeyedTracks {
  explicit KeyedTracks(const BakedClip& clip);

  std::vector<const Track*> tracks;
  std::vector<uint32_t> lanes;  // For each lane that has a track, in order, its index above.
};

// Works out `levels`, `moving`, `scaled` and `hash` from the rest.
void Seal(BakedClip& clip);

}  // namespace posed

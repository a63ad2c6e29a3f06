// What a History holds. A tick is a Slice, with a row and a packed recipe for each actor, and a
// grid to find them by. What seldom changes about an actor is a Member, which ticks share.

#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/world/frame.h"
#include "engine/world/keepsakes.h"

namespace posed {

// At least an actor's scale and the strain of its pose. It holds for many ticks.
struct Allowance {
  float scale = 0;
  Strain strain{};

  bool Covers(const Allowance& other) const {
    return other.scale <= scale && other.strain.slide <= strain.slide &&
           other.strain.swell <= strain.swell;
  }
};

// It covers both, and so any pose that is interpolated between them.
Allowance Union(const Allowance& a, const Allowance& b);

struct Member {
  ActorId id{};
  uint64_t generation = 0;
  const Character* character = nullptr;
  std::shared_ptr<const std::vector<std::string>> tags{};
  uint32_t teleports = 0;
  Allowance allowance{};
  float radius = 0;  // Its hitboxes are within this of its position. It may be infinite.
  // Once it is no longer current: the first tick without it, and the next to have ended.
  uint32_t next_ended = 0;
  uint64_t end_tick = 0;

  // Whether it may be interpolated towards a later one with its id. No actor changes its skeleton
  // but by being spawned again.
  template <typename Later>
  bool ContinuesAs(const Later& later) const {
    return generation == later.generation && teleports == later.teleports;
  }
};

// Square cells over X and Z. The grid repeats, so it covers any spread of actors with about as
// many cells as there are of them.
struct Grid {
  static constexpr uint32_t kNoRow = (1 << 24) - 1;

  double cells_per_metre = 1;
  int x_bits = 0;
  int z_bits = 0;
  std::vector<uint32_t> first_rows;  // Each cell's rows make a list.

  int64_t Line(double coordinate) const {
    const double line = std::min(std::max(-1e18, coordinate * cells_per_metre), 1e18);
    return static_cast<int64_t>(line) - (line < 0 ? 1 : 0);
  }
  size_t Cell(int64_t x, int64_t z) const {
    return (z & ((int64_t{1} << z_bits) - 1)) << x_bits | (x & ((int64_t{1} << x_bits) - 1));
  }
};

struct Slice {
  struct Row {
    DVec3 position;
    float scale;
    uint32_t member;
    uint64_t first_byte : 40;  // Its rotation, and then its recipe.
    uint64_t next_in_cell : 24;
  };

  std::vector<Row> rows;  // In order of id.
  std::unique_ptr<std::byte[]> packed;
  size_t packed_size = 0;
  size_t packed_room = 0;

  Grid grid;
  DVec3 low{0};  // The box around the positions in the grid, and the largest of their radii.
  DVec3 high{0};
  float radius = 0;
  std::vector<uint32_t> giants;  // The rows that are too large for the grid.

  // Since the tick before, no actor that goes on has moved farther than this or outgrown its
  // allowance, but for those that leapt.
  double stride = 0;
  std::vector<ActorId> leapt;

  Placement PlacementOf(uint32_t row) const;
  std::span<const std::byte> RecipeOf(uint32_t row) const;
  size_t bytes() const;
};

class Archive {
 public:
  Archive(uint32_t tick_rate, Time length, size_t max_bytes);

  // A frame follows the last, unless it is the first.
  void Record(const Frame& frame);

  uint32_t tick_rate() const { return tick_rate_; }
  Time length() const { return length_; }
  size_t max_bytes() const { return max_bytes_; }

  bool empty() const { return count_ == 0; }
  uint64_t oldest() const { return oldest_; }
  uint64_t latest() const { return empty() ? 0 : oldest_ + count_ - 1; }
  // Whether the last tick to go went for want of memory.
  bool cut_short() const { return cut_short_; }
  size_t bytes() const;

  const Slice& at(uint64_t tick) const { return *ring_[tick % ring_.size()]; }
  const Member& member(const Slice& slice, uint32_t row) const {
    return members_[slice.rows[row].member];
  }
  const Keepsakes& keepsakes() const { return keepsakes_; }

  // `guess` is a row that is tried first.
  std::optional<uint32_t> Find(const Slice& slice, ActorId id, uint32_t guess = 0) const;

 private:
  static constexpr uint32_t kNobody = UINT32_MAX;

  class Recorder;

  uint32_t Admit(Member member);
  void End(uint32_t member, uint64_t tick);
  void DropOldest();

  uint32_t tick_rate_;
  Time length_;
  size_t max_bytes_;

  std::vector<std::unique_ptr<Slice>> ring_;  // By tick.
  uint64_t oldest_ = 0;
  size_t count_ = 0;
  size_t slice_bytes_ = 0;        // Of those in the ring.
  std::unique_ptr<Slice> spare_;  // The last that was dropped, for its memory.
  bool cut_short_ = false;
  size_t most_packed_ = 0;  // Of recent ticks.
  float typical_radius_ = 0;

  std::vector<Member> members_;
  std::vector<uint32_t> free_members_;
  uint32_t first_ended_ = kNobody;
  uint32_t last_ended_ = kNobody;

  Keepsakes keepsakes_;
};

}  // namespace posed

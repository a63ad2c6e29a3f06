// Inertialization. At a cut, the difference between the old pose and the new is measured once, and
// a spring then takes it to nothing while only the new source is sampled.

#pragma once

#include <array>
#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

#include "engine/asset/baked_clip.h"
#include "engine/pose/recipe.h"

namespace posed {

// A pose and its velocity: `from` and `to` are kInterval apart, and at or next to `now`.
struct MovingPose {
  static constexpr Time kInterval = kSecond / 960;

  Recipe now, from, to;
};

// Immutable. A rotation's gap is multiplied on the left, and kept as the axis times the tangent of
// a quarter of the angle, which is nearly linear and needs no trigonometry either way.
class Gap {
 public:
  enum class Extent : uint8_t { kPlaces, kEverything };  // Places are translations and rotations.

  // As it is measured, a block is three rows of size and then three of velocity, a second.
  static constexpr int kRowsPerBlock = 2 * kLinearRows;

  // One block, in 16 bits. That is finer than baking, and keeps a settling actor small.
  struct Part {
    std::array<ShortRow, kRowsPerBlock> rows;
    float size_unit;
    float velocity_unit;
    int64_t block;  // Its index in the skeleton's layout.
  };

  // What must be added to `after` to make `before`. Null if that is nothing.
  static std::shared_ptr<const Gap> Measure(const MovingPose& before, const MovingPose& after,
                                            Extent extent);

  // Keeps those blocks of `rows` that are not all zeros.
  explicit Gap(std::span<const Row> rows);

  // From another's parts.
  explicit Gap(std::span<const Part> parts);

  std::span<const Part> parts() const { return parts_; }
  size_t bytes() const { return sizeof(*this) + parts().size_bytes(); }

  // The step for so long after the cut. Nothing is left at `settle_time`, which is above zero.
  Settle After(Time elapsed, Time settle_time, float gain = 1) const;

 private:
  std::pmr::vector<Part> parts_;
};

}  // namespace posed

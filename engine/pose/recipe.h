// A recipe says how to compute one pose. Ticks make recipes without touching a joint, and the
// evaluator turns one into a pose if and when someone asks.

#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "engine/asset/pose_layout.h"
#include "engine/core/time.h"
#include "engine/pose/adjustment.h"

namespace posed {

struct BakedClip;
class Gap;
class Mask;
class Skeleton;

// Goes up whenever the same assets and commands would give another result.
inline constexpr uint32_t kSimulationVersion = 2;

// Times and weights are rounded where a recipe is made, so that whoever evaluates it, here or at
// the far end of a stream, starts from the same numbers.
class SampleTime {
 public:
  static constexpr int64_t kPerSecond = 144'000;  // Whole at every common frame rate.

  SampleTime() = default;
  // Rounds up, so that a key is shown from its own time on.
  explicit SampleTime(Time time)
      : units_(static_cast<uint32_t>((time + kUnit - Time(1)) / kUnit)) {}

  double seconds() const { return units_ * (1.0 / kPerSecond); }
  bool operator==(const SampleTime&) const = default;

 private:
  static constexpr Time kUnit = kSecond / kPerSecond;
  uint32_t units_ = 0;
};

class Weight {
 public:
  static constexpr float kMax = 1000;
  static constexpr float kStep = 1.0F / 65'536;

  Weight() = default;
  // `value` is from 0 to kMax.
  explicit Weight(float value) : units_(static_cast<int32_t>(value / kStep + 0.5F)) {}  // NOLINT

  float value() const { return static_cast<float>(units_) * kStep; }
  bool operator==(const Weight&) const = default;

 private:
  int32_t units_ = 0;
};

struct Sample {
  const BakedClip* clip = nullptr;
  SampleTime time;
  Weight weight;

  bool operator==(const Sample&) const = default;
};

// A local pose that was computed once and never changes, in its skeleton's layout.
struct FrozenPose {
  std::vector<Row> rows;
  bool scaled = true;  // If not, every scale is 1, here and at rest.
};

// Steps work on a stack of local poses, and leave one.
inline constexpr int kMaxStackDepth = 3;

// The weighted mix of the next `count` samples. For each joint and channel only the clips that
// drive it count: their weights are scaled down if they pass 1, and the base takes what is left
// under 1.
struct Mix {
  static constexpr int kMaxSamples = 16;

  enum class Base : uint8_t {
    kRest,      // Pushes a pose.
    kNoChange,  // Pushes a difference, mixed from additive clips.
    kTop,       // Replaces the pose on top of the stack.
  };

  uint8_t count = 0;
  Base base = Base::kRest;
  const Mask* mask = nullptr;  // Multiplies the weights, which must then sum to at most 1.

  bool operator==(const Mix&) const = default;
};

// Pushes a pose.
struct Hold {
  const FrozenPose* pose = nullptr;

  bool operator==(const Hold&) const = default;
};

// Pops a difference, and applies it to the pose beneath. With a reference it pops a pose, and
// applies its difference from that.
struct AddDifference {
  const FrozenPose* reference = nullptr;

  bool operator==(const AddDifference&) const = default;
};

// Pops a pose, and moves the one beneath that far towards it.
struct BlendTowards {
  Weight weight;

  bool operator==(const BlendTowards&) const = default;
};

// Adds what is left of a gap to the pose on top: its size times `place`, plus its velocity times
// `pace` seconds.
struct Settle {
  const Gap* gap = nullptr;
  float place = 0;
  float pace = 0;

  bool operator==(const Settle&) const = default;
};

// Moves the roots of the pose on top.
struct Shift {
  Vec3 by{0};

  bool operator==(const Shift&) const = default;
};

using Step = std::variant<Mix, Hold, AddDifference, BlendTowards, Settle, Shift>;

struct Recipe {
  const Skeleton* skeleton = nullptr;
  std::span<const Step> steps;
  std::span<const Sample> samples;            // In the order that the steps take them.
  std::span<const Adjustment> adjustments{};  // Made in order, after the steps.
};

// Holds many recipes back to back, and keeps alive what they point to. Once it has grown, clearing
// and refilling it allocates nothing.
class RecipeBook {
 public:
  size_t size() const { return entries_.size(); }

  // Valid until the book next changes.
  Recipe operator[](size_t index) const;

  void Clear();

  // Starts a recipe, to which later calls add.
  void Begin(const Skeleton& skeleton) {
    entries_.push_back({&skeleton, static_cast<uint32_t>(steps_.size()),
                        static_cast<uint32_t>(samples_.size()),
                        static_cast<uint32_t>(adjustments_.size())});
  }

  // Templates, so that each is made in its place and not copied there as a whole variant.
  template <std::convertible_to<Step> T>
  void Add(T step) {
    steps_.emplace_back(step);
  }
  template <std::convertible_to<Adjustment> T>
  void Adjust(const T& adjustment) {
    adjustments_.emplace_back(adjustment);
  }

  // A sample of weight zero is left out.
  void Add(const Sample& sample) {
    if (sample.weight == Weight()) return;
    samples_.push_back(sample);
    ++unmixed_;
  }

  // Adds the step that mixes the samples added since the last.
  void EndMix(Mix::Base base = Mix::Base::kRest, const Mask* mask = nullptr) {
    Add(Mix{unmixed_, base, mask});
    unmixed_ = 0;
  }

  // Adds a whole recipe: one clip at full weight, over the rest pose if it is additive.
  void AddAlone(const Skeleton& skeleton, const BakedClip& clip, Time time);

  template <typename T>
  void KeepAlive(const std::shared_ptr<T>& owner) {
    // A crowd shares a few assets. This spares it an atomic count for every use of one.
    const void*& seen = recently_kept_[(reinterpret_cast<uintptr_t>(owner.get()) >> 4) % kRecent];
    if (seen == owner.get()) return;
    seen = owner.get();
    kept_.emplace_back(owner);
  }

  // Between them these own all that the recipes point to. Some may come twice.
  std::span<const std::shared_ptr<const void>> kept() const { return kept_; }

 private:
  static constexpr size_t kRecent = 127;

  struct Entry {
    const Skeleton* skeleton;
    uint32_t first_step;
    uint32_t first_sample;
    uint32_t first_adjustment;
  };

  std::vector<Entry> entries_;
  std::vector<Step> steps_;
  std::vector<Sample> samples_;
  std::vector<Adjustment> adjustments_;
  uint8_t unmixed_ = 0;
  std::vector<std::shared_ptr<const void>> kept_;
  std::array<const void*, kRecent> recently_kept_{};
};

}  // namespace posed

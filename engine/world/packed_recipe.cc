#include "engine/world/packed_recipe.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "engine/asset/limits.h"

namespace posed {
namespace {

// Each step and adjustment is one of these, and then its members.
enum class Code : uint8_t {
  kMix,
  kMaskedMix,
  kHold,
  kAddDifference,
  kAddFromReference,
  kBlendTowards,
  kSettle,
  kShift,
  kOffset,
  kTurn,
  kReach,
  kReachWithPole,
  kOrient,
  kPin,
  kSetLocal,
};

using JointNumber = uint16_t;
static_assert(limits::kJoints <= 65'536);

// Nearly every sample fits 64 bits: from the top, its clip's number, its time, its weight and a 1.
// Any other takes 32 zeros, and then 32 bits for each.
constexpr int kWeightBits = 17;  // Up to 2.
constexpr int kTimeBits = 26;    // Up to 466 s.
constexpr int kClipBits = 63 - kWeightBits - kTimeBits;
static_assert(std::endian::native == std::endian::little);

void Add(Strain more, float times, Strain& sum) {
  sum.slide += more.slide * times;
  sum.swell += more.swell * times;
}

// Every step gives a joint a weighted sum of translations and of scales, so strains add up.
class Packer {
 public:
  Packer(const Recipe& recipe, const StrainGauge& gauge, Keepsakes& keepsakes, std::byte* out)
      : skeleton_(recipe.skeleton),
        gauge_(&gauge),
        keepsakes_(&keepsakes),
        sample_(recipe.samples.data()),
        out_(out) {}

  Strain strain() const { return strain_; }
  std::byte* end() const { return out_; }

  void operator()(const Mix& mix) {
    Put(mix.mask != nullptr ? Code::kMaskedMix : Code::kMix, mix.count, mix.base);
    if (mix.mask != nullptr) Put(Enter(*mix.mask, 0));
    for (const Sample* last = sample_ + mix.count; sample_ != last; ++sample_) {
      const uint32_t clip = Enter(*sample_->clip, std::min(sample_->weight.value(), 1.0F));
      const auto time = std::bit_cast<uint32_t>(sample_->time);
      const auto weight = std::bit_cast<uint32_t>(sample_->weight);
      if ((clip >> kClipBits | time >> kTimeBits | weight >> kWeightBits) == 0) [[likely]] {
        Put(((uint64_t{clip} << kTimeBits | time) << kWeightBits | weight) << 1 | 1);
      } else {
        Put(uint32_t{0}, clip, time, weight);
      }
    }
  }
  void operator()(const Hold& hold) { Put(Code::kHold, Enter(*hold.pose, 1)); }
  void operator()(const AddDifference& add) {
    if (add.reference == nullptr) return Put(Code::kAddDifference);
    Put(Code::kAddFromReference, Enter(*add.reference, 1));
  }
  void operator()(const BlendTowards& blend) { Put(Code::kBlendTowards, blend.weight); }
  void operator()(const Settle& settle) {
    const uint32_t gap = Enter(*settle.gap, std::abs(settle.place));
    Add(keepsakes_->pace(gap), std::abs(settle.pace), strain_);
    Put(Code::kSettle, gap, settle.place, settle.pace);
  }
  void operator()(const Shift& shift) {
    strain_.slide += glm::length(shift.by);
    Put(Code::kShift, shift.by);
  }

  void operator()(const Offset& offset) {
    strain_.slide += Gain() * glm::length(offset.by);
    Put(Code::kOffset, Narrow(offset.joint), offset.by);
  }
  void operator()(const Turn& turn) { Put(Code::kTurn, Narrow(turn.joint), turn.by); }
  void operator()(const Reach& reach) {
    const auto [upper, mid, end] = reach.chain;
    Put(reach.has_pole ? Code::kReachWithPole : Code::kReach, Narrow(upper), Narrow(mid),
        Narrow(end), reach.target, reach.weight);
    if (reach.has_pole) Put(reach.pole);
  }
  void operator()(const Orient& orient) {
    Put(Code::kOrient, Narrow(orient.joint), orient.rotation, orient.weight);
  }
  void operator()(const Pin& pin) {
    Put(Code::kPin, Narrow(pin.joint), pin.position, pin.rotation, pin.weight);
  }
  void operator()(const SetLocal& set) {
    const float longer =
        glm::length(set.translation) - glm::length(skeleton_->joints()[set.joint].rest.translation);
    strain_.slide += gauge_->outer_unit(set.joint) * std::max(longer, 0.0F);
    Put(Code::kSetLocal, Narrow(set.joint), set.translation, set.rotation);
  }

  // Takes the run of pins at the front, as the evaluator does, and returns its length. A pinned
  // bone is no longer than the way from the pin above, plus the unpinned bones between the two.
  size_t BoundPins(std::span<const Adjustment> adjustments) {
    struct Pinned {
      Vec3 position{0};
      float path = -1;  // From the actor, pin to pin. Below zero if the joint has none.
    };
    thread_local std::vector<Pinned> pinned;
    pinned.assign(skeleton_->joints().size(), {});
    float longest = 0;
    size_t count = 0;
    for (; count < std::min(adjustments.size(), Pin::kMaxRun); ++count) {
      const Pin* pin = std::get_if<Pin>(&adjustments[count]);
      if (pin == nullptr) break;
      int above = skeleton_->parents()[pin->joint];
      while (above != kNoJoint && pinned[above].path < 0) above = skeleton_->parents()[above];
      const Pinned from = above != kNoJoint ? pinned[above] : Pinned{.path = 0};
      pinned[pin->joint] = {pin->position, from.path + glm::distance(from.position, pin->position)};
      longest = std::max(longest, pinned[pin->joint].path);
    }
    // The gain is infinite before the swell reaches 1, and until then this is over exp(swell).
    const float growth = 1 + 2 * strain_.swell;
    strain_.slide += Gain() * (longest + growth * (gauge_->longest() + strain_.slide));
    return count;
  }

 private:
  static JointNumber Narrow(int joint) { return static_cast<JointNumber>(joint); }

  template <typename... Values>
  void Put(const Values&... values) {
    ((std::memcpy(out_, &values, sizeof(values)), out_ += sizeof(values)), ...);
  }

  template <typename T>
  uint32_t Enter(const T& thing, float times) {
    const Keepsakes::Ticket& ticket = keepsakes_->Enter(thing, *skeleton_, *gauge_);
    Add(ticket.strain, times, strain_);
    return ticket.number;
  }

  // The slide that a move of one unit in model space can take. It is large under a joint that has
  // shrunk, and shows if the pose is interpolated with one where it has not.
  float Gain() const {
    const float least = 1 - strain_.swell * gauge_->skew();
    return least > 0.01F ? gauge_->skew() / least : INFINITY;
  }

  const Skeleton* skeleton_;
  const StrainGauge* gauge_;
  Keepsakes* keepsakes_;
  const Sample* sample_;
  std::byte* out_;
  Strain strain_;
};

class Reader {
 public:
  Reader(std::span<const std::byte> bytes, const Keepsakes& keepsakes)
      : left_(bytes), keepsakes_(&keepsakes) {}

  bool done() const { return left_.empty(); }

  template <typename T>
  T Take() {
    std::array<std::byte, sizeof(T)> raw;
    std::memcpy(raw.data(), left_.data(), sizeof(T));
    left_ = left_.subspan(sizeof(T));
    return std::bit_cast<T>(raw);
  }

  int Joint() { return Take<JointNumber>(); }

  template <typename T>
  const T* Kept() {
    return keepsakes_->Get<T>(Take<uint32_t>());
  }

  Sample TakeSample() {
    if ((left_.front() & std::byte{1}) == std::byte{0}) {
      Take<uint32_t>();
      return {Kept<BakedClip>(), Take<SampleTime>(), Take<Weight>()};
    }
    const auto bits = Take<uint64_t>();
    const auto field = [&](int first, int count) {
      return static_cast<uint32_t>(bits >> first) & ((1U << count) - 1);
    };
    return {keepsakes_->Get<BakedClip>(field(1 + kWeightBits + kTimeBits, kClipBits)),
            std::bit_cast<SampleTime>(field(1 + kWeightBits, kTimeBits)),
            std::bit_cast<Weight>(field(1, kWeightBits))};
  }

 private:
  std::span<const std::byte> left_;
  const Keepsakes* keepsakes_;
};

}  // namespace

// Flattened, so that the packer stays in registers: a store of bytes could alias anything else.
[[gnu::flatten]] Strain Pack(const Recipe& recipe, const StrainGauge& gauge, Keepsakes& keepsakes,
                             std::byte*& out) {
  Packer packer(recipe, gauge, keepsakes, out);
  for (const Step& step : recipe.steps) std::visit(packer, step);
  size_t bounded = 0;
  for (size_t i = 0; i < recipe.adjustments.size(); ++i) {
    if (i >= bounded && std::holds_alternative<Pin>(recipe.adjustments[i])) {
      bounded = i + packer.BoundPins(recipe.adjustments.subspan(i));
    }
    std::visit(packer, recipe.adjustments[i]);
  }
  out = packer.end();
  const Strain strain = packer.strain();
  return strain.slide + strain.swell < INFINITY ? strain : Strain{INFINITY, 0};
}

// A braced list is read from left to right.
Recipe Unpacker::Unpack(std::span<const std::byte> bytes, const Skeleton& skeleton,
                        const Keepsakes& keepsakes) {
  steps_.clear();
  samples_.clear();
  adjustments_.clear();
  for (Reader in(bytes, keepsakes); !in.done();) {
    switch (const auto code = in.Take<Code>()) {
      case Code::kMix:
      case Code::kMaskedMix: {
        const Mix mix{in.Take<uint8_t>(), in.Take<Mix::Base>(),
                      code == Code::kMaskedMix ? in.Kept<Mask>() : nullptr};
        steps_.emplace_back(mix);
        for (int i = 0; i < mix.count; ++i) samples_.push_back(in.TakeSample());
        break;
      }
      case Code::kHold:
        steps_.emplace_back(Hold{in.Kept<FrozenPose>()});
        break;
      case Code::kAddDifference:
        steps_.emplace_back(AddDifference{});
        break;
      case Code::kAddFromReference:
        steps_.emplace_back(AddDifference{in.Kept<FrozenPose>()});
        break;
      case Code::kBlendTowards:
        steps_.emplace_back(BlendTowards{in.Take<Weight>()});
        break;
      case Code::kSettle:
        steps_.emplace_back(Settle{in.Kept<Gap>(), in.Take<float>(), in.Take<float>()});
        break;
      case Code::kShift:
        steps_.emplace_back(Shift{in.Take<Vec3>()});
        break;
      case Code::kOffset:
        adjustments_.emplace_back(Offset{in.Joint(), in.Take<Vec3>()});
        break;
      case Code::kTurn:
        adjustments_.emplace_back(Turn{in.Joint(), in.Take<Quat>()});
        break;
      case Code::kReach:
      case Code::kReachWithPole: {
        const bool has_pole = code == Code::kReachWithPole;
        adjustments_.emplace_back(Reach{{in.Joint(), in.Joint(), in.Joint()},
                                        in.Take<Vec3>(),
                                        in.Take<float>(),
                                        has_pole,
                                        has_pole ? in.Take<Vec3>() : Vec3(0)});
        break;
      }
      case Code::kOrient:
        adjustments_.emplace_back(Orient{in.Joint(), in.Take<Quat>(), in.Take<float>()});
        break;
      case Code::kPin:
        adjustments_.emplace_back(
            Pin{in.Joint(), in.Take<Vec3>(), in.Take<Quat>(), in.Take<float>()});
        break;
      case Code::kSetLocal:
        adjustments_.emplace_back(SetLocal{in.Joint(), in.Take<Vec3>(), in.Take<Quat>()});
        break;
    }
  }
  return {&skeleton, steps_, samples_, adjustments_};
}

}  // namespace posed

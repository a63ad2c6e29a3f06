// From a recipe to a state, and back.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "engine/asset/baked_clip.h"
#include "engine/core/overloaded.h"
#include "engine/core/recycler.h"
#include "engine/pose/gap.h"
#include "engine/pose/mask.h"
#include "engine/wire/pack_cache.h"
#include "engine/wire/recipe_state.h"

namespace posed::wire {
namespace {

using Kind = RecipeState::Kind;
using Operand = RecipeState::Operand;
using Operation = RecipeState::Operation;

static_assert(std::variant_size_v<Step> + std::variant_size_v<Adjustment> ==
                  RecipeState::kForms.size(),
              "a new step or adjustment needs a Kind, and a new kRecipeFormatVersion");

template <typename T>
bool SameBytes(std::span<const T> a, std::span<const T> b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(&a[0], &b[0], a.size_bytes()) == 0);
}

bool Equal(const Mask& a, const Mask& b) { return SameBytes(a.rows(), b.rows()); }
bool Equal(const Gap& a, const Gap& b) { return SameBytes(a.parts(), b.parts()); }
bool Equal(const FrozenPose& a, const FrozenPose& b) {
  return a.scaled == b.scaled && SameBytes<Row>(a.rows, b.rows);
}

template <typename T>
bool Holds(const Operand& operand, const T& value) {
  const auto* held = std::get_if<std::shared_ptr<const T>>(&operand);
  return held != nullptr && (held->get() == &value || Equal(**held, value));
}

template <typename T>
Operand Copy(const T& value) {
  return std::make_shared<const T>(value);
}
Operand Copy(const Gap& gap) {
  return std::allocate_shared<Gap>(std::pmr::polymorphic_allocator<Gap>(&Recycler()), gap.parts());
}

// Fills a state's operands, over those that it had.
class OperandList {
 public:
  OperandList(std::vector<Operand>& operands, const RecipeState* previous)
      : operands_(operands), previous_(previous) {}

  // Its key, or 0 for null.
  template <typename T>
  uint32_t Add(const T* value) {
    if (value == nullptr) return 0;
    for (uint32_t i = 0; i < count_; ++i) {
      if (Holds(operands_[i], *value)) return i + 1;
    }
    if (count_ == operands_.size()) {
      operands_.push_back(Share(*value));
    } else if (!Holds(operands_[count_], *value)) {
      operands_[count_] = Share(*value);
    }
    return ++count_;
  }

  Status Finish() {
    operands_.resize(count_);
    return status_;
  }

 private:
  template <typename T>
  Operand Share(const T& value) {
    for (size_t i = 0; previous_ != nullptr && i < previous_->operands.size(); ++i) {
      if (Holds(previous_->operands[i], value)) return previous_->operands[i];
    }
    Operand copy = Copy(value);
    if (status_) status_ = CheckNumbers(copy);
    return copy;
  }

  std::vector<Operand>& operands_;
  const RecipeState* previous_;
  uint32_t count_ = 0;
  Status status_;
};

// Each of `values` is made of 32-bit numbers.
template <typename... T>
Operation Make(Kind kind, std::array<uint32_t, 4> keys, const T&... values) {
  Operation operation{kind, keys};
  [[maybe_unused]] uint32_t* at = operation.numbers.data();
  ((std::memcpy(at, &values, sizeof values), at += sizeof values / sizeof *at), ...);
  return operation;
}

// Takes them out again, in order.
class Numbers {
 public:
  explicit Numbers(const Operation& operation) : at_(operation.numbers.data()) {}

  float Float() { return std::bit_cast<float>(*at_++); }
  Vec3 Vector() { return {Float(), Float(), Float()}; }
  Quat Rotation() {
    const Vec3 v = Vector();
    return QuatXyzw(v.x, v.y, v.z, Float());
  }

 private:
  const uint32_t* at_;
};

uint32_t Key(int number) { return static_cast<uint32_t>(number); }

Operation Flatten(const Step& step, OperandList& operands) {
  const Overloaded flatten{
      [&](const Mix& mix) {
        return Make(Kind::kMix,
                    {operands.Add(mix.mask), mix.count, static_cast<uint32_t>(mix.base)});
      },
      [&](const Hold& hold) { return Make(Kind::kHold, {operands.Add(hold.pose)}); },
      [&](const AddDifference& add) {
        return Make(Kind::kAddDifference, {operands.Add(add.reference)});
      },
      [](const BlendTowards& blend) { return Make(Kind::kBlendTowards, {}, blend.weight); },
      [&](const Settle& settle) {
        return Make(Kind::kSettle, {operands.Add(settle.gap)}, settle.place, settle.pace);
      },
      [](const Shift& shift) { return Make(Kind::kShift, {}, shift.by); },
  };
  return std::visit(flatten, step);
}

Operation Flatten(const Adjustment& adjustment) {
  const Overloaded flatten{
      [](const Offset& a) { return Make(Kind::kOffset, {Key(a.joint)}, a.by); },
      [](const Turn& a) { return Make(Kind::kTurn, {Key(a.joint)}, a.by); },
      [](const Reach& a) {
        return Make(Kind::kReach,
                    {Key(a.chain.upper), Key(a.chain.mid), Key(a.chain.end), a.has_pole ? 1U : 0U},
                    a.target, a.pole, a.weight);
      },
      [](const Orient& a) { return Make(Kind::kOrient, {Key(a.joint)}, a.rotation, a.weight); },
      [](const Pin& a) {
        return Make(Kind::kPin, {Key(a.joint)}, a.position, a.rotation, a.weight);
      },
      [](const SetLocal& a) {
        return Make(Kind::kSetLocal, {Key(a.joint)}, a.translation, a.rotation);
      },
  };
  return std::visit(flatten, adjustment);
}

Chain ChainOf(const Operation& operation) {
  const auto joint = [&](int i) { return static_cast<int>(operation.keys[i]); };
  return {joint(0), joint(1), joint(2)};
}

template <typename T>
const T* Lend(const RecipeState& state, uint32_t key, RecipeBook& book) {
  if (key == 0) return nullptr;
  const auto& operand = std::get<std::shared_ptr<const T>>(state.operands[key - 1]);
  book.KeepAlive(operand);
  return operand.get();
}

// Braces, unlike arguments, are evaluated in order.
void Restore(const RecipeState& state, const Operation& operation, RecipeBook& book) {
  const uint32_t key = operation.keys[0];
  const auto joint = static_cast<int>(key);
  Numbers in(operation);
  switch (operation.kind) {
    case Kind::kMix:
      return book.EndMix(static_cast<Mix::Base>(operation.keys[2]), Lend<Mask>(state, key, book));
    case Kind::kHold:
      return book.Add(Hold{Lend<FrozenPose>(state, key, book)});
    case Kind::kAddDifference:
      return book.Add(AddDifference{Lend<FrozenPose>(state, key, book)});
    case Kind::kBlendTowards:
      return book.Add(BlendTowards{std::bit_cast<Weight>(operation.numbers[0])});
    case Kind::kSettle:
      return book.Add(Settle{Lend<Gap>(state, key, book), in.Float(), in.Float()});
    case Kind::kShift:
      return book.Add(Shift{in.Vector()});
    case Kind::kOffset:
      return book.Adjust(Offset{joint, in.Vector()});
    case Kind::kTurn:
      return book.Adjust(Turn{joint, in.Rotation()});
    case Kind::kReach: {
      const Vec3 target = in.Vector();
      const Vec3 pole = in.Vector();
      return book.Adjust(
          Reach{ChainOf(operation), target, in.Float(), operation.keys[3] != 0, pole});
    }
    case Kind::kOrient:
      return book.Adjust(Orient{joint, in.Rotation(), in.Float()});
    case Kind::kPin:
      return book.Adjust(Pin{joint, in.Vector(), in.Rotation(), in.Float()});
    case Kind::kSetLocal:
      return book.Adjust(SetLocal{joint, in.Vector(), in.Rotation()});
  }
}

PoseLayout LayoutOf(const Skeleton& skeleton) { return skeleton.layout(); }
PoseLayout LayoutOf(const BakedClip& clip) { return clip.layout; }

// `book` keeps it alive.
template <typename T>
Result<const T*> FindPack(const PackCache& packs, uint64_t hash, const PoseLayout& layout,
                          RecipeBook& book) {
  const std::optional<Packed> packed = packs.Find(hash);
  if (!packed) return NotFound("the pack {:016x} has not arrived", hash);
  const auto* asset = std::get_if<std::shared_ptr<const T>>(&*packed);
  if (asset == nullptr) return Invalid("the pack {:016x} is of the wrong kind", hash);
  const PoseLayout its = LayoutOf(**asset);
  if (its.joints() != layout.joints() || its.curves() != layout.curves()) {
    return Invalid("the pack {:016x} is for {} joints and {} curves, and the recipe for {} and {}",
                   hash, its.joints(), its.curves(), layout.joints(), layout.curves());
  }
  book.KeepAlive(*asset);
  return asset->get();
}

}  // namespace

bool Same(const Operand& a, const Operand& b) {
  return std::visit([&](const auto& value) { return Holds(a, *value); }, b);
}

Status RecipeState::Capture(const Recipe& recipe, const RecipeState* previous) {
  skeleton = recipe.skeleton->hash();
  layout = recipe.skeleton->layout();
  samples.clear();
  for (const posed::Sample& sample : recipe.samples) {
    const double period = sample.clip->grid.duration * SampleTime::kPerSecond;
    samples.push_back({sample.clip->hash, static_cast<uint32_t>(std::lround(period)),
                       std::bit_cast<uint32_t>(sample.time),
                       std::bit_cast<uint32_t>(sample.weight)});
  }
  operations.clear();
  OperandList list(operands, previous);
  for (const Step& step : recipe.steps) operations.push_back(Flatten(step, list));
  for (const Adjustment& each : recipe.adjustments) operations.push_back(Flatten(each));
  Status status = list.Finish();
  if (status) status = Validate();
  if (!status) Clear();
  return status;
}

Status RecipeState::AddTo(RecipeBook& book, const PackCache& packs) const {
  if (empty()) return Invalid("there is no recipe");
  const Skeleton& rig = *POSED_TRY(FindPack<Skeleton>(packs, skeleton, layout, book));
  std::array<const BakedClip*, kMaxSamples> clips;
  for (size_t i = 0; i < samples.size(); ++i) {
    clips[i] = POSED_TRY(FindPack<BakedClip>(packs, samples[i].clip, layout, book));
  }
  for (const Operation& operation : operations) {
    if (operation.kind != Kind::kReach) continue;
    const auto [upper, mid, end] = ChainOf(operation);
    if (!rig.Descends(mid, upper) || !rig.Descends(end, mid)) {
      return Invalid("the joints {}, {} and {} of an IK chain do not descend", upper, mid, end);
    }
  }

  book.Begin(rig);
  size_t next = 0;
  for (const Operation& operation : operations) {
    for (uint32_t i = 0; operation.kind == Kind::kMix && i < operation.keys[1]; ++i, ++next) {
      book.Add(posed::Sample{clips[next], std::bit_cast<SampleTime>(samples[next].time),
                             std::bit_cast<Weight>(samples[next].weight)});
    }
    Restore(*this, operation, book);
  }
  return {};
}

}  // namespace posed::wire

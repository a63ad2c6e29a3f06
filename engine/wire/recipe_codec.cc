// A recipe is three lists. An item has a shape, which seldom changes, and may have numbers. It
// takes its shape from an item of the base or states it, and its numbers are coded against that
// item's or against zeros.

#include "engine/wire/recipe_codec.h"

#include <algorithm>

#include "engine/wire/pack_body.h"
#include "engine/wire/recipe_numbers.h"
#include "engine/wire/recipe_operand.h"

namespace posed::wire {
namespace {

using Operand = RecipeState::Operand;
using Operation = RecipeState::Operation;
using Sampled = RecipeState::Sample;

constexpr int kOperationKindBits = 4;
constexpr int kPeriodOrder = 17;  // About a second.

bool SameShape(const Operand& a, const Operand& b) { return Same(a, b); }
bool SameShape(const Sampled& a, const Sampled& b) {
  return a.clip == b.clip && a.period == b.period;
}
bool SameShape(const Operation& a, const Operation& b) {
  return a.kind == b.kind && a.keys == b.keys;
}

template <typename T>
bool SameShapes(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(a, b, [](const T& x, const T& y) { return SameShape(x, y); });
}

bool SameSkeleton(const RecipeState& a, const RecipeState& b) {
  return a.skeleton == b.skeleton && a.layout.joints() == b.layout.joints() &&
         a.layout.curves() == b.layout.curves();
}

class Encoder {
 public:
  Encoder(const PoseLayout& layout, bool aligned, Time elapsed, BitWriter& out)
      : layout_(layout), aligned_(aligned), samples_(elapsed), out_(out) {}

  template <typename T>
  void Write(const std::vector<T>& items, const std::vector<T>& base) {
    if (!aligned_) out_.WriteExpGolomb(static_cast<uint32_t>(items.size()));
    size_t next = 0;
    for (const T& item : items) {
      const size_t index = aligned_ ? next : WriteLink(item, base, next);
      if (index < base.size()) {
        WriteChange(item, base[index]);
        next = index + 1;
      } else {
        WriteShape(item);
        WriteChange(item, T{});
      }
    }
  }

 private:
  // Returns an index into `base`, or its size for none.
  template <typename T>
  size_t WriteLink(const T& item, const std::vector<T>& base, size_t next) {
    const bool follows = next < base.size() && SameShape(item, base[next]);
    if (next < base.size()) out_.WriteBool(follows);
    if (follows) return next;
    size_t index = 0;
    while (index < base.size() && !SameShape(item, base[index])) ++index;
    if (!base.empty()) out_.WriteBool(index < base.size());
    if (index < base.size()) out_.WriteExpGolomb(static_cast<uint32_t>(index));
    return index;
  }

  void WriteShape(const Operand& operand) { WriteOperand(operand, layout_, out_); }
  void WriteShape(const Sampled& sample) {
    out_.WriteU64(sample.clip);
    out_.WriteExpGolomb(sample.period, kPeriodOrder);
  }
  void WriteShape(const Operation& operation) {
    out_.Write(static_cast<uint32_t>(operation.kind), kOperationKindBits);
    for (int i = 0; i < RecipeState::FormOf(operation.kind).keys; ++i) {
      out_.WriteExpGolomb(operation.keys[i]);
    }
  }

  void WriteChange(const Operand& /*now*/, const Operand& /*before*/) {}
  void WriteChange(const Sampled& now, const Sampled& before) {
    samples_.Write(now, {now.clip, now.period, before.time, before.weight}, out_);
  }
  void WriteChange(const Operation& now, const Operation& before) {
    WriteNumbers(now, before, out_);
  }

  PoseLayout layout_;
  bool aligned_;  // Every item has the shape of the one at its place in the base.
  SampleCoder samples_;
  BitWriter& out_;
};

class Decoder {
 public:
  Decoder(const PoseLayout& layout, bool aligned, Time elapsed, BitReader& in)
      : layout_(layout), aligned_(aligned), samples_(elapsed), in_(in) {}

  template <typename T>
  Status Read(std::vector<T>& items, const std::vector<T>& base, std::string_view things,
              size_t limit) {
    const size_t count = aligned_ ? base.size() : in_.ReadExpGolomb();
    POSED_TRY(CheckCount(count, things, limit));
    size_t next = 0;
    while (items.size() < count && !in_.failed()) {
      if (next < base.size() && (aligned_ || in_.ReadBool())) {
        items.push_back(base[next++]);
      } else if (!base.empty() && in_.ReadBool()) {
        next = in_.ReadExpGolomb();
        if (next >= base.size()) {
          return Invalid("the base has {} {}, and no number {}", base.size(), things, next);
        }
        items.push_back(base[next++]);
      } else {
        POSED_TRY(ReadShape(items.emplace_back()));
      }
      ReadChange(items.back());
    }
    return {};
  }

 private:
  Status ReadShape(Operand& operand) {
    operand = POSED_TRY(ReadOperand(in_, layout_));
    return {};
  }
  Status ReadShape(Sampled& sample) {
    sample.clip = in_.ReadU64();
    sample.period = in_.ReadExpGolomb(kPeriodOrder);
    return {};
  }
  Status ReadShape(Operation& operation) {
    const uint32_t kind = in_.Read(kOperationKindBits);
    if (kind >= RecipeState::kForms.size()) return Invalid("there is no kind {} of step", kind);
    operation.kind = static_cast<RecipeState::Kind>(kind);
    for (int i = 0; i < RecipeState::kForms[kind].keys; ++i)
      operation.keys[i] = in_.ReadExpGolomb();
    return {};
  }

  void ReadChange(Operand& /*operand*/) {}
  void ReadChange(Sampled& sample) { samples_.Read(in_, sample); }
  void ReadChange(Operation& operation) { ReadNumbers(in_, operation); }

  PoseLayout layout_;
  bool aligned_;
  SampleCoder samples_;
  BitReader& in_;
};

Status ReadHeading(BitReader& in, RecipeState& now) {
  if (const uint32_t format = in.ReadExpGolomb(); format != kRecipeFormatVersion) {
    return Invalid("its format is version {}, and this build reads {}", format,
                   kRecipeFormatVersion);
  }
  if (const uint32_t simulation = in.ReadExpGolomb(); simulation != kSimulationVersion) {
    return Invalid("it is of simulation version {}, and this build has {}: ask for compact poses",
                   simulation, kSimulationVersion);
  }
  now.skeleton = in.ReadU64();
  const uint32_t joints = in.ReadExpGolomb();
  const uint32_t curves = in.ReadExpGolomb();
  POSED_TRY(CheckLayout(joints, curves));
  now.layout = PoseLayout(static_cast<int>(joints), static_cast<int>(curves));
  return {};
}

Status ReadRecipe(BitReader& in, const RecipeState* base, Time elapsed, RecipeState& now) {
  const RecipeState none;
  const bool aligned = base != nullptr && in.ReadBool();
  if (aligned || (base != nullptr && in.ReadBool())) {
    now.skeleton = base->skeleton;
    now.layout = base->layout;
  } else {
    POSED_TRY(ReadHeading(in, now));
    base = &none;
  }
  Decoder decoder(now.layout, aligned, elapsed, in);
  POSED_TRY(decoder.Read(now.operands, base->operands, "operands", RecipeState::kMaxOperands));
  POSED_TRY(decoder.Read(now.samples, base->samples, "samples", RecipeState::kMaxSamples));
  return decoder.Read(now.operations, base->operations, "operations", RecipeState::kMaxOperations);
}

}  // namespace

void EncodeRecipe(const RecipeState& now, const RecipeState* base, Time elapsed, BitWriter& out) {
  const RecipeState none;
  const bool related = base != nullptr && SameSkeleton(now, *base);
  const bool aligned = related && SameShapes(now.samples, base->samples) &&
                       SameShapes(now.operations, base->operations) &&
                       SameShapes(now.operands, base->operands);
  if (base != nullptr) out.WriteBool(aligned);
  if (base != nullptr && !aligned) out.WriteBool(related);
  if (!related) {
    out.WriteExpGolomb(kRecipeFormatVersion);
    out.WriteExpGolomb(kSimulationVersion);
    out.WriteU64(now.skeleton);
    out.WriteExpGolomb(now.layout.joints());
    out.WriteExpGolomb(now.layout.curves());
    base = &none;
  }
  Encoder encoder(now.layout, aligned, elapsed, out);
  encoder.Write(now.operands, base->operands);
  encoder.Write(now.samples, base->samples);
  encoder.Write(now.operations, base->operations);
}

Status DecodeRecipe(BitReader& in, const RecipeState* base, Time elapsed, RecipeState& now) {
  now.Clear();
  Status status = ReadRecipe(in, base, elapsed, now);
  // The zeros past the end make other errors, which would mislead.
  if (in.failed()) status = Invalid("it ends too soon, or holds a malformed number");
  if (status) status = now.Validate();
  if (status) return {};
  now.Clear();
  return Within("recipe", std::move(status));
}

}  // namespace posed::wire

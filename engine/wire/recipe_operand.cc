#include "engine/wire/recipe_operand.h"

#include <bit>

#include "engine/core/recycler.h"
#include "engine/pose/gap.h"
#include "engine/pose/mask.h"

namespace posed::wire {
namespace {

using Operand = RecipeState::Operand;

constexpr int kOperandKindBits = 2;
constexpr int kWidthBits = 5;

// Floats, each of which is a bit alone if it repeats the one before.
class Run {
 public:
  void Write(float value, BitWriter& out) {
    const auto bits = std::bit_cast<uint32_t>(value);
    out.WriteBool(bits != last_);
    if (bits != last_) out.Write(last_ = bits, 32);
  }

  float Read(BitReader& in) {
    if (in.ReadBool()) last_ = in.Read(32);
    return std::bit_cast<float>(last_);
  }

 private:
  uint32_t last_ = 0;
};

void Write(const Mask& mask, const PoseLayout& layout, BitWriter& out) {
  Run run;
  for (int i = 0; i < layout.joints(); ++i) run.Write(mask.weight(i), out);
  for (int i = 0; i < layout.curves(); ++i) run.Write(layout.GetCurve(mask.rows(), i), out);
}

Operand ReadMask(BitReader& in, const PoseLayout& layout) {
  std::vector<float> weights(layout.joints() + layout.curves());
  Run run;
  for (float& weight : weights) weight = run.Read(in);
  return std::make_shared<const Mask>(layout, std::span(weights).first(layout.joints()),
                                      std::span(weights).last(layout.curves()));
}

void Write(const FrozenPose& pose, const PoseLayout& /*layout*/, BitWriter& out) {
  out.WriteBool(pose.scaled);
  Run run;
  for (const Row& row : pose.rows) {
    for (const float value : row) run.Write(value, out);
  }
}

Operand ReadPose(BitReader& in, const PoseLayout& layout) {
  FrozenPose pose{std::vector<Row>(layout.rows()), in.ReadBool()};
  Run run;
  for (Row& row : pose.rows) {
    for (float& value : row) value = run.Read(in);
  }
  return std::make_shared<const FrozenPose>(std::move(pose));
}

void Write(const Gap& gap, const PoseLayout& /*layout*/, BitWriter& out) {
  out.WriteExpGolomb(static_cast<uint32_t>(gap.parts().size()));
  int64_t last = -1;
  for (const Gap::Part& part : gap.parts()) {
    out.WriteExpGolomb(static_cast<uint32_t>(part.block - last - 1));
    last = part.block;
    out.WriteFloat(part.size_unit);
    out.WriteFloat(part.velocity_unit);
    for (const ShortRow& row : part.rows) {
      uint32_t any = 0;
      for (const int16_t value : row) any |= ZigZag(value);
      const auto width = static_cast<int>(std::bit_width(any));
      out.Write(width, kWidthBits);
      for (int lane = 0; width > 0 && lane < kRowLanes; ++lane) {
        out.WriteBool(row[lane] != 0);
        if (row[lane] != 0) out.Write(ZigZag(row[lane]), width);
      }
    }
  }
}

Result<Operand> ReadGap(BitReader& in, const PoseLayout& layout) {
  const uint32_t count = in.ReadExpGolomb();
  POSED_TRY(CheckCount(count, "blocks in a gap", layout.blocks()));
  std::pmr::vector<Gap::Part> parts(count, &Recycler());
  int64_t last = -1;
  for (Gap::Part& part : parts) {
    part.block = last += int64_t{in.ReadExpGolomb()} + 1;
    part.size_unit = in.ReadFloat();
    part.velocity_unit = in.ReadFloat();
    for (ShortRow& row : part.rows) {
      const auto width = static_cast<int>(in.Read(kWidthBits));
      if (width > 16) return Invalid("a gap's numbers cannot have {} bits", width);
      for (int16_t& value : row) {
        value = static_cast<int16_t>(width > 0 && in.ReadBool() ? UnZigZag(in.Read(width)) : 0);
      }
    }
  }
  return Operand(std::allocate_shared<Gap>(std::pmr::polymorphic_allocator<Gap>(&Recycler()),
                                           std::span<const Gap::Part>(parts)));
}

}  // namespace

void WriteOperand(const Operand& operand, const PoseLayout& layout, BitWriter& out) {
  out.Write(static_cast<uint32_t>(operand.index()), kOperandKindBits);
  std::visit([&](const auto& value) { Write(*value, layout, out); }, operand);
}

Result<Operand> ReadOperand(BitReader& in, const PoseLayout& layout) {
  const uint32_t kind = in.Read(kOperandKindBits);
  if (kind >= std::variant_size_v<Operand>) return Invalid("there is no kind {} of operand", kind);
  Result<Operand> operand = kind == 0   ? ReadMask(in, layout)
                            : kind == 1 ? ReadPose(in, layout)
                                        : ReadGap(in, layout);
  if (operand) POSED_TRY(CheckNumbers(*operand));
  return operand;
}

}  // namespace posed::wire

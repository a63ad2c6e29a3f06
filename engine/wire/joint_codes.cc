#include "engine/wire/joint_codes.h"

#include <algorithm>
#include <array>
#include <bit>

#include "engine/asset/limits.h"
#include "engine/wire/codes.h"

namespace posed::wire {
namespace {

constexpr int kCapBits = 4;
// Of the count of changed slots, for each part.
constexpr std::array<int, kParts> kCountOrders = {4, 0, 0};

// What is near its rest seldom moves far, as on the two idle axes of a hinge.
int Order(int32_t base, int cap) {
  const auto size = static_cast<uint32_t>(base ^ (base >> 31));
  return std::min(31 - std::countl_zero(size >> 1 | 1), cap);
}

// A bit for each slot of a block.
uint32_t ChangedLanes(const int32_t* codes, const int32_t* base) {
  static constexpr std::array<uint32_t, kRowLanes> kBits = {1, 2, 4, 8, 16, 32, 64, 128};
  uint32_t lanes = 0;
  for (size_t i = 0; i < kRowLanes; ++i) {
    const int32_t differ = (codes[i] ^ base[i]) | (codes[i + kRowLanes] ^ base[i + kRowLanes]) |
                           (codes[i + kZ] ^ base[i + kZ]);
    lanes |= kBits[i] & (0U - static_cast<uint32_t>(differ != 0));
  }
  return lanes;
}

}  // namespace

void WriteJointCodes(std::span<const int32_t> codes, std::span<const int32_t> base,
                     BitWriter& out) {
  const size_t groups = codes.size() / (kParts * kBlockCodes);
  std::array<std::array<uint16_t, limits::kJoints>, kParts> changed;
  std::array<uint32_t, kParts> counts{};
  uint32_t widths = 0;  // Of each changed slot's largest difference.
  for (int part = 0; part < kParts; ++part) {
    uint32_t count = 0;
    for (size_t first = 0; first < groups * kRowLanes; first += kRowLanes) {
      const size_t block = CodeIndex(static_cast<Part>(part), first);
      for (uint32_t lanes = ChangedLanes(&codes[block], &base[block]); lanes != 0;
           lanes &= lanes - 1) {
        const int lane = std::countr_zero(lanes);
        changed[part][count++] = static_cast<uint16_t>(first + lane);
        const auto at = [&](size_t i) { return ZigZag(Difference(codes[i], base[i])); };
        const size_t x = block + lane;
        widths += 31 - std::countl_zero(at(x) | at(x + kRowLanes) | at(x + kZ) | 1);
      }
    }
    counts[part] = count;
  }
  const uint32_t total = counts[0] + counts[1] + counts[2];
  out.WriteBool(total != 0);
  if (total == 0) return;

  const int cap = std::clamp(static_cast<int>(widths / total), 0, (1 << kCapBits) - 1);
  out.Write(cap, kCapBits);
  for (int part = 0; part < kParts; ++part) {
    out.WriteExpGolomb(counts[part], kCountOrders[part]);
    uint32_t next = 0;
    for (const uint32_t slot : std::span(changed[part]).first(counts[part])) {
      out.WriteExpGolomb(slot - next);
      next = slot + 1;
      const size_t x = CodeIndex(static_cast<Part>(part), slot);
      for (size_t i = x; i <= x + kZ; i += kRowLanes) {
        out.WriteSignedExpGolomb(Difference(codes[i], base[i]), Order(base[i], cap));
      }
    }
  }
}

Status ReadJointCodes(BitReader& in, size_t slots, std::span<int32_t> codes, bool& rescaled) {
  if (!in.ReadBool()) return {};
  const auto cap = static_cast<int>(in.Read(kCapBits));
  for (int part = 0; part < kParts; ++part) {
    const uint32_t count = in.ReadExpGolomb(kCountOrders[part]);
    rescaled |= static_cast<Part>(part) == Part::kScale && count != 0;
    size_t slot = 0;
    for (uint32_t n = 0; n < count; ++n, ++slot) {
      slot += in.ReadExpGolomb();
      if (slot >= slots) return Invalid("slot {} is not among the schema's {}", slot, slots);
      const size_t x = CodeIndex(static_cast<Part>(part), slot);
      for (size_t i = x; i <= x + kZ; i += kRowLanes) {
        codes[i] = Sum(codes[i], in.ReadSignedExpGolomb(Order(codes[i], cap)));
      }
    }
  }
  return {};
}

}  // namespace posed::wire

// Compiled for each vector target. The scalar parts gain too, from its bit instructions.

#include "engine/wire/joint_codes.h"

#include <algorithm>
#include <array>
#include <bit>

#include "engine/asset/limits.h"
#include "engine/wire/codes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/wire/joint_codes.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace posed::wire::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using D = hn::CappedTag<uint32_t, kRowLanes>;
using V = hn::Vec<D>;
using Signed = hn::RebindToSigned<D>;
constexpr size_t kWidth = hn::MaxLanes(D());

constexpr int kCapBits = 4;
// Of the count of changed slots, for each part.
constexpr std::array<int, kParts> kCountOrders = {4, 0, 0};
// The Exp-Golomb code of a number up to this fits in a lane, whatever its order.
constexpr uint32_t kShort = 0x7FFF;

// What is near its rest seldom moves far, as on the two idle axes of a hinge.
HWY_INLINE int Order(int32_t base, int cap) {
  const auto size = static_cast<uint32_t>(base ^ (base >> 31));
  return std::min(31 - std::countl_zero(size >> 1 | 1), cap);
}

HWY_INLINE V Splat(uint32_t value) { return hn::Set(D(), value); }
HWY_INLINE V Load(const int32_t* codes) { return hn::BitCast(D(), hn::LoadU(Signed(), codes)); }
HWY_INLINE V Signs(V v) { return hn::BitCast(D(), hn::ShiftRight<31>(hn::BitCast(Signed(), v))); }

HWY_INLINE V ZigZags(const int32_t* codes, const int32_t* base) {
  const V difference = Load(codes) - Load(base);
  return (difference + difference) ^ Signs(difference);
}

// Rounded down, for 1 to 2^24.
HWY_INLINE V Log2(V v) {
  const auto floats = hn::ConvertTo(hn::Rebind<float, D>(), hn::BitCast(Signed(), v));
  return hn::ShiftRight<23>(hn::BitCast(D(), floats)) - Splat(127);
}

// The Exp-Golomb codes of a block's differences.
struct Words {
  std::array<uint32_t, kBlockCodes> bits;
  std::array<uint32_t, kBlockCodes> lengths;  // Over kWideBits for one that is not short.
};

HWY_INLINE void MakeWords(const int32_t* codes, const int32_t* base, int cap, Words& words) {
  const V one = Splat(1);
  for (size_t i = 0; i < kBlockCodes; i += kWidth) {
    const V size = Load(base + i) ^ Signs(Load(base + i));
    const V order = Log2(hn::Min(hn::ShiftRight<1>(size) | one, Splat(1U << cap)));
    const V number = ZigZags(codes + i, base + i);
    const V clipped = hn::Min(number, Splat(kShort));
    const V sum = clipped + (one << order);
    const V n = Log2(sum);
    const V low = sum ^ (one << n);
    hn::StoreU((low + low + one) << (n - order), D(), &words.bits[i]);
    hn::StoreU(hn::IfThenElse(clipped == number, n + n - order + one, Splat(kWideBits + 1)), D(),
               &words.lengths[i]);
  }
}

// `changed` has a bit for each slot of the block, and `gap` is that before its first slot. Returns
// the gap after its last changed slot.
HWY_INLINE uint32_t WriteBlock(const int32_t* codes, const int32_t* base, uint32_t changed,
                               uint32_t gap, int cap, BitWriter& out) {
  Words words;
  MakeWords(codes, base, cap, words);
  uint32_t next = 0;
  for (; changed != 0; changed &= changed - 1) {
    const auto x = static_cast<uint32_t>(std::countr_zero(changed));
    const uint32_t skipped = gap + x - next;
    gap = 0;
    next = x + 1;
    const auto n = static_cast<uint32_t>(31 - std::countl_zero(skipped + 1));
    const uint32_t at_x = 2 * n + 1;
    const uint32_t at_y = at_x + words.lengths[x];
    const uint32_t at_z = at_y + words.lengths[x + kRowLanes];
    const uint32_t length = at_z + words.lengths[x + kZ];
    if (length <= kWideBits) [[likely]] {
      out.WriteWide((((skipped + 1) ^ 1U << n) * 2 + 1) << n | uint64_t{words.bits[x]} << at_x |
                        uint64_t{words.bits[x + kRowLanes]} << at_y |
                        uint64_t{words.bits[x + kZ]} << at_z,
                    static_cast<int>(length));
      continue;
    }
    out.WriteExpGolomb(skipped);
    for (size_t i = x; i < kBlockCodes; i += kRowLanes) {
      out.WriteSignedExpGolomb(Difference(codes[i], base[i]), Order(base[i], cap));
    }
  }
  return kRowLanes - next;
}

Failure NoSuchSlot(size_t slot, size_t slots) {
  return Invalid("slot {} is not among the schema's {}", slot, slots);
}

// Reads one slot's three codes. `codes` points at its x.
HWY_INLINE void ReadSlot(BitReader& in, int cap, int32_t* codes) {
  const uint64_t word = in.Peek();
  std::array<uint32_t, 3> numbers{};
  int used = 0;
  // The masks only keep the shifts legal. If one matters, `used` is too large.
  for (size_t c = 0; c < 3; ++c) {
    const int order = Order(codes[c * kRowLanes], cap);
    const uint64_t rest = word >> (used & 63);
    const int zeros = std::countr_zero(rest);
    const uint64_t top = uint64_t{1} << ((zeros + order) & 63);
    numbers[c] =
        static_cast<uint32_t>((rest >> ((zeros + 1) & 63) & (top - 1)) + top) - (1U << order);
    used += 2 * zeros + order + 1;
  }
  // Under 49 bits, no number can be too large for 32.
  if (used < 49) [[likely]] {
    in.Skip(used);
  } else {
    for (size_t c = 0; c < 3; ++c) numbers[c] = in.ReadExpGolomb(Order(codes[c * kRowLanes], cap));
  }
  for (size_t c = 0; c < 3; ++c) {
    codes[c * kRowLanes] = Sum(codes[c * kRowLanes], UnZigZag(numbers[c]));
  }
}

HWY_INLINE const int32_t* BlockOf(const ActorState& state, Part part, size_t group) {
  static constexpr std::array<int32_t, kBlockCodes> kAtRest{};
  const size_t first = CodeIndex(part, group * kRowLanes);
  if (part != Part::kScale) return &state.codes[first];
  return state.scale_codes.empty() ? kAtRest.data() : &state.scale_codes[first];
}

// Returns a bit for each slot of the block that has changed, and adds the width of its largest
// difference to `widths`.
HWY_INLINE uint8_t FindChanges(const int32_t* codes, const int32_t* base, V& widths) {
  uint32_t changed = 0;
  for (size_t lane = 0; lane < kRowLanes; lane += kWidth) {
    const int32_t* now = codes + lane;
    const int32_t* then = base + lane;
    const V any = ZigZags(now, then) | ZigZags(now + kRowLanes, then + kRowLanes) |
                  ZigZags(now + kZ, then + kZ);
    widths += Log2(hn::Min(any, Splat(kShort + 1)) | Splat(1));
    std::array<uint8_t, 8> bits{};
    hn::StoreMaskBits(D(), hn::Not(any == Splat(0)), bits.data());
    changed |= (bits[0] & ((1U << kWidth) - 1)) << lane;
  }
  return static_cast<uint8_t>(changed);
}

}  // namespace

void WriteJointCodes(const ActorState& state, const ActorState& base, BitWriter& out) {
  const size_t groups = state.codes.size() / CodeCount(kRowLanes);
  const bool scaled = !state.scale_codes.empty() || !base.scale_codes.empty();
  std::array<std::array<uint8_t, GroupsOf(limits::kJoints)>, kParts> changed;
  std::array<uint32_t, kParts> counts{};
  V widths = Splat(0);
  for (int index = 0; index < kParts; ++index) {
    const auto part = static_cast<Part>(index);
    if (part == Part::kScale && !scaled) continue;
    for (size_t group = 0; group < groups; ++group) {
      changed[index][group] =
          FindChanges(BlockOf(state, part, group), BlockOf(base, part, group), widths);
      counts[index] += std::popcount(changed[index][group]);
    }
  }
  const uint32_t total = counts[0] + counts[1] + counts[2];
  out.WriteBool(total != 0);
  if (total == 0) return;

  const auto cap = static_cast<int>(hn::GetLane(hn::SumOfLanes(D(), widths)) / total);
  out.Write(cap, kCapBits);
  for (int index = 0; index < kParts; ++index) {
    const auto part = static_cast<Part>(index);
    out.WriteExpGolomb(counts[index], kCountOrders[index]);
    uint32_t gap = 0;
    for (size_t group = 0; counts[index] != 0; ++group) {
      const uint8_t slots = changed[index][group];
      gap = slots != 0 ? WriteBlock(BlockOf(state, part, group), BlockOf(base, part, group), slots,
                                    gap, cap, out)
                       : gap + kRowLanes;
      counts[index] -= std::popcount(slots);
    }
  }
}

Status ReadJointCodes(BitReader& reader, size_t slots, ActorState& state, bool& rescaled) {
  if (!reader.ReadBool()) return {};
  BitReader in = reader;  // A copy can stay in registers.
  const auto cap = static_cast<int>(in.Read(kCapBits));
  for (int index = 0; index < kParts; ++index) {
    const auto part = static_cast<Part>(index);
    const uint32_t count = in.ReadExpGolomb(kCountOrders[index]);
    if (part == Part::kScale && count != 0) {
      rescaled = true;
      state.scale_codes.resize(ScaleCodeCount(slots));
    }
    int32_t* codes = (part == Part::kScale ? state.scale_codes : state.codes).data();
    size_t slot = 0;
    for (uint32_t n = 0; n < count; ++n, ++slot) {
      slot += in.ReadExpGolomb();
      if (slot >= slots) {
        reader = in;
        return NoSuchSlot(slot, slots);
      }
      ReadSlot(in, cap, codes + CodeIndex(part, slot));
    }
  }
  reader = in;
  return {};
}

}  // namespace posed::wire::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posed::wire {

HWY_EXPORT(WriteJointCodes);
HWY_EXPORT(ReadJointCodes);

void WriteJointCodes(const ActorState& state, const ActorState& base, BitWriter& out) {
  HWY_DYNAMIC_DISPATCH(WriteJointCodes)(state, base, out);
}

Status ReadJointCodes(BitReader& in, size_t slots, ActorState& state, bool& rescaled) {
  return HWY_DYNAMIC_DISPATCH(ReadJointCodes)(in, slots, state, rescaled);
}

}  // namespace posed::wire
#endif

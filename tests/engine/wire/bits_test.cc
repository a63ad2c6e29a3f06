#include "engine/wire/bits.h"

#include <random>

#include <gtest/gtest.h>

namespace posed::wire {
namespace {

using Bytes = std::vector<uint8_t>;

TEST(Bits, FillBytesFromTheLowestBit) {
  Bytes bytes;
  BitWriter out(bytes);
  out.Write(0b101, 3);
  out.WriteExpGolomb(5);  // 6 is 110: two zeros, a one, and then 0 and 1.
  out.WriteVarint(300);
  out.Write(0b1010, 4);
  EXPECT_EQ(out.bits_written(), 28);
  out.Align();
  EXPECT_EQ(bytes, (Bytes{0b1010'0101, 0xAC, 0x02, 0b1010}));
}

TEST(Bits, PaddingMustBeZeros) {
  for (const uint8_t byte : {0b0000'0101, 0b1000'0101}) {
    BitReader in({&byte, 1});
    in.Read(3);
    in.Align();
    EXPECT_EQ(in.failed(), byte > 7);
  }
}

TEST(Bits, NumbersOfEverySizeComeBack) {
  std::vector<uint32_t> numbers = {0, 1, UINT32_MAX, UINT32_MAX - 1, 1U << 31};
  std::mt19937 random(1);
  for (int i = 0; i < 320; ++i) numbers.push_back(static_cast<uint32_t>(random()) >> i % 32);
  Bytes bytes;
  BitWriter out(bytes);
  for (int order = 0; order < 32; ++order) {
    for (const uint32_t number : numbers) {
      out.WriteExpGolomb(number, order);
      out.WriteSignedVarint(static_cast<int64_t>(uint64_t{number} << (order + 1)));
    }
  }
  out.Align();
  BitReader in(bytes);
  for (int order = 0; order < 32; ++order) {
    for (const uint32_t number : numbers) {
      ASSERT_EQ(in.ReadExpGolomb(order), number);
      ASSERT_EQ(in.ReadSignedVarint(), static_cast<int64_t>(uint64_t{number} << (order + 1)));
    }
  }
  EXPECT_FALSE(in.failed());
}

TEST(Bits, AFailureSticksAndGivesZeros) {
  const Bytes ones(11, 0xFF);
  BitReader past_the_end({ones.data(), 2});
  EXPECT_EQ(past_the_end.Read(17), 0);
  EXPECT_EQ(past_the_end.Read(1), 0);
  EXPECT_TRUE(past_the_end.failed());

  BitReader long_varint(ones);
  EXPECT_EQ(long_varint.ReadVarint(), 0);
  EXPECT_TRUE(long_varint.failed());

  const Bytes zeros(16, 0);
  BitReader long_code(zeros);
  EXPECT_EQ(long_code.ReadExpGolomb(), 0);
  EXPECT_TRUE(long_code.failed());
}

}  // namespace
}  // namespace posed::wire

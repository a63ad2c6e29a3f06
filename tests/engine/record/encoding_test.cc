// The bytes that docs/recording-format.md promises, and what a reader makes of others.

#include <gmock/gmock.h>

#include "engine/record/block.h"
#include "engine/record/packing.h"
#include "tests/support/results.h"

namespace posed::test {
namespace {

using record::Block;
using record::Pack;
using record::Unpack;
using namespace std::string_literals;  // NOLINT(google-build-using-namespace)

struct Before {
  uint32_t count = 0;
  std::optional<int> number{};
};

struct After {
  uint32_t count = 0;
  std::optional<int> number{};
  std::string added = "default";
};

TEST(Packing, ValuesAreAsTheFormatSays) {
  EXPECT_EQ(Pack(uint32_t{300}), "\xAC\x02");
  EXPECT_EQ(Pack(-3), "\x05");
  EXPECT_EQ(Pack(1.0F), "\0\0\x80\x3F"s);
  EXPECT_EQ(Pack(Loop::kPingPong), "\x02");
  EXPECT_EQ(Pack("hi"s), "\x02hi");
  EXPECT_EQ(Pack(std::variant<bool, std::string>("a"s)), "\x01\x01\x61");
  EXPECT_EQ(Pack(QuatXyzw(0, 0, 0, 1)), std::string(12, '\0') + Pack(1.0F));
  EXPECT_EQ(Pack(Before{7, 2}), "\x02\x07\x01\x04");
  for (const int64_t number : {INT64_MIN, int64_t{-1}, int64_t{0}, INT64_MAX}) {
    EXPECT_EQ(Must(Unpack<int64_t>(Pack(number))), number);
  }
}

TEST(Packing, AMemberThatWasAddedKeepsItsDefaultAndAnUnknownOneIsRefused) {
  const After read = Must(Unpack<After>(Pack(Before{7, 2})));
  EXPECT_EQ(read.count, 7);
  EXPECT_EQ(read.number, 2);
  EXPECT_EQ(read.added, "default");
  EXPECT_TRUE(Fails(Unpack<Before>(Pack(After{})), ErrorCode::kDamaged));
}

TEST(Packing, NumbersOutOfRangeAndLongListsAreRefused) {
  EXPECT_TRUE(Fails(Unpack<Loop>("\x03"), ErrorCode::kDamaged, "out of range"));
  EXPECT_TRUE(Fails(Unpack<uint8_t>("\xAC\x02"), ErrorCode::kDamaged, "out of range"));
  EXPECT_TRUE(Fails(Unpack<std::vector<double>>("\xFF\xFF\xFF\xFF\x0F"), ErrorCode::kDamaged));
  EXPECT_TRUE(Fails(Unpack<int>("\x01\x01"), ErrorCode::kDamaged, "after its end"));
}

class Blocks : public ::testing::Test {
 protected:
  Blocks() {
    Must(AppendBlock(Block::Kind::kHeader, 1, "short", file_));
    second_ = file_.size();
    Must(AppendBlock(Block::Kind::kLog, 2, long_, file_));
  }

  const std::string long_ = std::string(5000, 'a');
  std::string file_;
  size_t second_ = 0;
};

TEST_F(Blocks, ComeBackAndLongOnesAreCompressed) {
  EXPECT_EQ(second_, 32 + 5 + 8);
  EXPECT_LT(file_.size(), 200);
  EXPECT_EQ(Must(record::CheckBlocks(file_)), file_.size());
  EXPECT_EQ(Must(record::BlockAt(file_, 0).Content()), "short");
  EXPECT_EQ(Must(record::BlockAt(file_, second_).Content()), long_);
  EXPECT_EQ(record::BlockAt(file_, second_).key, 2);
}

TEST_F(Blocks, TheMostCompressibleContentIsNotTakenForAFalseClaim) {
  const std::string zeros(size_t{32} << 20, '\0');
  std::string file;
  Must(AppendBlock(Block::Kind::kPart, 1, zeros, file));
  EXPECT_TRUE(Must(record::BlockAt(file, 0).Content()) == zeros);
}

TEST_F(Blocks, ATailThatIsCutOffOrGivesWayToZerosIsTorn) {
  for (size_t size = second_; size < file_.size(); ++size) {
    EXPECT_EQ(Must(record::CheckBlocks(file_.substr(0, size))), second_) << size;
  }
  // The disk writes whole sectors, so zeros never begin inside a checksum's eight bytes.
  for (const size_t kept : {size_t{0}, size_t{2}, size_t{20}, size_t{40}}) {
    const std::string zeroed = file_.substr(0, second_ + kept) + std::string(4096, '\0');
    EXPECT_EQ(Must(record::CheckBlocks(zeroed)), second_) << kept;
  }
}

TEST_F(Blocks, AnyFlippedBitIsRefusedEvenInTheLast) {
  for (size_t bit = 0; bit < 8 * file_.size(); ++bit) {
    std::string damaged = file_;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
    const Result<size_t> checked = record::CheckBlocks(damaged);
    ASSERT_FALSE(checked) << bit;
    EXPECT_THAT(checked.error().message,
                ::testing::ContainsRegex(
                    fmt::format("byte {} is damaged|in format", bit / 8 < second_ ? 0 : second_)));
  }
}

TEST_F(Blocks, ANewerFormatIsNamed) {
  file_[4] = record::kFormatVersion + 1;
  EXPECT_TRUE(Fails(record::CheckBlocks(file_), ErrorCode::kWrongState,
                    fmt::format("in format {}", record::kFormatVersion + 1)));
}

}  // namespace
}  // namespace posed::test

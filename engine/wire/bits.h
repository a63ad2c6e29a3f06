#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

// The bit stream of docs/wire.md. Bits fill each byte from its lowest, and a number's lowest bit
// comes first.
namespace posed::wire {

static_assert(std::endian::native == std::endian::little, "words are copied as they lie");

// 0, -1, 1, -2 become 0, 1, 2, 3.
constexpr uint32_t ZigZag(int32_t value) {
  return (static_cast<uint32_t>(value) << 1) ^ static_cast<uint32_t>(value >> 31);
}
constexpr int32_t UnZigZag(uint32_t code) {
  return static_cast<int32_t>((code >> 1) ^ (0U - (code & 1)));
}

// What one write may take, and what one peek gives at least.
inline constexpr int kWideBits = 56;

// Appends to a vector, which must be left alone until Align() or the destructor has run.
class BitWriter {
 public:
  explicit BitWriter(std::vector<uint8_t>& out) : out_(out), start_(out.size()) {}
  BitWriter(const BitWriter&) = delete;
  BitWriter& operator=(const BitWriter&) = delete;
  ~BitWriter() { Align(); }

  // `count` is 0 to 32, and `bits` must fit in it.
  void Write(uint32_t bits, int count) { WriteWide(bits, count); }
  // The same for up to kWideBits: several short codes at once.
  void WriteWide(uint64_t bits, int count) {
    word_ |= bits << held_;
    held_ += count;
    // Storing every time costs less than a branch that cannot be predicted.
    const uint64_t word = word_;
    const size_t at = buffered_;
    buffered_ += static_cast<size_t>(held_) / 8;
    word_ >>= held_ & ~7;
    held_ &= 7;
    const bool full = buffered_ >= kBuffer;
    std::memcpy(buffer_ + at, &word, 8);
    if (full) [[unlikely]] {
      Drain();
    }
  }
  void WriteBool(bool value) { Write(value ? 1 : 0, 1); }
  void WriteU64(uint64_t value) {
    Write(static_cast<uint32_t>(value), 32);
    Write(static_cast<uint32_t>(value >> 32), 32);
  }
  void WriteFloat(float value) { Write(std::bit_cast<uint32_t>(value), 32); }
  void WriteDouble(double value) { WriteU64(std::bit_cast<uint64_t>(value)); }

  // LEB128: groups of seven bits, each with an eighth that says whether another follows.
  void WriteVarint(uint64_t value) {
    for (; value >= 0x80; value >>= 7) Write(static_cast<uint32_t>(value & 0x7F) | 0x80, 8);
    Write(static_cast<uint32_t>(value), 8);
  }
  void WriteSignedVarint(int64_t value) {
    WriteVarint((static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63));
  }

  // With n = floor(log2(value + 2^order)): n - order zeros, a one, and that sum's low n bits.
  // `order` is 0 to 31.
  void WriteExpGolomb(uint32_t value, int order = 0) {
    const uint64_t sum = uint64_t{value} + (uint64_t{1} << order);
    const int n = 63 - std::countl_zero(sum);
    const int length = 2 * n - order + 1;
    if (length <= 32) [[likely]] {
      Write(static_cast<uint32_t>(((sum ^ uint64_t{1} << n) * 2 + 1) << (n - order)), length);
      return;
    }
    Write(0, n - order);
    Write(1, 1);
    Write(static_cast<uint32_t>(sum - (uint64_t{1} << n)), n);
  }
  void WriteSignedExpGolomb(int32_t value, int order = 0) { WriteExpGolomb(ZigZag(value), order); }

  // A varint length and the bytes.
  void WriteString(std::string_view text) {
    WriteVarint(text.size());
    for (const char c : text) Write(static_cast<uint8_t>(c), 8);
  }

  // Pads with zeros to a whole byte, and brings the vector up to date.
  void Align() {
    if (held_ != 0) buffer_[buffered_++] = static_cast<uint8_t>(word_);
    word_ = 0;
    held_ = 0;
    Drain();
  }

  size_t bits_written() const {
    return (out_.size() - start_ + buffered_) * 8 + static_cast<size_t>(held_);
  }

 private:
  static constexpr size_t kBuffer = 256;

  [[gnu::noinline]] void Drain() {
    if (buffered_ != 0) out_.insert(out_.end(), buffer_, buffer_ + buffered_);
    buffered_ = 0;
  }

  std::vector<uint8_t>& out_;
  size_t start_;
  uint64_t word_ = 0;
  int held_ = 0;  // Bits in word_: under 8 between calls.
  size_t buffered_ = 0;
  uint8_t buffer_[kBuffer + 8];
};

// Never reads outside its bytes. A read past the end, or a malformed code, sets failed() for good,
// and every read from then on gives zero: check once, after a run of reads.
class BitReader {
 public:
  explicit BitReader(std::span<const uint8_t> bytes)
      : data_(bytes.data()), end_(bytes.size() * 8) {}

  bool failed() const { return failed_; }
  void Fail() {
    failed_ = true;
    at_ = end_;
  }
  size_t bits_read() const { return at_; }
  size_t bits_left() const { return end_ - at_; }

  // The next kWideBits or more, with zeros past the end.
  uint64_t Peek() const {
    uint64_t word = 0;
    const size_t byte = at_ / 8;
    if (byte + 8 <= end_ / 8) [[likely]] {
      std::memcpy(&word, data_ + byte, 8);
    } else {
      for (size_t i = byte; i < end_ / 8; ++i) word |= uint64_t{data_[i]} << (8 * (i - byte));
    }
    return word >> (at_ % 8);
  }
  // False, and failed, if there are not that many.
  bool Skip(size_t count) {
    if (count > bits_left()) [[unlikely]] {
      Fail();
      return false;
    }
    at_ += count;
    return true;
  }

  // `count` is 0 to 32.
  [[gnu::always_inline]] uint32_t Read(int count) {
    const uint64_t bits = Peek() & ((uint64_t{1} << count) - 1);
    return Skip(static_cast<size_t>(count)) ? static_cast<uint32_t>(bits) : 0;
  }
  bool ReadBool() { return Read(1) != 0; }
  uint64_t ReadU64() {
    const uint64_t low = Read(32);
    const uint64_t high = Read(32);
    return failed_ ? 0 : low | high << 32;
  }
  // These two may give NaN or infinity.
  float ReadFloat() { return std::bit_cast<float>(Read(32)); }
  double ReadDouble() { return std::bit_cast<double>(ReadU64()); }

  uint64_t ReadVarint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint64_t group = Read(8);
      if (failed_ || (shift == 63 && group > 1)) break;
      value |= (group & 0x7F) << shift;
      if (group < 0x80) return value;
    }
    Fail();
    return 0;
  }
  int64_t ReadSignedVarint() {
    const uint64_t code = ReadVarint();
    return static_cast<int64_t>((code >> 1) ^ (0 - (code & 1)));
  }

  [[gnu::always_inline]] uint32_t ReadExpGolomb(int order = 0) {
    const uint64_t word = Peek();
    const int zeros = std::countr_zero(word);
    const int n = zeros + order;
    if (n <= 28) [[likely]] {
      const uint32_t low = static_cast<uint32_t>(word >> (zeros + 1)) & ((1U << n) - 1);
      return Skip(static_cast<size_t>(zeros) + 1 + n) ? low + (1U << n) - (1U << order) : 0;
    }
    if (n <= 32 && Skip(static_cast<size_t>(zeros) + 1)) {
      const uint64_t value = (uint64_t{1} << n) + Read(n) - (uint64_t{1} << order);
      if (!failed_ && value <= UINT32_MAX) return static_cast<uint32_t>(value);
    }
    Fail();
    return 0;
  }
  int32_t ReadSignedExpGolomb(int order = 0) { return UnZigZag(ReadExpGolomb(order)); }

  // These two give views into the bytes, and fail unless the reader is at a whole byte.
  std::span<const uint8_t> ReadBytes(uint64_t count) {
    if (at_ % 8 != 0 || count > bits_left() / 8) {
      Fail();
      return {};
    }
    const std::span<const uint8_t> bytes(data_ + at_ / 8, count);
    at_ += count * 8;
    return bytes;
  }
  std::string_view ReadString() {
    const std::span<const uint8_t> bytes = ReadBytes(ReadVarint());
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }

  // Skips the zeros up to a whole byte.
  void Align() {
    if (Read(static_cast<int>(-at_ % 8)) != 0) Fail();
  }

 private:
  const uint8_t* data_;
  size_t end_;  // In bits, as is at_.
  size_t at_ = 0;
  bool failed_ = false;
};

}  // namespace posed::wire

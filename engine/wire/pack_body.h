// What lies between a pack's header and its checksum. Every value takes whole bytes.

#pragma once

#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "engine/wire/bits.h"
#include "engine/wire/pack.h"

namespace posed::wire {

// Values go as they lie in memory, so their types must have no padding.
class PackWriter {
 public:
  template <typename... T>
  void Put(const T&... values) {
    (PutAll(std::span(&values, 1)), ...);
  }

  template <typename Range>
  void PutAll(const Range& values) {
    const std::span span(values);
    static_assert(std::is_trivially_copyable_v<typename decltype(span)::value_type>);
    if (span.empty()) return;
    bytes_.resize(bytes_.size() + span.size_bytes());
    std::memcpy(&bytes_[bytes_.size() - span.size_bytes()], span.data(), span.size_bytes());
  }

  void PutCount(size_t count) { Put(static_cast<uint32_t>(count)); }
  void PutText(std::string_view text) {
    PutCount(text.size());
    PutAll(text);
  }

  std::vector<uint8_t>& bytes() { return bytes_; }

 private:
  std::vector<uint8_t> bytes_;
};

// Past the end it gives zeros, or nothing, and has failed for good.
class PackReader {
 public:
  explicit PackReader(std::span<const uint8_t> bytes) : in_(bytes) {}

  template <typename T>
  T Get() {
    static_assert(!std::is_same_v<T, bool>, "not every byte is a bool");
    T value{};
    const std::span<const uint8_t> bytes = in_.ReadBytes(sizeof value);
    if (!bytes.empty()) std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }

  bool GetBool() { return Get<uint8_t>() != 0; }

  // Grows `out` only once the bytes are known to be there.
  template <typename Container>
  void Append(uint64_t count, Container& out) {
    const std::span<const uint8_t> bytes = in_.ReadBytes(count * sizeof out[0]);
    if (bytes.empty()) return;
    out.resize(out.size() + count);
    std::memcpy(&out[out.size() - count], bytes.data(), bytes.size());
  }

  std::string GetText() {
    std::string text;
    Append(Get<uint32_t>(), text);
    return text;
  }

  Result<uint32_t> GetCount(std::string_view things, size_t limit) {
    const auto count = Get<uint32_t>();
    POSED_TRY(CheckCount(count, things, limit));
    return count;
  }

  Status status() const { return in_.failed() ? Invalid("it ends too soon") : Status(); }
  size_t bytes_left() const { return in_.bits_left() / 8; }

 private:
  BitReader in_;
};

void WriteBody(const Skeleton& skeleton, PackWriter& out);
void WriteBody(const BakedClip& clip, PackWriter& out);

Result<Packed> ReadSkeleton(PackReader& in);
Result<Packed> ReadClip(PackReader& in);

// Checks counts that came from the wire.
Status CheckLayout(uint32_t joints, uint32_t curves);

}  // namespace posed::wire

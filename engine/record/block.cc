#include "engine/record/block.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <memory>

#include <xxhash.h>
#include <zstd.h>

namespace posed::record {
namespace {

constexpr std::array kMagic = {'P', 'S', 'D', 'R'};
constexpr size_t kWorthCompressing = 128;
constexpr int kCompressionLevel = 1;  // A reply waits for it.
// Four bytes of zstd give at most 128 KiB. A frame that claims more gets no memory.
constexpr size_t kHighestRatio = 32'768;

// Each checksum follows what it covers, so a write that was cut off has left it out.
struct Head {
  std::array<char, 4> magic;
  uint16_t version;
  uint16_t kind;
  uint32_t stored_bytes;
  uint32_t content_bytes;
  uint64_t key;
  uint64_t checksum;
};
static_assert(sizeof(Head) == 32);

uint64_t Checksum(const Head& head) { return XXH3_64bits(&head, offsetof(Head, checksum)); }
uint64_t Checksum(const Head& head, std::string_view stored) {
  return XXH3_64bits_withSeed(stored.data(), stored.size(), head.checksum);
}

template <typename T>
T Read(std::string_view bytes) {
  T value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

bool AllZero(std::string_view bytes) { return bytes.find_first_not_of('\0') == bytes.npos; }

std::string_view Shrunk(std::string_view content, std::string& room) {
  if (content.size() < kWorthCompressing) return content;
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> kContext(
      ZSTD_createCCtx(), ZSTD_freeCCtx);
  room.resize(content.size() - 1);
  const size_t size = ZSTD_compressCCtx(kContext.get(), room.data(), room.size(), content.data(),
                                        content.size(), kCompressionLevel);
  return ZSTD_isError(size) != 0 ? content : std::string_view(room).substr(0, size);
}

// Zero for a torn tail.
Result<size_t> SizeOfFirst(std::string_view rest) {
  const std::string_view magic(kMagic.data(), kMagic.size());
  if (!rest.starts_with(magic)) {
    if (magic.starts_with(rest.substr(0, rest.find_last_not_of('\0') + 1))) return 0;
    return Invalid("it does not start as a block of Posed's does");
  }
  if (rest.size() < sizeof(Head)) return 0;
  const auto head = Read<Head>(rest);
  if (head.version > kFormatVersion) {
    return Fail(ErrorCode::kWrongState,
                "it is in format {}, and this release reads up to {}; use a newer one",
                head.version, kFormatVersion);
  }
  if (head.checksum != Checksum(head)) {
    if (AllZero(rest.substr(offsetof(Head, checksum)))) return 0;
    return Invalid("its head does not match its checksum");
  }
  if (head.kind == 0 || head.kind > static_cast<uint16_t>(Block::Kind::kAsset) ||
      head.content_bytes > Block::kMaxBytes || head.stored_bytes > head.content_bytes) {
    return Invalid("its head makes no sense");
  }
  const size_t end = sizeof head + head.stored_bytes;
  if (rest.size() < end + sizeof(uint64_t)) return 0;
  if (Read<uint64_t>(rest.substr(end)) ==
      Checksum(head, rest.substr(sizeof head, head.stored_bytes))) {
    return end + sizeof(uint64_t);
  }
  if (AllZero(rest.substr(end))) return 0;
  return Invalid("it does not match its checksum");
}

}  // namespace

Result<std::string> Block::Content() const {
  if (stored.size() == content_bytes) return std::string(stored);
  if (content_bytes <= kHighestRatio * stored.size() &&
      ZSTD_getFrameContentSize(stored.data(), stored.size()) == content_bytes) {
    std::string content(content_bytes, '\0');
    const size_t size =
        ZSTD_decompress(content.data(), content.size(), stored.data(), stored.size());
    if (size == content_bytes) return content;
  }
  return Fail(ErrorCode::kDamaged, "it cannot be decompressed");
}

Status AppendBlock(Block::Kind kind, uint64_t key, std::string_view content, std::string& file) {
  POSED_TRY(CheckCount(content.size(), "bytes to store as one block", Block::kMaxBytes));
  std::string room;
  const std::string_view stored = Shrunk(content, room);
  Head head{kMagic,
            kFormatVersion,
            static_cast<uint16_t>(kind),
            static_cast<uint32_t>(stored.size()),
            static_cast<uint32_t>(content.size()),
            key,
            0};
  head.checksum = Checksum(head);
  const uint64_t checksum = Checksum(head, stored);
  file.append(reinterpret_cast<const char*>(&head), sizeof head).append(stored);
  file.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
  return {};
}

Block BlockAt(std::string_view file, size_t offset) {
  const auto head = Read<Head>(file.substr(offset));
  return {.kind = static_cast<Block::Kind>(head.kind),
          .key = head.key,
          .offset = offset,
          .end = offset + sizeof head + head.stored_bytes + sizeof(uint64_t),
          .stored = file.substr(offset + sizeof head, head.stored_bytes),
          .content_bytes = head.content_bytes};
}

Result<size_t> CheckBlocks(std::string_view file) {
  size_t whole = 0;
  while (whole < file.size()) {
    Result<size_t> size = SizeOfFirst(file.substr(whole));
    if (!size && size.error().code == ErrorCode::kWrongState) return size;
    if (!size) return DamageIn({.offset = whole}, size.error());
    if (*size == 0) break;
    whole += *size;
  }
  return whole;
}

Failure DamageIn(const Block& block, const Error& error) {
  return Fail(ErrorCode::kDamaged, "the block at byte {} is damaged: {}", block.offset,
              error.message);
}

}  // namespace posed::record

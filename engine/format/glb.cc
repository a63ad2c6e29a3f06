#include "engine/format/glb.h"

#include <bit>
#include <cstdint>
#include <cstring>

namespace posed::gltf {
namespace {

static_assert(std::endian::native == std::endian::little, "glTF's numbers are read in place");

constexpr size_t kHeaderBytes = 12;      // "glTF", the version and the file's length.
constexpr size_t kChunkHeaderBytes = 8;  // The chunk's length and type.
constexpr std::string_view kJsonType = "JSON";
constexpr std::string_view kBinaryType("BIN\0", 4);

size_t WordAt(std::string_view bytes, size_t offset) {
  uint32_t word = 0;
  std::memcpy(&word, bytes.data() + offset, sizeof word);
  return word;
}

bool HasChunkAt(std::string_view bytes, size_t offset, std::string_view type) {
  return offset + kChunkHeaderBytes <= bytes.size() && bytes.substr(offset + 4, 4) == type;
}

Result<std::string_view> ChunkAt(std::string_view bytes, size_t offset, std::string_view name,
                                 format::Warnings& warnings) {
  const size_t length = WordAt(bytes, offset);
  const std::string_view chunk = bytes.substr(offset + kChunkHeaderBytes, length);
  // If the last three bytes were more than padding, reading them will tell.
  if (length - chunk.size() > 3) {
    return Invalid("the file is truncated: its {} chunk at byte {} has {} of {} bytes", name,
                   offset, chunk.size(), length);
  }
  if (chunk.size() % 4 != 0) warnings.Add("", "the {} chunk is not padded to four bytes", name);
  return chunk;
}

}  // namespace

Result<Chunks> SplitGlb(std::string_view bytes, format::Warnings& warnings) {
  if (bytes.size() < kHeaderBytes + kChunkHeaderBytes) {
    return Invalid("the file is truncated: it ends in its header, after {} bytes", bytes.size());
  }
  if (const size_t version = WordAt(bytes, 4); version != 2) {
    return Invalid("it is glTF {}.0, which is not read: convert it to glTF 2.0", version);
  }
  if (!HasChunkAt(bytes, kHeaderBytes, kJsonType)) {
    return Invalid("the file is corrupt: its first chunk, at byte {}, is not JSON", kHeaderBytes);
  }
  if (const size_t length = WordAt(bytes, 8); length != bytes.size()) {
    warnings.Add("", "the GLB header gives a length of {} bytes, but the file has {}", length,
                 bytes.size());
  }
  Chunks chunks{POSED_TRY(ChunkAt(bytes, kHeaderBytes, "JSON", warnings))};

  // A writer that leaves the padding out of a chunk's length may or may not write it.
  const size_t end = kHeaderBytes + kChunkHeaderBytes + chunks.json.size();
  for (const size_t offset : {end, (end + 3) / 4 * 4}) {
    if (!HasChunkAt(bytes, offset, kBinaryType)) continue;
    chunks.binary = POSED_TRY(ChunkAt(bytes, offset, "binary", warnings));
    break;
  }
  return chunks;
}

std::string JoinGlb(std::string_view json, std::string_view binary) {
  const auto word = [](size_t number) {
    std::string bytes;
    for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(number >> shift);
    return bytes;
  };
  const auto chunk = [&](std::string_view type, std::string_view bytes, char filler) {
    const size_t padding = -bytes.size() % 4;
    return word(bytes.size() + padding).append(type).append(bytes).append(padding, filler);
  };
  std::string chunks = chunk("JSON", json, ' ');
  if (!binary.empty()) chunks += chunk({"BIN\0", 4}, binary, '\0');
  return chunks.insert(0, "glTF" + word(2) + word(12 + chunks.size()));
}

}  // namespace posed::gltf

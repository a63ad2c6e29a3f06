// Every stored file is a run of blocks, each versioned, checksummed and compressed by itself. So a
// file grows by appending, and two files put end to end are one.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/core/result.h"

namespace posed::record {

// Goes up whenever a release writes something that the last could not read.
inline constexpr uint16_t kFormatVersion = 1;

struct Block {
  static constexpr size_t kMaxBytes = size_t{1} << 30;  // Before compression.

  enum class Kind : uint8_t {
    kHeader = 1,  // Begins a recording.
    kPart,        // Of an asset. The key is its id.
    kCheckpoint,  // The key is its tick.
    kLog,         // The key is the world's tick after it.
    kAsset,       // The key is the id of the part that is an asset file's character from here on.
  };

  // What was given to AppendBlock.
  Result<std::string> Content() const;

  Kind kind = Kind::kHeader;
  uint64_t key = 0;
  size_t offset = 0;  // In the file,
  size_t end = 0;     // as is this.
  std::string_view stored{};
  size_t content_bytes = 0;  // More than `stored` has, if that is compressed.
};

Status AppendBlock(Block::Kind kind, uint64_t key, std::string_view content, std::string& file);

// `file` has passed CheckBlocks, and a block starts at `offset`.
Block BlockAt(std::string_view file, size_t offset);

// How many bytes are whole blocks. What follows them is a torn tail: a block that the file ends in
// the middle of, or that gives way to zeros. Any other damage, or a newer format, is an error.
Result<size_t> CheckBlocks(std::string_view file);

// `error` as damage, with the place of the block in front.
Failure DamageIn(const Block& block, const Error& error);

}  // namespace posed::record

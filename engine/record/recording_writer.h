#pragma once

#include <span>
#include <string>

#include "engine/record/entry.h"
#include "engine/record/parts.h"

namespace posed::record {

// Makes the bytes of one recording, a piece at a time. The first entry is a checkpoint.
class RecordingWriter {
 public:
  explicit RecordingWriter(Header header) : header_(std::move(header)) {}

  // Appends to `file`. Entries that are given together, with no checkpoint between them, are stored
  // whole or not at all. After a failure the writer is of no more use.
  Status Add(std::span<const Entry> entries, std::string& file);

  Tick tick() const { return tick_; }

 private:
  Header header_;
  PartWriter parts_;
  Tick tick_{};
  bool begun_ = false;
};

// A recording of one moment.
Result<std::string> WriteSnapshot(const Header& header,
                                  std::shared_ptr<const Checkpoint> checkpoint);

}  // namespace posed::record

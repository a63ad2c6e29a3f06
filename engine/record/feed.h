// A recording that is read while it is being made.

#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/record/entry.h"
#include "engine/record/parts.h"
#include "engine/world/world.h"

namespace posed::record {

// Does to a world what an entry tells of, which is not a tick.
Status Repeat(const Entry& entry, World& world);

class Feed {
 public:
  explicit Feed(AssetsAtHand assets) : parts_(std::move(assets)) {}

  // Takes what a RecordingWriter of this simulation version has appended. The first entry of all is
  // a checkpoint. Later checkpoints are not unpacked, and are null.
  Result<std::vector<Entry>> Read(std::string_view blocks);

  // Once there has been an entry.
  const Header& header() const { return header_; }

 private:
  Status Read(const Block& block, std::string_view bytes, std::vector<Entry>& entries);

  Header header_;
  bool begun_ = false;
  std::deque<std::string> part_bytes_;
  size_t held_bytes_ = 0;
  PartReader parts_;
};

Result<std::string> PackEvents(std::vector<WorldEvent> events);
Result<std::vector<WorldEvent>> UnpackEvents(std::string_view bytes);

}  // namespace posed::record

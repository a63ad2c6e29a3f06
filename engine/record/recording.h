#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/record/block.h"
#include "engine/record/entry.h"

namespace posed::record {

// A recording whose checksums have been checked. It never changes, so any thread may read it.
class Recording {
 public:
  static constexpr size_t kMaxBytes = size_t{2} << 30;

  // Where files have been put end to end, it is the last of them and those before it that are of
  // the same world and simulation version.
  static Result<std::shared_ptr<const Recording>> Open(std::string bytes);

  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() = default;

  const Header& header() const { return header_; }
  Tick first_tick() const { return Tick{checkpoints_.front().key}; }
  Tick last_tick() const { return last_tick_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

  // Whether this build runs its commands to the same results.
  bool replays_exactly() const { return header_.simulation_version == kSimulationVersion; }

  std::string_view bytes() const { return bytes_; }
  const std::vector<Block>& checkpoints() const { return checkpoints_; }  // At least one.
  const std::vector<Block>& parts() const { return parts_; }

 private:
  explicit Recording(std::string bytes) : bytes_(std::move(bytes)) {}

  Status Index(const Block& block);

  std::string bytes_;
  Header header_;
  Tick last_tick_{};
  std::vector<Block> checkpoints_;
  std::vector<Block> parts_;
  std::vector<std::string> warnings_;
};

}  // namespace posed::record

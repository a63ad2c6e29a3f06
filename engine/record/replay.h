#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "engine/record/parts.h"
#include "engine/record/recording.h"
#include "engine/world/world.h"

namespace posed::record {

// A recorded world, run again from one of its checkpoints. Every tick is held against its recorded
// hash, and the first that differs is kAborted.
class Replay {
 public:
  struct Start {
    Tick tick{};
    Time lead_in{};  // It runs at least so much before `tick`, where the recording has that.
    AssetsAtHand assets{};
    // Told of each tick on the way, from the checkpoint's own.
    std::function<void(const Frame&)> on_frame{};
    // Starts from the last checkpoint that it can, and holds nothing against a hash. That is how a
    // recording of another simulation version is opened.
    bool unchecked = false;
  };

  static Result<Replay> Open(std::shared_ptr<const Recording> recording, const Start& start);

  const Recording& recording() const { return *recording_; }
  const std::shared_ptr<const Recording>& shared_recording() const { return recording_; }
  const World& world() const { return world_; }
  World& world() { return world_; }
  bool at_end() const { return world_.tick() >= recording_->last_tick(); }

  // Runs the next tick. It is not at the end.
  Status Step(Frame& frame);

  // At the end: applies what came after the last tick.
  Status Finish();

  // From now on it also loads each checkpoint that it passes, and holds that against the world.
  void CheckCheckpoints() { checks_checkpoints_ = true; }

 private:
  Replay(std::shared_ptr<const Recording> recording, PartReader parts, World world);

  // Applies entries up to a tick's mark, and returns that. Nothing at the end of the recording.
  Result<std::optional<TickMark>> RunToMark();
  Status Read(const Block& block);

  std::shared_ptr<const Recording> recording_;
  PartReader parts_;
  World world_;
  size_t offset_ = 0;  // Of the next block.
  std::vector<Entry> entries_;
  size_t next_entry_ = 0;
  bool checks_ticks_ = true;
  bool checks_checkpoints_ = false;
};

struct Verified {
  Tick first_tick{};
  Tick last_tick{};
  size_t checkpoints = 0;
};

// Runs all of a recording. The error names the first tick that differs.
Result<Verified> Verify(const std::shared_ptr<const Recording>& recording);

}  // namespace posed::record

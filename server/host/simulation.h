#pragma once

#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "engine/record/feed.h"
#include "engine/record/recorder.h"
#include "engine/record/replay.h"
#include "engine/world/history.h"

namespace posed {

// A world or a replay of one, with what follows its every change: its history, and its recorder if
// it is stored. One thread at a time may use it.
class Simulation {
 public:
  // `history` has its latest tick.
  Simulation(std::variant<World, record::Replay> source, History history)
      : source_(std::move(source)), history_(std::move(history)) {}

  const World& world() const;
  const History& history() const { return history_; }
  const record::Replay* replay() const { return std::get_if<record::Replay>(&source_); }

  // A replay has its own assets and commands.
  void SetLibrary(std::shared_ptr<const Library> library);
  Result<BatchResult> Apply(Batch batch);

  // For a copy of another world: anything that was recorded of that but a tick.
  Status Repeat(const record::Entry& entry) { return record::Repeat(entry, own_world()); }

  // Only a replay can fail.
  Status Step(Frame& frame);
  void Capture(Frame& frame) { own_world().Capture(frame); }

  // The first starts the recording.
  void Checkpoint();
  void StopRecording() { recorder_.reset(); }
  Tick last_checkpoint() const { return last_checkpoint_; }
  std::vector<record::Entry> TakeEntries() { return recorder_->Take(); }

 private:
  World& own_world();

  std::variant<World, record::Replay> source_;
  History history_;
  std::optional<record::Recorder> recorder_;
  Tick last_checkpoint_{};
};

}  // namespace posed

#pragma once

#include <vector>

#include "engine/record/entry.h"
#include "engine/world/world.h"

namespace posed::record {

// Watches one world, on that world's thread, and notes all that it takes to run it again. It only
// gathers: packing and compressing are RecordingWriter's, on any thread. Of the library it notes
// just the assets that the world has asked for.
class Recorder {
 public:
  // Call this first, and then as often as a replay should be able to start.
  void NoteCheckpoint(const World& world);

  // Call each straight after the world has done it.
  void NoteLibrary(const World& world);
  void NoteBatch(const World& world, Batch batch, const BatchResult& result);
  void NoteTick(const World& world) { entries_.emplace_back(TickMark{world.StateHash()}); }

  bool empty() const { return entries_.empty(); }
  std::vector<Entry> Take() { return std::exchange(entries_, {}); }

 private:
  Library followed_;  // Null for an asset that a pending batch wants and the library lacks.
  std::vector<Entry> entries_;
};

// The part of its library that a checkpoint keeps.
Library AssetsInUse(const World& world);

// The world as it stands.
std::shared_ptr<const Checkpoint> TakeCheckpoint(const World& world);

}  // namespace posed::record

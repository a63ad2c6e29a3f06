#include "server/host/simulation.h"

#include "server/host/meters.h"

namespace posed {

const World& Simulation::world() const {
  return replay() != nullptr ? replay()->world() : std::get<World>(source_);
}

World& Simulation::own_world() {
  auto* replay = std::get_if<record::Replay>(&source_);
  return replay != nullptr ? replay->world() : std::get<World>(source_);
}

void Simulation::SetLibrary(std::shared_ptr<const Library> library) {
  if (replay() != nullptr) return;
  own_world().SetLibrary(std::move(library));
  if (recorder_) recorder_->NoteLibrary(world());
}

Result<BatchResult> Simulation::Apply(Batch batch) {
  const Timed timed(meters.commands);
  Result<BatchResult> result = own_world().Apply(batch);
  if (recorder_ && result) recorder_->NoteBatch(world(), std::move(batch), *result);
  return result;
}

Status Simulation::Step(Frame& frame) {
  if (const Timed timed(meters.update); auto* replay = std::get_if<record::Replay>(&source_)) {
    POSED_TRY(replay->Step(frame));
  } else {
    own_world().Step(frame);
  }
  const Timed timed(meters.record);
  history_.Record(frame);
  if (recorder_) recorder_->NoteTick(world());
  return {};
}

void Simulation::Checkpoint() {
  if (!recorder_) recorder_.emplace();
  recorder_->NoteCheckpoint(world());
  last_checkpoint_ = world().tick();
}

}  // namespace posed

#include "engine/record/recorder.h"

#include "engine/record/checkpoint.h"

namespace posed::record {
namespace {

std::shared_ptr<const Character> Newest(const World& world, std::string_view name) {
  const auto found = world.library().find(name);
  return found != world.library().end() ? found->second : nullptr;
}

template <typename Visitor>
void ForEachSpawn(const Batch& batch, Visitor visit) {
  for (const Command& command : batch.commands) {
    if (const auto* spawn = std::get_if<command::Spawn>(&command.action)) visit(spawn->asset);
  }
}

// The assets that a change to would change the world.
Library Wanted(const World& world) {
  Library wanted;
  const auto want = [&](const std::string& name) {
    if (!wanted.contains(name)) wanted.emplace(name, Newest(world, name));
  };
  for (const auto& [id, actor] : world.state().actors) want(actor.character().name());
  for (const auto& [tick, each] : world.state().pending.by_tick()) ForEachSpawn(each->batch, want);
  return wanted;
}

Library Present(Library wanted) {
  std::erase_if(wanted, [](const auto& asset) { return !asset.second; });
  return wanted;
}

std::shared_ptr<const Checkpoint> CheckpointOf(const World& world, Library wanted) {
  return std::make_shared<Checkpoint>(Checkpoint{world.state(), Present(std::move(wanted))});
}

}  // namespace

void Recorder::NoteCheckpoint(const World& world) {
  Library wanted = Wanted(world);
  followed_ = wanted;
  entries_.emplace_back(CheckpointOf(world, std::move(wanted)));
}

void Recorder::NoteLibrary(const World& world) {
  for (auto& [name, character] : followed_) {
    if (Newest(world, name) == character) continue;
    character = Newest(world, name);
    entries_.emplace_back(AssetChange{name, character});
  }
}

void Recorder::NoteBatch(const World& world, Batch batch, const BatchResult& result) {
  if (result.repeated) return;
  ForEachSpawn(batch, [&](const std::string& name) {
    if (followed_.contains(name)) return;
    const auto character = Newest(world, name);
    if (character) entries_.emplace_back(AssetChange{name, character});
    if (character || result.pending) followed_.emplace(name, character);
  });
  entries_.emplace_back(std::move(batch));
}

Library AssetsInUse(const World& world) { return Present(Wanted(world)); }

std::shared_ptr<const Checkpoint> TakeCheckpoint(const World& world) {
  return CheckpointOf(world, Wanted(world));
}

}  // namespace posed::record

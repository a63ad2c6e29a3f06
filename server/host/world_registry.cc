#include "server/host/world_registry.h"

#include <utility>

#include <spdlog/spdlog.h>

#include "engine/core/text.h"

namespace posed {
namespace {

Error ShuttingDown() { return {ErrorCode::kUnavailable, "the daemon is shutting down"}; }

}  // namespace

Result<std::shared_ptr<WorldHost>> WorldRegistry::Create(WorldSettings settings) {
  POSED_TRY(CheckName("world", settings.name));
  if (settings.tick_rate < 1 || settings.tick_rate > World::kMaxTickRate) {
    return Invalid("the tick rate is {}, and must be from 1 to {}", settings.tick_rate,
                   World::kMaxTickRate);
  }
  const std::scoped_lock lock(mutex_);
  if (closed_) return Failure(ShuttingDown());
  if (worlds_.contains(settings.name)) {
    return Fail(ErrorCode::kAlreadyExists, "world {} exists already", Quoted(settings.name));
  }
  if (worlds_.size() == kMaxWorlds) return OverLimit("a daemon runs at most {} worlds", kMaxWorlds);
  spdlog::info("world {} starts, {} at {} ticks a second", Quoted(settings.name),
               settings.stepped ? "stepped" : "clocked", settings.tick_rate);
  auto host = WorldHost::Start(std::move(settings), library_, threads_);
  return worlds_[host->settings().name] = host;
}

Result<std::shared_ptr<WorldHost>> WorldRegistry::Find(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  return FindLocked(name);
}

Result<std::shared_ptr<WorldHost>> WorldRegistry::FindLocked(std::string_view name) const {
  if (closed_) return Failure(ShuttingDown());
  if (const auto found = worlds_.find(name); found != worlds_.end()) return found->second;
  return NotFound("there is no world {}{}", Quoted(name), SuggestKey(name, worlds_));
}

WorldRegistry::Worlds WorldRegistry::List() const {
  const std::scoped_lock lock(mutex_);
  return worlds_;
}

void WorldRegistry::Delete(std::string_view name, WorldHost::Callback<Tick> done) {
  std::unique_lock lock(mutex_);
  const Result<std::shared_ptr<WorldHost>> host = FindLocked(name);
  if (host) worlds_.erase(worlds_.find(name));
  lock.unlock();
  if (!host) return done(Failure(host.error()));
  spdlog::info("world {} is deleted", Quoted(name));
  (*host)->Close(NotFound("world {} was deleted", Quoted(name)).value(), std::move(done));
}

void WorldRegistry::SetLibrary(const std::shared_ptr<const Library>& library) {
  const std::scoped_lock lock(mutex_);
  library_ = library;
  for (const auto& [name, host] : worlds_) host->SetLibrary(library);
}

void WorldRegistry::CloseAll() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  for (const auto& [name, host] : std::exchange(worlds_, {})) {
    host->Close(ShuttingDown(), [](const Result<Tick>&) {});
  }
}

}  // namespace posed

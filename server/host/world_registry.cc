#include "server/host/world_registry.h"

#include <utility>

#include <spdlog/spdlog.h>

#include "engine/core/text.h"
#include "server/host/counters.h"

namespace posed {
namespace {

Error ShuttingDown() { return {ErrorCode::kUnavailable, "the daemon is shutting down"}; }

void OnceStored(WorldHost& host, WorldHost::Callback<void> done) {
  host.Read([](const Simulation& /*nothing*/) { return Status(); }, std::move(done));
}

}  // namespace

WorldRegistry::WorldRegistry(HostThreads threads, Storage* storage, const WorldLimits& limits)
    : threads_(threads),
      storage_(storage),
      max_worlds_(limits.worlds),
      actors_(std::make_shared<ActorBudget>(limits.actors, limits.world_actors)) {}

Result<WorldRegistry::Host> WorldRegistry::Create(WorldSettings settings) {
  return Add(POSED_TRY(NewWorld(std::move(settings))));
}

Result<WorldRegistry::Host> WorldRegistry::Add(WorldSeed seed) {
  const std::string& name = seed.settings.name;
  const std::scoped_lock lock(mutex_);
  if (closed_) return Failure(ShuttingDown());
  if (worlds_.contains(name)) {
    return Fail(ErrorCode::kAlreadyExists, "world {} exists already", Quoted(name));
  }
  if (worlds_.size() >= max_worlds_ && !seed.continues) {
    counters.NoteRefusal(Counters::Limit::kWorlds);
    return OverLimit("this daemon runs at most {} worlds, by --max-worlds", max_worlds_);
  }
  POSED_TRY(Admit(seed, 0));
  return StartLocked(std::move(seed));
}

Status WorldRegistry::Admit(WorldSeed& seed, size_t freed) const {
  const World& world = seed.simulation.world();
  seed.quota = ActorQuota(actors_, world);
  if (!seed.continues) POSED_TRY(seed.quota.AdmitWorld(world, freed));
  seed.quota.Settle(world);
  return {};
}

WorldRegistry::Host WorldRegistry::StartLocked(WorldSeed seed) {
  spdlog::info("world {} starts on tick {}, {} at {} ticks a second", Quoted(seed.settings.name),
               Number(seed.simulation.world().tick()),
               seed.settings.stepped ? "stepped" : "clocked", seed.settings.tick_rate);
  // A stored world's recording must show its actors taking up the newer assets.
  const bool continues = seed.continues;
  if (!continues) seed.simulation.SetLibrary(library_);
  const Host host = WorldHost::Start(std::move(seed), threads_, storage_);
  if (continues) host->SetLibrary(library_);
  return worlds_[host->settings().name] = host;
}

void WorldRegistry::Establish(WorldSeed seed, bool replace, const WorldHost::Callback<Host>& done) {
  const std::string name = seed.settings.name;
  const Result<Host> old = replace ? Claim(name) : NotFound("");
  if (!old && old.error().code != ErrorCode::kNotFound) return done(old);
  if (!old) {
    const Result<Host> host = Add(std::move(seed));
    if (!host) return done(host);
    return OnceStored(**host, [=, this](const Status& stored) {
      if (stored) return done(host);
      if ((*host)->status().trouble.empty()) return done(Failure(stored.error()));
      Delete(name, [=](const Result<Tick>& /*either way*/) { done(Failure(stored.error())); });
    });
  }

  if (const Status room = Admit(seed, (*old)->status().actors); !room) {
    std::unique_lock lock(mutex_);
    ReleaseLocked(name);
    lock.unlock();
    return done(Failure(room.error()));
  }

  // Storage swaps one stored world for another in one step.
  const bool remove = seed.settings.ephemeral;
  const auto next = std::make_shared<WorldSeed>(std::move(seed));
  const Error reason{ErrorCode::kUnavailable, fmt::format("world {} starts afresh", Quoted(name))};
  Retire(*old, reason, remove, [=, this](const Status& removed) {
    std::unique_lock lock(mutex_);
    const Host host = StartLocked(std::move(*next));
    ReleaseLocked(name);
    lock.unlock();
    if (!removed) return done(Failure(removed.error()));
    OnceStored(*host, [=](const Status& stored) {
      done(stored ? Result<Host>(host) : Failure(stored.error()));
    });
  });
}

Result<WorldRegistry::Host> WorldRegistry::Find(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  return FindLocked(name);
}

Result<WorldRegistry::Host> WorldRegistry::FindLocked(std::string_view name) const {
  if (closed_) return Failure(ShuttingDown());
  if (const auto found = worlds_.find(name); found != worlds_.end()) return found->second;
  return NotFound("there is no world {}{}", Quoted(name), SuggestKey(name, worlds_));
}

WorldRegistry::Worlds WorldRegistry::List() const {
  const std::scoped_lock lock(mutex_);
  return worlds_;
}

void WorldRegistry::Delete(std::string_view name, const WorldHost::Callback<Tick>& done) {
  Remove(name, NotFound("world {} was deleted", Quoted(name)).value(), true, done);
}

void WorldRegistry::GiveUp(std::string_view name, const WorldHost::Callback<Tick>& done) {
  const Error reason{ErrorCode::kUnavailable, fmt::format("world {} has moved", Quoted(name))};
  Remove(name, reason, false, done);
}

void WorldRegistry::Remove(std::string_view name, const Error& reason, bool from_storage,
                           const WorldHost::Callback<Tick>& done) {
  const Result<Host> claimed = Claim(name);
  if (!claimed) return done(Failure(claimed.error()));
  const Host& host = *claimed;
  spdlog::info("{}", reason.message);
  Retire(host, reason, from_storage, [=, this](const Status& removed) {
    {
      const std::scoped_lock lock(mutex_);
      worlds_.erase(host->settings().name);
      ReleaseLocked(host->settings().name);
    }
    done(removed ? Result<Tick>(host->status().tick) : Failure(removed.error()));
  });
}

Result<WorldRegistry::Host> WorldRegistry::Claim(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  Host host = POSED_TRY(FindLocked(name));
  if (changing_.emplace(name).second) return host;
  return Fail(ErrorCode::kAborted, "world {} is being deleted or replaced", Quoted(name));
}

void WorldRegistry::Retire(const Host& host, Error reason, bool remove,
                           WorldHost::Callback<void> done) {
  host->Close(std::move(reason), [=, this, done = std::move(done)](const Result<Tick>& /*tick*/) {
    remove && host->stored() ? storage_->Remove(host->settings().name, host->tenure(), done)
                             : done({});
  });
}

void WorldRegistry::ReleaseLocked(const std::string& name) {
  changing_.erase(name);
  changed_.notify_all();
}

void WorldRegistry::SetLibrary(const std::shared_ptr<const Library>& library) {
  const std::scoped_lock lock(mutex_);
  library_ = library;
  for (const auto& [name, host] : worlds_) host->SetLibrary(library);
}

bool WorldRegistry::closed() const {
  const std::scoped_lock lock(mutex_);
  return closed_;
}

void WorldRegistry::CloseAll() {
  std::unique_lock lock(mutex_);
  closed_ = true;
  const auto settled = [this] { return changing_.empty(); };
  changed_.wait(lock, settled);
  for (const auto& [name, host] : std::exchange(worlds_, {})) {
    changing_.insert(name);
    host->Close(ShuttingDown(), [this, name](const Result<Tick>& tick) {
      if (!tick) spdlog::error("world {} has no last checkpoint", Quoted(name));
      const std::scoped_lock again(mutex_);
      ReleaseLocked(name);
    });
  }
  changed_.wait(lock, settled);
}

}  // namespace posed

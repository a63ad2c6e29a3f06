#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "server/host/world_host.h"
#include "server/host/world_limits.h"

namespace posed {

// The daemon's worlds. Any thread may use it. A seed that `continues` is never refused for a limit.
class WorldRegistry {
 public:
  using Host = std::shared_ptr<WorldHost>;
  using Worlds = std::map<std::string, Host, std::less<>>;

  // `storage` may be null.
  explicit WorldRegistry(HostThreads threads, Storage* storage = nullptr,
                         const WorldLimits& limits = {});
  ~WorldRegistry() { CloseAll(); }

  size_t max_worlds() const { return max_worlds_; }

  // Each returns at once, when the world may not be stored yet.
  Result<Host> Create(WorldSettings settings);
  Result<Host> Add(WorldSeed seed);

  // `done` is called once it is stored. One that cannot be is dropped, unless it replaced another.
  void Establish(WorldSeed seed, bool replace, const WorldHost::Callback<Host>& done);

  Result<Host> Find(std::string_view name) const;
  Worlds List() const;

  // `done` gets the world's last tick.
  void Delete(std::string_view name, const WorldHost::Callback<Tick>& done);

  // The same, but it stays in storage, for another daemon.
  void GiveUp(std::string_view name, const WorldHost::Callback<Tick>& done);

  // For every world, and those to come.
  void SetLibrary(const std::shared_ptr<const Library>& library);

  // Closes every world and waits for that, and refuses new ones.
  void CloseAll();
  bool closed() const;

 private:
  Result<Host> FindLocked(std::string_view name) const;
  Status Admit(WorldSeed& seed, size_t freed) const;
  Host StartLocked(WorldSeed seed);
  Result<Host> Claim(std::string_view name);
  void Remove(std::string_view name, const Error& reason, bool from_storage,
              const WorldHost::Callback<Tick>& done);
  void Retire(const Host& host, Error reason, bool remove, WorldHost::Callback<void> done);
  void ReleaseLocked(const std::string& name);

  const HostThreads threads_;
  Storage* const storage_;
  const size_t max_worlds_;
  const std::shared_ptr<ActorBudget> actors_;
  mutable std::mutex mutex_;
  Worlds worlds_;
  std::set<std::string, std::less<>> changing_;  // Being closed, so not to be used by another yet.
  std::condition_variable changed_;
  std::shared_ptr<const Library> library_ = std::make_shared<Library>();
  bool closed_ = false;
};

}  // namespace posed

#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "server/host/world_host.h"

namespace posed {

// The daemon's worlds. Any thread may use it.
class WorldRegistry {
 public:
  static constexpr size_t kMaxWorlds = 4096;

  using Worlds = std::map<std::string, std::shared_ptr<WorldHost>, std::less<>>;

  explicit WorldRegistry(HostThreads threads) : threads_(threads) {}
  ~WorldRegistry() { CloseAll(); }

  Result<std::shared_ptr<WorldHost>> Create(WorldSettings settings);
  Result<std::shared_ptr<WorldHost>> Find(std::string_view name) const;
  Worlds List() const;

  // `done` gets the world's last tick.
  void Delete(std::string_view name, WorldHost::Callback<Tick> done);

  // For every world, and those to come.
  void SetLibrary(const std::shared_ptr<const Library>& library);

  // Closes every world, and refuses new ones.
  void CloseAll();

 private:
  Result<std::shared_ptr<WorldHost>> FindLocked(std::string_view name) const;

  const HostThreads threads_;
  mutable std::mutex mutex_;
  Worlds worlds_;
  std::shared_ptr<const Library> library_ = std::make_shared<Library>();
  bool closed_ = false;
};

}  // namespace posed

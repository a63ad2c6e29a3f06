#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "posed/v1/daemon_service.pb.h"
#include "posed/v1/world_service.pb.h"
#include "server/host/world_registry.h"

namespace posed {

class Cluster;

struct OwnAddress {
  std::string host{};
  std::atomic<int> port = 0;  // Known only once calls can already arrive.
  std::string advertised{};

  std::string Listening() const { return fmt::format("{}:{}", host, port.load()); }
  std::string ToString() const { return advertised.empty() ? Listening() : advertised; }
};

// The worlds as callers see them: this daemon's, and in a cluster every other's. Nothing here
// blocks. A callback may be called on any thread, and before its method returns.
class Directory {
 public:
  using Host = WorldRegistry::Host;
  template <typename T>
  using Callback = WorldHost::Callback<T>;

  struct Sighting {
    Result<Host> host;
    bool elsewhere = false;  // The call should be made at `address`, or else again soon.
    std::string address{};   // In a cluster, the owner's.
    uint64_t epoch = 0;
  };

  // `cluster` may be null, and `advertised` empty.
  Directory(WorldRegistry& worlds, Cluster* cluster, std::string advertised)
      : worlds_(worlds), cluster_(cluster), address_{.advertised = std::move(advertised)} {}

  OwnAddress& address() { return address_; }

  // It fails while a daemon of a cluster has no lease.
  Status CheckServing() const;

  // With `or_copy`, a relay that is running will do.
  Sighting Find(const std::string& name, bool or_copy) const;
  // If there is no such world and no room for one here, it names a daemon that has room.
  Sighting FindOrRoom(const std::string& name) const;
  // It starts a relay, where this daemon has them.
  void FindStream(const std::string& name, const std::function<void(Sighting)>& done) const;

  // What every caller is told of the cluster, if there is one.
  std::optional<v1::Route> NewRoute() const;

  // These are for any daemon's world.
  void Create(const v1::CreateWorldRequest& request, const Callback<v1::World>& done) const;
  void Get(const std::string& name, const Callback<v1::World>& done) const;
  void List(const v1::Page& page, const std::function<bool(const std::string&)>& wanted,
            const Callback<v1::ListWorldsResponse>& done) const;
  void Delete(const std::string& name, const Callback<Tick>& done) const;

  // It starts on this daemon.
  void Establish(WorldSeed seed, bool replace, const Callback<Host>& done) const;

  v1::World Describe(const WorldHost& host) const;
  void ListDaemons(unsigned threads, v1::ListDaemonsResponse& out) const;

 private:
  Result<v1::World> Place(const v1::CreateWorldRequest& request) const;
  Result<Tick> Remove(const std::string& name) const;
  void Complete(google::protobuf::RepeatedPtrField<v1::World>& worlds) const;

  WorldRegistry& worlds_;
  Cluster* const cluster_;
  OwnAddress address_;
};

}  // namespace posed

#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "posed/v1/daemon_service.pb.h"

namespace grpc {
class ClientContext;
}  // namespace grpc

namespace posed::client {

// What a daemon in a cluster has said of a call, once its initial metadata has come.
std::optional<v1::Route> RouteOf(const grpc::ClientContext& context);

// Which daemon to call, from what the answers so far have said. It never waits, and any thread may
// use it.
class Router {
 public:
  // One address, or several with commas between.
  explicit Router(std::string_view addresses);

  // The world's owner if that is known, and else the daemon for calls that name no world.
  std::string For(std::string_view world = {}) const;

  // `world` may be empty.
  void Learn(std::string_view world, const v1::Route& route);

  // The daemon did not serve a call, so the next goes to another.
  void Lose(const std::string& address);

  // That of the cluster, once a daemon has said that it is in one.
  std::optional<std::chrono::milliseconds> lease() const;

  // Whether to go on after so many failures in a row. A cluster mends itself, and otherwise each
  // address that was given is worth one try.
  bool WorthRetrying(int failures) const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> daemons_;  // Those that were given, and then some that they have named.
  size_t given_ = 0;
  size_t home_ = 0;
  std::map<std::string, std::string, std::less<>> owners_;
  std::optional<std::chrono::milliseconds> lease_;
};

}  // namespace posed::client

#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/core/result.h"
#include "posed/client/client.h"

namespace posed::cli {

// A world and assets on a daemon that others may be using, removed at the end of the scope.
class Sandbox {
 public:
  // Its name is `purpose`, '-' and 12 random digits.
  Sandbox(client::Client client, std::string_view purpose);
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  const std::string& name() const { return name_; }

  // Under the sandbox's name. It comes before any asset.
  Result<v1::World> CreateWorld(v1::CreateWorldRequest request = {});

  // For an asset that is about to be made.
  void Claim(std::string asset) { assets_.push_back(std::move(asset)); }

  // Leaves everything on the daemon, and says whether there is anything.
  bool Keep() { return std::exchange(has_world_, false); }

 private:
  client::Client client_;
  std::string name_;
  bool has_world_ = false;
  std::vector<std::string> assets_;
};

}  // namespace posed::cli

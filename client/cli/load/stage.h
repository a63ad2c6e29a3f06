#pragma once

#include <string>
#include <vector>

#include "client/cli/context.h"
#include "client/cli/load/plan.h"
#include "client/cli/sandbox.h"
#include "engine/core/result.h"
#include "posed/client/client.h"

namespace posed::cli {

// The asset and the world of one load test, under a name that nobody else has.
class Stage {
 public:
  Stage(const Context& context, const LoadPlan& plan);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  // Removes whatever Build made, unless the plan says to keep it.
  ~Stage();

  Status Build();

  const client::Client& client() const { return client_; }
  // In a cluster, the daemon that Build has put the world on.
  const client::Client& owner() const { return owner_; }
  // With a connection of its own.
  client::Client NewClient(const std::filesystem::path& pack_folder = {}) const;
  const std::string& name() const { return sandbox_.name(); }

  // These are set by Build. There is at least one clip.
  uint32_t tick_rate() const { return tick_rate_; }
  const v1::Skeleton& skeleton() const { return skeleton_; }
  const std::vector<v1::ClipInfo>& clips() const { return clips_; }
  const v1::Graph& graph() const { return graph_; }

 private:
  Status ChooseClips(const v1::GetAssetResponse& asset);
  Status ChooseGraph();

  const Context& context_;
  client::Client client_;
  client::Client owner_ = client_;
  const LoadPlan& plan_;
  Sandbox sandbox_;
  uint32_t tick_rate_ = 0;
  v1::Skeleton skeleton_;
  std::vector<v1::ClipInfo> clips_;
  v1::Graph graph_;
};

}  // namespace posed::cli

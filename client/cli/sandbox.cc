#include "client/cli/sandbox.h"

#include <random>

#include "client/cli/output/asset_view.h"
#include "client/cli/remote.h"
#include "engine/core/text.h"

namespace posed::cli {
namespace {

// Not from a seed: runs with the same one may overlap.
std::string UniqueName(std::string_view purpose) {
  std::random_device random;
  return fmt::format("{}-{:08x}{:04x}", purpose, random(), random() & 0xffff);
}

template <typename Reply>
void WarnIfLeft(std::string_view kind, const std::string& name,
                const client::Result<Reply>& reply) {
  if (reply || reply.error().code == client::ErrorCode::kNotFound) return;
  PrintWarning(fmt::format("cannot remove {} {}: {}", kind, Quoted(name), reply.error().message));
}

}  // namespace

Sandbox::Sandbox(client::Client client, std::string_view purpose)
    : client_(std::move(client)), name_(UniqueName(purpose)) {}

Sandbox::~Sandbox() {
  if (!has_world_) return;
  v1::DeleteWorldRequest world;
  world.set_name(name_);
  WarnIfLeft("world", name_, client_.DeleteWorld(world));
  for (const std::string& name : assets_) {
    v1::DeleteAssetRequest asset;
    asset.set_name(name);
    WarnIfLeft("asset", name, client_.DeleteAsset(asset));
  }
}

Result<v1::World> Sandbox::CreateWorld(v1::CreateWorldRequest request) {
  request.set_name(name_);
  v1::World world = POSED_TRY(Answer(client_.CreateWorld(request))).world();
  has_world_ = true;
  return world;
}

}  // namespace posed::cli

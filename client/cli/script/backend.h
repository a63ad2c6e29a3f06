#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>

#include "client/cli/context.h"
#include "engine/asset/source_asset.h"
#include "engine/core/result.h"
#include "posed/v1/world_service.pb.h"

namespace posed::cli {

struct AssetFile {
  std::string path;
  double scale = 1;
};

using AssetOrigin = std::variant<AssetFile, SourceAsset>;

// Where a script runs: one stepped world and its assets, which go when this does. Each call answers
// as the RPC of its name, and assets go by the script's names for them.
class Backend {
 public:
  static constexpr uint32_t kMaxStepTicks = 3600;

  virtual ~Backend() = default;

  virtual Result<std::shared_ptr<const Skeleton>> Load(const std::string& name,
                                                       const AssetOrigin& origin) = 0;
  virtual Result<v1::ApplyResponse> Apply(v1::Command command) = 0;
  virtual Result<v1::StepResponse> Step(uint32_t ticks) = 0;
  virtual Result<v1::GetActorResponse> GetActor(uint64_t actor) = 0;
  // In local, model and world space.
  virtual Result<v1::GetPoseResponse> GetPose(uint64_t actor) = 0;

 protected:
  static v1::GetPoseRequest PoseRequest(uint64_t actor) {
    v1::GetPoseRequest request;
    request.set_actor(actor);
    for (const v1::Space space : {v1::SPACE_LOCAL, v1::SPACE_MODEL, v1::SPACE_WORLD}) {
      request.add_spaces(space);
    }
    return request;
  }
};

std::unique_ptr<Backend> MakeLocalBackend(uint32_t tick_rate);
Result<std::unique_ptr<Backend>> MakeDaemonBackend(const Context& context, uint32_t tick_rate);

}  // namespace posed::cli

// The calls that several commands make, with the library's errors turned into the engine's.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "client/cli/context.h"
#include "engine/core/result.h"
#include "posed/client/client.h"

namespace posed {
class Skeleton;
}  // namespace posed

namespace posed::cli {

inline client::Client Connect(const Context& context) {
  return client::Client(context.server, context.options);
}

// Only the message is kept: every failure has the same exit code.
template <typename T>
Result<T> Answer(client::Result<T> result) {
  if (!result) return Failure(Error{.message = std::move(result).error().message});
  return *std::move(result);
}

// An empty `version` is the newest.
Result<v1::GetAssetResponse> GetAsset(const client::Client& client, const std::string& name,
                                      const std::string& version = {});
// That of the version which the actor uses.
Result<std::shared_ptr<const Skeleton>> GetSkeleton(const client::Client& client,
                                                    const v1::Actor& actor);
Result<v1::World> GetWorld(const client::Client& client, const std::string& name);
Result<v1::GetActorResponse> GetActor(const client::Client& client, const std::string& world,
                                      uint64_t actor);
Result<v1::GetPoseResponse> GetPose(const client::Client& client, const std::string& world,
                                    uint64_t actor, v1::Space space);

// Sends a file and those that it refers to, showing progress.
Result<v1::UploadAssetResponse> UploadFile(const client::Client& client, const std::string& path,
                                           const std::string& name, std::optional<double> scale);

// Fails with the first command that failed in its own right, and was not merely undone.
Status CheckOutcomes(const v1::ApplyResponse& reply);

}  // namespace posed::cli

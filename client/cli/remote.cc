#include "client/cli/remote.h"

#include <vector>

#include "client/cli/output/progress.h"
#include "client/cli/output/units.h"
#include "engine/core/text.h"
#include "engine/format/file_set.h"
#include "proto/convert/assets.h"

namespace posed::cli {

Result<v1::GetAssetResponse> GetAsset(const client::Client& client, const std::string& name,
                                      const std::string& version) {
  v1::GetAssetRequest request;
  request.set_name(name);
  request.set_version(version);
  return Answer(client.GetAsset(request));
}

Result<std::shared_ptr<const Skeleton>> GetSkeleton(const client::Client& client,
                                                    const v1::Actor& actor) {
  const auto asset = POSED_TRY(GetAsset(client, actor.asset(), actor.asset_version()));
  return convert::Read(asset.skeleton());
}

Result<v1::World> GetWorld(const client::Client& client, const std::string& name) {
  v1::GetWorldRequest request;
  request.set_name(name);
  return POSED_TRY(Answer(client.GetWorld(request))).world();
}

Result<v1::GetActorResponse> GetActor(const client::Client& client, const std::string& world,
                                      uint64_t actor) {
  v1::GetActorRequest request;
  request.set_world(world);
  request.set_actor(actor);
  return Answer(client.GetActor(request));
}

Result<v1::GetPoseResponse> GetPose(const client::Client& client, const std::string& world,
                                    uint64_t actor, v1::Space space) {
  v1::GetPoseRequest request;
  request.set_world(world);
  request.set_actor(actor);
  request.add_spaces(space);
  return Answer(client.GetPose(request));
}

Result<v1::UploadAssetResponse> UploadFile(const client::Client& client, const std::string& path,
                                           const std::string& name, std::optional<double> scale) {
  const FileSet set = POSED_TRY(ReadFileSet(path));
  // A file's name need not be UTF-8, which protobuf insists on.
  std::vector<std::string> paths;
  std::vector<client::File> files;
  paths.reserve(set.files.size());
  files.reserve(set.files.size());
  for (const auto& [file, data] : set.files) {
    files.push_back({paths.emplace_back(ToUtf8(file)), data});
  }

  v1::UploadAssetRequest header;
  header.set_name(name);
  header.set_main_file(ToUtf8(set.main));
  if (scale) header.set_scale(*scale);

  Progress progress;
  return Answer(client.UploadAsset(header, files, [&](uint64_t sent, uint64_t total) {
    if (sent == total) {
      progress.Show("The daemon is importing and baking");
    } else {
      progress.Show("Uploading " + Bytes(total), sent, total);
    }
  }));
}

Status CheckOutcomes(const v1::ApplyResponse& reply) {
  for (const v1::CommandResult& result : reply.results()) {
    const bool undone = result.code() == static_cast<int>(client::ErrorCode::kAborted);
    if (result.outcome() == v1::OUTCOME_ERROR && !undone) return Invalid("{}", result.message());
  }
  return {};
}

}  // namespace posed::cli

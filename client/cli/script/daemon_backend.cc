#include <utility>

#include "client/cli/asset_messages.h"
#include "client/cli/remote.h"
#include "client/cli/sandbox.h"
#include "client/cli/script/backend.h"
#include "proto/convert/assets.h"

namespace posed::cli {
namespace {

class DaemonBackend final : public Backend {
 public:
  explicit DaemonBackend(const Context& context)
      : client_(Connect(context)), sandbox_(client_, "run"), prefix_(sandbox_.name() + "-") {}

  Status Start(uint32_t tick_rate) {
    v1::CreateWorldRequest request;
    request.set_tick_rate(tick_rate);
    request.set_stepped(true);
    POSED_TRY(sandbox_.CreateWorld(request));
    return {};
  }

  Result<std::shared_ptr<const Skeleton>> Load(const std::string& name,
                                               const AssetOrigin& origin) override {
    const std::string asset = prefix_ + name;
    sandbox_.Claim(asset);
    if (const auto* file = std::get_if<AssetFile>(&origin)) {
      POSED_TRY(UploadFile(client_, file->path, asset, file->scale));
    } else {
      POSED_TRY(SendAsset(client_, asset, std::get<SourceAsset>(origin)));
    }
    return convert::Read(POSED_TRY(GetAsset(client_, asset)).skeleton());
  }

  Result<v1::ApplyResponse> Apply(v1::Command command) override {
    if (command.has_spawn()) command.mutable_spawn()->mutable_asset()->insert(0, prefix_);
    client::Batch batch;
    *batch.message().add_commands() = std::move(command);
    auto reply = POSED_TRY(Answer(client_.Apply(sandbox_.name(), std::move(batch))));
    for (v1::CommandResult& result : *reply.mutable_results()) Unprefix(*result.mutable_message());
    return reply;
  }

  Result<v1::StepResponse> Step(uint32_t ticks) override {
    v1::StepRequest request;
    request.set_world(sandbox_.name());
    request.set_ticks(ticks);
    return Answer(client_.Step(request));
  }

  Result<v1::GetActorResponse> GetActor(uint64_t actor) override {
    auto reply = POSED_TRY(cli::GetActor(client_, sandbox_.name(), actor));
    Unprefix(*reply.mutable_actor()->mutable_asset());
    return reply;
  }

  Result<v1::GetPoseResponse> GetPose(uint64_t actor) override {
    v1::GetPoseRequest request = PoseRequest(actor);
    request.set_world(sandbox_.name());
    auto reply = POSED_TRY(Answer(client_.GetPose(request)));
    Unprefix(*reply.mutable_actor()->mutable_asset());
    return reply;
  }

 private:
  void Unprefix(std::string& text) const {
    for (size_t at = 0; (at = text.find(prefix_, at)) != std::string::npos;)
      text.erase(at, prefix_.size());
  }

  client::Client client_;
  Sandbox sandbox_;
  std::string prefix_;  // Keeps the script's assets apart from the daemon's others.
};

}  // namespace

Result<std::unique_ptr<Backend>> MakeDaemonBackend(const Context& context, uint32_t tick_rate) {
  auto backend = std::make_unique<DaemonBackend>(context);
  POSED_TRY(backend->Start(tick_rate));
  return backend;
}

}  // namespace posed::cli

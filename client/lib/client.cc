#include "posed/client/client.h"

#include <optional>
#include <utility>

#include "client/lib/connection.h"

namespace posed::client {
namespace {

using Assets = v1::AssetService::Stub;
using Clips = v1::ClipService::Stub;
using Worlds = v1::WorldService::Stub;
using Daemons = v1::DaemonService::Stub;

template <typename Stub, typename Request, typename Response>
using Method = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&, Response*);

constexpr Manner kRead{.repeatable = true};
constexpr Manner kChange{};
constexpr Manner kLongCall{.is_long = true};

template <typename Stub, typename Request, typename Response>
Result<Response> Call(const Connection& connection, Method<Stub, Request, Response> method,
                      const Request& request, Manner manner) {
  if constexpr (requires { request.world(); }) manner.world = request.world();
  Response response;
  const Result<void> done = connection.Call(manner, [&](Line& line, grpc::ClientContext& context) {
    return (line.Get<Stub>().*method)(&context, request, &response);
  });
  if (!done) return Failure(done.error());
  return response;
}

template <typename Stub, typename Request, typename Response>
Result<Response> CallForAllPages(const Connection& connection,
                                 Method<Stub, Request, Response> method, Request& request) {
  Response all;
  do {
    Result<Response> page = Call(connection, method, request, kRead);
    if (!page) return page;
    request.mutable_page()->set_token(page->next_page_token());
    page->clear_next_page_token();
    all.MergeFrom(*page);
  } while (!request.page().token().empty());
  return all;
}

v1::ApplyResponse* BatchIn(v1::ApplyResponse& response, bool /*asked*/) { return &response; }
v1::ApplyResponse* BatchIn(v1::StepResponse& response, bool asked) {
  if (!asked) response.clear_batch();
  return asked ? response.mutable_batch() : nullptr;
}

// In a cluster a batch with no id is lent one, so that it can be sent again to a new owner.
template <typename Request, typename Response>
Result<Response> CallWithBatch(const Connection& connection,
                               Method<Worlds, Request, Response> method, const Request& request,
                               bool is_long) {
  Manner manner{request.world(), is_long, !request.batch().id().empty()};
  std::optional<Request> lent;
  const auto lend = [&] {
    if (manner.repeatable || !connection.router().lease()) return;
    lent.emplace(request).mutable_batch()->set_id(RandomPrefix());
    manner.repeatable = true;
  };
  lend();
  Response response;
  const Result<void> done = connection.Call(manner, [&](Line& line, grpc::ClientContext& context) {
    lend();
    return (line.Get<Worlds>().*method)(&context, lent ? *lent : request, &response);
  });
  if (!done) return Failure(done.error());
  if (v1::ApplyResponse* batch = lent ? BatchIn(response, request.has_batch()) : nullptr) {
    batch->clear_batch_id();
    batch->clear_repeated_batch();
  }
  return response;
}

// Stops early if the daemon has already answered, which the call's status then explains.
void SendFiles(grpc::ClientWriter<v1::UploadAssetRequest>& writer, std::span<const File> files,
               const UploadProgress& progress) {
  uint64_t total = 0;
  for (const File& file : files) total += file.data.size();
  uint64_t sent = 0;
  v1::UploadAssetRequest chunk;
  for (const File& file : files) {
    chunk.set_file(std::string(file.path));
    std::string_view rest = file.data;
    do {  // An empty file needs a message too.
      chunk.mutable_data()->assign(rest.substr(0, kChunkBytes));
      if (!writer.Write(chunk)) return;
      rest.remove_prefix(chunk.data().size());
      sent += chunk.data().size();
      if (progress) progress(sent, total);
    } while (!rest.empty());
  }
}

}  // namespace

Client::Client(std::string_view address, const Options& options)
    : connection_(std::make_shared<Connection>(address, options)) {}

const std::string& Client::address() const { return connection_->address(); }

Result<v1::UploadAssetResponse> Client::UploadAsset(const v1::UploadAssetRequest& header,
                                                    std::span<const File> files,
                                                    const UploadProgress& progress) const {
  v1::UploadAssetResponse response;
  const Result<void> done = connection_->Call(kLongCall, [&](Line& line, auto& context) {
    const auto writer = line.Get<Assets>().UploadAsset(&context, &response);
    if (writer->Write(header)) SendFiles(*writer, files, progress);
    writer->WritesDone();
    return writer->Finish();
  });
  if (!done) return Failure(done.error());
  return response;
}

Result<v1::CreateAssetResponse> Client::CreateAsset(const v1::CreateAssetRequest& request) const {
  return Call(*connection_, &Assets::CreateAsset, request, kChange);
}

Result<v1::PutClipResponse> Client::PutClip(const v1::PutClipRequest& request) const {
  return Call(*connection_, &Assets::PutClip, request, kLongCall);
}

Result<v1::PutGraphResponse> Client::PutGraph(const v1::PutGraphRequest& request) const {
  return Call(*connection_, &Assets::PutGraph, request, kLongCall);
}

Result<v1::GetAssetResponse> Client::GetAsset(const v1::GetAssetRequest& request) const {
  return Call(*connection_, &Assets::GetAsset, request, kRead);
}

Result<v1::DeleteAssetResponse> Client::DeleteAsset(const v1::DeleteAssetRequest& request) const {
  return Call(*connection_, &Assets::DeleteAsset, request, kChange);
}

Result<v1::SampleClipResponse> Client::SampleClip(const v1::SampleClipRequest& request) const {
  return Call(*connection_, &Assets::SampleClip, request, kRead);
}

Result<v1::CreateClipResponse> Client::CreateClip(const v1::CreateClipRequest& request) const {
  return Call(*connection_, &Clips::CreateClip, request, kLongCall);
}

Result<v1::CopyClipResponse> Client::CopyClip(const v1::CopyClipRequest& request) const {
  return Call(*connection_, &Clips::CopyClip, request, kLongCall);
}

Result<v1::DeleteClipResponse> Client::DeleteClip(const v1::DeleteClipRequest& request) const {
  return Call(*connection_, &Clips::DeleteClip, request, kLongCall);
}

Result<v1::EditClipResponse> Client::EditClip(const v1::EditClipRequest& request) const {
  return Call(*connection_, &Clips::EditClip, request, kLongCall);
}

Result<v1::FindTrackResponse> Client::FindTrack(const v1::FindTrackRequest& request) const {
  return Call(*connection_, &Clips::FindTrack, request, kRead);
}

Result<v1::SampleTrackResponse> Client::SampleTrack(const v1::SampleTrackRequest& request) const {
  return Call(*connection_, &Clips::SampleTrack, request, kRead);
}

Result<v1::SampleRootResponse> Client::SampleRoot(const v1::SampleRootRequest& request) const {
  return Call(*connection_, &Clips::SampleRoot, request, kRead);
}

Result<v1::GetRootDeltaResponse> Client::GetRootDelta(
    const v1::GetRootDeltaRequest& request) const {
  return Call(*connection_, &Clips::GetRootDelta, request, kRead);
}

Result<v1::ReadPropertyResponse> Client::ReadProperty(
    const v1::ReadPropertyRequest& request) const {
  return Call(*connection_, &Clips::ReadProperty, request, kRead);
}

Result<v1::LoadClipResponse> Client::LoadClip(const v1::LoadClipRequest& request) const {
  return Call(*connection_, &Clips::LoadClip, request, kLongCall);
}

Result<v1::ValidateClipResponse> Client::ValidateClip(
    const v1::ValidateClipRequest& request) const {
  return Call(*connection_, &Clips::ValidateClip, request, kLongCall);
}

Result<v1::HashPathResponse> Client::HashPath(const v1::HashPathRequest& request) const {
  return Call(*connection_, &Clips::HashPath, request, kRead);
}

Result<v1::ResolveHashResponse> Client::ResolveHash(const v1::ResolveHashRequest& request) const {
  return Call(*connection_, &Clips::ResolveHash, request, kRead);
}

Result<v1::SaveClipResponse> Client::SaveClip(const v1::SaveClipRequest& request) const {
  v1::SaveClipResponse all;
  const Result<void> done = connection_->Call(kLongCall, [&](Line& line, auto& context) {
    all.Clear();
    const auto reader = line.Get<Clips>().SaveClip(&context, request);
    for (v1::SaveClipResponse piece; reader->Read(&piece);) {
      all.mutable_text()->append(piece.text());
      all.mutable_warnings()->MergeFrom(piece.warnings());
    }
    return reader->Finish();
  });
  if (!done) return Failure(done.error());
  return all;
}

Result<v1::CreateWorldResponse> Client::CreateWorld(const v1::CreateWorldRequest& request) const {
  return Call(*connection_, &Worlds::CreateWorld, request, kChange);
}

Result<v1::GetWorldResponse> Client::GetWorld(const v1::GetWorldRequest& request) const {
  return Call(*connection_, &Worlds::GetWorld, request, kRead);
}

Result<v1::DeleteWorldResponse> Client::DeleteWorld(const v1::DeleteWorldRequest& request) const {
  return Call(*connection_, &Worlds::DeleteWorld, request, kChange);
}

Result<v1::StepResponse> Client::Step(const v1::StepRequest& request) const {
  return CallWithBatch(*connection_, &Worlds::Step, request, /*is_long=*/true);
}

Result<v1::RewindResponse> Client::Rewind(const v1::RewindRequest& request) const {
  return Call(*connection_, &Worlds::Rewind, request, kRead);
}

Result<v1::ControlReplayResponse> Client::ControlReplay(
    const v1::ControlReplayRequest& request) const {
  return Call(*connection_, &v1::RecordingService::Stub::ControlReplay, request, kLongCall);
}

Result<v1::GetActorResponse> Client::GetActor(const v1::GetActorRequest& request) const {
  return Call(*connection_, &Worlds::GetActor, request, kRead);
}

Result<v1::GetPoseResponse> Client::GetPose(const v1::GetPoseRequest& request) const {
  return Call(*connection_, &Worlds::GetPose, request, kRead);
}

Result<v1::ApplyResponse> Client::Apply(const v1::ApplyRequest& request) const {
  return CallWithBatch(*connection_, &Worlds::Apply, request, /*is_long=*/false);
}

Result<v1::ApplyResponse> Client::Apply(std::string world, Batch batch) const {
  v1::ApplyRequest request;
  request.set_world(std::move(world));
  *request.mutable_batch() = std::move(batch.message());
  return Apply(request);
}

Result<v1::ListAssetsResponse> Client::ListAssets(v1::ListAssetsRequest request) const {
  return CallForAllPages(*connection_, &Assets::ListAssets, request);
}

Result<v1::ListWorldsResponse> Client::ListWorlds(v1::ListWorldsRequest request) const {
  return CallForAllPages(*connection_, &Worlds::ListWorlds, request);
}

Result<v1::ListActorsResponse> Client::ListActors(v1::ListActorsRequest request) const {
  return CallForAllPages(*connection_, &Worlds::ListActors, request);
}

Result<v1::GetClipResponse> Client::GetClip(v1::GetClipRequest request) const {
  return CallForAllPages(*connection_, &Clips::GetClip, request);
}

Result<v1::ListKeysResponse> Client::ListKeys(v1::ListKeysRequest request) const {
  return CallForAllPages(*connection_, &Clips::ListKeys, request);
}

Result<v1::ListEventsResponse> Client::ListEvents(v1::ListEventsRequest request) const {
  return CallForAllPages(*connection_, &Clips::ListEvents, request);
}

Result<v1::ListMarkersResponse> Client::ListMarkers(v1::ListMarkersRequest request) const {
  return CallForAllPages(*connection_, &Clips::ListMarkers, request);
}

Watcher Client::Watch(const v1::WatchRequest& request) const { return {connection_, request}; }

Subscription Client::Subscribe(v1::OpenSubscription open, const SubscribeOptions& options) const {
  return {connection_, std::move(open), options};
}

Stepper Client::OpenStepper(std::string world, const StepperOptions& options) const {
  return {connection_, std::move(world), options};
}

Result<v1::GetDaemonResponse> Client::GetDaemon(const v1::GetDaemonRequest& request) const {
  return Call(*connection_, &Daemons::GetDaemon, request, kRead);
}

Result<v1::ListDaemonsResponse> Client::ListDaemons(const v1::ListDaemonsRequest& request) const {
  return Call(*connection_, &Daemons::ListDaemons, request, kRead);
}

}  // namespace posed::client

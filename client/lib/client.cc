#include "posed/client/client.h"

#include <utility>

#include "client/lib/connection.h"

namespace posed::client {
namespace {

using Assets = v1::AssetService::Stub;
using Clips = v1::ClipService::Stub;
using Worlds = v1::WorldService::Stub;

template <typename Stub, typename Request, typename Response>
Result<Response> Call(const Connection& connection, Stub& stub,
                      grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                      const Request& request,
                      std::chrono::milliseconds Options::* timeout = &Options::timeout) {
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + connection.options().*timeout);
  Response response;
  const grpc::Status status = (stub.*method)(&context, request, &response);
  if (!status.ok()) return connection.Explain(status);
  return response;
}

template <typename Stub, typename Request, typename Response>
Result<Response> CallForAllPages(const Connection& connection, Stub& stub,
                                 grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                              Response*),
                                 Request& request) {
  Response all;
  do {
    Result<Response> page = Call(connection, stub, method, request);
    if (!page) return page;
    request.mutable_page()->set_token(page->next_page_token());
    page->clear_next_page_token();
    all.MergeFrom(*page);
  } while (!request.page().token().empty());
  return all;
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
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + connection_->options().long_timeout);
  v1::UploadAssetResponse response;
  const auto writer = connection_->assets().UploadAsset(&context, &response);
  if (writer->Write(header)) SendFiles(*writer, files, progress);
  writer->WritesDone();
  const grpc::Status status = writer->Finish();
  if (!status.ok()) return connection_->Explain(status);
  return response;
}

Result<v1::CreateAssetResponse> Client::CreateAsset(const v1::CreateAssetRequest& request) const {
  return Call(*connection_, connection_->assets(), &Assets::CreateAsset, request);
}

Result<v1::PutClipResponse> Client::PutClip(const v1::PutClipRequest& request) const {
  return Call(*connection_, connection_->assets(), &Assets::PutClip, request,
              &Options::long_timeout);
}

Result<v1::PutGraphResponse> Client::PutGraph(const v1::PutGraphRequest& request) const {
  return Call(*connection_, connection_->assets(), &Assets::PutGraph, request,
              &Options::long_timeout);
}

Result<v1::GetAssetResponse> Client::GetAsset(const v1::GetAssetRequest& request) const {
  return Call(*connection_, connection_->assets(), &Assets::GetAsset, request);
}

Result<v1::DeleteAssetResponse> Client::DeleteAsset(const v1::DeleteAssetRequest& request) const {
  return Call(*connection_, connection_->assets(), &Assets::DeleteAsset, request);
}

Result<v1::SampleClipResponse> Client::SampleClip(const v1::SampleClipRequest& request) const {
  return Call(*connection_, connection_->assets(), &Assets::SampleClip, request);
}

Result<v1::CreateClipResponse> Client::CreateClip(const v1::CreateClipRequest& request) const {
  return Call(*connection_, connection_->clips(), &Clips::CreateClip, request,
              &Options::long_timeout);
}

Result<v1::CopyClipResponse> Client::CopyClip(const v1::CopyClipRequest& request) const {
  return Call(*connection_, connection_->clips(), &Clips::CopyClip, request,
              &Options::long_timeout);
}

Result<v1::DeleteClipResponse> Client::DeleteClip(const v1::DeleteClipRequest& request) const {
  return Call(*connection_, connection_->clips(), &Clips::DeleteClip, request,
              &Options::long_timeout);
}

Result<v1::EditClipResponse> Client::EditClip(const v1::EditClipRequest& request) const {
  return Call(*connection_, connection_->clips(), &Clips::EditClip, request,
              &Options::long_timeout);
}

Result<v1::FindTrackResponse> Client::FindTrack(const v1::FindTrackRequest& request) const {
  return Call(*connection_, connection_->clips(), &Clips::FindTrack, request);
}

Result<v1::SampleTrackResponse> Client::SampleTrack(const v1::SampleTrackRequest& request) const {
  return Call(*connection_, connection_->clips(), &Clips::SampleTrack, request);
}

Result<v1::SampleRootResponse> Client::SampleRoot(const v1::SampleRootRequest& request) const {
  return Call(*connection_, connection_->clips(), &Clips::SampleRoot, request);
}

Result<v1::GetRootDeltaResponse> Client::GetRootDelta(
    const v1::GetRootDeltaRequest& request) const {
  return Call(*connection_, connection_->clips(), &Clips::GetRootDelta, request);
}

Result<v1::ReadPropertyResponse> Client::ReadProperty(
    const v1::ReadPropertyRequest& request) const {
  return Call(*connection_, connection_->clips(), &Clips::ReadProperty, request);
}

Result<v1::LoadClipResponse> Client::LoadClip(const v1::LoadClipRequest& request) const {
  return Call(*connection_, connection_->clips(), &Clips::LoadClip, request,
              &Options::long_timeout);
}

Result<v1::ValidateClipResponse> Client::ValidateClip(
    const v1::ValidateClipRequest& request) const {
  return Call(*connection_, connection_->clips(), &Clips::ValidateClip, request,
              &Options::long_timeout);
}

Result<v1::HashPathResponse> Client::HashPath(const v1::HashPathRequest& request) const {
  return Call(*connection_, connection_->clips(), &Clips::HashPath, request);
}

Result<v1::ResolveHashResponse> Client::ResolveHash(const v1::ResolveHashRequest& request) const {
  return Call(*connection_, connection_->clips(), &Clips::ResolveHash, request);
}

Result<v1::SaveClipResponse> Client::SaveClip(const v1::SaveClipRequest& request) const {
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + connection_->options().long_timeout);
  const auto reader = connection_->clips().SaveClip(&context, request);
  v1::SaveClipResponse all;
  for (v1::SaveClipResponse piece; reader->Read(&piece);) {
    all.mutable_text()->append(piece.text());
    all.mutable_warnings()->MergeFrom(piece.warnings());
  }
  const grpc::Status status = reader->Finish();
  if (!status.ok()) return connection_->Explain(status);
  return all;
}

Result<v1::CreateWorldResponse> Client::CreateWorld(const v1::CreateWorldRequest& request) const {
  return Call(*connection_, connection_->worlds(), &Worlds::CreateWorld, request);
}

Result<v1::GetWorldResponse> Client::GetWorld(const v1::GetWorldRequest& request) const {
  return Call(*connection_, connection_->worlds(), &Worlds::GetWorld, request);
}

Result<v1::DeleteWorldResponse> Client::DeleteWorld(const v1::DeleteWorldRequest& request) const {
  return Call(*connection_, connection_->worlds(), &Worlds::DeleteWorld, request);
}

Result<v1::StepResponse> Client::Step(const v1::StepRequest& request) const {
  return Call(*connection_, connection_->worlds(), &Worlds::Step, request, &Options::long_timeout);
}

Result<v1::RewindResponse> Client::Rewind(const v1::RewindRequest& request) const {
  return Call(*connection_, connection_->worlds(), &Worlds::Rewind, request);
}

Result<v1::ControlReplayResponse> Client::ControlReplay(
    const v1::ControlReplayRequest& request) const {
  return Call(*connection_, connection_->recordings(), &v1::RecordingService::Stub::ControlReplay,
              request, &Options::long_timeout);
}

Result<v1::GetActorResponse> Client::GetActor(const v1::GetActorRequest& request) const {
  return Call(*connection_, connection_->worlds(), &Worlds::GetActor, request);
}

Result<v1::GetPoseResponse> Client::GetPose(const v1::GetPoseRequest& request) const {
  return Call(*connection_, connection_->worlds(), &Worlds::GetPose, request);
}

Result<v1::ApplyResponse> Client::Apply(const v1::ApplyRequest& request) const {
  return Call(*connection_, connection_->worlds(), &Worlds::Apply, request);
}

Result<v1::ApplyResponse> Client::Apply(std::string world, Batch batch) const {
  v1::ApplyRequest request;
  request.set_world(std::move(world));
  *request.mutable_batch() = std::move(batch.message());
  return Apply(request);
}

Result<v1::ListAssetsResponse> Client::ListAssets(v1::ListAssetsRequest request) const {
  return CallForAllPages(*connection_, connection_->assets(), &Assets::ListAssets, request);
}

Result<v1::ListWorldsResponse> Client::ListWorlds(v1::ListWorldsRequest request) const {
  return CallForAllPages(*connection_, connection_->worlds(), &Worlds::ListWorlds, request);
}

Result<v1::ListActorsResponse> Client::ListActors(v1::ListActorsRequest request) const {
  return CallForAllPages(*connection_, connection_->worlds(), &Worlds::ListActors, request);
}

Result<v1::GetClipResponse> Client::GetClip(v1::GetClipRequest request) const {
  return CallForAllPages(*connection_, connection_->clips(), &Clips::GetClip, request);
}

Result<v1::ListKeysResponse> Client::ListKeys(v1::ListKeysRequest request) const {
  return CallForAllPages(*connection_, connection_->clips(), &Clips::ListKeys, request);
}

Result<v1::ListEventsResponse> Client::ListEvents(v1::ListEventsRequest request) const {
  return CallForAllPages(*connection_, connection_->clips(), &Clips::ListEvents, request);
}

Result<v1::ListMarkersResponse> Client::ListMarkers(v1::ListMarkersRequest request) const {
  return CallForAllPages(*connection_, connection_->clips(), &Clips::ListMarkers, request);
}

Watcher Client::Watch(const v1::WatchRequest& request) const { return {connection_, request}; }

Subscription Client::Subscribe(v1::OpenSubscription open, const SubscribeOptions& options) const {
  return {connection_, std::move(open), options};
}

Stepper Client::OpenStepper(std::string world, const StepperOptions& options) const {
  return {connection_, std::move(world), options};
}

Result<v1::GetDaemonResponse> Client::GetDaemon(const v1::GetDaemonRequest& request) const {
  return Call(*connection_, connection_->daemon(), &v1::DaemonService::Stub::GetDaemon, request);
}

}  // namespace posed::client

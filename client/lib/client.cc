#include "posed/client/client.h"

#include <utility>

#include "client/lib/connection.h"

namespace posed::client {
namespace {

using Assets = v1::AssetService::Stub;
using Worlds = v1::WorldService::Stub;

constexpr size_t kChunkBytes = size_t{1} << 20;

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

Result<v1::GetAssetResponse> Client::GetAsset(const v1::GetAssetRequest& request) const {
  return Call(*connection_, connection_->assets(), &Assets::GetAsset, request);
}

Result<v1::DeleteAssetResponse> Client::DeleteAsset(const v1::DeleteAssetRequest& request) const {
  return Call(*connection_, connection_->assets(), &Assets::DeleteAsset, request);
}

Result<v1::SampleClipResponse> Client::SampleClip(const v1::SampleClipRequest& request) const {
  return Call(*connection_, connection_->assets(), &Assets::SampleClip, request);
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

Watcher Client::Watch(const v1::WatchRequest& request) const { return {connection_, request}; }

}  // namespace posed::client

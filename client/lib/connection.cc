#include "client/lib/connection.h"

#include "client/lib/pack_store.h"

namespace posed::client {

Connection::Connection(std::string_view address, const Options& options)
    : address_(address),
      options_(options),
      channel_(Dial(address_, options)),
      assets_(v1::AssetService::NewStub(channel_)),
      clips_(v1::ClipService::NewStub(channel_)),
      worlds_(v1::WorldService::NewStub(channel_)),
      recordings_(v1::RecordingService::NewStub(channel_)),
      streams_(v1::StreamService::NewStub(channel_)),
      daemon_(v1::DaemonService::NewStub(channel_)),
      packs_(std::make_unique<PackStore>(
          options.pack_folder,
          [this](uint64_t hash, const std::stop_token& stop) { return GetPack(hash, stop); })) {}

Connection::~Connection() = default;

Result<std::string> Connection::GetPack(uint64_t hash, const std::stop_token& stop) const {
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + options_.long_timeout);
  const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
  v1::GetPackRequest request;
  request.set_hash(hash);
  const auto reader = streams_->GetPack(&context, request);
  std::string bytes;
  for (v1::GetPackResponse piece; reader->Read(&piece);) {
    bytes += piece.data();
    if (bytes.size() > wire::kMaxPackBytes) context.TryCancel();
  }
  const grpc::Status status = reader->Finish();
  if (bytes.size() > wire::kMaxPackBytes) {
    return Broken("the pack {:016x} passes {} bytes", hash, wire::kMaxPackBytes);
  }
  if (!status.ok()) return Explain(status);
  return bytes;
}

}  // namespace posed::client

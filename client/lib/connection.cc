#include "client/lib/connection.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include "client/lib/pack_store.h"

namespace posed::client {
namespace {

// The paths of a large skeleton can pass gRPC's default of 4 MB.
constexpr int kMaxReplyBytes = 256 << 20;

}  // namespace

std::shared_ptr<grpc::Channel> Dial(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxReplyBytes);
  // Otherwise all clients of one address in a process would share a socket.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // Despite its name, this is how long one attempt to connect may take.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 5000);
  // By default a daemon that has come back could go unnoticed for two minutes.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

Connection::Connection(std::string_view address, const Options& options)
    : address_(address),
      options_(options),
      channel_(Dial(address_)),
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

Failure Explain(const grpc::Status& status, const std::string& address, grpc::Channel& channel) {
  const auto code = static_cast<ErrorCode>(status.error_code());
  if (code == ErrorCode::kDeadlineExceeded) {
    return Fail(code, "the daemon at {} did not answer in time", address);
  }
  if (code == ErrorCode::kUnimplemented && status.error_message().empty()) {
    return Fail(code, "the server at {} lacks this call: it is an older daemon, or not one at all",
                address);
  }
  if (code != ErrorCode::kUnavailable) return Failure(Error{code, status.error_message()});

  // A connection that was made and then lost leaves the channel idle.
  const grpc_connectivity_state state = channel.GetState(/*try_to_connect=*/false);
  if (state == GRPC_CHANNEL_READY || state == GRPC_CHANNEL_IDLE) {
    return Fail(code, "the daemon at {} is unavailable: {}", address, status.error_message());
  }
  // gRPC's message is a chain of causes, of which the last is the system's.
  const std::string message = status.error_message();
  const size_t colon = message.rfind(": ");
  return Fail(code, "cannot reach a daemon at {0} ({1}); start one with `posed --listen {0}`",
              address, colon == std::string::npos ? message : message.substr(colon + 2));
}

}  // namespace posed::client

#include "client/lib/dial.h"

#include <algorithm>
#include <vector>

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/support/client_interceptor.h>

namespace posed::client {
namespace {

namespace hooks = grpc::experimental;

// The paths of a large skeleton can pass gRPC's default of 4 MB.
constexpr int kMaxReplyBytes = 256 << 20;

// gRPC's own call credentials work only over TLS.
class Bearer final : public hooks::Interceptor {
 public:
  explicit Bearer(std::string token) : token_(std::move(token)) {
    // gRPC aborts on such metadata, and a token out of a file ends in a newline.
    std::erase_if(token_, [](char c) { return c <= ' ' || c > '~'; });
  }

  void Intercept(hooks::InterceptorBatchMethods* batch) override {
    if (!token_.empty() && batch->QueryInterceptionHookPoint(
                               hooks::InterceptionHookPoints::PRE_SEND_INITIAL_METADATA)) {
      batch->GetSendInitialMetadata()->emplace("authorization", "Bearer " + token_);
    }
    batch->Proceed();
  }

 private:
  std::string token_;
};

class Bearers final : public hooks::ClientInterceptorFactoryInterface {
 public:
  explicit Bearers(std::function<std::string()> token) : token_(std::move(token)) {}

  hooks::Interceptor* CreateClientInterceptor(hooks::ClientRpcInfo* /*call*/) override {
    return new Bearer(token_());
  }

 private:
  const std::function<std::string()> token_;
};

std::shared_ptr<grpc::ChannelCredentials> CredentialsOf(const std::optional<Tls>& tls) {
  if (!tls) return grpc::InsecureChannelCredentials();
  return grpc::SslCredentials({tls->authority, tls->key, tls->certificate});
}

}  // namespace

std::shared_ptr<grpc::Channel> Dial(const std::string& address, const Options& options,
                                    bool hasty) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxReplyBytes);
  // Otherwise all clients of one address in a process would share a socket.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // Despite its name, this is how long one attempt to connect may take.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, hasty ? 1000 : 5000);
  // By default a daemon that has come back could go unnoticed for two minutes.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
  std::vector<std::unique_ptr<hooks::ClientInterceptorFactoryInterface>> interceptors;
  if (options.token) interceptors.push_back(std::make_unique<Bearers>(options.token));
  return hooks::CreateCustomChannelWithInterceptors(address, CredentialsOf(options.tls), arguments,
                                                    std::move(interceptors));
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
  const std::string cause = colon == std::string::npos ? message : message.substr(colon + 2);
  const auto says = [&](const char* words) { return message.find(words) != std::string::npos; };
  if (says("Socket closed") || says("reset by peer") || says("andshake") || cause.empty()) {
    return Fail(code,
                "cannot reach a daemon at {} ({}); see that both or neither use TLS, and that each "
                "has the certificates that the other wants",
                address, cause.empty() ? "the client's certificate and key are unusable" : cause);
  }
  return Fail(code, "cannot reach a daemon at {0} ({1}); start one with `posed --listen {0}`",
              address, cause);
}

}  // namespace posed::client

#include "server/rpc/pass.h"

#include <grpc/grpc.h>
#include <grpcpp/support/server_interceptor.h>

#include "engine/core/text.h"
#include "proto/convert/errors.h"
#include "server/host/counters.h"

namespace posed {
namespace {

// Whoever watches the daemon's health needs no token, and so they all have one share of streams.
constexpr const char* kHealthSubject = "grpc.health.v1";

}  // namespace

Result<Pass> Admit(Access& access, grpc::experimental::ServerRpcInfo& info) {
  grpc::ServerContextBase& context = *info.server_context();
  Pass pass{FindRule(info.method())};
  if (pass.method == nullptr) {
    return Fail(ErrorCode::kDenied, "no rule lets anyone call {}", Quoted(info.method()));
  }
  if (pass.method->scope != Method::Scope::kNoToken) {
    pass.caller = POSED_TRY(access.Identify(
        access.wants_tokens() ? BearerToken(MetadataOf(context, "authorization")) : ""));
    POSED_TRY(Permit(*pass.method, pass.caller->claims));
  }
  if (info.type() == grpc::experimental::ServerRpcInfo::Type::UNARY) return pass;

  pass.place =
      POSED_TRY(access.streams().Take(pass.caller ? pass.caller->claims.subject : kHealthSubject));
  if (!pass.caller) return pass;
  grpc_call_ref(context.c_call());
  const std::shared_ptr<grpc_call> call(context.c_call(), grpc_call_unref);
  pass.lease =
      POSED_TRY(access.Lease(pass.caller, [call](const Error& why) { CutOff(call.get(), why); }));
  return pass;
}

// TryCancel can say only CANCELLED.
void CutOff(grpc_call* call, const Error& why) {
  const grpc::Status status = ToGrpc(Failure(why));
  // On this path gRPC sends the message as it is, where it should escape it.
  std::string message = status.error_message();
  std::erase_if(message, [](char c) { return c < ' ' || c > '~' || c == '%'; });
  grpc_call_cancel_with_status(call, static_cast<grpc_status_code>(status.error_code()),
                               message.c_str(), nullptr);
}

std::string_view MetadataOf(const grpc::ServerContextBase& context, const char* key) {
  const auto found = context.client_metadata().find(key);
  if (found == context.client_metadata().end()) return {};
  return {found->second.data(), found->second.size()};
}

grpc::Status ToGrpc(const Status& status) {
  // A status travels in metadata, of which clients accept 8 KB, and a byte can take three there.
  constexpr size_t kMaxMessageBytes = 2000;
  if (status) return grpc::Status::OK;
  const int code = convert::GrpcCode(status.error().code);
  ++counters.failures[code];
  return {static_cast<grpc::StatusCode>(code),
          Printable(std::string_view(status.error().message).substr(0, kMaxMessageBytes))};
}

}  // namespace posed

#pragma once

#include <grpcpp/server_context.h>

#include "server/access/access.h"
#include "server/rpc/methods.h"

namespace posed {

// What lets one call go ahead.
struct Pass {
  const Method* method = nullptr;
  Caller caller{};  // Null if the method needs no token.
  // Of a stream.
  Loan place{};
  Loan lease{};
};

// Checks the token against the method. A stream then counts, and is cut off when its token ends.
Result<Pass> Admit(Access& access, grpc::experimental::ServerRpcInfo& info);

// Ends a call at once with that status, even if a write is stuck. Its handler sees a cancellation.
void CutOff(grpc_call* call, const Error& why);

// Empty if the client sent none.
std::string_view MetadataOf(const grpc::ServerContextBase& context, const char* key);

// The status for a call to end with. A failure is counted.
grpc::Status ToGrpc(const Status& status);

}  // namespace posed

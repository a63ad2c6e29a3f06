#pragma once

#include <grpcpp/support/server_callback.h>

#include "posed/v1/subscription.pb.h"
#include "server/rpc/call.h"

namespace posed {

// One call of Subscribe. It deletes itself.
grpc::ServerBidiReactor<v1::SubscribeRequest, v1::SubscribeResponse>* NewSubscribeReactor(
    Call& call, const Backend& backend);

}  // namespace posed

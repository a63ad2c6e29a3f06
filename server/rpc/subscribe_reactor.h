#pragma once

#include <grpcpp/support/server_callback.h>

#include "posed/v1/subscription.pb.h"
#include "server/rpc/rpc_server.h"

namespace posed {

// One call of Subscribe. It deletes itself.
grpc::ServerBidiReactor<v1::SubscribeRequest, v1::SubscribeResponse>* NewSubscribeReactor(
    const Backend& backend);

}  // namespace posed

#pragma once

#include <grpcpp/server_builder.h>

#include "server/rpc/rpc_server.h"

namespace posed {

// Makes every context of the server a Call, and has each admitted or refused before its handler
// runs. That goes for gRPC's own services too. `backend` must outlive the server.
void PostGatekeeper(grpc::ServerBuilder& builder, const Backend& backend);

}  // namespace posed

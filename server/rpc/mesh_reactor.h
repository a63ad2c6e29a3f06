#pragma once

#include <memory>

#include <grpcpp/support/server_callback.h>

#include "engine/asset/appearance.h"
#include "posed/v1/asset_service.pb.h"

namespace posed {

// Streams the meshes, or ends with the error. Null stands for none.
grpc::ServerWriteReactor<v1::GetMeshResponse>* NewMeshReactor(
    Result<std::shared_ptr<const Appearance>> appearance);

}  // namespace posed

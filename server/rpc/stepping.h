// Step, as one call and as a stream.

#pragma once

#include <functional>

#include <grpcpp/support/message_allocator.h>
#include <grpcpp/support/server_callback.h>

#include "posed/v1/world_service.pb.h"
#include "server/rpc/call.h"

namespace posed {

// Unless it fails at once, `done` is called when `response` is ready, which may be before it
// returns.
Status BeginStep(Call& call, const v1::StepRequest& request, v1::StepResponse& response,
                 std::function<void(const Status&)> done);

grpc::ServerBidiReactor<v1::StepRequest, v1::StepResponse>* NewStepReactor(Call& call);

// A step has hundreds of small messages, so each call gets an arena for them.
grpc::MessageAllocator<v1::StepRequest, v1::StepResponse>& StepAllocator();

}  // namespace posed

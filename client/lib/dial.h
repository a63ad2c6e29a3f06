#pragma once

#include <memory>
#include <string>

#include <grpcpp/channel.h>

#include "client/lib/failure.h"
#include "posed/client/options.h"

namespace posed::client {

// A channel with a socket of its own, whose calls carry the token.
std::shared_ptr<grpc::Channel> Dial(const std::string& address, const Options& options);

// The daemon's own words where it answered, and otherwise what went wrong on the way.
Failure Explain(const grpc::Status& status, const std::string& address, grpc::Channel& channel);

}  // namespace posed::client

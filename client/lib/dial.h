#pragma once

#include <memory>
#include <string>

#include <grpcpp/channel.h>

#include "client/lib/failure.h"
#include "posed/client/options.h"

namespace posed::client {

// A channel with a socket of its own, whose calls carry the token. `hasty` is for a cluster, where
// a daemon that is slow to answer may be frozen, and there are others to ask.
std::shared_ptr<grpc::Channel> Dial(const std::string& address, const Options& options, bool hasty);

// As opposed to an answer. gRPC has used each of these for a connection that broke.
constexpr bool IsLoss(ErrorCode code) {
  using enum ErrorCode;
  return code == kUnavailable || code == kDeadlineExceeded || code == kCancelled ||
         code == kUnknown || code == kInternal;
}

// The daemon's own words where it answered, and otherwise what went wrong on the way.
Failure Explain(const grpc::Status& status, const std::string& address, grpc::Channel& channel);

}  // namespace posed::client

#pragma once

#include <utility>

#include <fmt/core.h>

#include "posed/client/result.h"

namespace posed::client {

// Converts to any Result.
using Failure = tl::unexpected<Error>;

template <typename... Args>
Failure Fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  return Failure(Error{code, fmt::format(format, std::forward<Args>(args)...)});
}

// For a stream that breaks the protocol.
template <typename... Args>
Failure Broken(fmt::format_string<Args...> format, Args&&... args) {
  return Fail(ErrorCode::kDataLoss, "the daemon's stream is broken: {}",
              fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace posed::client

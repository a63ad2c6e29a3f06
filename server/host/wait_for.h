#pragma once

#include <future>
#include <memory>
#include <utility>

#include "engine/core/result.h"

namespace posed {

// Blocks until the callback that `start` is given has been called. Not for a pool's thread that
// the work itself needs.
template <typename T, typename Start>
Result<T> WaitFor(Start start) {
  const auto promise = std::make_shared<std::promise<Result<T>>>();
  start([promise](Result<T> result) { promise->set_value(std::move(result)); });
  return promise->get_future().get();
}

}  // namespace posed

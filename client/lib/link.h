#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "client/lib/inbox.h"
#include "posed/client/options.h"

namespace posed::client {

// Wakes a reader. A ring that comes while nobody waits ends the next wait.
class Doorbell {
 public:
  void Ring() {
    {
      const std::scoped_lock lock(mutex_);
      rung_ = true;
    }
    changed_.notify_one();
  }

  void WaitUntil(Instant deadline) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, deadline, [&] { return std::exchange(rung_, false); });
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool rung_ = false;
};

// One Subscribe call, which gRPC's own threads keep reading. Any thread may call anything, and
// nothing waits but the destructor, which cancels the call.
class Link {
 public:
  // The call gets a channel of its own. So dropping it closes its socket, the next is not held up
  // by gRPC's backoff, and its frames do not queue behind packs. `bell` must outlive it.
  static std::unique_ptr<Link> Open(const std::string& address, const Options& options, bool hasty,
                                    const v1::OpenSubscription& open, Doorbell& bell);

  virtual ~Link() = default;

  // It takes the place of any request of its kind that is still waiting to go out.
  virtual void Send(v1::SubscribeRequest request) = 0;

  virtual News Take() = 0;
  virtual void Cancel() = 0;

  // Whether the destructor would return at once.
  virtual bool done() const = 0;
};

}  // namespace posed::client

// How much callers may take. Any thread may use each of these, and they note what they refuse.

#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <unordered_map>

#include "engine/core/result.h"
#include "server/access/loan.h"
#include "server/host/executor.h"

namespace posed {

// The connections of one port.
class ConnectionQuota {
 public:
  // So many more stay open for a moment, to be told why they are not served.
  static constexpr size_t kMaxTurnedAway = 64;

  struct Place {
    Loan hold;  // Null if the connection is to be closed without a word.
    bool welcome = false;
  };

  explicit ConnectionQuota(size_t most) : most_(most) {}

  Place Take();
  bool full() const { return welcomed_ >= most_; }
  Error refusal() const;

 private:
  const size_t most_;
  std::atomic<size_t> welcomed_ = 0;
  std::atomic<size_t> turned_away_ = 0;
};

class StreamQuota {
 public:
  StreamQuota(size_t most, size_t most_of_one) : most_(most), most_of_one_(most_of_one) {}

  // An empty subject has no share of its own.
  Result<Loan> Take(const std::string& subject);

 private:
  const size_t most_;
  const size_t most_of_one_;
  std::mutex mutex_;
  size_t open_ = 0;
  std::unordered_map<std::string, size_t> by_subject_;
};

// A caller may run a second ahead of its rate. A batch is taken whole if it is not that far ahead
// yet, so that no batch is too large for ever.
class CommandQuota {
 public:
  explicit CommandQuota(uint32_t rate) : rate_(rate) {}

  bool limited() const { return rate_ != 0; }

  // Only if it is limited.
  Status Spend(const std::string& caller, size_t commands, WallClock::time_point now);

 private:
  static constexpr size_t kFewCallers = 1024;

  const uint32_t rate_;  // Commands a second.
  std::mutex mutex_;
  std::unordered_map<std::string, WallClock::time_point> paid_off_;  // When each one's will be.
  size_t tidy_at_ = kFewCallers;
};

}  // namespace posed

#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "proto/token/token.h"
#include "server/access/loan.h"

namespace posed {

using Caller = std::shared_ptr<const token::Verified>;

// Ends streams when their tokens do. It has a thread of its own, so that no load can put that off.
class Leases {
 public:
  using End = std::function<void(const Error& why)>;

  // `check` fails for a caller whose token no longer holds.
  explicit Leases(std::function<Status(const token::Verified&)> check);

  // `end` is called at most once. That may be just after the loan has gone, so it must own what it
  // uses.
  Loan Add(Caller caller, End end);

  // Checks every one now, and not only as it expires.
  void Review();

 private:
  using Key = std::pair<token::Clock::time_point, uint64_t>;  // Its expiry, and a serial number.

  struct Lease {
    Caller caller;
    End end;
  };

  void Run(const std::stop_token& stop);
  void EndLapsed(token::Clock::time_point due_by);

  const std::function<Status(const token::Verified&)> check_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<Key, Lease> leases_;
  uint64_t added_ = 0;
  std::jthread thread_;
};

}  // namespace posed

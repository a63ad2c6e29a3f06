#include "server/access/leases.h"

#include <vector>

namespace posed {

Leases::Leases(std::function<Status(const token::Verified&)> check)
    : check_(std::move(check)), thread_([this](const std::stop_token& stop) { Run(stop); }) {}

Loan Leases::Add(Caller caller, End end) {
  const std::scoped_lock lock(mutex_);
  const Key key{caller->claims.expires, ++added_};
  leases_[key] = {std::move(caller), std::move(end)};
  if (leases_.begin()->first == key) changed_.notify_one();
  return LoanUntil([this, key] {
    decltype(leases_)::node_type gone;  // Outlives the lock.
    const std::scoped_lock again(mutex_);
    gone = leases_.extract(key);
  });
}

void Leases::Review() { EndLapsed(token::Clock::time_point::max()); }

void Leases::Run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    EndLapsed(token::Clock::now());
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, stop, [this] { return !leases_.empty(); })) return;
    const token::Clock::time_point next = leases_.begin()->first.first;
    changed_.wait_until(lock, stop, next,
                        [&] { return !leases_.empty() && leases_.begin()->first.first < next; });
  }
}

// Ending a stream may give its loan back, which takes the lock.
void Leases::EndLapsed(token::Clock::time_point due_by) {
  std::vector<std::pair<End, Error>> lapsed;
  std::unique_lock lock(mutex_);
  for (auto next = leases_.begin(); next != leases_.end() && next->first.first <= due_by;) {
    const auto lease = next++;
    const Status holds = check_(*lease->second.caller);
    if (holds) continue;
    lapsed.emplace_back(std::move(lease->second.end), holds.error());
    leases_.erase(lease);
  }
  lock.unlock();
  for (const auto& [end, why] : lapsed) end(why);
}

}  // namespace posed

#include "client/lib/pack_store.h"

#include <algorithm>
#include <utility>

namespace posed::client {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kMaxThreads = 4;  // A character's clips then need not take a round trip each.
constexpr auto kRetryWait = std::chrono::seconds(1);

}  // namespace

PackStore::PackStore(std::filesystem::path folder, Fetch fetch)
    : cache_(std::move(folder)), fetch_(std::move(fetch)) {}

std::optional<Error> PackStore::Want(uint64_t hash) {
  const std::scoped_lock lock(mutex_);
  Order& order = orders_[hash];
  if (order.settled && Clock::now() >= order.next_try) {
    order.settled = false;
    queue_.push_back(hash);
    if (threads_.size() < std::min(++unsettled_, kMaxThreads)) {
      threads_.emplace_back([this](const std::stop_token& stop) { Work(stop); });
    }
    queued_.notify_one();
  }
  return order.failure;
}

void PackStore::Work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (queued_.wait(lock, stop, [&] { return !queue_.empty(); }) && !stop.stop_requested()) {
    const uint64_t hash = queue_.front();
    queue_.pop_front();
    lock.unlock();
    const std::optional<Error> failure = Get(hash, stop);
    lock.lock();
    orders_[hash] = {true, failure, failure ? Clock::now() + kRetryWait : Clock::time_point::max()};
    --unsettled_;
  }
}

std::optional<Error> PackStore::Get(uint64_t hash, const std::stop_token& stop) {
  if (cache_.Load(hash)) return std::nullopt;
  const Result<std::string> bytes = fetch_(hash, stop);
  if (!bytes) return bytes.error();
  const Status added =
      cache_.Add(hash, {reinterpret_cast<const uint8_t*>(bytes->data()), bytes->size()});
  // A folder that cannot be written only costs the next run a download.
  if (added || cache_.Find(hash)) return std::nullopt;
  return Error{ErrorCode::kDataLoss, added.error().message};
}

}  // namespace posed::client

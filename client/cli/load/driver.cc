#include "client/cli/load/driver.h"

#include <algorithm>
#include <utility>

#include "engine/core/dice.h"

namespace posed::cli {
namespace {

// A call waits for its tick, so each batch in flight takes a thread.
constexpr int kSenders = 16;

}  // namespace

Driver::Driver(const Stage& stage, const Scenario& scenario, uint64_t seed)
    : stage_(stage), scenario_(scenario), seed_(seed) {
  for (int i = 0; i < kSenders; ++i) {
    senders_.emplace_back([this](const std::stop_token& stop) { Send(stop); });
  }
}

void Driver::StartRecord() {
  const std::lock_guard lock(mutex_);
  record_ = {.failed_commands = record_.failed_commands};
}

void Driver::Stop() {
  for (std::jthread& sender : senders_) sender.request_stop();
}

Driver::Record Driver::Finish() {
  Stop();
  senders_.clear();
  return std::move(record_);
}

void Driver::Send(const std::stop_token& stop) {
  while (true) {
    const uint64_t number = next_batch_++;
    client::Batch batch = scenario_.Drive(number);
    const int commands = batch.size();

    // Evenly spaced batches would all meet the world's clock at the same phase.
    const double slot = static_cast<double>(number) + Dice(seed_, "time", number).Between(0, 1);
    const Clock::time_point due = After(start_, slot / Scenario::kBatchesPerSecond);
    const bool overdue = Clock::now() > due;
    std::unique_lock lock(mutex_);
    alarm_.wait_until(lock, stop, due, [] { return false; });
    lock.unlock();
    if (stop.stop_requested()) return;

    // Time spent waiting for a free sender is the daemon's doing, and counts against it.
    const Clock::time_point sent = overdue ? due : Clock::now();
    const client::Result<v1::ApplyResponse> reply =
        stage_.client().Apply(stage_.name(), std::move(batch));

    lock.lock();
    record_.commands += commands;
    if (Seconds(sent - due) > kLateSeconds) ++record_.late_batches;
    if (!reply) {
      record_.failed_commands.Add(reply.error().message, commands);
      continue;
    }
    record_.batches.push_back({reply->tick(), sent});
    for (const v1::CommandResult& result : reply->results()) {
      if (result.outcome() == v1::OUTCOME_ERROR) record_.failed_commands.Add(result.message());
    }
  }
}

}  // namespace posed::cli

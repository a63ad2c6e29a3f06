#include "engine/world/pending_batches.h"

namespace posed {
namespace {

size_t Cost(const Batch& batch) { return batch.commands.size() + 1; }

BatchResult Reply(const PendingBatches::Pending& pending, bool repeated) {
  return {.tick = *pending.batch.tick,
          .outcomes = {},
          .repeated = repeated,
          .pending = true,
          .received = pending.received,
          .id = pending.batch.id};
}

}  // namespace

Result<BatchResult> PendingBatches::Add(Batch batch, Tick received) {
  const Tick tick = *batch.tick;
  if (Number(tick) - Number(received) > kMaxTicksAhead) {
    return Fail(ErrorCode::kOutOfRange,
                "the batch is for tick {}, which is more than {} after the world's next, {}",
                Number(tick), kMaxTicksAhead, Number(received));
  }
  POSED_TRY(CheckCount(commands_ + Cost(batch), "pending commands", kMaxCommands));
  commands_ += Cost(batch);
  const Pending& pending =
      *by_tick_.emplace(tick, std::make_shared<Pending>(Pending{std::move(batch), received}))
           ->second;
  if (!pending.batch.id.empty()) by_id_.emplace(pending.batch.id, &pending);
  return Reply(pending, false);
}

std::optional<BatchResult> PendingBatches::Find(std::string_view id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? std::nullopt : std::optional(Reply(*found->second, true));
}

std::vector<std::shared_ptr<const PendingBatches::Pending>> PendingBatches::Take(Tick tick) {
  std::vector<std::shared_ptr<const Pending>> taken;
  while (!by_tick_.empty() && by_tick_.begin()->first <= tick) {
    const Batch& batch = taken.emplace_back(by_tick_.extract(by_tick_.begin()).mapped())->batch;
    by_id_.erase(batch.id);
    commands_ -= Cost(batch);
  }
  return taken;
}

}  // namespace posed

#include "engine/world/batch_log.h"

namespace posed {

const BatchResult* BatchLog::Find(std::string_view id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

void BatchLog::Add(BatchResult result) {
  result.repeated = true;
  const BatchResult& kept =
      *oldest_first_.emplace_back(std::make_shared<BatchResult>(std::move(result)));
  by_id_.emplace(kept.id, &kept);
  outcomes_ += kept.outcomes.size();
  while (oldest_first_.size() > kMaxBatches || outcomes_ > kMaxOutcomes) {
    outcomes_ -= oldest_first_.front()->outcomes.size();
    by_id_.erase(oldest_first_.front()->id);
    oldest_first_.pop_front();
  }
}

}  // namespace posed

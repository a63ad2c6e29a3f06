#include "engine/world/batch_log.h"

namespace posed {

const BatchResult* BatchLog::Find(std::string_view id) const {
  const auto found = results_.find(id);
  return found == results_.end() ? nullptr : &found->second;
}

void BatchLog::Add(const std::string& id, const BatchResult& result) {
  results_.emplace(id, result).first->second.repeated = true;
  oldest_first_.push_back(id);
  outcomes_ += result.outcomes.size();
  while (results_.size() > kMaxBatches || outcomes_ > kMaxOutcomes) {
    outcomes_ -= results_.extract(oldest_first_.front()).mapped().outcomes.size();
    oldest_first_.pop_front();
  }
}

}  // namespace posed

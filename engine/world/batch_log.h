#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string_view>

#include "engine/world/command.h"

namespace posed {

// The replies to the latest batches that had ids, for answering retries. A copy shares them.
class BatchLog {
 public:
  // The oldest are forgotten past either of these.
  static constexpr size_t kMaxBatches = 8192;
  static constexpr size_t kMaxOutcomes = 200'000;

  const BatchResult* Find(std::string_view id) const;

  // Its id must be new.
  void Add(BatchResult result);

  const std::deque<std::shared_ptr<const BatchResult>>& oldest_first() const {
    return oldest_first_;
  }

 private:
  std::deque<std::shared_ptr<const BatchResult>> oldest_first_;
  std::map<std::string_view, const BatchResult*> by_id_;
  size_t outcomes_ = 0;
};

}  // namespace posed

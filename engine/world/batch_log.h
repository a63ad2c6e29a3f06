#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "engine/world/command.h"

namespace posed {

// The replies to the latest batches that had ids, for answering retries.
class BatchLog {
 public:
  // The oldest are forgotten past either of these.
  static constexpr size_t kMaxBatches = 8192;
  static constexpr size_t kMaxOutcomes = 200'000;

  const BatchResult* Find(std::string_view id) const;

  // `id` must be new.
  void Add(const std::string& id, const BatchResult& result);

 private:
  std::map<std::string, BatchResult, std::less<>> results_;
  std::deque<std::string> oldest_first_;
  size_t outcomes_ = 0;
};

}  // namespace posed

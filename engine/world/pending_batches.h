#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/world/command.h"

namespace posed {

// Batches that wait for the ticks that they name. A copy shares them.
class PendingBatches {
 public:
  static constexpr uint64_t kMaxTicksAhead = 100'000;
  static constexpr size_t kMaxCommands = 200'000;  // Each batch counts as one more.

  struct Pending {
    Batch batch;
    Tick received{};
  };

  using ByTick = std::multimap<Tick, std::shared_ptr<const Pending>>;

  // `batch` names a tick after `received`, and its id is empty or new.
  Result<BatchResult> Add(Batch batch, Tick received);

  // The reply to a retry.
  std::optional<BatchResult> Find(std::string_view id) const;

  // Those for that tick, in the order that they came.
  std::vector<std::shared_ptr<const Pending>> Take(Tick tick);

  const ByTick& by_tick() const { return by_tick_; }

 private:
  ByTick by_tick_;
  std::map<std::string_view, const Pending*> by_id_;
  size_t commands_ = 0;
};

}  // namespace posed

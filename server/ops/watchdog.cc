#include "server/ops/watchdog.h"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

namespace posed {

Watchdog::Watchdog(const std::vector<Pool>& pools) {
  for (const Pool& pool : pools) watched_.push_back({pool});
}

void Watchdog::Check(WallClock::duration period) {
  for (auto& [pool, progress, stuck_for] : watched_) {
    const bool was_stuck = stuck_for >= kPatience;
    const uint64_t now = pool.threads.progress();
    stuck_for = std::exchange(progress, now) == now ? stuck_for + period : WallClock::duration();
    if (!was_stuck && stuck_for >= kPatience) {
      spdlog::error("the threads for {} have been stuck for {} s", pool.name, kPatience.count());
    }
    pool.threads.Post([] {});  // So that an idle pool has something to show.
  }
  alive_ =
      std::ranges::all_of(watched_, [](const auto& each) { return each.stuck_for < kPatience; });
}

}  // namespace posed

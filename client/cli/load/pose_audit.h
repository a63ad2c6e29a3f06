#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "posed/client/pose.h"

namespace posed::cli {

// Compares streamed poses with those that the daemon gives when asked. Only the current tick can be
// asked for, and nobody knows which ticks a subscriber will get, or when. So both sides hand in the
// same actor for every tick that they see, and whichever comes first waits for the other.
//
// Any thread may call any method.
class PoseAudit {
 public:
  using Model = std::vector<client::Matrix>;

  struct Findings {
    uint64_t compared = 0;
    // Metres, at a joint or at a point 3 cm along one of its axes.
    std::optional<double> largest_error;
  };

  explicit PoseAudit(uint32_t actors) : actors_(actors) {}

  // The actor to hand in. It stays the same for a few ticks, so that the asker can guess it.
  uint64_t ActorAt(uint64_t tick) const;

  void AddReference(uint64_t tick, Model model);
  void AddStreamed(uint64_t tick, Model model);

  Findings findings() const;

 private:
  // These want the lock.
  void Compare(const Model& reference, const Model& streamed);
  void Forget();

  uint32_t actors_;
  mutable std::mutex mutex_;
  std::map<uint64_t, Model> references_;
  std::multimap<uint64_t, Model> early_;  // Streamed poses newer than every reference.
  Findings findings_;
};

}  // namespace posed::cli

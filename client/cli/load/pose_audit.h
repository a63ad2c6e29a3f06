#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "posed/v1/clip.pb.h"
#include "posed/v1/graph.pb.h"
#include "posed/v1/types.pb.h"

namespace posed::cli {

// Compares streamed poses with the daemon's own floats for the same actor and tick. Floats for all
// would cost more than the load itself, so it follows a small panel of actors at a time. Nobody
// knows which ticks a subscriber will get, or when: both sides hand in the panel's poses, and
// whichever comes first waits for the other.
//
// Any thread may call any method.
class PoseAudit {
 public:
  struct Streamed {
    v1::Placement placement;
    v1::Pose pose;  // In SPACE_LOCAL.
  };

  struct Findings {
    uint64_t compared = 0;
    // Metres in world space: at a joint, 3 cm either way along one of its axes, or at a socket.
    std::optional<double> largest_error;
    uint64_t inexact = 0;  // Local poses that differ from the daemon's in any bit.
  };

  // Both must outlive it.
  PoseAudit(const v1::Skeleton& skeleton, const v1::Graph& graph)
      : skeleton_(skeleton), graph_(graph) {}

  // Subscribers name actors that they are being sent, so that the panel is not out of their sight.
  void Nominate(uint64_t actor);

  // Makes up to `size` of the latest nominees the panel from `tick` on, and returns them.
  std::vector<uint64_t> Appoint(uint64_t tick, size_t size);

  std::vector<uint64_t> PanelAt(uint64_t tick) const;

  // `pose` is in SPACE_LOCAL and SPACE_WORLD.
  void AddReference(uint64_t tick, uint64_t actor, v1::Pose pose);
  void AddStreamed(uint64_t tick, uint64_t actor, Streamed streamed);

  Findings findings() const;

 private:
  using Key = std::pair<uint64_t, uint64_t>;  // The tick and the actor.

  // Without the lock.
  void Compare(const v1::Pose& reference, const Streamed& streamed);

  const v1::Skeleton& skeleton_;
  const v1::Graph& graph_;
  mutable std::mutex mutex_;
  std::vector<uint64_t> nominees_;                    // Oldest first.
  std::map<uint64_t, std::vector<uint64_t>> panels_;  // By first tick.
  std::map<Key, std::shared_ptr<const v1::Pose>> references_;
  std::multimap<Key, Streamed> early_;  // Streamed poses newer than every reference.
  Findings findings_;
};

}  // namespace posed::cli

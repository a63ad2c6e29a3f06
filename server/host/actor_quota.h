// An operator's limits on actors. They are kept outside the world, and refuse a batch before it is
// applied or recorded, so a recording replays the same under any limits.

#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>

#include "engine/world/world.h"

namespace posed {

// What a daemon's worlds share.
struct ActorBudget {
  ActorBudget(std::optional<size_t> all, std::optional<size_t> each)
      : in_all(all), in_a_world(each) {}

  const std::optional<size_t> in_all;
  const std::optional<size_t> in_a_world;
  std::atomic<size_t> taken = 0;
};

// One world's share: a place for each id that has an actor, or that a pending batch will spawn. One
// thread at a time may use it.
class ActorQuota {
 public:
  // Refuses nothing.
  ActorQuota() = default;

  // Has no places until Settle or AdmitWorld.
  ActorQuota(std::shared_ptr<ActorBudget> budget, const World& world);

  // For a new world, which replaces one that is about to give back `freed` places.
  Status AdmitWorld(const World& world, size_t freed);

  // Calls `apply`, unless the batch would take more places than there are.
  template <typename Apply>
  Result<BatchResult> Admit(const World& world, Batch batch, Apply apply) {
    const Cast cast = share_ ? CastOf(world, batch) : Cast();
    if (cast.empty()) return apply(std::move(batch));
    POSED_TRY(Take(world, cast, batch.tick > Next(world.tick())));
    Result<BatchResult> result = apply(std::move(batch));
    if (result && result->pending) Promise(cast, result->tick);
    Recount(world);
    return result;
  }

  // After a tick. It never refuses what is there already.
  void Settle(const World& world);

 private:
  // For each id that a batch spawns or despawns, whether it spawns it last.
  using Cast = std::map<ActorId, bool>;

  struct Share {
    explicit Share(std::shared_ptr<ActorBudget> of) : budget(std::move(of)) {}
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() { budget->taken -= places; }

    std::shared_ptr<ActorBudget> budget;
    size_t places = 0;
  };

  static Cast CastOf(const World& world, const Batch& batch);
  Status Take(const World& world, const Cast& cast, bool pending);
  Status Grow(size_t more, size_t freed);
  void Promise(const Cast& cast, Tick tick);
  size_t Count(const World& world) const;
  void Recount(const World& world);

  std::unique_ptr<Share> share_;
  std::map<ActorId, Tick> promised_;  // The last tick on which a pending batch spawns each.
  Tick next_lapse_{};                 // No promise is for an earlier tick.
  size_t counted_actors_ = 0;
};

}  // namespace posed

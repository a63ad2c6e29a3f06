#include "server/host/actor_quota.h"

#include <algorithm>
#include <utility>

#include "server/host/counters.h"

namespace posed {
namespace {

std::map<ActorId, bool> ComingsAndGoings(const Batch& batch) {
  std::map<ActorId, bool> cast;
  for (const Command& command : batch.commands) {
    if (std::holds_alternative<command::Spawn>(command.action)) cast[command.actor] = true;
    if (std::holds_alternative<command::Despawn>(command.action)) cast[command.actor] = false;
  }
  return cast;
}

Failure TooManyActors(std::string_view holder, std::string_view flag, size_t limit) {
  counters.NoteRefusal(Counters::Limit::kActors);
  // It gives no count, since the caller may not be allowed to see every actor.
  return OverLimit("the {} would have too many actors, with pending spawns: {} is {}", holder, flag,
                   limit);
}

}  // namespace

ActorQuota::ActorQuota(std::shared_ptr<ActorBudget> budget, const World& world) {
  if (!budget->in_all && !budget->in_a_world) return;
  share_ = std::make_unique<Share>(std::move(budget));
  for (const auto& [tick, pending] : world.state().pending.by_tick()) {
    Promise(ComingsAndGoings(pending->batch), tick);
  }
}

Status ActorQuota::AdmitWorld(const World& world, size_t freed) {
  return share_ ? Grow(Count(world), freed) : Status();
}

// A retry changes nothing.
ActorQuota::Cast ActorQuota::CastOf(const World& world, const Batch& batch) {
  const WorldState& state = world.state();
  if (state.log.Find(batch.id) != nullptr || state.pending.Find(batch.id)) return {};
  return ComingsAndGoings(batch);
}

// A pending despawn frees nothing, since its actor may be gone, and the place taken, by then.
Status ActorQuota::Take(const World& world, const Cast& cast, bool pending) {
  size_t added = 0;
  size_t removed = 0;
  for (const auto& [id, spawned] : cast) {
    if (promised_.contains(id)) continue;
    const bool exists = world.state().actors.contains(id);
    if (spawned && !exists) ++added;
    if (!spawned && exists && !pending) ++removed;
  }
  return added > removed ? Grow(added - removed, 0) : Status();
}

Status ActorQuota::Grow(size_t more, size_t freed) {
  ActorBudget& budget = *share_->budget;
  const size_t own = share_->places + more;
  const bool grows = more > freed;
  if (grows && budget.in_a_world && own > *budget.in_a_world) {
    return TooManyActors("world", "--max-world-actors", *budget.in_a_world);
  }
  size_t taken = budget.taken;
  do {
    if (grows && budget.in_all && taken + more - freed > *budget.in_all) {
      return TooManyActors("daemon", "--max-actors", *budget.in_all);
    }
  } while (!budget.taken.compare_exchange_weak(taken, taken + more));
  share_->places = own;
  return {};
}

void ActorQuota::Promise(const Cast& cast, Tick tick) {
  for (const auto& [id, spawned] : cast) {
    if (spawned) promised_[id] = std::max(promised_[id], tick);
  }
  next_lapse_ = std::min(next_lapse_, tick);
}

void ActorQuota::Settle(const World& world) {
  if (!share_ || (world.tick() < next_lapse_ && world.actor_count() == counted_actors_)) return;
  std::erase_if(promised_, [&](const auto& each) { return each.second <= world.tick(); });
  next_lapse_ = Tick{UINT64_MAX};
  for (const auto& [id, tick] : promised_) next_lapse_ = std::min(next_lapse_, tick);
  Recount(world);
}

size_t ActorQuota::Count(const World& world) const {
  const auto unborn = [&](const auto& each) { return !world.state().actors.contains(each.first); };
  return world.actor_count() + std::ranges::count_if(promised_, unborn);
}

void ActorQuota::Recount(const World& world) {
  const size_t places = Count(world);
  share_->budget->taken += places - std::exchange(share_->places, places);
  counted_actors_ = world.actor_count();
}

}  // namespace posed

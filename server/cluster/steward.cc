#include "server/cluster/steward.h"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "engine/core/text.h"
#include "server/cluster/census.h"
#include "server/cluster/placement.h"

namespace posed {
namespace {

constexpr std::chrono::milliseconds kReviewEvery{100};
constexpr std::chrono::milliseconds kLoadToldEvery{500};

// The daemon that should take an orphan may be dead too, and still on the roll.
constexpr std::chrono::seconds kAnyoneTakesAfter{1};

}  // namespace

Steward::Steward(Parts parts, peer::v1::Member record, std::function<void(bool)> on_lease)
    : parts_(parts), on_lease_(std::move(on_lease)), record_(std::move(record)) {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    do {
      const Term term = parts_.membership.term();
      ReviewLease(term);
      parts_.relays.Review(held_);
      if (!held_) continue;
      for (const std::string& name : parts_.holdings.Unsettled()) Settle(name);
      parts_.assets.NoteChange(
          parts_.roster.Read([](const Roll& roll) { return roll.assets_changed; }));
      ReviewRoll(term);
      ReviewAddress(term);
      ReviewOrphans(term);
      ReviewLoad();
    } while (parts_.beat.Wait(stop, kReviewEvery));
  });
}

void Steward::ReviewLease(const Term& term) {
  const bool held = term.lease->held();
  if (std::exchange(held_, held) == held) return;
  held ? spdlog::info("it holds a lease again")
       : spdlog::error("its lease has lapsed, so it serves no world until etcd answers");
  for (const auto& [name, host] : parts_.worlds.List()) host->ReviewTenure();
  on_lease_(held);
}

void Steward::ReviewRoll(const Term& term) {
  const auto is_due = [&](const Roll& roll) {
    return !roll.whole && roll.members.contains(term.id);
  };
  if (!parts_.roster.Read(is_due)) return;
  Assign("/census",
         [this] { static_cast<void>(TakeCensus(parts_.etcd, parts_.roster, parts_.folder)); });
}

// After a crash, the daemon's own last run has its address too, but only until that lease ends.
void Steward::ReviewAddress(const Term& term) {
  const bool shared = parts_.roster.Read([&](const Roll& roll) {
    return std::ranges::any_of(roll.members, [&](const auto& member) {
      return member.first != term.id && member.second.record.address() == record_.address();
    });
  });
  if (!shared) address_own_ = WallClock::now();
  const bool lasting = WallClock::now() - address_own_ > 2 * term.length;
  if (std::exchange(address_shared_, lasting) || !lasting) return;
  spdlog::warn(
      "another daemon is known as {} too, so calls go astray; give each its own --advertise",
      Printable(record_.address()));
}

void Steward::ReviewOrphans(const Term& term) {
  if (parts_.folder == nullptr) return;
  const auto places = parts_.roster.Read(PlaceOrphans);
  std::erase_if(orphaned_, [&](const auto& orphan) { return !places.contains(orphan.first); });
  if (places.empty()) return;
  size_t worlds = parts_.worlds.List().size();
  for (const auto& [name, place] : places) {
    const WallClock::time_point since = orphaned_.emplace(name, WallClock::now()).first->second;
    const bool overdue = place != LeaseId::kNone && WallClock::now() - since > kAnyoneTakesAfter;
    if ((place == term.id || overdue) && worlds++ < record_.max_worlds()) Settle(name);
  }
}

// Each telling is a write that etcd keeps, so small changes go untold.
void Steward::ReviewLoad() {
  if (WallClock::now() - load_told_ < kLoadToldEvery) return;
  uint64_t actors = 0;
  for (const auto& [name, host] : parts_.worlds.List()) actors += host->status().actors;
  const LeaseId self = parts_.membership.term().id;
  const uint64_t told = parts_.roster.Read([&](const Roll& roll) {
    return roll.members.contains(self) ? roll.members.at(self).record.actors() : actors;
  });
  if (10 * (std::max(actors, told) - std::min(actors, told)) <= told) return;
  load_told_ = WallClock::now();
  record_.set_actors(actors);
  Assign("/load",
         [this, record = record_] { static_cast<void>(parts_.membership.Update(record)); });
}

void Steward::Assign(const std::string& name, Task chore) {
  const std::scoped_lock lock(mutex_);
  if (!assigned_.insert(name).second) return;
  chores_.Post([this, name, chore = std::move(chore)] {
    if (!stopped_) chore();
    const std::scoped_lock again(mutex_);
    assigned_.erase(name);
  });
}

void Steward::Settle(const std::string& world) {
  Assign(world, [this, world] { parts_.holdings.Settle(world); });
}

}  // namespace posed

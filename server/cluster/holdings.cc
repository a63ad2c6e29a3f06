#include "server/cluster/holdings.h"

#include <spdlog/spdlog.h>

#include "engine/core/text.h"
#include "server/cluster/keys.h"
#include "server/host/wait_for.h"
#include "server/store/fence.h"

namespace posed {
namespace {

constexpr std::chrono::seconds kOpenAgainAfter{2};

Failure Taken(const std::string& name) {
  return Fail(ErrorCode::kAlreadyExists, "world {} exists already", Quoted(name));
}

Etcd::Transaction::Condition Owned(const std::string& name, uint64_t epoch) {
  return {keys::kOwners + name, static_cast<Revision>(epoch)};
}

}  // namespace

class Holdings::Turn {
 public:
  Turn(Holdings& holdings, std::string name) : holdings_(holdings), name_(std::move(name)) {
    std::unique_lock lock(holdings_.mutex_);
    holdings_.freed_.wait(lock, [this] { return holdings_.busy_.insert(name_).second; });
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  ~Turn() {
    const std::scoped_lock lock(holdings_.mutex_);
    holdings_.busy_.erase(name_);
    holdings_.freed_.notify_all();
  }

 private:
  Holdings& holdings_;
  const std::string name_;
};

Result<Holdings::Done<Holdings::Host>> Holdings::Establish(WorldSeed seed, bool replace) {
  const std::string name = seed.settings.name;
  const Turn turn(*this, name);
  if (const std::optional<Holding> held = Find(name)) {
    return replace ? Start(std::move(seed), *held, true) : Taken(name);
  }
  const auto claimed = POSED_TRY(Claim(name, {.if_created = {{keys::kStored + name, 0}}}));
  if (!claimed && !replace) return Taken(name);
  if (!claimed) {
    return Fail(ErrorCode::kAborted, "world {} is with another daemon now; try again",
                Quoted(name));
  }
  if (const Status clear = ClearGround(name, claimed->tenure); !clear) {
    Release(name, claimed->tenure, false);
    return Failure(clear.error());
  }
  return Start(std::move(seed), *claimed, false);
}

// Files that etcd does not know of are a world all the same, and must not be written over.
Status Holdings::ClearGround(const std::string& name, const Tenure& tenure) const {
  if (parts_.data == nullptr) return {};
  POSED_TRY(Fence(parts_.data->folder(), name, tenure).Erect());
  if (POSED_TRY(parts_.data->folder().ListSegments(name)).empty()) return {};
  POSED_TRY(parts_.etcd.Commit({.put = {{keys::kStored + name}}}));
  return Taken(name);
}

// A world is marked as stored before it has files and until it has none. If a daemon dies between
// the two, the next owner finds no file, and takes the mark away.
Result<Holdings::Done<Holdings::Host>> Holdings::Start(WorldSeed seed, const Holding& holding,
                                                       bool replace) {
  const std::string name = seed.settings.name;
  const uint64_t epoch = holding.tenure.epoch;
  const bool stored = parts_.data != nullptr && !seed.settings.ephemeral;
  const auto start = [&]() -> Result<Done<Host>> {
    peer::v1::Ownership ownership;
    ownership.set_replay(seed.simulation.replay() != nullptr);
    Etcd::Transaction mark{
        .if_created = {Owned(name, epoch)},
        .put = {{keys::kOwners + name, ownership.SerializeAsString(), holding.term}}};
    if (stored) mark.put.push_back({keys::kStored + name});
    const std::optional<Revision> marked = POSED_TRY(parts_.etcd.Commit(mark));
    if (!marked) return Fail(ErrorCode::kUnavailable, "world {} has moved", Quoted(name));
    seed.tenure = holding.tenure;
    Host host = POSED_TRY(WaitFor<Host>(
        [&](const auto& done) { parts_.worlds.Establish(std::move(seed), replace, done); }));
    return Done<Host>{std::move(host), *marked};
  };
  Result<Done<Host>> started = start();
  if (parts_.worlds.Find(name)) {
    Keep(name, {holding.term, holding.tenure, holding.listings});
  } else {
    Release(name, holding.tenure, false);
  }
  if (started && replace && !stored) {
    static_cast<void>(
        parts_.etcd.Commit({.if_created = {Owned(name, epoch)}, .erase = {keys::kStored + name}}));
  }
  return started;
}

Result<Holdings::Done<Tick>> Holdings::Delete(const std::string& name) {
  const Turn turn(*this, name);
  const std::optional<Holding> held = Find(name);
  if (!held) return Fail(ErrorCode::kUnavailable, "world {} is not here any more", Quoted(name));
  POSED_TRY(held->tenure.Check());
  const auto remove = [&]() -> Result<Tick> {
    if (!held->trouble) {
      return WaitFor<Tick>([&](const auto& done) { parts_.worlds.Delete(name, done); });
    }
    const record::DataFolder& folder = parts_.data->folder();
    POSED_TRY(Fence(folder, name, held->tenure).Remove(folder.worlds() / name));
    return Tick{};
  };
  const Result<Tick> tick = remove();
  // While the daemon stops, the world is not deleted, and is still being written.
  if (!tick && parts_.worlds.closed()) return Failure(tick.error());
  const Revision revision = Release(name, held->tenure, tick.has_value());
  return Done<Tick>{POSED_TRY(tick), revision};
}

void Holdings::Settle(const std::string& name) {
  const Turn turn(*this, name);
  const std::optional<Holding> held = Find(name);
  if (held && (IsLost(name, *held) || IsShutOut(name, *held))) {
    static_cast<void>(WaitFor<Tick>([&](const auto& done) { parts_.worlds.GiveUp(name, done); }));
    Release(name, held->tenure, false);
    return;
  }
  if (held) return held->trouble ? Open(name, *held) : void();

  const auto [owner, stored] = parts_.roster.Read([&](const Roll& roll) {
    const auto found = roll.owners.find(name);
    return std::pair(found != roll.owners.end() ? found->second : Roll::Owner(),
                     roll.stored.contains(name));
  });
  // etcd made a claim, or did not take a release, whose answer never came.
  if (owner.member == parts_.membership.term().id) Release(name, {owner.epoch}, false);
  if (owner.member != LeaseId::kNone || !stored || parts_.data == nullptr) return;
  if (const auto claimed = Claim(name, {}); claimed && *claimed) Open(name, **claimed);
}

void Holdings::Open(const std::string& name, Holding holding) {
  const auto open = [&]() -> Result<bool> {
    auto seed = POSED_TRY(parts_.data->TakeOver(name, holding.tenure, parts_.assets.AtHand()));
    if (!seed) return false;
    POSED_TRY(parts_.worlds.Add(*std::move(seed)));
    return true;
  };
  const Result<bool> found = open();
  if (found && !*found) {
    Release(name, holding.tenure, true);
    return;
  }
  if (found) spdlog::info("world {} is here, in epoch {}", Quoted(name), holding.tenure.epoch);
  if (!found && !holding.trouble) {
    spdlog::error("world {} cannot be opened: {}", Quoted(name), found.error().message);
  }
  holding.trouble = found ? std::nullopt : std::optional(found.error());
  holding.next_try = WallClock::now() + kOpenAgainAfter;
  Keep(name, std::move(holding));
}

std::set<std::string> Holdings::Unsettled() const {
  const LeaseId term = parts_.membership.term().id;
  const WorldRegistry::Worlds worlds = parts_.worlds.List();
  const std::scoped_lock lock(mutex_);
  std::set<std::string> names;
  for (const auto& [name, host] : worlds) {
    const bool unwritable = host->stored() && !host->status().trouble.empty();
    if (unwritable && !busy_.contains(name)) names.insert(name);
  }
  for (const auto& [name, holding] : holdings_) {
    const bool due = holding.trouble && holding.next_try <= WallClock::now();
    if (!busy_.contains(name) && (due || IsLost(name, holding))) names.insert(name);
  }
  parts_.roster.Read([&](const Roll& roll) {
    for (const auto& [name, owner] : roll.owners) {
      if (owner.member == term && !holdings_.contains(name) && !busy_.contains(name)) {
        names.insert(name);
      }
    }
  });
  return names;
}

std::optional<Error> Holdings::TroubleOf(const std::string& name) const {
  return Find(name).value_or(Holding()).trouble;
}

std::optional<Holdings::Holding> Holdings::Find(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = holdings_.find(name);
  return found != holdings_.end() ? std::optional(found->second) : std::nullopt;
}

void Holdings::Keep(const std::string& name, Holding holding) {
  const std::scoped_lock lock(mutex_);
  holdings_[name] = std::move(holding);
}

bool Holdings::IsLost(const std::string& name, const Holding& holding) const {
  const uint64_t epoch = holding.tenure.epoch;
  return holding.term != parts_.membership.term().id || parts_.roster.Read([&](const Roll& roll) {
    const auto owner = roll.owners.find(name);
    // An etcd that is restored from a backup goes back to an earlier revision.
    return (std::cmp_greater_equal(roll.revision, epoch) || roll.listing > holding.listings) &&
           (owner == roll.owners.end() || owner->second.epoch != epoch);
  });
}

// Whatever etcd says, a world whose fence has gone can never be written again in this tenure.
bool Holdings::IsShutOut(const std::string& name, const Holding& holding) const {
  return parts_.data != nullptr && !holding.trouble &&
         !Fence(parts_.data->folder(), name, holding.tenure).Check();
}

Result<std::optional<Holdings::Holding>> Holdings::Claim(const std::string& name,
                                                         Etcd::Transaction with) {
  const Term term = parts_.membership.term();
  Holding holding{term.id, {.lease = term.lease, .nonce = RandomId()}};
  POSED_TRY(holding.tenure.Check());
  with.if_created.push_back(Owned(name, 0));
  with.put.push_back({keys::kOwners + name, "", term.id});
  const std::optional<Revision> made = POSED_TRY(parts_.etcd.Commit(with));
  if (!made) return std::nullopt;
  holding.tenure.epoch = *made;
  holding.listings = parts_.roster.listings_begun();
  return holding;
}

// With `forget`, the world is no more. If etcd does not answer, Settle finishes the work.
Revision Holdings::Release(const std::string& name, const Tenure& tenure, bool forget) {
  {
    const std::scoped_lock lock(mutex_);
    holdings_.erase(name);
  }
  if (parts_.data != nullptr) Fence(parts_.data->folder(), name, tenure).Dismantle();
  Etcd::Transaction release{.if_created = {Owned(name, tenure.epoch)},
                            .erase = {keys::kOwners + name}};
  if (forget) release.erase.push_back(keys::kStored + name);
  return parts_.etcd.Commit(release).value_or(std::nullopt).value_or(0);
}

}  // namespace posed

#include "server/cluster/roster.h"

#include <charconv>

#include "engine/core/text.h"
#include "server/cluster/keys.h"

namespace posed {
namespace {

constexpr std::chrono::milliseconds kListAgainAfter{100};

void Enter(const Etcd::Entry& entry, Roll& roll) {
  roll.revision = std::max(roll.revision, entry.modified);
  const bool erased = entry.created == 0;
  const std::string name = entry.key.substr(entry.key.rfind('/') + 1);
  if (!CheckName("key", name)) return;  // It would be part of a path.
  if (entry.key.starts_with(keys::kDaemons)) {
    int64_t id = 0;
    std::from_chars(name.data(), name.data() + name.size(), id, 16);
    roll.members.erase(LeaseId{id});
    if (Roll::Member member{.joined = entry.created};
        !erased && member.record.ParseFromString(entry.value)) {
      roll.members.emplace(LeaseId{id}, std::move(member));
    }
  } else if (entry.key.starts_with(keys::kOwners)) {
    roll.owners.erase(name);
    if (peer::v1::Ownership record; !erased && record.ParseFromString(entry.value)) {
      roll.owners[name] = {entry.lease, static_cast<uint64_t>(entry.created), record.replay()};
    }
  } else if (entry.key.starts_with(keys::kStored)) {
    erased ? void(roll.stored.erase(name)) : void(roll.stored.insert(name));
  } else if (entry.key.starts_with(keys::kAssets)) {
    roll.assets_changed = roll.revision;
  }
}

}  // namespace

Status Roster::Start() {
  const Revision listed = POSED_TRY(Reload());
  thread_ = std::jthread([=, this](const std::stop_token& stop) { Follow(listed, stop); });
  return {};
}

bool Roster::Await(Revision revision, std::chrono::milliseconds patience) const {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, patience, [&] { return roll_.revision >= revision; });
}

void Roster::Vouch(uint64_t listing) {
  const std::scoped_lock lock(mutex_);
  roll_.whole |= roll_.listing == listing;
}

Result<Revision> Roster::Reload() {
  const uint64_t number = ++listings_begun_;
  const Etcd::Listing listing = POSED_TRY(etcd_.List(keys::kWatched));
  Roll roll{.revision = listing.revision, .listing = number, .assets_changed = listing.revision};
  for (const Etcd::Entry& entry : listing.entries) Enter(entry, roll);
  {
    const std::scoped_lock lock(mutex_);
    roll_ = std::move(roll);
  }
  Announce();
  return listing.revision;
}

void Roster::Follow(Revision listed, const std::stop_token& stop) {
  const auto enter = [this](const std::vector<Etcd::Entry>& changes) {
    {
      const std::scoped_lock lock(mutex_);
      for (const Etcd::Entry& change : changes) Enter(change, roll_);
    }
    Announce();
  };
  for (Result<Revision> from = listed;; from = Reload()) {
    if (from) etcd_.Watch(keys::kWatched, *from, stop, enter);
    if (!beat_.Wait(stop, kListAgainAfter)) return;
  }
}

void Roster::Announce() {
  changed_.notify_all();
  on_change_();
}

}  // namespace posed

#include "server/cluster/shared_assets.h"

#include <spdlog/spdlog.h>

#include "engine/core/text.h"
#include "engine/record/asset_file.h"
#include "server/cluster/keys.h"
#include "server/host/world_seed.h"

namespace posed {

SharedAssets::SharedAssets(Parts parts)
    : parts_(parts),
      shelf_(parts.folder != nullptr ? AssetShelf::InFolder(*parts.folder)
                                     : AssetShelf::InEtcd(parts.etcd)) {}

Status SharedAssets::Start() {
  const Versions theirs = POSED_TRY(List());
  for (const auto library = parts_.assets.library(); const auto& [name, character] : *library) {
    const auto found = theirs.find(name);
    if (found != theirs.end()) {
      if (!found->second.version.built_in()) continue;  // An upload or an edit takes its place.
      known_.insert(*found);
      if (found->second.version.version() == character->version()) continue;
    }
    const Status offered = Offer(*character, parts_.assets.AppearanceOf(*character).get(), true);
    if (!offered && offered.error().code != ErrorCode::kAborted) return offered;
  }
  POSED_TRY(CatchUp(true));
  shelf_->Sweep();
  parts_.assets.KeepIn(*this);
  return {};
}

void SharedAssets::NoteChange(Revision revision) {
  if (noted_.exchange(revision) != revision) parts_.loader.Post([this] { CatchUpOrWarn(); });
}

void SharedAssets::WhenCaughtUp(Task done) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(done));
  if (waiting_.size() == 1) parts_.loader.Post([this] { CatchUpOrWarn(); });
}

Status SharedAssets::Keep(const Character& character,
                          const std::shared_ptr<const Appearance>& appearance) {
  return Offer(character, appearance.get(), false);
}

Status SharedAssets::Discard(const std::string& name) {
  AssetShelf::Version tombstone;
  tombstone.set_deleted(true);
  POSED_TRY(Change(name, tombstone, {}));
  static_cast<void>(Bury(name, last_change_));  // Or else the next to see it does.
  return {};
}

// Another daemon may be waiting in the same way for this one, whose loader is busy here.
void SharedAssets::Spread() {
  peer::v1::CatchUpRequest request;
  request.set_revision(last_change_);
  request.set_asset(true);
  const Term term = parts_.membership.term();
  parts_.peers.CatchUp(request, term.id, [&] {
    std::unique_lock lock(mutex_);
    const bool awaited = !waiting_.empty();
    lock.unlock();
    if (awaited) CatchUpOrWarn();
    return !stopped_ && term.lease->held();
  });
}

// The folder is the truth: etcd may be new, or have lost its data.
Result<SharedAssets::Versions> SharedAssets::List() {
  Versions versions;
  for (const Etcd::Entry& entry : POSED_TRY(parts_.etcd.List(keys::kAssets)).entries) {
    const std::string name = entry.key.substr(entry.key.rfind('/') + 1);
    Known known{entry.modified};
    if (CheckName("asset", name) && known.version.ParseFromString(entry.value)) {
      versions.emplace(name, std::move(known));
    }
  }
  if (parts_.folder == nullptr) return versions;
  for (const std::string& name : POSED_TRY(parts_.folder->ListAssets())) {
    if (versions.contains(name)) continue;
    const std::string key = keys::kAssets + name;
    const AssetShelf::Version version = shelf_->Recall(name);
    const auto made = POSED_TRY(parts_.etcd.Commit(
        {.if_created = {{key, 0}}, .put = {{key, version.SerializeAsString()}}}));
    if (!made) return List();
    versions[name] = {*made, version};
  }
  return versions;
}

Status SharedAssets::CatchUp(bool starting) {
  const Versions theirs = POSED_TRY(List());
  std::erase_if(known_, [&](const auto& known) {
    if (!theirs.contains(known.first)) parts_.assets.Forget(known.first);
    return !theirs.contains(known.first);
  });
  for (const auto& [name, next] : theirs) {
    if (known_[name].revision == next.revision) continue;
    Status taken = Take(name, next);
    if (taken) continue;
    if (taken.error().code == ErrorCode::kUnavailable) return taken;
    const Etcd::Transaction unchanged{.if_modified = {{keys::kAssets + name, next.revision}}};
    if (!POSED_TRY(parts_.etcd.Commit(unchanged))) return CatchUp(starting);
    if (starting && taken.error().code != ErrorCode::kNotFound) return taken;
    spdlog::error("asset {} is left out: {}", Quoted(name), taken.error().message);
    parts_.assets.Forget(name);
    known_[name] = next;
  }
  return {};
}

void SharedAssets::CatchUpOrWarn() {
  std::unique_lock lock(mutex_);
  const std::vector<Task> waiting = std::exchange(waiting_, {});
  lock.unlock();
  if (const Status caught_up = stopped_ ? Status() : CatchUp(); !caught_up) {
    spdlog::warn("its assets may be out of date: {}", caught_up.error().message);
    noted_ = 0;
  }
  for (const Task& done : waiting) done();
}

Status SharedAssets::Take(const std::string& name, const Known& next) {
  POSED_TRY(shelf_->Settle(name, next.version));
  if (next.version.deleted()) {
    parts_.assets.Forget(name);
    return Bury(name, next.revision);
  }
  const std::string place = "asset " + Quoted(name);
  const std::string bytes = POSED_TRY(shelf_->Read(name, next.version));
  const auto character = POSED_TRY(Within(place, record::ReadAsset(bytes)));
  if (character->name() != name) {
    return Invalid("the file of {} holds {}; give it that name", place, Quoted(character->name()));
  }
  parts_.assets.Adopt(
      character, POSED_TRY(Within(place, record::ReadAppearance(bytes, character->skeleton()))));
  known_[name] = next;
  return {};
}

Status SharedAssets::Offer(const Character& character, const Appearance* appearance,
                           bool built_in) {
  std::string bytes;
  std::optional<record::PartId> meshes;
  if (appearance != nullptr) meshes = POSED_TRY(record::AppendAppearance(*appearance, bytes));
  record::PartWriter parts;
  POSED_TRY(record::AppendAsset(character, parts, bytes, meshes));
  AssetShelf::Version version;
  version.set_version(character.version());
  version.set_built_in(built_in);
  return Change(character.name(), version, bytes);
}

Status SharedAssets::Change(const std::string& name, AssetShelf::Version version,
                            std::string_view bytes) {
  version.set_parcel(RandomId());
  const Known last = known_.contains(name) ? known_.at(name) : Known();
  const std::string place = fmt::format("asset {} is not changed", Quoted(name));
  POSED_TRY(Within(place, shelf_->Settle(name, last.version)));
  POSED_TRY(Within(place, shelf_->Stage(name, version, bytes)));
  const std::string key = keys::kAssets + name;
  const Etcd::Transaction offer{.if_modified = {{key, last.revision}},
                                .put = {{key, version.SerializeAsString()}}};
  const std::optional<Revision> made = POSED_TRY(Within(
      fmt::format("asset {} may or may not be changed", Quoted(name)), parts_.etcd.Commit(offer)));
  shelf_->Drop(name, made ? last.version : version);
  if (!made) {
    return Fail(ErrorCode::kAborted, "{}: another daemon changed it meanwhile; try again", place);
  }
  known_[name] = {last_change_ = *made, version};
  static_cast<void>(shelf_->Settle(name, version));  // Or else its first reader does.
  return {};
}

Status SharedAssets::Bury(const std::string& name, Revision tombstone) {
  if (const auto known = known_.extract(name))
    POSED_TRY(shelf_->Settle(name, known.mapped().version));
  const std::string key = keys::kAssets + name;
  POSED_TRY(parts_.etcd.Commit({.if_modified = {{key, tombstone}}, .erase = {key}}));
  return {};
}

}  // namespace posed

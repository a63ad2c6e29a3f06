#include "server/store/asset_store.h"

#include <spdlog/spdlog.h>

#include "engine/core/text.h"
#include "server/host/counters.h"

namespace posed {

std::shared_ptr<const Library> AssetStore::library() const {
  const std::scoped_lock lock(mutex_);
  return library_;
}

Result<std::shared_ptr<const Character>> AssetStore::Find(std::string_view name) const {
  return FindCharacter(*library(), name);
}

Result<std::shared_ptr<const Character>> AssetStore::Find(std::string_view name,
                                                          uint64_t version) const {
  const std::scoped_lock lock(mutex_);
  for (auto [it, end] = versions_.equal_range(name); it != end; ++it) {
    auto character = it->second.lock();
    if (character && character->version() == version) return character;
  }
  return NotFound("there is no version {:016x} of asset {}", version, Quoted(name));
}

std::shared_ptr<const Appearance> AssetStore::AppearanceOf(const Character& character) const {
  const std::scoped_lock lock(mutex_);
  const auto found = looks_.find(KeyOf(character));
  return found == looks_.end() ? nullptr : found->second.appearance;
}

Status AssetStore::Put(const std::shared_ptr<const Character>& character,
                       std::shared_ptr<const Appearance> appearance) {
  std::unique_lock lock(change_mutex_);
  const std::shared_ptr<const Library> before = library();
  const auto old = before->find(character->name());
  if (old == before->end()) {
    if (before->size() >= kMaxAssets) {
      return OverLimit("a daemon holds at most {} assets", kMaxAssets);
    }
  } else if (!appearance && &old->second->skeleton() == &character->skeleton()) {
    appearance = AppearanceOf(*old->second);
  }
  Tidy();
  {
    const std::scoped_lock reading(mutex_);
    const size_t cost = ledger_.CostOf(*character, appearance);
    if (cost != 0) POSED_TRY(CheckRoom("asset " + Quoted(character->name()), cost));
  }
  if (keeper_ != nullptr) POSED_TRY(keeper_->Keep(*character, appearance));
  Enter(character, std::move(appearance));
  Spread(std::move(lock));
  return {};
}

Status AssetStore::Remove(std::string_view name) {
  std::unique_lock lock(change_mutex_);
  const std::string found = POSED_TRY(Find(name))->name();
  if (keeper_ != nullptr) POSED_TRY(keeper_->Discard(found));
  Erase(found);
  Spread(std::move(lock));
  return {};
}

void AssetStore::Adopt(const std::shared_ptr<const Character>& character,
                       std::shared_ptr<const Appearance> appearance) {
  const std::scoped_lock lock(change_mutex_);
  Enter(character, std::move(appearance));
}

void AssetStore::Forget(const std::string& name) {
  const std::scoped_lock lock(change_mutex_);
  if (library()->contains(name)) Erase(name);
}

void AssetStore::Enter(const std::shared_ptr<const Character>& character,
                       std::shared_ptr<const Appearance> appearance) {
  Library library = *this->library();
  library[character->name()] = character;
  Remember(character, appearance);
  {
    const std::scoped_lock reading(mutex_);
    looks_[KeyOf(*character)] = {character->skeleton().weak_from_this(), std::move(appearance)};
  }
  Publish(std::move(library));
  spdlog::info("asset {} is at version {:016x}: {} joints, {} clips", Quoted(character->name()),
               character->version(), character->skeleton().joint_count(),
               character->animations().size());
}

void AssetStore::Erase(const std::string& name) {
  Library library = *this->library();
  library.erase(name);
  Publish(std::move(library));
  spdlog::info("asset {} is deleted", Quoted(name));
}

void AssetStore::Spread(std::unique_lock<std::mutex> changing) {
  AssetKeeper* keeper = keeper_;
  changing.unlock();
  if (keeper != nullptr) keeper->Spread();
}

void AssetStore::KeepIn(AssetKeeper& keeper) {
  const std::scoped_lock lock(change_mutex_);
  keeper_ = &keeper;
}

AssetSupply AssetStore::AtHand() {
  const auto baked = std::make_shared<std::atomic<bool>>(false);
  const auto on_baked = [this, baked](const auto& character) {
    *baked = true;
    Remember(character, nullptr);
  };
  const auto check_room = [this, baked] {
    const std::scoped_lock lock(mutex_);
    return *baked ? CheckRoom("the recording", 0) : Status();
  };
  return {{library(), on_baked}, check_room};
}

size_t AssetStore::bytes() const {
  const std::scoped_lock lock(mutex_);
  return ledger_.bytes();
}

void AssetStore::LimitBytes(size_t most) {
  const std::scoped_lock lock(mutex_);
  max_bytes_ = most;
}

// Wants the lock.
Status AssetStore::CheckRoom(std::string_view what, size_t more) const {
  const size_t all = ledger_.bytes() + more;
  if (all <= max_bytes_) return {};
  counters.NoteRefusal(Counters::Limit::kAssetMemory);
  const auto mib = [](size_t size) { return static_cast<double>(size) / (1 << 20); };
  return OverLimit(
      "with {}, assets would take {:.2f} MiB, and --max-asset-mib is {:.2f}; old versions count "
      "until nothing uses them",
      what, mib(all), mib(max_bytes_));
}

AssetStore::LookKey AssetStore::KeyOf(const Character& character) {
  return {character.name(), character.skeleton().hash()};
}

void AssetStore::Remember(const std::shared_ptr<const Character>& character,
                          const std::shared_ptr<const Appearance>& appearance) {
  const std::scoped_lock lock(mutex_);
  ledger_.Enter(*character, appearance);
  std::erase_if(versions_, [](const auto& version) { return version.second.expired(); });
  versions_.emplace(character->name(), character);
}

void AssetStore::Publish(Library library) {
  const auto next = std::make_shared<const Library>(std::move(library));
  {
    const std::scoped_lock lock(mutex_);
    library_ = next;
  }
  on_change_(next);
  Tidy();
}

void AssetStore::Tidy() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(looks_, [](const auto& look) { return look.second.skeleton.expired(); });
}

}  // namespace posed

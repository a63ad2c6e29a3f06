#include "server/store/asset_store.h"

#include <spdlog/spdlog.h>

#include "engine/core/text.h"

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
  const std::scoped_lock lock(change_mutex_);
  Library library = *this->library();
  std::shared_ptr<const Character>& entry = library[character->name()];
  if (!appearance && entry && &entry->skeleton() == &character->skeleton()) {
    appearance = AppearanceOf(*entry);
  }
  entry = character;
  if (library.size() > kMaxAssets) return OverLimit("a daemon holds at most {} assets", kMaxAssets);
  if (keeper_ != nullptr) POSED_TRY(keeper_->Keep(*character, appearance));
  {
    const std::scoped_lock reading(mutex_);
    looks_[KeyOf(*character)] = {character->skeleton().weak_from_this(), std::move(appearance)};
  }
  Remember(character);
  Publish(std::move(library));
  spdlog::info("asset {} is at version {:016x}: {} joints, {} clips", Quoted(character->name()),
               character->version(), character->skeleton().joint_count(),
               character->animations().size());
  return {};
}

Status AssetStore::Remove(std::string_view name) {
  const std::scoped_lock lock(change_mutex_);
  Library library = *this->library();
  library.erase(POSED_TRY(FindCharacter(library, name))->name());
  if (keeper_ != nullptr) POSED_TRY(keeper_->Discard(std::string(name)));
  Publish(std::move(library));
  spdlog::info("asset {} is deleted", Quoted(name));
  return {};
}

void AssetStore::KeepIn(AssetKeeper& keeper) {
  const std::scoped_lock lock(change_mutex_);
  keeper_ = &keeper;
}

record::AssetsAtHand AssetStore::AtHand() {
  return {library(), [this](const auto& character) { Remember(character); }};
}

AssetStore::LookKey AssetStore::KeyOf(const Character& character) {
  return {character.name(), character.skeleton().hash()};
}

void AssetStore::Remember(const std::shared_ptr<const Character>& character) {
  const std::scoped_lock lock(mutex_);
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
  const std::scoped_lock lock(mutex_);
  std::erase_if(looks_, [](const auto& look) { return look.second.skeleton.expired(); });
}

}  // namespace posed

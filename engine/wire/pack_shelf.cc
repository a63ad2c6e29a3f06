#include "engine/wire/pack_shelf.h"

#include "engine/asset/baked_clip.h"
#include "engine/asset/skeleton.h"

namespace posed::wire {

template <typename Share>
void PackShelf::Keep(uint64_t hash, Share share) {
  std::atomic<uint64_t>& recent = recent_[hash % recent_.size()];
  if (recent.load() == hash) return;
  auto shared = share();
  if (shared == nullptr) return;  // Nobody owns it in a way that can be shared.
  const std::scoped_lock lock(mutex_);
  entries_.try_emplace(hash, Entry{std::move(shared)}).first->second.kept = true;
  recent.store(hash);
}

void PackShelf::Keep(const Recipe& recipe) {
  Keep(recipe.skeleton->hash(), [&] { return recipe.skeleton->shared_from_this(); });
  for (const Sample& sample : recipe.samples) {
    Keep(sample.clip->hash, [&] { return sample.clip->self.lock(); });
  }
}

void PackShelf::Sweep() {
  const std::scoped_lock lock(mutex_);
  for (std::atomic<uint64_t>& recent : recent_) recent.store(0);
  std::erase_if(entries_, [](const auto& entry) { return !entry.second.kept; });
  for (auto& [hash, entry] : entries_) entry.kept = false;
}

Result<std::vector<uint8_t>> PackShelf::Find(uint64_t hash) const {
  std::unique_lock lock(mutex_);
  const auto found = entries_.find(hash);
  if (found == entries_.end()) return NotFound("no recent recipe names the pack {:016x}", hash);
  const Packed packed = found->second.packed;
  lock.unlock();
  return std::visit([](const auto& asset) { return Pack(*asset); }, packed);
}

size_t PackShelf::size() const {
  const std::scoped_lock lock(mutex_);
  return entries_.size();
}

}  // namespace posed::wire

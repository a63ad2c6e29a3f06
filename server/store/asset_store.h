#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "engine/asset/appearance.h"
#include "server/host/world_seed.h"
#include "server/store/asset_ledger.h"

namespace posed {

// Where assets are stored. It gets one call at a time.
class AssetKeeper {
 public:
  virtual ~AssetKeeper() = default;
  // `appearance` may be null.
  virtual Status Keep(const Character& character,
                      const std::shared_ptr<const Appearance>& appearance) = 0;
  virtual Status Discard(const std::string& name) = 0;
  // After each of those, once the change is in force here. It may call Adopt and Forget.
  virtual void Spread() {}
};

// The daemon's assets. Any thread may use it.
class AssetStore {
 public:
  static constexpr size_t kMaxAssets = 10'000;

  using Listener = std::function<void(const std::shared_ptr<const Library>&)>;

  // `on_change` is told of each new library, in order, before the change returns.
  explicit AssetStore(Listener on_change) : on_change_(std::move(on_change)) {}

  std::shared_ptr<const Library> library() const;

  Result<std::shared_ptr<const Character>> Find(std::string_view name) const;

  // A version that has been replaced is found for as long as something still uses it.
  Result<std::shared_ptr<const Character>> Find(std::string_view name, uint64_t version) const;

  // That of the last asset to be put with the same name and an equal skeleton, or null. So an old
  // version has one, and so has an asset out of a recording.
  std::shared_ptr<const Appearance> AppearanceOf(const Character& character) const;

  // Adds it, or replaces its namesake. An edit of that keeps its appearance, and needs none here.
  Status Put(const std::shared_ptr<const Character>& character,
             std::shared_ptr<const Appearance> appearance = nullptr);

  Status Remove(std::string_view name);

  // The same two for a change that the keeper has already, and so one that no limit refuses.
  void Adopt(const std::shared_ptr<const Character>& character,
             std::shared_ptr<const Appearance> appearance);
  void Forget(const std::string& name);

  // From now on a change is made only once `keeper` has stored it.
  void KeepIn(AssetKeeper& keeper);

  // For reading a recording, whose own assets can then be found by their versions.
  AssetSupply AtHand();

  // With old versions that are still in use, and the assets of recordings.
  size_t bytes() const;

  // From now on a change that adds memory must fit. What is there already stays.
  void LimitBytes(size_t most);

  // Lets go of the meshes of assets that are gone.
  void Tidy();

 private:
  struct Look {
    std::weak_ptr<const Skeleton> skeleton;  // Which the edits of an asset share.
    std::shared_ptr<const Appearance> appearance;
  };
  using LookKey = std::pair<std::string, uint64_t>;  // An asset's name, and its skeleton's hash.

  static LookKey KeyOf(const Character& character);
  Status CheckRoom(std::string_view what, size_t more) const;
  void Remember(const std::shared_ptr<const Character>& character,
                const std::shared_ptr<const Appearance>& appearance);
  void Enter(const std::shared_ptr<const Character>& character,
             std::shared_ptr<const Appearance> appearance);
  void Erase(const std::string& name);
  void Spread(std::unique_lock<std::mutex> changing);
  void Publish(Library library);

  const Listener on_change_;
  std::mutex change_mutex_;  // Held while the disk works, so that readers are not kept waiting.
  AssetKeeper* keeper_ = nullptr;
  mutable std::mutex mutex_;
  std::shared_ptr<const Library> library_ = std::make_shared<Library>();
  std::multimap<std::string, std::weak_ptr<const Character>, std::less<>> versions_;
  std::map<LookKey, Look> looks_;
  AssetLedger ledger_;
  size_t max_bytes_ = SIZE_MAX;
};

}  // namespace posed

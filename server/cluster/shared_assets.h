#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "server/cluster/asset_shelf.h"
#include "server/cluster/membership.h"
#include "server/cluster/peers.h"
#include "server/store/asset_store.h"

namespace posed {

// Keeps a daemon's assets the same as its cluster's. Like every other change to them, its work is
// done on the loader's thread.
class SharedAssets final : public AssetKeeper {
 public:
  struct Parts {
    Etcd& etcd;
    const Membership& membership;
    Peers& peers;
    AssetStore& assets;
    ThreadPool& loader;
    const record::DataFolder* folder;  // May be null.
  };

  explicit SharedAssets(Parts parts);

  // Offers the assets that the daemon has started with, takes the cluster's, and from then on
  // shares every change. The loader is not yet in use.
  Status Start();

  // Any thread may call these three.
  void NoteChange(Revision revision);  // Of the roll.
  void WhenCaughtUp(Task done);        // With all that etcd has now.
  void Stop() { stopped_ = true; }

  Status Keep(const Character& character,
              const std::shared_ptr<const Appearance>& appearance) override;
  Status Discard(const std::string& name) override;
  void Spread() override;

 private:
  struct Known {
    Revision revision = 0;
    AssetShelf::Version version{};
  };
  using Versions = std::map<std::string, Known>;

  Result<Versions> List();
  Status CatchUp(bool starting = false);
  void CatchUpOrWarn();
  Status Take(const std::string& name, const Known& next);
  Status Offer(const Character& character, const Appearance* appearance, bool built_in);
  Status Change(const std::string& name, AssetShelf::Version version, std::string_view bytes);
  Status Bury(const std::string& name, Revision tombstone);

  const Parts parts_;
  const std::unique_ptr<AssetShelf> shelf_;
  std::atomic<bool> stopped_ = false;
  std::atomic<Revision> noted_ = 0;

  std::mutex mutex_;
  std::vector<Task> waiting_;

  // The loader's own.
  Versions known_;
  Revision last_change_ = 0;
};

}  // namespace posed

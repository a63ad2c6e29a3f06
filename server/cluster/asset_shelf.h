#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "engine/record/data_folder.h"
#include "server/cluster/etcd.h"
#include "server/cluster/peer.pb.h"

namespace posed {

// Where the bytes of a cluster's assets lie. A change is staged, and then one transaction in etcd
// decides whether it is made.
class AssetShelf {
 public:
  using Version = peer::v1::AssetVersion;

  static std::unique_ptr<AssetShelf> InFolder(record::DataFolder folder);
  static std::unique_ptr<AssetShelf> InEtcd(Etcd& etcd);

  virtual ~AssetShelf() = default;

  // A deletion has no bytes.
  virtual Status Stage(const std::string& name, const Version& version, std::string_view bytes) = 0;

  // For a version that etcd has taken. Anyone may call it, at any time and more than once, and
  // someone must before the next version is offered.
  virtual Status Settle(const std::string& name, const Version& version) = 0;

  // For one that etcd has refused, or that has been settled and replaced.
  virtual void Drop(const std::string& name, const Version& version) = 0;

  // Of an asset that it has, and that etcd has forgotten.
  virtual Version Recall(const std::string& /*name*/) { return {}; }

  // Removes what has been staged long ago. All that etcd has taken must be settled.
  virtual void Sweep() {}

  // A settled version, or a later one.
  virtual Result<std::string> Read(const std::string& name, const Version& version) = 0;
};

}  // namespace posed

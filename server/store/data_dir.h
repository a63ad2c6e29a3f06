#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>

#include "engine/record/parts.h"
#include "server/host/world_registry.h"
#include "server/store/asset_store.h"
#include "server/store/disk_journal.h"
#include "server/store/file.h"

namespace posed {

// The folder where a daemon's assets and worlds outlive it. One daemon has it at a time, or else
// the daemons of one cluster, which keep their assets there by themselves.
class DataDir final : public Storage, public AssetKeeper {
 public:
  // Makes it, if it is not there.
  static Result<std::unique_ptr<DataDir>> Open(const std::filesystem::path& root,
                                               const DiskSettings& settings, bool shared = false);

  const record::DataFolder& folder() const { return folder_; }

  // Brings back all that is stored, and from then on stores every change to `assets`. If anything
  // is damaged or too new it fails, having changed nothing in the folder.
  Status Recover(AssetStore& assets, WorldRegistry& worlds);

  // In a cluster: shuts a world's earlier owners out, and brings it back. Nothing if it has no
  // file.
  Result<std::optional<WorldSeed>> TakeOver(const std::string& name, const Tenure& tenure,
                                            const record::AssetsAtHand& assets) const;

  Time checkpoint_interval() const override { return settings_.checkpoint_interval; }
  std::shared_ptr<Journal> Begin(record::Header header, const Tenure& tenure, bool continues,
                                 Journal::Listener listener) override;
  void Remove(const std::string& name, const Tenure& tenure,
              std::function<void(Status)> done) override;

  Status Keep(const Character& character,
              const std::shared_ptr<const Appearance>& appearance) override;
  Status Discard(const std::string& name) override;

 private:
  // What has been written to an asset's file since it was last written whole.
  struct AssetFile {
    record::PartWriter parts;
    uint64_t whole_bytes = 0;
    std::weak_ptr<const Appearance> appearance;  // The last that was written,
    record::PartId appearance_id{};              // and its part.

    // Appends to `bytes` what the file lacks.
    Status Add(const Character& character, const std::shared_ptr<const Appearance>& look,
               std::string& bytes);
  };

  // A name always has the same thread, which keeps a world's removal ahead of its successor.
  struct Lane {
    ThreadPool thread{1};
  };

  DataDir(record::DataFolder folder, const DiskSettings& settings, File lock)
      : folder_(std::move(folder)), settings_(settings), lock_(std::move(lock)) {}

  ThreadPool& ThreadOf(const std::string& world);
  Status Append(const Character& character, const std::shared_ptr<const Appearance>& appearance,
                AssetFile& known);

  const record::DataFolder folder_;
  const DiskSettings settings_;
  const File lock_;
  std::map<std::string, AssetFile> asset_files_;
  std::array<Lane, 4> lanes_;
};

}  // namespace posed

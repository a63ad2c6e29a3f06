#include "server/cluster/asset_shelf.h"

#include <fstream>

#include "engine/core/hash.h"
#include "engine/record/block.h"
#include "server/cluster/keys.h"
#include "server/store/file.h"

namespace posed {
namespace {

// It leaves the folder as a daemon on its own would. Settling is a rename from or into the staged
// path, which is gone afterwards, so a daemon that was paused cannot undo a later change.
class FolderShelf final : public AssetShelf {
 public:
  explicit FolderShelf(record::DataFolder folder) : folder_(std::move(folder)) {}

  Status Stage(const std::string& name, const Version& version, std::string_view bytes) override {
    if (version.deleted()) return MakeFolder(Staged(name, version));
    if (version.built_in()) POSED_TRY(File::Publish(BuiltInMark(name), Fingerprint(bytes)));
    POSED_TRY(File::Publish(Staged(name, version), bytes));
    return {};
  }

  Status Settle(const std::string& name, const Version& version) override {
    if (!version.deleted()) return MoveIfThere(Staged(name, version), folder_.AssetFile(name));
    POSED_TRY(MoveIfThere(folder_.AssetFile(name), Staged(name, version) / "gone"));
    return RemoveAtOnce(Staged(name, version));
  }

  void Drop(const std::string& name, const Version& version) override {
    static_cast<void>(RemoveAtOnce(Staged(name, version)));
  }

  Result<std::string> Read(const std::string& name, const Version& /*version*/) override {
    return POSED_TRY(record::ReadStoredFile(folder_.AssetFile(name))).bytes;
  }

  Version Recall(const std::string& name) override {
    std::string marked;
    Version version;
    if (std::ifstream(BuiltInMark(name)) >> marked) {
      version.set_built_in(Fingerprint(Read(name, version).value_or("")) == marked);
    }
    return version;
  }

  void Sweep() override {
    SweepOld(folder_.assets(), [](const std::string& name) { return name.ends_with(".staged"); });
  }

 private:
  static std::string Fingerprint(std::string_view bytes) {
    return fmt::format("{:016x}", Hasher().AddText(bytes).value());
  }

  // It has the fingerprint of the last version that came from --assets or --demo.
  std::filesystem::path BuiltInMark(const std::string& name) const {
    return folder_.assets() / fmt::format(".{}.built-in", name);
  }

  std::filesystem::path Staged(const std::string& name, const Version& version) const {
    return folder_.assets() / fmt::format(".{}.{:016x}.staged", name, version.parcel());
  }

  const record::DataFolder folder_;
};

class EtcdShelf final : public AssetShelf {
 public:
  explicit EtcdShelf(Etcd& etcd) : etcd_(etcd) {}

  Status Stage(const std::string& name, const Version& version, std::string_view bytes) override {
    POSED_TRY(CheckCount(bytes.size(), "bytes of an asset in a cluster with no --data-dir",
                         kMaxAssetBytes));
    for (size_t offset = 0; offset < bytes.size(); offset += kValueBytes) {
      const Etcd::Entry piece{fmt::format("{}{:010}", Folder(name, version), offset),
                              std::string(bytes.substr(offset, kValueBytes))};
      POSED_TRY(etcd_.Commit({.put = {piece}}));
    }
    return {};
  }

  Status Settle(const std::string& /*name*/, const Version& /*version*/) override { return {}; }

  void Drop(const std::string& name, const Version& version) override {
    static_cast<void>(etcd_.Commit({.erase = {Folder(name, version)}}));
  }

  Result<std::string> Read(const std::string& name, const Version& version) override {
    std::string bytes;
    for (const Etcd::Entry& piece : POSED_TRY(etcd_.List(Folder(name, version))).entries) {
      bytes += piece.value;
    }
    if (bytes.empty()) return NotFound("its bytes are not in etcd");
    bytes.resize(POSED_TRY(record::CheckBlocks(bytes)));
    return bytes;
  }

 private:
  static constexpr size_t kValueBytes = 1 << 20;  // etcd takes a request of 1.5 MiB.
  static constexpr size_t kMaxAssetBytes = 32 << 20;

  static std::string Folder(const std::string& name, const Version& version) {
    return fmt::format("{}{}/{:016x}/", keys::kParcels, name, version.parcel());
  }

  Etcd& etcd_;
};

}  // namespace

std::unique_ptr<AssetShelf> AssetShelf::InFolder(record::DataFolder folder) {
  return std::make_unique<FolderShelf>(std::move(folder));
}

std::unique_ptr<AssetShelf> AssetShelf::InEtcd(Etcd& etcd) {
  return std::make_unique<EtcdShelf>(etcd);
}

}  // namespace posed

#include "server/store/data_dir.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include "engine/core/text.h"
#include "engine/record/asset_file.h"
#include "server/store/fence.h"

namespace posed {
namespace {

namespace fs = std::filesystem;

// A file, and how much of it is whole.
using Ending = std::pair<fs::path, uint64_t>;

// What a killed process wrote may not have reached the disk yet, and what comes next rests on it.
Status Secure(const Ending& ending) {
  File file = POSED_TRY(File::Open(ending.first, O_WRONLY));
  if (file.size() > ending.second) POSED_TRY(file.Truncate(ending.second));
  return file.Sync();
}

Result<Ending> RecoverAsset(const record::DataFolder& folder, const std::string& name,
                            AssetStore& assets) {
  const record::StoredFile file = POSED_TRY(record::ReadStoredFile(folder.AssetFile(name)));
  const std::string place = Printable(file.path.string());
  const auto character = POSED_TRY(Within(place, record::ReadAsset(file.bytes)));
  if (character->name() != name) {
    return Invalid("{}: it holds asset {}; give it that name", place, Quoted(character->name()));
  }
  auto appearance =
      POSED_TRY(Within(place, record::ReadAppearance(file.bytes, character->skeleton())));
  if (file.torn_bytes > 0) spdlog::warn("{}", file.TornWarning());
  POSED_TRY(assets.Put(character, std::move(appearance)));
  return Ending{file.path, file.bytes.size()};
}

Result<WorldSeed> ReviveStored(const record::DataFolder::StoredWorld& stored,
                               const std::string& name, const record::AssetsAtHand& assets) {
  const std::string place = Printable(stored.last_file.parent_path().string());
  WorldSeed seed = POSED_TRY(Within(place, RecoveredWorld(stored.recording, name, assets)));
  for (const std::string& warning : stored.warnings) spdlog::warn("{}", warning);
  for (const std::string& warning : seed.warnings) spdlog::warn("{}: {}", place, warning);
  return seed;
}

}  // namespace

Result<std::unique_ptr<DataDir>> DataDir::Open(const fs::path& root, const DiskSettings& settings,
                                               bool shared) {
  POSED_TRY(MakeFolder(root));
  File lock = POSED_TRY(File::Open(root / "lock", O_RDWR | O_CREAT));
  if (!POSED_TRY(lock.TryLock(shared))) {
    return Fail(ErrorCode::kWrongState, "another daemon is using the data folder {}",
                Printable(root.string()));
  }
  record::DataFolder folder(root);
  POSED_TRY(MakeFolder(folder.assets()));
  POSED_TRY(MakeFolder(folder.worlds()));
  return std::unique_ptr<DataDir>(new DataDir(std::move(folder), settings, std::move(lock)));
}

Status DataDir::Recover(AssetStore& assets, WorldRegistry& worlds) {
  std::vector<Ending> endings;
  for (const std::string& name : POSED_TRY(folder_.ListAssets())) {
    endings.push_back(POSED_TRY(RecoverAsset(folder_, name, assets)));
  }
  std::vector<WorldSeed> seeds;
  for (const std::string& name : POSED_TRY(folder_.ListWorlds())) {
    const auto stored = POSED_TRY(folder_.ReadWorld(name, kRecoveredEvents));
    const std::string place = Printable((folder_.worlds() / name).string());
    if (worlds.Find(name)) {
      return Fail(
          ErrorCode::kAlreadyExists,
          "{}: the demo's world has the same name; start without --demo, or rename that folder",
          place);
    }
    seeds.push_back(POSED_TRY(ReviveStored(stored, name, assets.AtHand())));
    endings.emplace_back(stored.last_file, stored.whole_bytes);
  }

  for (const Ending& ending : endings) POSED_TRY(Secure(ending));
  SweepLeftovers(folder_.assets());
  SweepLeftovers(folder_.worlds());
  assets.KeepIn(*this);
  for (WorldSeed& seed : seeds) {
    SweepLeftovers(folder_.worlds() / seed.settings.name);
    POSED_TRY(worlds.Add(std::move(seed)));
  }
  return {};
}

Result<std::optional<WorldSeed>> DataDir::TakeOver(const std::string& name, const Tenure& tenure,
                                                   const record::AssetsAtHand& assets) const {
  const Fence fence(folder_, name, tenure);
  POSED_TRY(fence.Erect());
  if (POSED_TRY(folder_.ListSegments(name)).empty()) return std::nullopt;
  const auto stored = POSED_TRY(folder_.ReadWorld(name, kRecoveredEvents));
  WorldSeed seed = POSED_TRY(ReviveStored(stored, name, assets));
  seed.tenure = tenure;
  // The last owner may still have the last file open, so a copy of what was read takes its place.
  const std::string_view all = stored.recording->bytes();
  POSED_TRY(fence.Publish(stored.last_file, all.substr(all.size() - stored.whole_bytes)));
  return seed;
}

ThreadPool& DataDir::ThreadOf(const std::string& world) {
  return lanes_[std::hash<std::string>()(world) % lanes_.size()].thread;
}

std::shared_ptr<Journal> DataDir::Begin(record::Header header, const Tenure& tenure, bool continues,
                                        Journal::Listener listener) {
  ThreadPool& thread = ThreadOf(header.name);
  return BeginDiskJournal(thread, folder_, settings_, std::move(header), tenure, continues,
                          std::move(listener));
}

void DataDir::Remove(const std::string& name, const Tenure& tenure,
                     std::function<void(Status)> done) {
  ThreadOf(name).Post([=, this, done = std::move(done)] {
    done(Fence(folder_, name, tenure).Remove(folder_.worlds() / name));
  });
}

Status DataDir::Keep(const Character& character,
                     const std::shared_ptr<const Appearance>& appearance) {
  const Status kept = Append(character, appearance, asset_files_[character.name()]);
  if (!kept) asset_files_.erase(character.name());  // Its writer has parts that the file lacks.
  return Within(fmt::format("asset {} is not changed", Quoted(character.name())), kept);
}

Status DataDir::AssetFile::Add(const Character& character,
                               const std::shared_ptr<const Appearance>& look, std::string& bytes) {
  if (!look) return record::AppendAsset(character, parts, bytes);
  if (look != appearance.lock()) {
    appearance_id = POSED_TRY(record::AppendAppearance(*look, bytes));
    appearance = look;
  }
  return record::AppendAsset(character, parts, bytes, appearance_id);
}

// Old versions pile up in a file until they take as much room as the asset did.
Status DataDir::Append(const Character& character,
                       const std::shared_ptr<const Appearance>& appearance, AssetFile& known) {
  const fs::path path = folder_.AssetFile(character.name());
  std::string bytes;
  if (known.whole_bytes > 0) {
    File file = POSED_TRY(File::Open(path, O_WRONLY));
    POSED_TRY(known.Add(character, appearance, bytes));
    if (file.size() + bytes.size() <= 2 * known.whole_bytes) {
      return file.Append(bytes, settings_.sync);
    }
    known = {};
    bytes.clear();
  }
  POSED_TRY(known.Add(character, appearance, bytes));
  known.whole_bytes = POSED_TRY(File::Publish(path, bytes)).size();
  return {};
}

Status DataDir::Discard(const std::string& name) {
  asset_files_.erase(name);
  return RemoveAtOnce(folder_.AssetFile(name));
}

}  // namespace posed

#include "server/store/asset_loader.h"

#include <algorithm>
#include <chrono>
#include <set>
#include <vector>

#include <spdlog/spdlog.h>

#include "engine/core/text.h"
#include "engine/format/character.h"
#include "engine/format/detect.h"
#include "engine/format/mesh_import.h"

namespace posed {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds kProgressInterval{500};

Result<std::set<fs::path>> ListImportable(const fs::path& folder) {
  std::set<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator it(folder, error), end; !error && it != end;
       it.increment(error)) {
    if (it->path().filename().string().starts_with('.')) {
      it.disable_recursion_pending();
    } else if (std::error_code ignored; IsImportable(it->path()) && !it->is_directory(ignored)) {
      files.insert(it->path());
    }
  }
  if (error) return Invalid("cannot read {}: {}", Quoted(folder.string()), error.message());
  return files;
}

fs::path Canonical(const fs::path& file) {
  std::error_code ignored;
  return fs::weakly_canonical(file, ignored);
}

// `used` gains the files that this one names.
Status LoadFile(AssetStore& store, const fs::path& file, std::set<fs::path>& used) {
  const FileSet files = POSED_TRY(ReadFileSet(file));
  if (character::IsOtherYaml(files)) {
    spdlog::info("{} is passed over: it is not a character file, having no 'skeleton' or 'nodes'",
                 Quoted(file.string()));
    return {};
  }
  for (const auto& [path, bytes] : files.files) {
    if (path != files.main) used.insert(Canonical(file.parent_path() / path));
  }
  const std::string name = MakeName(file.stem().string());
  if (store.library()->contains(name)) {
    return Fail(ErrorCode::kAlreadyExists, "the name {} is taken; rename the file", Quoted(name));
  }
  POSED_TRY(LoadAsset(store, name, files, {}));
  return {};
}

// Null if the files have no meshes.
Result<std::shared_ptr<const Appearance>> LoadAppearance(const FileSet& files,
                                                         const ImportOptions& options,
                                                         LoadedAsset& asset) {
  const auto meshes = POSED_TRY(ImportMeshes(
      files, options, asset.character->skeleton().shared_from_this(), asset.mesh_warnings));
  if (meshes.empty()) return nullptr;
  return std::make_shared<const Appearance>(
      POSED_TRY(Within(Printable(files.main), MakeAppearance(meshes))));
}

bool IsYaml(const fs::path& file) {
  return format::KindByExtension(file.native()) == format::Kind::kCharacter;
}

}  // namespace

Character::Progress LogProgress(std::string_view asset) {
  using Clock = std::chrono::steady_clock;
  return [asset = Quoted(asset), last = Clock::now()](std::string_view task, double part) mutable {
    if (Clock::now() - last < kProgressInterval) return;
    last = Clock::now();
    spdlog::info("asset {}: preparing {}, {:.0f}% done", asset, task, 100 * part);
  };
}

Result<LoadedAsset> LoadAsset(AssetStore& store, const std::string& name, const FileSet& files,
                              const ImportOptions& options) {
  SourceAsset source = POSED_TRY(Import(files, options));
  LoadedAsset loaded{POSED_TRY(Character::Create(name, std::move(source), LogProgress(name)))};
  const auto appearance = LoadAppearance(files, options, loaded);
  if (!appearance) {
    loaded.mesh_warnings.push_back(appearance.error().message + "; the meshes are left out");
  }
  POSED_TRY(store.Put(loaded.character, appearance.value_or(nullptr)));
  for (const auto& warnings : {loaded.character->warnings(), loaded.mesh_warnings}) {
    for (const std::string& warning : warnings) {
      spdlog::warn("asset {}: {}", Quoted(name), Printable(warning));
    }
  }
  return loaded;
}

Status LoadFolder(AssetStore& store, const fs::path& folder) {
  const std::set<fs::path> files = POSED_TRY(ListImportable(folder));
  if (files.empty()) spdlog::warn("{} holds no file that can be imported", Quoted(folder.string()));
  std::vector<fs::path> order(files.begin(), files.end());
  std::ranges::stable_partition(order, IsYaml);
  std::set<fs::path> used;
  for (const fs::path& file : order) {
    if (!IsYaml(file) && used.contains(Canonical(file))) continue;
    if (const Status loaded = LoadFile(store, file, used); !loaded) {
      spdlog::error("{} is left out: {}", Quoted(file.string()), Printable(loaded.error().message));
    }
  }
  return {};
}

}  // namespace posed

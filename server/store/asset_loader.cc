#include "server/store/asset_loader.h"

#include <algorithm>
#include <chrono>
#include <set>
#include <vector>

#include <spdlog/spdlog.h>

#include "engine/core/text.h"
#include "engine/format/character.h"
#include "engine/format/detect.h"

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

Result<std::shared_ptr<const Character>> LoadAsset(AssetStore& store, const std::string& name,
                                                   const FileSet& files,
                                                   const ImportOptions& options) {
  SourceAsset source = POSED_TRY(Import(files, options));
  auto character = POSED_TRY(Character::Create(name, std::move(source), LogProgress(name)));
  POSED_TRY(store.Put(character));
  for (const std::string& warning : character->warnings()) {
    spdlog::warn("asset {}: {}", Quoted(character->name()), Printable(warning));
  }
  return character;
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

#include "server/store/asset_loader.h"

#include <set>

#include <spdlog/spdlog.h>

#include "engine/core/text.h"

namespace posed {
namespace {

namespace fs = std::filesystem;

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

Status LoadFile(AssetStore& store, const fs::path& file) {
  const std::string name = MakeName(file.stem().string());
  if (store.library()->contains(name)) {
    return Fail(ErrorCode::kAlreadyExists, "the name {} is taken; rename the file", Quoted(name));
  }
  POSED_TRY(LoadAsset(store, name, POSED_TRY(ReadFileSet(file)), {}));
  return {};
}

}  // namespace

Result<std::shared_ptr<const Character>> LoadAsset(AssetStore& store, std::string name,
                                                   const FileSet& files,
                                                   const ImportOptions& options) {
  auto character = POSED_TRY(Character::Create(std::move(name), POSED_TRY(Import(files, options))));
  POSED_TRY(store.Put(character));
  for (const std::string& warning : character->warnings()) {
    spdlog::warn("asset {}: {}", Quoted(character->name()), Printable(warning));
  }
  return character;
}

Status LoadFolder(AssetStore& store, const fs::path& folder) {
  const std::set<fs::path> files = POSED_TRY(ListImportable(folder));
  if (files.empty()) spdlog::warn("{} holds no file that can be imported", Quoted(folder.string()));
  for (const fs::path& file : files) {
    if (const Status loaded = LoadFile(store, file); !loaded) {
      spdlog::error("{} is left out: {}", Quoted(file.string()), Printable(loaded.error().message));
    }
  }
  return {};
}

}  // namespace posed

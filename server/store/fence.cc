#include "server/store/fence.h"

#include <vector>

#include "engine/core/text.h"

namespace posed {

namespace fs = std::filesystem;

// No name has an '@' in it.
Fence::Fence(const record::DataFolder& data, std::string world, const Tenure& tenure)
    : world_(std::move(world)), tenure_(tenure) {
  if (tenure.epoch == 0) return;
  folder_ = Yard(data) / fmt::format("{}@{}-{:x}", world_, tenure.epoch, tenure.nonce);
}

fs::path Fence::Yard(const record::DataFolder& data) { return data.root() / "fences"; }

Status Fence::Erect() const {
  POSED_TRY(MakeFolder(folder_));
  std::vector<fs::path> others;
  std::error_code error;
  for (fs::directory_iterator it(folder_.parent_path(), error); !error && it != end(it);
       it.increment(error)) {
    const fs::path& path = it->path();
    if (path != folder_ && path.filename().string().starts_with(world_ + '@')) {
      others.push_back(path);
    }
  }
  if (error) {
    return Fail(ErrorCode::kUnavailable, "cannot list {}: {}",
                Printable(folder_.parent_path().string()), error.message());
  }
  // If it still holds, none of those is a later owner's, and a later owner will find this one.
  POSED_TRY(tenure_.Check());
  for (const fs::path& other : others) POSED_TRY(Remove(other));
  return {};
}

void Fence::Dismantle() const {
  std::error_code ignored;  // The next owner removes what is left.
  if (!folder_.empty()) fs::remove_all(folder_, ignored);
}

Status Fence::Check() const {
  std::error_code ignored;
  if (folder_.empty() || fs::exists(folder_, ignored)) return {};
  return Fail(ErrorCode::kUnavailable, "another daemon has taken over the files of world {}",
              Quoted(world_));
}

Result<File> Fence::Publish(const fs::path& path, std::string_view bytes) const {
  POSED_TRY(Check());
  Result<File> file = File::Publish(path, bytes, folder_);
  if (!file) POSED_TRY(Check());
  return file;
}

Status Fence::Remove(const fs::path& path) const {
  Status removed = RemoveAtOnce(path, folder_);
  POSED_TRY(Check());
  return removed;
}

}  // namespace posed

#include "server/rpc/upload.h"

#include "engine/asset/limits.h"
#include "engine/core/text.h"

namespace posed {

Status Upload::Add(const v1::UploadAssetRequest& message) {
  if (name_.empty()) {
    POSED_TRY(CheckName("asset", message.name()));
    name_ = message.name();
    files_.main = message.main_file();
    if (message.has_scale()) options_.scale = message.scale();
  }
  if (!message.file().empty()) {
    POSED_TRY(CheckRelativePath(message.file()));
    current_file_ = &files_.files[message.file()];
    if (files_.files.size() > limits::kAssetFiles) {
      return OverLimit("an asset has at most {} files", limits::kAssetFiles);
    }
    if (files_.main.empty()) files_.main = message.file();
  }
  if (message.data().empty()) return {};
  if (current_file_ == nullptr) return Invalid("data came before the name of its file");
  POSED_TRY(Reserve(message.data().size()));
  current_file_->append(message.data());
  return {};
}

Status Upload::Reserve(size_t bytes) {
  bytes_ += bytes;
  const size_t held = held_bytes_ += bytes;
  if (bytes_ > limits::kAssetBytes) {
    return OverLimit("the files of asset {} pass the limit of {} MiB", Quoted(name_),
                     limits::kAssetBytes >> 20);
  }
  if (held > kMaxHeldBytes) {
    return OverLimit("the uploads under way pass the limit of {} MiB; try again when they are done",
                     kMaxHeldBytes >> 20);
  }
  return {};
}

Status Upload::CheckComplete() const {
  if (files_.files.empty()) return Invalid("the upload holds no file");
  return {};
}

}  // namespace posed

#pragma once

#include <atomic>
#include <string>

#include "engine/format/import.h"
#include "posed/v1/asset_service.pb.h"

namespace posed {

// Gathers the messages of one upload into files.
class Upload {
 public:
  // What all uploads under way may hold together.
  static constexpr size_t kMaxHeldBytes = size_t{2} << 30;

  explicit Upload(std::atomic<size_t>& held_bytes) : held_bytes_(held_bytes) {}
  Upload(const Upload&) = delete;
  Upload& operator=(const Upload&) = delete;
  ~Upload() { held_bytes_ -= bytes_; }

  Status Add(const v1::UploadAssetRequest& message);

  // Whether there is something to import.
  Status CheckComplete() const;

  const std::string& name() const { return name_; }
  const FileSet& files() const { return files_; }
  const ImportOptions& options() const { return options_; }

 private:
  Status Reserve(size_t bytes);

  std::atomic<size_t>& held_bytes_;
  size_t bytes_ = 0;
  std::string name_;
  ImportOptions options_;
  FileSet files_;
  std::string* current_file_ = nullptr;
};

}  // namespace posed

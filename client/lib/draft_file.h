#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

#include "client/lib/failure.h"

namespace posed::client {

// A file that is written under another name, and takes its own only once it is whole and on the
// disk. A link is followed, and stays a link. A draft that is not committed is removed.
class DraftFile {
 public:
  explicit DraftFile(std::filesystem::path name) : name_(std::move(name)) {}
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  ~DraftFile();

  Result<void> Open();
  Result<void> Append(std::string_view bytes);
  Result<void> Commit();

 private:
  Failure CannotWrite(std::error_code error) const;

  const std::filesystem::path name_;
  std::filesystem::path target_;
  std::filesystem::path draft_;  // Empty unless it exists.
  std::FILE* stream_ = nullptr;
};

}  // namespace posed::client

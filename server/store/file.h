// The system calls that storing needs. Every error names the path and the cause.

#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "engine/core/result.h"

namespace posed {

class File {
 public:
  // `flags` are those of open(2).
  static Result<File> Open(const std::filesystem::path& path, int flags);

  // Even if the power fails, `path` is then what it was or all of `bytes`.
  static Result<File> Publish(const std::filesystem::path& path, std::string_view bytes);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  uint64_t size() const { return size_; }

  // A failure takes back what it had written. With `sync` it is on the disk when this returns.
  Status Append(std::string_view bytes, bool sync);
  Result<std::string> Read(uint64_t offset, size_t count) const;
  Status Truncate(uint64_t size);
  Status Sync() const;

  // Whether this process now has it to itself, until it ends.
  Result<bool> TryLock() const;

 private:
  File(std::filesystem::path path, int descriptor)
      : path_(std::move(path)), descriptor_(descriptor) {}

  std::filesystem::path path_;
  int descriptor_ = -1;
  uint64_t size_ = 0;
};

// Each is on the disk when it returns.
Status MakeFolder(const std::filesystem::path& path);
Status RemoveAtOnce(const std::filesystem::path& path);  // A file, or a folder and all in it.

// Removes what a crash has left of a Publish or a RemoveAtOnce.
void SweepLeftovers(const std::filesystem::path& folder);

}  // namespace posed

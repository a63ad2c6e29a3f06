// The system calls that storing needs. Every error names the path and the cause.

#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "engine/core/result.h"

namespace posed {

class File {
 public:
  // `flags` are those of open(2).
  static Result<File> Open(const std::filesystem::path& path, int flags);

  // Even if the power fails, `path` is then what it was or all of `bytes`. They are first written
  // in the folder `by_way_of`, or else beside it.
  static Result<File> Publish(const std::filesystem::path& path, std::string_view bytes,
                              const std::filesystem::path& by_way_of = {});

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  uint64_t size() const { return size_; }

  // A failure takes back what it had written. With `sync` it is on the disk when this returns.
  Status Append(std::string_view bytes, bool sync);
  Result<std::string> Read(uint64_t offset, size_t count) const;
  Status Truncate(uint64_t size);
  Status Sync() const;

  // Whether this process now has it until it ends: to itself, or with others that share it.
  Result<bool> TryLock(bool shared) const;

 private:
  File(std::filesystem::path path, int descriptor)
      : path_(std::move(path)), descriptor_(descriptor) {}

  std::filesystem::path path_;
  int descriptor_ = -1;
  uint64_t size_ = 0;
};

// Each is on the disk when it returns.
Status MakeFolder(const std::filesystem::path& path);
// A file, or a folder and all in it. It is first moved into `by_way_of`, or else renamed.
Status RemoveAtOnce(const std::filesystem::path& path, const std::filesystem::path& by_way_of = {});
// It does nothing if `from` or the folder of `to` is not there.
Status MoveIfThere(const std::filesystem::path& from, const std::filesystem::path& to);

// Removes what a crash has left of a Publish or a RemoveAtOnce.
void SweepLeftovers(const std::filesystem::path& folder);

// Removes each entry that `is_litter` names, unless it is so new that another daemon may be at work
// on it.
void SweepOld(const std::filesystem::path& folder,
              const std::function<bool(const std::string& name)>& is_litter);

}  // namespace posed

#pragma once

#include <cstdint>
#include <filesystem>

#include "engine/core/result.h"

namespace posed::cli {

// An empty cache for packs, which so shows what had to be downloaded. It is removed at the end of
// the scope.
class PackFolder {
 public:
  PackFolder() = default;
  PackFolder(const PackFolder&) = delete;
  PackFolder& operator=(const PackFolder&) = delete;
  ~PackFolder();

  Status Make();

  // Empty until it is made.
  const std::filesystem::path& path() const { return path_; }

  uint64_t Bytes() const;

 private:
  std::filesystem::path path_;
};

}  // namespace posed::cli

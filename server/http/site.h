#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "engine/core/result.h"

namespace posed {

// The viewer's files. They are all in memory, so no request's path ever reaches the file system.
class Site {
 public:
  static constexpr size_t kMaxBytes = 256 << 20;
  static constexpr size_t kMaxFiles = 4096;

  struct Page {
    std::string_view content_type;
    std::string bytes;
  };

  // Leaves out hidden files and symbolic links.
  static Result<Site> Load(const std::filesystem::path& folder);

  // From share/posed/viewer beside the executable's folder. It is empty if that is not there.
  static Result<Site> LoadInstalled();

  // `path` is that of a URL, without its query. The error is fit to show to a visitor.
  Result<const Page*> Find(std::string_view path) const;

 private:
  std::map<std::string, Page> pages_;  // By path, with its first slash.
};

}  // namespace posed

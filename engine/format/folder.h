// Reading an asset's files from disk, without leaving its folder.

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/result.h"

namespace posed::format {

// `room` is what is left of limits::kAssetBytes.
Result<std::string> ReadBytes(const std::filesystem::path& file, size_t& room);

// Paths are relative to it, with '/' and without "..".
class Folder {
 public:
  struct Entry {
    std::string path;             // In the letter case that the disk has.
    std::filesystem::path where;  // Absolute, with no links.
  };

  static Result<Folder> Of(const std::filesystem::path& file);

  // Forgives letter case where that leaves no doubt. Refuses a link that leads outside.
  Result<std::optional<Entry>> Find(std::string_view path) const;

  // The files that match, in order. The search follows no link to a folder.
  Result<std::vector<std::string>> Glob(std::string_view pattern) const;

 private:
  explicit Folder(std::filesystem::path root) : root_(std::move(root)) {}

  std::filesystem::path root_;
};

}  // namespace posed::format

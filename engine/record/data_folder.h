// Where things lie in a daemon's data folder, and reading them. Nothing here writes.

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/record/recording.h"

namespace posed::record {

struct StoredFile {
  std::filesystem::path path;
  std::string bytes;      // Its whole blocks.
  size_t torn_bytes = 0;  // What follows them.

  std::string TornWarning() const;
};

// Checks every checksum. An error names the file.
Result<StoredFile> ReadStoredFile(const std::filesystem::path& path);

// Names pass CheckName, so none leads out of the folder, and none starts with the dot of a file
// that is not finished or is on its way out.
class DataFolder {
 public:
  // A world's recording is cut into files, each of which can be opened alone.
  struct Segment {
    uint64_t number = 0;
    std::filesystem::path path{};
  };

  struct StoredWorld {
    std::shared_ptr<const Recording> recording;
    std::filesystem::path last_file{};
    size_t whole_bytes = 0;               // Of that.
    std::vector<std::string> warnings{};  // One, if its tail is torn.
  };

  explicit DataFolder(std::filesystem::path root) : root_(std::move(root)) {}

  const std::filesystem::path& root() const { return root_; }
  std::filesystem::path assets() const { return root_ / "assets"; }
  std::filesystem::path worlds() const { return root_ / "worlds"; }
  std::filesystem::path AssetFile(const std::string& name) const;
  std::filesystem::path SegmentFile(const std::string& world, uint64_t number) const;

  // All three are sorted.
  Result<std::vector<std::string>> ListAssets() const;
  Result<std::vector<std::string>> ListWorlds() const;
  Result<std::vector<Segment>> ListSegments(const std::string& world) const;

  // Its last files, as many as it takes to have so much time. By default, all.
  Result<StoredWorld> ReadWorld(const std::string& name, std::optional<Time> enough = {}) const;

 private:
  std::filesystem::path root_;
};

}  // namespace posed::record

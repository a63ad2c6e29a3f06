// The files that a character file names, and how each one measures.

#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/asset/basis.h"
#include "engine/format/file_set.h"
#include "engine/format/yaml.h"

namespace posed::character {

using format::Yaml;

// As imported: in its own unit and axes.
struct File {
  std::string path;                            // From the character file's folder.
  std::shared_ptr<const Skeleton> skeleton{};  // Null for TML.
  std::vector<Clip> clips{};
};

// Imports each file of a set once, when it is first asked for. The set must outlive it.
class Files {
 public:
  explicit Files(const FileSet& set);

  Result<const File*> Open(const Yaml& path);

  // The same for a path or a glob, in the order of their paths.
  Result<std::vector<const File*>> OpenAll(const Yaml& pattern);

  const std::string& main() const { return set_->main; }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  Result<const File*> Load(std::string_view path);

  const FileSet* set_;
  std::string_view folder_;              // The character file's: empty, or ending in '/'.
  std::vector<std::string_view> paths_;  // Of the files in that folder, and relative to it.
  std::map<std::string_view, File> loaded_;
  size_t numbers_ = 0;
  std::vector<std::string> warnings_;
};

// Refuses a "version" that is not ours, and any other key but these.
Status CheckRoot(const Yaml& root, std::span<const std::string_view> keys);

// The path in an entry that is either a path or a map with "file".
Yaml FileOf(const Yaml& entry);

// A path or glob with '/', which stays inside the character file's folder.
Result<std::string> ReadPath(const Yaml& path);

// Whether a glob may take this file, going by its extension.
bool HoldsClips(std::string_view path);

// "+x" to "-z". The plus may be left out.
Result<Vec3> ReadAxis(const Yaml& axis);

// `basis`, changed by the "scale", "up" and "forward" of an entry.
Result<Basis> ReadBasis(const Yaml& entry, Basis basis);

}  // namespace posed::character

#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "engine/core/result.h"

namespace posed {

// The files of one asset, in memory.
struct FileSet {
  std::string main;                                       // The one to import.
  std::map<std::string, std::string, std::less<>> files;  // Bytes by relative path, with '/'.
};

// The file and the files it needs: those that a character file names, and a glTF's buffers, but
// never its images. It reads nothing outside the file's folder. Judging the contents is left to
// Import.
Result<FileSet> ReadFileSet(const std::filesystem::path& file);

// Refuses a path that is empty, absolute or over-long, or that holds ".." or NUL.
Status CheckRelativePath(std::string_view path);

}  // namespace posed

#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace posed::test {

// A new temporary folder, removed with its contents at the end of the scope.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

  // Makes the folders on the way, and returns the file's whole path.
  std::filesystem::path Write(std::string_view relative, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};

std::string ReadFile(const std::filesystem::path& path);

}  // namespace posed::test

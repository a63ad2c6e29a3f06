#include "client/cli/load/pack_folder.h"

#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>

namespace posed::cli {

PackFolder::~PackFolder() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

Status PackFolder::Make() {
  std::error_code error;
  std::string pattern = std::filesystem::temp_directory_path(error) / "posed-packs-XXXXXX";
  if (!error && mkdtemp(pattern.data()) == nullptr) error.assign(errno, std::generic_category());
  if (error) return Invalid("cannot make a temporary folder for packs: {}", error.message());
  path_ = pattern;
  return {};
}

uint64_t PackFolder::Bytes() const {
  uint64_t bytes = 0;
  std::error_code error;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path_, error)) {
    const uint64_t size = entry.file_size(error);
    if (!error) bytes += size;
  }
  return bytes;
}

}  // namespace posed::cli

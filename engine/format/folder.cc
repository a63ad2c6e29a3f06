#include "engine/format/folder.h"

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/glob.h"

namespace posed::format {
namespace {

namespace fs = std::filesystem;

// The entry of that name, or else the only one that differs from it in letter case alone.
std::optional<fs::path> FindEntry(const fs::path& folder, const fs::path& name) {
  std::error_code error;
  if (fs::exists(folder / name, error)) return folder / name;
  std::vector<fs::path> alike;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (EqualsAnyCase(entry->path().filename().native(), name.native())) {
      alike.push_back(entry->path());
    }
  }
  return alike.size() == 1 ? std::optional(alike.front()) : std::nullopt;
}

}  // namespace

Result<std::string> ReadBytes(const fs::path& file, size_t& room) {
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (status.type() == fs::file_type::not_found) return NotFound("there is no such file");
  if (error) return Invalid("it cannot be read: {}", error.message());
  if (fs::is_directory(status)) return Invalid("it is a folder, not a file");
  if (!fs::is_regular_file(status)) return Invalid("it is not an ordinary file");
  const uintmax_t size = fs::file_size(file, error);
  if (error) return Invalid("it cannot be read: {}", error.message());
  if (size > room) {
    return OverLimit("its {} bytes take the asset past the limit of {} MiB", size,
                     limits::kAssetBytes >> 20);
  }
  room -= size;
  std::ifstream stream(file, std::ios::binary);
  if (!stream) return Invalid("it cannot be read: {}", std::generic_category().message(errno));
  std::string bytes(size, '\0');
  if (!stream.read(bytes.data(), static_cast<std::streamsize>(size))) {
    return Invalid("only {} of its {} bytes could be read", stream.gcount(), size);
  }
  return bytes;
}

Result<Folder> Folder::Of(const fs::path& file) {
  std::error_code error;
  fs::path root = fs::canonical(file.has_parent_path() ? file.parent_path() : ".", error);
  if (error) return Invalid("its folder cannot be read: {}", error.message());
  return Folder(std::move(root));
}

Result<std::optional<Folder::Entry>> Folder::Find(std::string_view path) const {
  fs::path spelt;
  fs::path found = root_;
  for (const fs::path& name : fs::path(path)) {
    const std::optional<fs::path> entry = FindEntry(found, name);
    if (!entry) return std::nullopt;
    spelt /= entry->filename();
    std::error_code error;
    found = fs::canonical(*entry, error);
    if (error) return std::nullopt;
    if (std::ranges::mismatch(root_, found).in1 != root_.end()) {
      return Invalid("{} leaves the asset's folder by a symbolic link", Quoted(path));
    }
  }
  return Entry{spelt.generic_string(), found};
}

Result<std::vector<std::string>> Folder::Glob(std::string_view pattern) const {
  // Search only where a match can be: below the folders that have no wildcard, and no deeper than
  // the pattern goes.
  const size_t fixed = pattern.rfind('/', pattern.find_first_of("*?")) + 1;
  const std::string_view rest = pattern.substr(fixed);
  const auto depth =
      rest.find("**") == std::string_view::npos ? std::ranges::count(rest, '/') : PTRDIFF_MAX;
  std::vector<std::string> paths;
  const std::optional<Entry> start = POSED_TRY(Find(pattern.substr(0, fixed)));
  if (!start) return paths;
  std::error_code error;
  constexpr auto kOptions = fs::directory_options::skip_permission_denied;
  for (fs::recursive_directory_iterator it(start->where, kOptions, error), end; !error && it != end;
       it.increment(error)) {
    const fs::path below = it->path().lexically_relative(start->where);
    if (std::error_code ignored; it->is_directory(ignored)) {
      if (it.depth() >= depth || below.filename().native().starts_with('.')) {
        it.disable_recursion_pending();
      }
    } else if (MatchesGlob(rest, below.generic_string())) {
      paths.push_back((start->path / below).generic_string());
    }
  }
  if (error) return Invalid("{} cannot be searched: {}", Quoted(start->path), error.message());
  std::ranges::sort(paths);
  return paths;
}

}  // namespace posed::format

#include "engine/format/file_set.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <optional>
#include <vector>

#include "engine/asset/limits.h"
#include "engine/core/hash.h"
#include "engine/core/text.h"
#include "engine/format/detect.h"
#include "engine/format/encoding.h"
#include "engine/format/gltf_buffers.h"
#include "engine/format/gltf_document.h"
#include "engine/format/uri.h"

namespace posed {
namespace {

namespace fs = std::filesystem;

// `room` is what is left of limits::kAssetBytes.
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

// The entry of that name, or else the only one that differs from it in letter case alone.
std::optional<fs::path> FindEntry(const fs::path& folder, const fs::path& name) {
  std::error_code error;
  if (fs::exists(folder / name, error)) return folder / name;
  std::vector<fs::path> alike;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (format::EqualsAnyCase(entry->path().filename().native(), name.native())) {
      alike.push_back(entry->path());
    }
  }
  return alike.size() == 1 ? std::optional(alike.front()) : std::nullopt;
}

// Where `relative` really is, if anywhere. `folder` must be canonical.
Result<std::optional<fs::path>> Locate(const fs::path& folder, const fs::path& relative) {
  fs::path found = folder;
  for (const fs::path& name : relative) {
    const std::optional<fs::path> entry = FindEntry(found, name);
    if (!entry) return std::nullopt;
    std::error_code error;
    found = fs::canonical(*entry, error);
    if (error) return std::nullopt;
    if (std::ranges::mismatch(folder, found).in1 != folder.end()) {
      return Invalid("{} leaves the asset's folder by a symbolic link", Quoted(relative.native()));
    }
  }
  return found;
}

Status AddBuffer(const fs::path& folder, std::string_view uri, FileSet& set, size_t& room) {
  const std::vector<std::string> paths = POSED_TRY(format::PathsOfUri(uri));
  for (const std::string& path : paths) {
    if (set.files.contains(path)) return {};
    const std::optional<fs::path> file = POSED_TRY(Locate(folder, path));
    if (!file) continue;
    if (set.files.size() == limits::kAssetFiles) {
      return OverLimit("the asset has more files than the limit of {}", limits::kAssetFiles);
    }
    set.files.emplace(path, POSED_TRY(Within(Quoted(path), ReadBytes(*file, room))));
    return {};
  }
  return NotFound("{} is missing: keep it with the file that names it", Quoted(paths.front()));
}

Result<FileSet> ReadFiles(const fs::path& file) {
  size_t room = limits::kAssetBytes;
  FileSet set{.main = file.filename().string()};
  const std::string& bytes =
      set.files.emplace(set.main, POSED_TRY(ReadBytes(file, room))).first->second;
  if (format::Detect(set.main, bytes) != format::Kind::kGltf) return set;
  format::Warnings unheard;
  const Result<gltf::Document> document = gltf::ParseDocument(bytes, unheard);
  if (!document) return set;

  std::error_code error;
  const fs::path folder = fs::canonical(file.has_parent_path() ? file.parent_path() : ".", error);
  if (error) return Invalid("its folder cannot be read: {}", error.message());
  for (const format::Json& uri : gltf::FileUris(*document)) {
    POSED_TRY(Within(uri.place(), AddBuffer(folder, *uri.Text(), set, room)));
  }
  return set;
}

}  // namespace

Result<FileSet> ReadFileSet(const fs::path& file) {
  return Within(Printable(file.native()), ReadFiles(file));
}

Status CheckRelativePath(std::string_view path) {
  if (path.empty()) return Invalid("a file's path is empty");
  if (path.size() > limits::kPathBytes) {
    return OverLimit("the path {} is longer than the limit of {} bytes", Quoted(path),
                     limits::kPathBytes);
  }
  if (path.find('\0') != std::string_view::npos) {
    return Invalid("the path {} holds a NUL", Quoted(path));
  }
  std::string slashed(path);
  std::ranges::replace(slashed, '\\', '/');
  if (slashed.front() == '/' || slashed.compare(1, 2, ":/") == 0) {
    return Invalid("the path {} is absolute, so it leaves the asset's folder", Quoted(path));
  }
  if (fmt::format("/{}/", slashed).find("/../") != std::string::npos) {
    return Invalid("the path {} leaves the asset's folder", Quoted(path));
  }
  return {};
}

uint64_t ContentHash(const FileSet& set) {
  Hasher hasher;
  hasher.AddText(set.main);
  for (const auto& [path, bytes] : set.files) hasher.AddText(path).AddText(bytes);
  return hasher.value();
}

}  // namespace posed

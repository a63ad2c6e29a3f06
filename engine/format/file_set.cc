#include "engine/format/file_set.h"

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/core/wildcard.h"
#include "engine/format/character.h"
#include "engine/format/character_files.h"
#include "engine/format/detect.h"
#include "engine/format/folder.h"
#include "engine/format/gltf_buffers.h"
#include "engine/format/gltf_document.h"
#include "engine/format/uri.h"

namespace posed {
namespace {

namespace fs = std::filesystem;

using format::Folder;

class Gatherer {
 public:
  // Errors start with `file`.
  Result<FileSet> Run(const fs::path& file) && {
    const std::string place = Printable(file.native());
    set_.main = file.filename().string();
    std::string& bytes = set_.files[set_.main];
    bytes = POSED_TRY(Within(place, format::ReadBytes(file, room_)));
    const Folder folder = POSED_TRY(Within(place, Folder::Of(file)));
    POSED_TRY(Within(place, AddBuffers(folder, set_.main)));
    if (format::Detect(set_.main, bytes) == format::Kind::kCharacter) {
      for (const format::Yaml& named : character::NamedFiles(file.native(), bytes)) {
        const std::string pattern = POSED_TRY(character::ReadPath(named));
        POSED_TRY(Within(named.place(), AddMatches(folder, pattern)));
      }
    }
    return std::move(set_);
  }

 private:
  Status Add(const std::string& path, const fs::path& where) {
    if (set_.files.size() == limits::kAssetFiles) {
      return OverLimit("the asset has more files than the limit of {}", limits::kAssetFiles);
    }
    set_.files.emplace(path, POSED_TRY(Within(Quoted(path), format::ReadBytes(where, room_))));
    return {};
  }

  // `beside` is the folder of the file that holds the URI: empty, or ending in '/'.
  Status AddBuffer(const Folder& folder, const std::string& beside, std::string_view uri) {
    const std::vector<std::string> paths = POSED_TRY(format::PathsOfUri(uri));
    for (const std::string& relative : paths) {
      const std::string path = beside + relative;
      if (set_.files.contains(path)) return {};
      if (const auto entry = POSED_TRY(folder.Find(path))) return Add(path, entry->where);
    }
    return NotFound("{} is missing: keep it with the file that names it", Quoted(paths.front()));
  }

  Status AddBuffers(const Folder& folder, const std::string& path) {
    const std::string& bytes = set_.files.at(path);
    if (format::Detect(path, bytes) != format::Kind::kGltf) return {};
    format::Warnings unheard;
    const Result<gltf::Document> document = gltf::ParseDocument(bytes, unheard);
    if (!document) return {};
    const std::string beside = path.substr(0, path.rfind('/') + 1);
    for (const format::Json& uri : gltf::FileUris(*document)) {
      POSED_TRY(Within(uri.place(), AddBuffer(folder, beside, *uri.Text())));
    }
    return {};
  }

  Status AddFile(const Folder& folder, const std::string& path) {
    const std::optional<Folder::Entry> entry = POSED_TRY(folder.Find(path));
    if (!entry) {
      const auto neighbours = POSED_TRY(folder.Glob(path.substr(0, path.rfind('/') + 1) + "*"));
      const std::vector<std::string_view> known(neighbours.begin(), neighbours.end());
      return NotFound("there is no file {}{}", Quoted(path), Suggestion(path, known));
    }
    if (set_.files.contains(entry->path)) return {};
    POSED_TRY(Add(entry->path, entry->where));
    return Within(Printable(entry->path), AddBuffers(folder, entry->path));
  }

  Status AddMatches(const Folder& folder, const std::string& pattern) {
    if (!patterns_.insert(pattern).second) return {};
    if (!HasWildcard(pattern)) return AddFile(folder, pattern);
    for (const std::string& path : POSED_TRY(folder.Glob(pattern))) {
      if (character::HoldsClips(path)) POSED_TRY(AddFile(folder, path));
    }
    return {};
  }

  FileSet set_;
  size_t room_ = limits::kAssetBytes;
  std::set<std::string> patterns_;
};

}  // namespace

Result<FileSet> ReadFileSet(const fs::path& file) { return Gatherer().Run(file); }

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

}  // namespace posed

#include "engine/format/character_files.h"

#include <algorithm>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/core/wildcard.h"
#include "engine/format/bvh.h"
#include "engine/format/detect.h"
#include "engine/format/glob.h"
#include "engine/format/gltf.h"
#include "engine/format/tml.h"
#include "engine/format/uri.h"

namespace posed::character {
namespace {

// Errors start with `path`.
Result<SourceAsset> ImportFile(const FileSet& set, const std::string& path) {
  const std::string& bytes = set.files.at(path);
  const std::string place = Printable(path);
  switch (POSED_TRY(Within(place, format::Detect(path, bytes)))) {
    case format::Kind::kGltf:
      return Within(place, gltf::Read(set, path));
    case format::Kind::kBvh:
      return bvh::Read(path, bytes);
    case format::Kind::kTml: {
      SourceAsset asset;
      asset.clips.push_back(POSED_TRY(ReadTml(path, bytes, asset.warnings)));
      return asset;
    }
    case format::Kind::kCharacter:
      break;
  }
  return Invalid("{}: a character takes glTF, BVH and TML files, but no other YAML", place);
}

}  // namespace

Files::Files(const FileSet& set)
    : set_(&set), folder_(std::string_view(set.main).substr(0, set.main.rfind('/') + 1)) {
  for (const auto& [path, bytes] : set.files) {
    if (path.starts_with(folder_)) paths_.push_back(std::string_view(path).substr(folder_.size()));
  }
}

Result<const File*> Files::Load(std::string_view path) {
  if (const auto found = loaded_.find(path); found != loaded_.end()) return &found->second;
  SourceAsset asset = POSED_TRY(ImportFile(*set_, fmt::format("{}{}", folder_, path)));
  for (const Clip& clip : asset.clips) {
    POSED_TRY(Within(Printable(path), Validate(clip)));
    numbers_ += CountNumbers(clip);
  }
  POSED_TRY(CheckCount(numbers_, "numbers in the character's files", limits::kAssetNumbers));
  for (const std::string& warning : asset.warnings) {
    warnings_.push_back(fmt::format("{}: {}", Printable(path), warning));
  }
  File file{std::string(path), std::move(asset.skeleton), std::move(asset.clips)};
  return &loaded_.emplace(path, std::move(file)).first->second;
}

Result<const File*> Files::Open(const Yaml& path) {
  const std::string wanted = POSED_TRY(ReadPath(path));
  if (HasWildcard(wanted)) {
    return path.Refuse("{} is a glob, but one file is needed here; 'clip_files' takes globs",
                       Quoted(wanted));
  }
  auto found = std::ranges::find(paths_, wanted);
  const auto alike = [&](std::string_view other) { return EqualsAnyCase(other, wanted); };
  if (found == paths_.end() && std::ranges::count_if(paths_, alike) == 1) {
    found = std::ranges::find_if(paths_, alike);
  }
  if (found == paths_.end()) {
    return NotFound("{}: there is no file {}{}", path.place(), Quoted(wanted),
                    Suggestion(wanted, paths_));
  }
  return Within(path.place(), Load(*found));
}

Result<std::vector<const File*>> Files::OpenAll(const Yaml& pattern) {
  const std::string glob = POSED_TRY(ReadPath(pattern));
  if (!HasWildcard(glob)) return std::vector{POSED_TRY(Open(pattern))};
  std::vector<const File*> files;
  for (const std::string_view path : paths_) {
    if (!HoldsClips(path) || !format::MatchesGlob(glob, path)) continue;
    files.push_back(POSED_TRY(Within(pattern.place(), Load(path))));
  }
  if (files.empty()) {
    return NotFound("{}: no glTF, BVH or TML file matches {}", pattern.place(), Quoted(glob));
  }
  return files;
}

Status CheckRoot(const Yaml& root, std::span<const std::string_view> keys) {
  constexpr int64_t kVersion = 1;
  // The version comes first, since a newer one explains unknown keys.
  const int64_t version = POSED_TRY(root["version"].Integer(kVersion));
  if (version > kVersion) {
    return root["version"].Refuse("version {} needs a newer Posed; this one reads version {}",
                                  version, kVersion);
  }
  if (version < 1) return root["version"].Mismatch("1");
  std::vector<std::string_view> known = {"version"};
  known.insert(known.end(), keys.begin(), keys.end());
  return root.CheckKeys(known);
}

Yaml FileOf(const Yaml& entry) { return entry.is_scalar() ? entry : entry["file"]; }

Result<std::string> ReadPath(const Yaml& path) {
  if (!path.is_scalar()) return path.Mismatch("a file's path");
  std::string normal = format::NormalizePath(*path.Text());
  POSED_TRY(Within(path.place(), CheckRelativePath(normal)));
  return normal;
}

bool HoldsClips(std::string_view path) {
  const std::optional<format::Kind> kind = format::KindByExtension(path);
  return kind && kind != format::Kind::kCharacter;
}

Result<Vec3> ReadAxis(const Yaml& axis) {
  const std::string text = Lowercase(axis.Text().value_or(""));
  const bool has_sign = text.starts_with('+') || text.starts_with('-');
  if (text.size() != (has_sign ? 2 : 1) || text.back() < 'x' || text.back() > 'z') {
    return axis.Mismatch("+x, -x, +y, -y, +z or -z");
  }
  Vec3 direction(0);
  direction[text.back() - 'x'] = text.starts_with('-') ? -1 : 1;
  return direction;
}

Result<Basis> ReadBasis(const Yaml& entry, Basis basis) {
  if (!entry.is_map()) return basis;
  basis.scale = POSED_TRY(entry["scale"].Number(basis.scale));
  POSED_TRY(Within(entry["scale"].place(), CheckScale(basis.scale)));
  if (entry["up"].present()) {
    const Vec3 up = POSED_TRY(ReadAxis(entry["up"]));
    // A model with Z up faces where the shortest turn to Y up leaves it facing +Z.
    if (up != basis.up) basis.forward = up.z == 0 ? kAxisZ : Vec3(0, -up.z, 0);
    basis.up = up;
  }
  if (const Yaml forward = entry["forward"]; forward.present()) {
    basis.forward = POSED_TRY(ReadAxis(forward));
    if (glm::dot(basis.up, basis.forward) != 0) return forward.Mismatch("at right angles to 'up'");
  }
  return basis;
}

}  // namespace posed::character

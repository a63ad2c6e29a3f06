#include "engine/format/import.h"

#include <new>

#include "engine/asset/basis.h"
#include "engine/asset/graph_source.h"
#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/bvh.h"
#include "engine/format/character.h"
#include "engine/format/detect.h"
#include "engine/format/gltf.h"
#include "engine/format/tml_asset.h"

namespace posed {
namespace {

Status CheckFiles(const FileSet& set) {
  if (set.files.size() > limits::kAssetFiles) {
    return OverLimit("{} files are more than the limit of {}", set.files.size(),
                     limits::kAssetFiles);
  }
  size_t bytes = 0;
  for (const auto& [path, contents] : set.files) {
    POSED_TRY(CheckRelativePath(path));
    bytes += contents.size();
  }
  if (bytes > limits::kAssetBytes) {
    return OverLimit("{} bytes are more than the limit of {} MiB", bytes,
                     limits::kAssetBytes >> 20);
  }
  if (!set.files.contains(set.main)) return NotFound("it is not among the asset's files");
  return {};
}

Status Rescale(SourceAsset& asset, double scale) {
  POSED_TRY(CheckScale(scale));
  asset.skeleton = POSED_TRY(Convert(*asset.skeleton, {.scale = scale}));
  for (Clip& clip : asset.clips) Convert(clip, {.scale = scale});
  if (asset.graph) {
    asset.graph = std::make_shared<GraphSource>(Scaled(*asset.graph, static_cast<float>(scale)));
  }
  return {};
}

Result<SourceAsset> ReadMain(const FileSet& set, const std::string& place) {
  const std::string& bytes = set.files.at(set.main);
  switch (POSED_TRY(Within(place, format::Detect(set.main, bytes)))) {
    case format::Kind::kBvh:
      return bvh::Read(set.main, bytes);
    case format::Kind::kTml:
      return tml::Read(set.main, bytes);
    case format::Kind::kCharacter:
      return character::Read(set);
    case format::Kind::kGltf:
      break;
  }
  return Within(place, gltf::Read(set, set.main));
}

Result<SourceAsset> ImportOrThrow(const FileSet& set, const ImportOptions& options) {
  const std::string file = Printable(set.main.substr(0, limits::kPathBytes));
  POSED_TRY(Within(file, CheckFiles(set)));
  SourceAsset asset = POSED_TRY(ReadMain(set, file));
  if (options.scale != 1) POSED_TRY(Within(file, Rescale(asset, options.scale)));
  for (const Clip& clip : asset.clips) POSED_TRY(Within(file, Validate(clip)));
  for (std::string& warning : asset.warnings) warning.insert(0, file + ": ");
  return asset;
}

}  // namespace

Result<SourceAsset> Import(const FileSet& set, const ImportOptions& options) {
  try {
    return ImportOrThrow(set, options);
  } catch (const std::bad_alloc&) {  // The limits allow more than a small machine has.
    return OverLimit("{}: there is not enough memory to import it", Printable(set.main));
  }
}

bool IsImportable(const std::filesystem::path& file) {
  const std::string name = file.filename().string();
  // On other systems' disks, macOS keeps the attributes of a.glb in ._a.glb.
  return !name.starts_with("._") && format::KindByExtension(name).has_value();
}

}  // namespace posed

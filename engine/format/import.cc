#include "engine/format/import.h"

#include <new>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/bvh.h"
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
  if (!(scale >= 1 / limits::kMagnitude && scale <= limits::kMagnitude)) {
    return Invalid("the scale is {}, and must be {:g} to {:g}", scale, 1 / limits::kMagnitude,
                   limits::kMagnitude);
  }
  const auto stretch = [scale](Vec3& length) { length = Vec3(DVec3(length) * scale); };
  SkeletonDefinition definition = asset.skeleton->definition();
  for (Joint& joint : definition.joints) {
    stretch(joint.rest.translation);
    if (joint.inverse_bind) stretch(joint.inverse_bind->origin);
  }
  for (Skin& skin : definition.skins) {
    for (Affine& inverse_bind : skin.inverse_binds) stretch(inverse_bind.origin);
  }
  asset.skeleton = POSED_TRY(Skeleton::Create(std::move(definition)));
  for (Clip& clip : asset.clips) {
    for (Track& track : clip.tracks) {
      if (track.channel != Channel::kTranslation) continue;
      for (float& value : track.values) value = static_cast<float>(value * scale);
    }
  }
  return {};
}

Result<SourceAsset> ImportOrThrow(const FileSet& set, const ImportOptions& options) {
  const std::string file = Printable(set.main.substr(0, limits::kPathBytes));
  POSED_TRY(Within(file, CheckFiles(set)));
  const std::string& bytes = set.files.at(set.main);
  const format::Kind kind = POSED_TRY(Within(file, format::Detect(set.main, bytes)));
  SourceAsset asset = POSED_TRY(kind == format::Kind::kBvh   ? bvh::Read(set.main, bytes)
                                : kind == format::Kind::kTml ? tml::Read(set.main, bytes)
                                                             : Within(file, gltf::Read(set)));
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

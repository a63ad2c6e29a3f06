#include "engine/format/gltf.h"

#include "engine/format/gltf_animation.h"
#include "engine/format/gltf_skeleton.h"
#include "engine/format/labels.h"

namespace posed::gltf {

Result<SourceAsset> Read(const FileSet& set, const std::string& path) {
  Warnings warnings;
  NumberBudget budget;
  const Document document = POSED_TRY(ParseDocument(set.files.at(path), warnings));
  Buffers buffers = POSED_TRY(Buffers::Open(document, set, path, warnings));
  const std::vector<AnimationPlan> plans = POSED_TRY(PlanAnimations(document, budget, warnings));

  SkeletonDefinition skeleton = POSED_TRY(ReadSkeleton(document, plans, buffers, budget, warnings));
  if (skeleton.name.empty()) skeleton.name = format::StemLabel(path);
  SourceAsset asset{POSED_TRY(Skeleton::Create(std::move(skeleton)))};
  std::vector<Field> fields;
  asset.clips = POSED_TRY(ReadClips(plans, *asset.skeleton, buffers, fields, warnings));
  if (!fields.empty()) {
    skeleton = asset.skeleton->definition();
    skeleton.fields = std::move(fields);
    asset.skeleton = POSED_TRY(Skeleton::Create(std::move(skeleton)));
  }
  asset.warnings = warnings.Lines();
  return asset;
}

}  // namespace posed::gltf

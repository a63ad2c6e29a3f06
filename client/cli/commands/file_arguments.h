// What the commands that read a model's files share.

#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "engine/asset/animation.h"
#include "engine/asset/source_asset.h"
#include "engine/format/file_set.h"
#include "engine/pose/evaluator.h"

namespace posed::cli {

// --clip and --clip-index.
struct ClipChoice {
  std::optional<std::string> clip;
  std::optional<uint32_t> clip_index;
};

// `choice` must have one of the two.
Result<std::shared_ptr<const Animation>> BakeChosenClip(const SourceAsset& source,
                                                        const ClipChoice& choice);

// Outside the clip, its ends are held.
Pose ClipPoseAt(const Skeleton& skeleton, const Animation& animation, double seconds);

// `file` and those that it needs. Refuses them if one is `out`, by whatever path or link.
Result<FileSet> ReadInputsFor(const std::string& out, const std::filesystem::path& file);

}  // namespace posed::cli

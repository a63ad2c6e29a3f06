#include "client/cli/commands/file_arguments.h"

#include <algorithm>
#include <vector>

#include "client/cli/output/units.h"
#include "engine/core/text.h"

namespace posed::cli {
namespace {

Result<size_t> IndexOfChoice(const std::vector<Clip>& clips, const ClipChoice& choice) {
  if (clips.empty()) return NotFound("it has no clips");
  if (choice.clip_index) {
    if (*choice.clip_index < clips.size()) return size_t{*choice.clip_index};
    return NotFound("there is no clip {}: it has {}, numbered from 0", *choice.clip_index,
                    Counted(clips.size(), "clip"));
  }
  std::vector<std::string_view> names;
  for (size_t index = 0; index < clips.size(); ++index) {
    if (clips[index].name == *choice.clip) return index;
    names.push_back(clips[index].name);
  }
  const std::string suggestion = Suggestion(*choice.clip, names);
  return NotFound("there is no clip {}{}", Quoted(*choice.clip),
                  suggestion.empty() ? "; `posectl inspect` lists them" : suggestion);
}

}  // namespace

Result<std::shared_ptr<const Animation>> BakeChosenClip(const SourceAsset& source,
                                                        const ClipChoice& choice) {
  const size_t index = POSED_TRY(IndexOfChoice(source.clips, choice));
  return Animation::Create(*source.skeleton, source.clips[index]);
}

Pose ClipPoseAt(const Skeleton& skeleton, const Animation& animation, double seconds) {
  const Time time = std::clamp(FromSeconds(seconds), Time(), animation.timeline().period());
  return SamplePose(skeleton, animation.baked(), time);
}

Result<FileSet> ReadInputsFor(const std::string& out, const std::filesystem::path& file) {
  FileSet set = POSED_TRY(ReadFileSet(file));
  std::vector<std::string> inputs = {file.filename().string()};
  for (const auto& [path, bytes] : set.files) inputs.push_back(path);
  for (const std::string& input : inputs) {
    std::error_code absent;
    if (!std::filesystem::equivalent(file.parent_path() / input, out, absent)) continue;
    return Invalid("{}: it is the input {}, and is never written over; choose another name",
                   Printable(out), Quoted(input));
  }
  return set;
}

}  // namespace posed::cli

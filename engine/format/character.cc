#include "engine/format/character.h"

#include <algorithm>
#include <array>

#include "engine/core/text.h"
#include "engine/format/character_clips.h"
#include "engine/format/character_files.h"
#include "engine/format/character_graph.h"
#include "engine/format/character_plan.h"
#include "engine/format/character_rig.h"
#include "engine/format/detect.h"

namespace posed::character {
namespace {

// Any of these, even misspelt, marks a file as a character.
constexpr std::array<std::string_view, 4> kTellingKeys = {"skeleton", "nodes", "clips",
                                                          "clip_files"};

bool IsCharacter(const Yaml& root) {
  return root.is_map() && std::ranges::any_of(*root.Map(), [](const Yaml& value) {
           return !Suggestion(value.key(), kTellingKeys).empty();
         });
}

Result<Yaml> Open(std::string_view file, std::string_view bytes) {
  Yaml root = POSED_TRY(Yaml::Parse(file, bytes));
  if (!IsCharacter(root)) {
    return root.Refuse("this is not a character file: it has neither 'skeleton' nor 'nodes'");
  }
  std::vector<std::string_view> keys = {"skeleton",    "nodes",      "components", "maps",
                                        "root_motion", "clip_files", "clips"};
  keys.insert(keys.end(), kGraphKeys.begin(), kGraphKeys.end());
  POSED_TRY(CheckRoot(root, keys));
  return root;
}

}  // namespace

Result<SourceAsset> Read(const FileSet& set) {
  const Yaml root = POSED_TRY(Open(set.main, set.files.at(set.main)));
  Files files(set);
  const Rig rig = POSED_TRY(ReadRig(root, files));
  SourceAsset asset{rig.skeleton};
  asset.graph = POSED_TRY(ReadGraph(set.main, root));
  asset.clips = POSED_TRY(ReadClips(root, rig, files));
  asset.warnings = files.warnings();
  return asset;
}

bool IsOtherYaml(const FileSet& set) {
  if (format::KindByExtension(set.main) != format::Kind::kCharacter) return false;
  const Result<Yaml> root = Yaml::Parse(set.main, set.files.at(set.main));
  return root && !IsCharacter(*root);
}

std::vector<Yaml> NamedFiles(std::string_view file, std::string_view bytes) {
  const Result<Yaml> root = Open(file, bytes);
  if (!root) return {};
  std::vector<Yaml> named = NamedClipFiles(*root);
  named.insert(named.begin(), FileOf((*root)["skeleton"]));
  std::erase_if(named, [](const Yaml& path) { return !path.is_scalar(); });
  return named;
}

}  // namespace posed::character

// The character file: YAML that makes one asset of a skeleton and clips from any number of files.
// docs/character.md is the reference.

#pragma once

#include <string_view>
#include <vector>

#include "engine/asset/source_asset.h"
#include "engine/core/result.h"
#include "engine/format/file_set.h"
#include "engine/format/yaml.h"

namespace posed::character {

// `set.main` is among the files. Errors start with its name and a line.
Result<SourceAsset> Read(const FileSet& set);

// Whether the main file is sound YAML that was never meant as a character, as a script is.
bool IsOtherYaml(const FileSet& set);

// The paths and globs in a character file, for ReadPath. None if Read would refuse it on sight.
std::vector<format::Yaml> NamedFiles(std::string_view file, std::string_view bytes);

}  // namespace posed::character

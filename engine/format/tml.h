// Clips in TML version 2, the .anim files of the LDK engine. docs/tml.md describes the format.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/asset/clip.h"
#include "engine/core/result.h"

namespace posed {

// A valid clip, named for the file's stem, whose targets have only their hashes. Errors start with
// "file_name:line: ". Warnings are appended, and start with "line N: ".
Result<Clip> ReadTml(std::string_view file_name, std::string_view text,
                     std::vector<std::string>& warnings);

// Text that LDK accepts. A warning is appended for each thing that was left out or changed. With
// none, a clip that came from ReadTml reads back equal.
Result<std::string> WriteTml(const Clip& clip, std::vector<std::string>& warnings);

}  // namespace posed

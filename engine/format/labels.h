// Names from files, made fit for joints, curves and clips.

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "engine/asset/clip.h"

namespace posed::format {

// As UTF-8, and cut between characters to limits::kLabelBytes.
std::string FitLabel(std::string_view text);

// A label from a file's name without its folder and extension. Never empty.
std::string StemLabel(std::string_view path);

// An unnamed clip becomes "clip" and its index. One named like an earlier clip ends in "~" and its
// index, as joints do. The others keep their names.
void NameClips(std::span<Clip> clips);

}  // namespace posed::format

// The corpus is a folder of real files by other people, which $POSED_CORPUS names.

#pragma once

#include <filesystem>
#include <string_view>

namespace posed::test {

inline constexpr std::string_view kQuaternius =
    "characters/quaternius/AnimationLibrary_Godot_Standard.gltf";

bool HaveCorpus();

// The path need not exist: with a corpus, a missing file fails its test and does not skip it.
std::filesystem::path CorpusPath(std::string_view relative = {});

}  // namespace posed::test

#define POSED_NEEDS_CORPUS() \
  if (!::posed::test::HaveCorpus()) GTEST_SKIP() << "POSED_CORPUS is not set"

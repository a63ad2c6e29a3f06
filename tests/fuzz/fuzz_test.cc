// Runs the fuzz targets without libFuzzer: on their seeds, and on each input that once broke Posed.

#include <algorithm>
#include <filesystem>

#include <gtest/gtest.h>

#include "tests/fuzz/target.h"
#include "tests/support/scratch_folder.h"

namespace posed::fuzz {
namespace {

namespace fs = std::filesystem;

class FuzzTarget : public ::testing::TestWithParam<const Target*> {};

TEST_P(FuzzTarget, AcceptsItsSeedsAndSurvivesTheirMutants) {
  const Target& target = *GetParam();
  const std::vector<Seed> seeds = target.seeds();
  ASSERT_FALSE(seeds.empty());
  std::mt19937 random(1);
  for (const Seed& seed : seeds) {
    const Status status = target.run(seed.bytes);
    EXPECT_EQ(status.has_value(), seed.accepted)
        << seed.name << ": " << (status ? "" : status.error().message);
    if (target.mutate == nullptr) continue;
    EXPECT_NO_THROW(std::ignore = target.run(target.mutate(seed.bytes, random))) << seed.name;
  }
}

INSTANTIATE_TEST_SUITE_P(Every, FuzzTarget, ::testing::ValuesIn(kTargets),
                         [](const auto& each) { return std::string(each.param->name); });

// findings/TARGET/NAME
std::vector<fs::path> Findings() {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(POSED_SOURCE "/tests/fuzz/findings")) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::string TargetOf(const fs::path& finding) { return finding.parent_path().filename(); }

class FuzzFinding : public ::testing::TestWithParam<fs::path> {};

// The end of its name says what must become of it. So one that a change of format has made stop
// short of its fault shows itself.
TEST_P(FuzzFinding, IsMended) {
  const auto* target = std::ranges::find(kTargets, TargetOf(GetParam()), &Target::name);
  ASSERT_NE(target, std::end(kTargets));
  const Status status = (*target)->run(test::ReadFile(GetParam()));
  EXPECT_EQ(!status, GetParam().string().ends_with("_is_refused"))
      << (status ? "it was accepted" : status.error().message);
}

INSTANTIATE_TEST_SUITE_P(Every, FuzzFinding, ::testing::ValuesIn(Findings()), [](const auto& each) {
  return TargetOf(each.param) + "_" + each.param.filename().string();
});

}  // namespace
}  // namespace posed::fuzz

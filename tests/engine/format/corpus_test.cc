// Real files, against poses that other programs computed from them.

#include "tests/support/corpus.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "engine/format/import.h"
#include "tests/support/oracle.h"
#include "tests/support/results.h"
#include "tests/support/scratch_folder.h"

namespace posed {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using test::Must;

constexpr double kPoseTolerance = 1e-4;  // As a fraction of the rig's size.

int JointOf(const Skeleton& skeleton, const json& reference) {
  if (!reference.contains("node")) return Must(skeleton.Find(reference["name"].get<std::string>()));
  const auto found = std::ranges::find(skeleton.joints(),
                                       std::optional(reference["node"].get<int>()), &Joint::node);
  if (found == skeleton.joints().end()) throw std::runtime_error("no joint " + reference.dump());
  return static_cast<int>(found - skeleton.joints().begin());
}

void ExpectSample(const Skeleton& skeleton, const Clip& clip, std::span<const int> joints,
                  const json& sample) {
  const double seconds = sample["time"];
  SCOPED_TRACE(fmt::format("clip {} at {} s", clip.name, seconds));
  const oracle::Pose pose = oracle::Sample(skeleton, clip, seconds);
  const std::vector<glm::dmat4> model = oracle::ToModel(skeleton, pose);
  std::vector<glm::dmat4> listed;
  std::vector<Affine> reference;
  for (size_t i = 0; i < joints.size(); ++i) {
    const std::vector<float> m = sample["model"][i];
    listed.push_back(model[joints[i]]);
    reference.push_back(
        {{m[0], m[1], m[2]}, {m[3], m[4], m[5]}, {m[6], m[7], m[8]}, {m[9], m[10], m[11]}});
  }
  EXPECT_LE(oracle::PoseError(skeleton, listed, reference), kPoseTolerance);

  const std::map<std::string, std::vector<double>> weights =
      sample.value("weights", json::object());
  for (const auto& [node, wanted] : weights) {
    const auto curves = skeleton.curves_of(JointOf(skeleton, {{"node", std::stoi(node)}}));
    ASSERT_EQ(curves.count, std::ssize(wanted));
    for (int i = 0; i < curves.count; ++i) {
      EXPECT_NEAR(pose.curves[curves.first + i], wanted[i], 1e-4);
    }
  }
}

void ExpectReferencePoses(const SourceAsset& asset, const json& expected) {
  std::vector<int> joints;
  for (const json& joint : expected["joints"]) joints.push_back(JointOf(*asset.skeleton, joint));
  for (const json& wanted : expected["clips"]) {
    const Clip& clip = asset.clips.at(wanted["index"]);
    EXPECT_NEAR(clip.duration, wanted["duration"].get<double>(), 1e-4) << clip.name;
    for (const json& sample : wanted["samples"])
      ExpectSample(*asset.skeleton, clip, joints, sample);
  }
}

TEST(Corpus, EveryFileImportsAndMatchesItsReferencePoses) {
  POSED_NEEDS_CORPUS();
  int compared = 0, references = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(test::CorpusPath())) {
    if (file.extension() == ".json" && IsImportable(file.stem())) ++references;
    if (!IsImportable(file) || file.extension() == ".anim") continue;  // TML has its own test.
    const fs::path relative = file.lexically_relative(test::CorpusPath());
    SCOPED_TRACE(relative.string());
    const Result<SourceAsset> asset = Import(Must(ReadFileSet(file)));
    EXPECT_TRUE(asset) << asset.error().message;
    const fs::path reference = test::CorpusPath("expected/" + relative.string() + ".json");
    if (!asset || !fs::exists(reference)) continue;
    ExpectReferencePoses(*asset, json::parse(test::ReadFile(reference)));
    ++compared;
  }
  EXPECT_GT(compared, 0);
  EXPECT_EQ(compared, references);
}

}  // namespace
}  // namespace posed

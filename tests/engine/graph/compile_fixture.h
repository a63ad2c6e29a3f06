// A rig and clips for graph documents to name.

#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "engine/format/character_graph.h"
#include "engine/graph/character.h"
#include "tests/support/results.h"

namespace posed::test {

// Each joint rests 1 m above its parent. "spine" is turned half round about Z, and twice the size.
inline std::shared_ptr<const Skeleton> GraphRig() {
  SkeletonDefinition rig{"rig", {}};
  const auto add = [&](int parent, std::initializer_list<std::string> names) {
    for (const std::string& name : names) {
      rig.joints.push_back({name, parent, {kAxisY}});
      parent = static_cast<int>(rig.joints.size()) - 1;
    }
  };
  add(kNoJoint, {"hips", "spine", "chest", "head"});  // 0 to 3
  add(0, {"thigh", "shin", "foot"});                  // 4 to 6
  add(2, {"l0", "l1", "l2"});                         // 7 to 9
  add(2, {"m0", "m1", "m2"});                         // 10 to 12
  add(2, {"r0", "r1", "r2"});                         // 13 to 15
  add(0, {"tail0", "tail1", "tail2", "tail3"});       // 16 to 19
  rig.joints[1].rest = {kAxisY, QuatXyzw(0, 0, 1, 0), Vec3(2)};
  return Must(Skeleton::Create(std::move(rig)));
}

// The head goes from x = 0 at 1 m a second.
inline Clip GraphClip(std::string name, double seconds = 1, std::vector<ClipEvent> events = {}) {
  Track track = MakeTrack(TargetOf(*GraphRig(), 3), Channel::kTranslation);
  AppendKey(track, 0, kAxisY);
  if (seconds > 0) AppendKey(track, seconds, Vec3(seconds, 1, 0));
  return {.name = std::move(name),
          .duration = seconds,
          .tracks = {track},
          .events = std::move(events),
          .root_motion = {RootMotionSource::Kind::kNone}};
}

// `pattern` for each number from 0, with the next number as {1}.
inline std::string Repeat(int count, std::string_view pattern) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i, i + 1);
  return text;
}

class GraphDocument : public ::testing::Test {
 protected:
  struct Refusal {
    std::string yaml;
    std::string cause;
    ErrorCode code = ErrorCode::kInvalid;
  };

  GraphDocument() {
    SourceAsset asset{
        GraphRig(), {GraphClip("idle"), GraphClip("walk"), GraphClip("attack"), GraphClip("lean")}};
    asset.clips[2].loop = Loop::kOnce;
    asset.clips[3].additive = true;
    hero = Must(Character::Create("hero", std::move(asset)));
  }

  void Put(Clip clip) { hero = Must(hero->WithClip(std::move(clip))); }

  Result<std::shared_ptr<const Character>> With(std::string_view yaml) const {
    return hero->WithGraph(POSED_TRY(character::ReadGraphDocument("g.yaml", yaml)));
  }
  Graph Compile(std::string_view yaml) const { return Must(With(yaml))->graph(); }
  std::vector<std::string> Warnings(std::string_view yaml) const {
    return Must(With(yaml))->warnings();
  }

  // The fault is on the last line of `start` and the case together.
  void ExpectRefused(const std::string& start, const std::vector<Refusal>& cases) const {
    for (const auto& [yaml, cause, code] : cases) {
      const std::string text = start + yaml;
      const std::string line = fmt::format("g.yaml:{}: ", std::ranges::count(text, '\n') + 1);
      EXPECT_TRUE(Fails(With(text), code, line, cause)) << yaml.substr(0, 200);
    }
  }

  static constexpr ErrorCode kNotFound = ErrorCode::kNotFound;
  static constexpr ErrorCode kOverLimit = ErrorCode::kOverLimit;

  std::shared_ptr<const Character> hero;
};

}  // namespace posed::test

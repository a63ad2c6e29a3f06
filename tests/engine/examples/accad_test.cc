// The character takes seconds to build, so one test asks everything of it.

#include "tests/support/accad.h"

#include <map>

#include <gmock/gmock.h>

#include "engine/core/dice.h"
#include "engine/pose/vector_target.h"
#include "tests/support/corpus.h"
#include "tests/support/near.h"
#include "tests/support/stage.h"

namespace posed::test {
namespace {

using matching::Database;

void ExpectAStandingBodyThatFacesPlusZ(const Skeleton& skeleton) {
  const auto at = [&](const char* joint) {
    return skeleton.rest_model()[Must(skeleton.Find(joint))].origin;
  };
  EXPECT_TRUE(Near(at("Hips"), {0, 1, 0}, 0.1));
  EXPECT_TRUE(Near(at("Head"), {0, 1.6, 0}, 0.15));
  EXPECT_TRUE(Near(glm::normalize((at("LeftUpLeg") - at("RightUpLeg")) * Vec3(1, 0, 1)), kAxisX));
  EXPECT_GT(at("LeftToeBase").z, at("LeftFoot").z + 0.05);
}

void ExpectImagesToGoTheOppositeWay(const Database& database) {
  const auto clips = database.clips();
  for (size_t i = 0; i < clips.size() / 2; ++i) {
    const auto travel = [](const matching::Stretch& clip) {
      return Between(clip.RootAt(clip.begin()), clip.RootAt(clip.end()));
    };
    const Motion take = travel(clips[i]);
    const Motion image = travel(clips[i + clips.size() / 2]);
    EXPECT_TRUE(Near(image.translation, take.translation * DVec3(-1, 1, 1), 0.002))
        << clips[i].animation()->name();
    EXPECT_NEAR(image.yaw, -take.yaw, 1e-3);
  }
}

// Half of the queries have a filter, and half a bound.
void ExpectTheIndexToEqualAScan(const MotionSet& set) {
  const Database& database = *set.database;
  const std::vector<matching::Constraint> filters = {
      Must(set.Resolve({.tags = {"run"}})),
      Must(set.Resolve({.without_tags = {"walk", "mirrored"}})),
      Must(set.Resolve({.clips = {"*Left*"}, .tags = {"walk"}}))};
  Dice dice(1, "queries", 0);
  std::vector<std::tuple<matching::Point, matching::Constraint, float>> queries;
  std::vector<std::optional<matching::Match>> scanned;
  for (int i = 0; i < 10'000; ++i) {
    const Motion goal{{dice.Between(-2, 2), 0, dice.Between(-2, 4)}, dice.Between(-kPi, kPi)};
    std::vector<Motion> future;
    for (const double part : {1 / 3.0, 2 / 3.0, 1.0})
      future.push_back({goal.translation * part, goal.yaw * part});
    const auto frame = static_cast<int>(dice.Below(database.frame_count()));
    const matching::Point point = database.MakeQuery(frame, future).point;
    const matching::Constraint filter = i % 2 == 0 ? matching::Constraint{} : filters[i % 3];
    const float bound = i % 4 < 2 ? matching::kNoBound : database.index().Cost(point, frame);
    queries.emplace_back(point, filter, bound);
    scanned.push_back(database.index().Scan(point, filter, bound));
  }
  for (const std::string& target : VectorTargets()) {
    Must(UseVectorTarget(target));
    for (size_t i = 0; const auto& [point, filter, bound] : queries) {
      ASSERT_EQ(database.index().Search(point, filter, bound), scanned[i++]) << target;
    }
  }
  Must(UseVectorTarget(VectorTargets().front()));
}

// From any speed and heading, at any point of a stride.
void ExpectToComeToRest(const std::shared_ptr<const Character>& character) {
  Stage stage(character);
  stage.Do(command::SetRootMotion{RootMotionMode::kApplied});
  Dice dice(1, "stops", 0);
  for (int stop = 0; stop < 40; ++stop) {
    stage.Do(command::SetIntent{Turned({0, 0, dice.Between(0.3, 4)}, dice.Between(-kPi, kPi))});
    stage.Run(30 + static_cast<int>(dice.Below(120)));
    stage.Do(command::SetIntent{});
    stage.Run(180);
    const Placement rest = stage.actor().view().placement;
    const matching::Matcher& matcher = stage.actor().stack().matching()->matcher;
    const uint64_t switches = matcher.switches();
    stage.Run(600);
    EXPECT_LE(matcher.switches(), switches + 1) << stop;
    EXPECT_EQ(stage.actor().view().placement, rest) << stop;
  }
}

// The intents of `posectl course`, by the second at which each begins.
std::map<int, command::SetIntent> Course() {
  const auto go = [](double speed, double heading, double facing) {
    return command::SetIntent{Turned({0, 0, speed}, Radians(heading)),
                              Turned(kAxisZ, Radians(facing))};
  };
  return {{2, go(1.3, 0, 0)},      {7, go(1.3, 90, 90)},    {11, go(1.3, 45, 45)},
          {15, go(1.3, -90, -90)}, {19, go(3, -90, -90)},   {23, go(3, 0, 0)},
          {26, go(3, 180, 180)},   {31, go(1.3, 180, 180)}, {34, go(0.6, 270, 180)},
          {39, go(0, 180, 180)}};
}

// `posectl course` takes each foot's slowest joint, which is the one that is held. This takes them
// all, against the same frames of the takes.
void ExpectLockedFeetToSlideNoMoreThanCaptured(const std::shared_ptr<const Character>& character) {
  const Database& database = *character->graph().motion_sets[0]->database;
  const auto level = [](DVec3 move) { return glm::length(move * DVec3(1, 0, 1)); };
  Stage stage(character);
  stage.Do(command::SetRootMotion{RootMotionMode::kApplied});
  stage.Do(command::SetFootLocking{});
  const auto course = Course();
  double shown = 0;
  double captured = 0;
  std::array<std::vector<DVec3>, 2> last;  // Of each foot, if it was planted.
  for (int tick = 0; tick < 45 * 60; ++tick) {
    if (tick % 60 == 0 && course.contains(tick / 60)) stage.Do(course.at(tick / 60));
    stage.Run(1);
    const matching::Matcher& matcher = stage.actor().stack().matching()->matcher;
    const auto [clip, time] = matcher.place();
    const auto in_take = [&](Time at) {
      return SamplePose(character->skeleton(), database.clips()[clip].animation()->baked(),
                        std::max(at, Time::zero()));
    };
    const std::array poses = {stage.pose(), in_take(time), in_take(time - kSecond / 60)};
    for (const int foot : {0, 1}) {
      const std::vector<DVec3> before = std::exchange(last[foot], {});
      if (!database.Planted(matcher.frame(), foot)) continue;
      for (size_t i = 0; const int joint : database.feet()[foot]) {
        last[foot].push_back(stage.actor().view().placement.Point(poses[0].model[joint].origin));
        if (before.empty()) continue;
        shown += level(last[foot].back() - before[i++]);
        captured += level(poses[1].model[joint].origin - poses[2].model[joint].origin);
      }
    }
  }
  EXPECT_GT(captured, 1);
  EXPECT_LE(shown, captured);
  ::testing::Test::RecordProperty("slide_over_captured", std::to_string(shown / captured));
}

TEST(Accad, StandsMirrorsSearchesExactlyComesToRestAndKeepsItsFeet) {
  POSED_NEEDS_CORPUS();
  const auto character = Must(Character::Create("accad", ImportAccad()));
  EXPECT_THAT(character->warnings(), ::testing::IsEmpty());
  ExpectAStandingBodyThatFacesPlusZ(character->skeleton());
  ExpectImagesToGoTheOppositeWay(*character->graph().motion_sets[0]->database);
  ExpectTheIndexToEqualAScan(*character->graph().motion_sets[0]);
  ExpectToComeToRest(character);
  ExpectLockedFeetToSlideNoMoreThanCaptured(character);
}

}  // namespace
}  // namespace posed::test

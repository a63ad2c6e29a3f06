#include "engine/matching/database.h"

#include <cmath>

#include <gmock/gmock.h>

#include "engine/core/trig.h"
#include "engine/demo/mannequin.h"
#include "engine/format/import.h"
#include "tests/support/corpus.h"
#include "tests/support/near.h"
#include "tests/support/results.h"

namespace posed::matching {
namespace {

using test::Fails;
using test::Must;
using test::Near;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::Gt;
using ::testing::Lt;
using ::testing::Pointwise;
using Kind = FeatureGroup::Kind;

// A root that carries a lamp, 1 to its left and 2 up.
class CartTest : public ::testing::Test {
 protected:
  // For `seconds`, the root is at `path`.
  MotionClip Drive(double seconds, const std::function<Motion(double)>& path) const {
    Track moves = MakeTrack(TargetOf(*cart, 0), Channel::kTranslation);
    Track turns = MakeTrack(TargetOf(*cart, 0), Channel::kRotation);
    for (int key = 0; key <= seconds * 60; ++key) {
      AppendKey(moves, key / 60.0, Vec3(path(key / 60.0).translation));
      AppendKey(turns, key / 60.0, AxisAngle(kAxisY, path(key / 60.0).yaw));
    }
    return {Must(Animation::Create(
        *cart,
        {.name = "drive", .duration = seconds, .frame_rate = 60, .tracks = {moves, turns}}))};
  }

  // Facing +X, and far from the origin.
  MotionClip Straight(double speed) const {
    return Drive(2, [=](double t) { return Motion{{10 + speed * t, 0, 5}, kPi / 2}; });
  }

  static DatabaseSource SetOf(std::vector<MotionClip> clips) {
    return {.clips = std::move(clips),
            .features = {{Kind::kPositions, {"lamp"}},
                         {Kind::kVelocities, {"lamp"}},
                         {Kind::kFuturePositions, {}, 2},
                         {Kind::kFutureFacings}},
            .future_times = {0.5, 1},
            .rate = 10};
  }

  auto Build(const DatabaseSource& set) const { return Database::Create(*cart, set); }

  static void ExpectFeatures(const Database& database, int frame, const std::vector<float>& want) {
    const std::span<const float> got = database.features(frame);
    EXPECT_THAT(std::vector(got.begin(), got.end()), Pointwise(FloatNear(1e-3F), want)) << frame;
  }

  const std::shared_ptr<const Skeleton> cart =
      Must(Skeleton::Create({"cart", {{"root"}, {"lamp", 0, {{1, 2, 0}}}}}));
};

TEST_F(CartTest, FeaturesAreInTheRootsFrameAndTheFutureRunsOnPastTheEnd) {
  const auto database = Must(Build(SetOf({Straight(3)})));
  ASSERT_EQ(database->frame_count(), 21);
  for (int frame = 0; frame < 21; ++frame) {
    ExpectFeatures(*database, frame, {1, 2, 0, 0, 0, 3, 0, 1.5, 0, 3, 0, 1, 0, 1});
  }
}

TEST_F(CartTest, ALoopsVelocityAndFutureGoRoundItsSeam) {
  // A circle of radius 3 to the left, at half a turn a second. The lamp's has radius 2.
  MotionClip arc = Drive(
      1, [](double t) { return Motion{{3 - 3 * Cos(kPi * t), 0, 3 * Sin(kPi * t)}, kPi * t}; });
  arc.begin = 0.2;
  arc.end = 0.6;
  arc.loops = true;
  const auto database = Must(Build(SetOf({arc})));
  ASSERT_EQ(database->frame_count(), 4);
  const auto chord_speed = static_cast<float>(2 * Sin(kPi / 10) * 10);
  for (int frame = 0; frame < 4; ++frame) {
    ExpectFeatures(*database, frame, {1, 2, 0, 0, 0, chord_speed, 3, 3, 6, 0, 1, 0, 0, -1});
  }
}

TEST_F(CartTest, FramesAndPlacesConvertBothWays) {
  MotionClip trimmed = Straight(1);
  trimmed.begin = 0.5;
  trimmed.end = 1.54;
  MotionClip loop = Straight(2);
  loop.loops = true;
  std::vector<std::pair<int, int>> reports;
  const auto database = Must(Database::Create(
      *cart, SetOf({trimmed, loop}), [&](int done, int of) { reports.emplace_back(done, of); }));
  EXPECT_THAT(reports, ElementsAre(std::pair(11, 31), std::pair(31, 31)));
  EXPECT_EQ(database->PlaceOf(3), (Database::Place{0, kSecond * 8 / 10}));
  EXPECT_EQ(database->PlaceOf(11), (Database::Place{1, {}}));
  for (int frame = 0; frame < 31; ++frame) {
    EXPECT_EQ(database->FrameAt(database->PlaceOf(frame)), frame);
  }
  EXPECT_EQ(database->FrameAt({0, FromSeconds(0.76)}), 3);
  EXPECT_EQ(database->FrameAt({0, {}}), 0);
  EXPECT_EQ(database->FrameAt({0, 9 * kSecond}), 10);
  EXPECT_EQ(database->FrameAt({1, FromSeconds(1.97)}), 11);
  EXPECT_EQ(database->FrameAt({1, FromSeconds(4.2)}), 13);
}

TEST_F(CartTest, CostsAreInDeviationsTimesWeightsAndConstantGroupsCostNothing) {
  DatabaseSource set = SetOf({Straight(1), Straight(3)});
  set.clips[0].tags = 4;
  const auto database = Must(Build(set));
  const auto query =
      database->MakeQuery(0, std::array<Motion, 2>{{{{0, 0, 1.5}, 1}, {{0, 0, 3}, 2}}});
  // The variances are (0, 0, 1) for the velocity, and (0, 1/4, 0, 1) for the future positions.
  const float velocity = 2 * 2 / (1.F / 3);
  const float future = 2 * 2 * (1 * 1 + 2 * 2) / (1.25F / 4);
  std::vector<float> parts(4);
  database->SplitCost(query, 5, parts);
  EXPECT_THAT(parts, Pointwise(FloatNear(0.01F), std::vector<float>{0, 0, future, 0}));
  database->SplitCost(query, 26, parts);
  EXPECT_THAT(parts, Pointwise(FloatNear(0.01F), std::vector<float>{0, velocity, 0, 0}));

  const Match free = database->index().Search(query.point).value();
  EXPECT_EQ(database->PlaceOf(free.frame).clip, 1);
  EXPECT_NEAR(free.cost, velocity, 0.01);
  const Match tagged = database->index().Search(query.point, {.required = 4}).value();
  EXPECT_EQ(database->PlaceOf(tagged.frame).clip, 0);
  EXPECT_NEAR(tagged.cost, future, 0.01);
  EXPECT_FALSE(database->index().CanMeet({.required = 1}));
}

TEST_F(CartTest, NoSearchLandsInATailButEveryClipCanBeEntered) {
  DatabaseSource set = SetOf({Drive(2, [](double t) { return Motion{{0, 0, t * t}}; })});
  set.features = {{Kind::kVelocities, {"lamp"}}};
  const auto found_from_the_end = [&] {
    const auto database = Must(Build(set));
    const auto query = database->MakeQuery(database->frame_count() - 1, std::vector<Motion>(2));
    return database->index().Search(query.point).value().frame;
  };
  EXPECT_EQ(found_from_the_end(), 17);
  set.tail = 5;
  EXPECT_EQ(found_from_the_end(), 0);
  set.clips[0].begin = 2;  // One frame.
  EXPECT_EQ(found_from_the_end(), 0);
}

TEST_F(CartTest, AForeignPoseGivesTheFeaturesOfAFrameThatMovesAsItDoes) {
  const auto database = Must(Build(SetOf({Straight(1), Straight(3)})));
  const std::span<const Affine> rest = cart->rest_model();
  const std::array<Motion, 2> future{{{{0, 0, 1.5}}, {{0, 0, 3}}}};
  const auto query = database->MakeQuery({rest, rest, rest, 0.1, {0, 0, 3}}, future);
  ExpectFeatures(*database, 26, {query.features.begin(), query.features.begin() + 14});
}

TEST_F(CartTest, TheStillestFrameIsFoundByItsFeatures) {
  const auto database = Must(Build(SetOf({Straight(3), Straight(0.1), Straight(1)})));
  EXPECT_EQ(database->PlaceOf(database->stillest_frame()).clip, 1);
}

TEST_F(CartTest, RefusesABadSetAndSaysWhy) {
  const DatabaseSource good = SetOf({Straight(1)});
  const auto refused = [&](void (*spoil)(DatabaseSource&), ErrorCode code, const char* message) {
    DatabaseSource set = good;
    spoil(set);
    EXPECT_TRUE(Fails(Build(set), code, message)) << message;
  };
  using enum ErrorCode;
  refused([](DatabaseSource& s) { s.clips.clear(); }, kInvalid, "no clips");
  refused([](DatabaseSource& s) { s.features.clear(); }, kInvalid, "no features");
  refused([](DatabaseSource& s) { s.features[1].joints = {"lump"}; }, kNotFound,
          "feature group 1: ");
  refused([](DatabaseSource& s) { s.contacts.feet = {{"wheel"}}; }, kNotFound, "'wheel'");
  refused([](DatabaseSource& s) { s.features[0].joints.clear(); }, kInvalid, "needs a joint");
  refused([](DatabaseSource& s) { s.features[0].weight = NAN; }, kInvalid, "weight");
  refused([](DatabaseSource& s) { s.future_times.clear(); }, kInvalid, "needs a future time");
  refused([](DatabaseSource& s) { s.future_times = {1, 0.5}; }, kInvalid, "must be after 1 s");
  refused([](DatabaseSource& s) { s.rate = 0; }, kInvalid, "from 1 to 240");
  refused([](DatabaseSource& s) { s.clips[0].end = 3; }, kOutOfRange,
          "clip 'drive': 0 to 3 s is not a range within its 2 s");
  refused([](DatabaseSource& s) { s.clips[0].begin = 2.5; }, kOutOfRange, "2.5 to 2 s");
  refused([](DatabaseSource& s) { s.features[0].joints.resize(18, "lamp"); }, kOverLimit,
          "65 features");
  refused(
      [](DatabaseSource& s) {
        s.rate = 240;
        s.clips.resize(5000, s.clips[0]);
      },
      kOverLimit, "2405000 frames");
  EXPECT_TRUE(Fails(Database::Create(*Must(Skeleton::Create({"pole", {{"root"}}})), good), kInvalid,
                    "another skeleton, 'cart'"));
}

// Its first six clips are the loops: idle, walk, run, walk_back, step_left and step_right.
std::shared_ptr<const Database> MannequinLoops() {
  const SourceAsset mannequin = MakeMannequin();
  DatabaseSource set{.features = DefaultFeatures({"foot_l", "foot_r"}, "hips"),
                     .contacts = {.feet = {{"foot_l", "toe_l"}, {"foot_r", "toe_r"}}}};
  for (const Clip& clip : std::span(mannequin.clips).first(6)) {
    set.clips.push_back({Must(Animation::Create(*mannequin.skeleton, clip)), 0, {}, 0, true});
  }
  return Must(Database::Create(*mannequin.skeleton, set));
}

constexpr std::array<DVec3, 6> kVelocities{
    {{0, 0, 0}, {0, 0, 1.4}, {0, 0, 3.8}, {0, 0, -1}, {0.6, 0, 0}, {-0.6, 0, 0}}};

TEST(MannequinDatabase, HasEachGaitsSpeedAndFindsTheGaitByIt) {
  const auto database = MannequinLoops();
  ASSERT_EQ(database->features(0).size(), 27);
  for (int clip = 0; clip < 6; ++clip) {
    const DVec3 velocity = kVelocities[clip];
    const int first = database->FrameAt({clip, {}});
    const int count = database->clips()[clip].frame_count();
    const std::array<Motion, 3> future{{{velocity / 3.0}, {velocity * 2.0 / 3.0}, {velocity}}};
    DVec3 hips(0);
    for (int frame = first; frame < first + count; ++frame) {
      const std::span<const float> row = database->features(frame);
      hips += DVec3(row[12], row[13], row[14]) / static_cast<double>(count);
      EXPECT_TRUE(Near({row[19], 0, row[20]}, velocity));
      const auto query = database->MakeQuery(frame, future);
      EXPECT_EQ(database->index().Search(query.point).value().frame, frame);
    }
    EXPECT_TRUE(Near(hips, velocity, 1e-3)) << clip;
  }
}

TEST(MannequinDatabase, FindsTheContactsThatTheGaitsWereMadeWith) {
  const auto database = MannequinLoops();
  const std::vector<MannequinTiming> timings = MannequinTimings();
  for (int frame = 0; frame < database->frame_count(); ++frame) {
    const int clip = database->PlaceOf(frame).clip;
    const Time time = database->PlaceOf(frame).time;
    for (const int foot : {0, 1}) {
      const auto down = [&](Time later) {
        const double seconds = ToSeconds(database->clips()[clip].Inside(time + later));
        return std::ranges::any_of((foot == 0 ? timings[clip].left : timings[clip].right).contacts,
                                   [&](auto c) { return c.begin <= seconds && seconds <= c.end; });
      };
      // A foot rolls as it lands and as it leaves, so either answer is fair near a change.
      if (down(-kSecond / 15) != down(kSecond / 15)) continue;
      EXPECT_EQ(database->Planted(frame, foot), down({}))
          << timings[clip].clip << " at " << ToSeconds(time) << ", foot " << foot;
    }
  }
}

TEST(CaptureDatabase, AWalkerKeepsAFootDownAndARunnerFliesBetweenSteps) {
  POSED_NEEDS_CORPUS();
  // The shares of the frames with no foot planted, only the left, only the right, and both.
  const auto stances = [](const std::string& take, std::optional<double> end = {}) {
    const auto path = test::CorpusPath("mocap/accad-male1/Male1_" + take + ".bvh");
    const SourceAsset asset = Must(Import(Must(ReadFileSet(path)), {.scale = 0.01}));
    const DatabaseSource set{
        .clips = {{Must(Animation::Create(*asset.skeleton, asset.clips[0])), 0, end}},
        .features = DefaultFeatures({"LeftFoot", "RightFoot"}, "Hips"),
        .contacts = {.feet = {{"LeftFoot", "LeftToeBase"}, {"RightFoot", "RightToeBase"}}}};
    const auto database = Must(Database::Create(*asset.skeleton, set));
    std::array<double, 4> shares{};
    for (int frame = 0; frame < database->frame_count(); ++frame) {
      shares[(database->Planted(frame, 0) ? 1 : 0) + (database->Planted(frame, 1) ? 2 : 0)] +=
          1.0 / database->frame_count();
    }
    return shares;
  };
  EXPECT_THAT(stances("A1_Stand", 5), ElementsAre(0, 0, 0, Gt(0.99)));  // Then he walks off.
  EXPECT_THAT(stances("B3_Walk"), ElementsAre(Lt(0.05), Gt(0.3), Gt(0.3), Lt(0.3)));
  EXPECT_THAT(stances("C03_Run"), ElementsAre(Gt(0.2), Gt(0.1), Gt(0.1), 0));
}

}  // namespace
}  // namespace posed::matching

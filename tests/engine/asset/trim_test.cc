#include "engine/asset/trim.h"

#include <random>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/results.h"

namespace posed {
namespace {

using test::Must;
using ::testing::ElementsAre;

Track RandomTrack(Channel channel, Interpolation interpolation, std::mt19937& random) {
  Track track = MakeTrack({"a"}, channel, 2);
  track.interpolation = interpolation;
  std::uniform_real_distribution<float> number(-1, 1);
  for (const double seconds : {0.25, 0.5, 1.25, 1.5}) {
    track.times.push_back(seconds);
    for (int i = 0; i < track.stride(); ++i) track.values.push_back(number(random));
  }
  return track;
}

TEST(Trim, KeepsTheShapeOfEveryKindOfTrack) {
  std::mt19937 random(1);
  for (int round = 0; round < 480; ++round) {
    const auto channel = static_cast<Channel>(round % 4);
    const Track whole = RandomTrack(channel, static_cast<Interpolation>(round / 4 % 4), random);
    const auto [from, to] = std::minmax({(random() % 17) / 8.0, (random() % 17) / 8.0});
    const Clip clip = Must(Trim({.name = "c", .duration = 2, .tracks = {whole}}, from, to));
    Must(Validate(clip));
    ASSERT_EQ(clip.duration, to - from);
    for (int step = 0; step <= clip.duration * 32; ++step) {
      const double t = step / 32.0;
      SCOPED_TRACE(fmt::format("round {} at {} s", round, t));
      if (channel == Channel::kRotation) {
        const float dot =
            glm::dot(SampleRotation(clip.tracks[0], t), SampleRotation(whole, from + t));
        ASSERT_NEAR(std::abs(dot), 1, 1e-6);
      } else {
        ASSERT_NEAR(SampleComponent(clip.tracks[0], t, 1), SampleComponent(whole, from + t, 1),
                    1e-5);
      }
    }
  }
}

TEST(Trim, AStepThatAFileRoundedStaysOnItsFrame) {
  Track track = MakeTrack({"a"}, Channel::kCurves);
  track.interpolation = Interpolation::kStep;
  track.times = {0, 10.1F, 10.3F};
  track.values = {0, 1, 2};
  const Clip clip = Must(Trim({.name = "c", .duration = 11, .tracks = {track}}, 10.1, 11));
  EXPECT_THAT(clip.tracks[0].times, ElementsAre(0, 0.2));
  EXPECT_THAT(clip.tracks[0].values, ElementsAre(1, 2));
}

TEST(Trim, CutsFieldsByTheirOwnArithmetic) {
  Track track = MakeFieldTrack({"a"}, {1, "tint"}, ValueType::kU32);
  AppendKey(track, 0, Value::Integer(ValueType::kU32, 0x00ff));
  AppendKey(track, 1, Value::Integer(ValueType::kU32, 0x0101));
  const Field colour{0, "c", "tint", Value(ValueType::kColor)};
  const Clip clip{.name = "c", .tracks = {track}};
  EXPECT_EQ(Must(Trim(clip, 0.5, 1)).tracks[0].others[0].integer(), 0x0100);
  EXPECT_EQ(Must(Trim(clip, 0.5, 1, std::array{&colour})).tracks[0].others[0].integer(), 0x0180);
}

TEST(Trim, ShiftsMarkersAndCutsWindows) {
  const Clip clip{
      .name = "c",
      .duration = 4,
      .events = {{0, 1, 1}, {0, 2, 4}, {0.5, 3}, {1, 4}, {2, 5, 3.5}, {3, 6}, {3, 7, 4}}};
  EXPECT_THAT(Must(Trim(clip, 1, 3)).events, ElementsAre(ClipEvent{0, 2, 2}, ClipEvent{0, 4},
                                                         ClipEvent{1, 5, 2}, ClipEvent{2, 6}));
}

TEST(Trim, RefusesARangeThatIsBackwardsOrOutside) {
  EXPECT_TRUE(test::Fails(Trim({"c"}, 0.5, 0.25), ErrorCode::kInvalid, "before it starts"));
  EXPECT_TRUE(test::Fails(Trim({"c"}, 0, 2), ErrorCode::kInvalid, "outside the clip"));
}

}  // namespace
}  // namespace posed

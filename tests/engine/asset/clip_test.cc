#include "engine/asset/clip.h"

#include <cmath>

#include <gtest/gtest.h>

#include "tests/support/near.h"
#include "tests/support/results.h"
#include "tests/support/rigs.h"

namespace posed::test {
namespace {

TEST(Track, HoldsBeforeItsFirstKeyAndAfterItsLast) {
  const Track track = Moves(kRoot, {{1, {1, 0, 0}}, {3, {5, 0, 0}}});
  EXPECT_EQ(SampleVector(track, 0).x, 1);
  EXPECT_EQ(SampleVector(track, 1.5).x, 2);
  EXPECT_EQ(SampleVector(track, 9).x, 5);
}

TEST(Track, AStepIsTakenAtTheTimeThatItsFloatStandsFor) {
  Track track = Moves(kRoot, {{0, {1, 0, 0}}, {0.3F, {5, 0, 0}}});
  track.interpolation = Interpolation::kStep;
  EXPECT_EQ(SampleVector(track, 0.2999).x, 1);
  EXPECT_EQ(SampleVector(track, 0.3).x, 5);
}

TEST(Track, ASplineScalesItsTangentsByTheGap) {
  Track track = MakeTrack({}, Channel::kCurves);
  track.interpolation = Interpolation::kCubic;
  track.times = {0, 2};
  track.values = {9, 0, 0, 12, 8, 9};  // t^3, whose slope is 0 at 0 and 12 at 2.
  EXPECT_FLOAT_EQ(SampleComponent(track, 0.5, 0), 0.125F);
}

TEST(Track, RotationsTakeTheShorterArcBySlerpOrByNormalizedLerp) {
  Track track = Turns(kRoot, {{0, kNoRotation}, {1, -Ry(120)}});
  EXPECT_TRUE(Near(SampleRotation(track, 0.25), Ry(30)));
  track.interpolation = Interpolation::kNormalized;
  EXPECT_TRUE(Near(SampleRotation(track, 0.25),
                   Ry(Degrees(2 * std::atan2(0.25 * std::sqrt(0.75), 0.75 + 0.25 * 0.5)))));
}

TEST(Clip, ItsFrameRateIsOneThatItsKeysLieOn) {
  const auto rate_of = [](double gap) {
    const Track track = Moves(kRoot, {{0, {}}, {static_cast<float>(gap), {}}, {2 * gap, {}}});
    return GuessFrameRate({&track, 1});
  };
  EXPECT_EQ(rate_of(1.0 / 24), 24);
  EXPECT_EQ(rate_of(1.0 / 120), 120);
  EXPECT_NEAR(rate_of(1.0 / 77), 77, 1e-9);
  EXPECT_EQ(GuessFrameRate({}), 30);

  Track with_a_stray = Moves(kRoot, {{1 / 60.0, {}}});
  for (int frame = 1; frame < 20; ++frame) AppendKey(with_a_stray, frame / 30.0, Vec3(0));
  EXPECT_EQ(GuessFrameRate({&with_a_stray, 1}), 30);
}

TEST(Clip, FaultsNameTheClipTheTrackAndTheKey) {
  const auto check = [](std::vector<Track> tracks) {
    return Validate(MakeClip("walk", std::move(tracks)));
  };
  EXPECT_TRUE(Fails(check({Moves(kArm, {{0, {}}, {1, {NAN, 0, 0}}})}), ErrorCode::kInvalid,
                    "clip 'walk'", "translation of 'root/arm'", "key 1", "nan"));
  EXPECT_TRUE(Fails(check({Moves(kArm, {{1, {}}, {1, {}}})}), ErrorCode::kInvalid, "key 1"));
  EXPECT_TRUE(Fails(check({Moves(kArm, {{1e6, {}}})}), ErrorCode::kOverLimit, "14400"));
  EXPECT_TRUE(Fails(check({Moves(kArm, {}), Moves(kArm, {})}), ErrorCode::kInvalid, "two tracks"));
}

}  // namespace
}  // namespace posed::test

#include <bit>
#include <cfloat>
#include <cmath>
#include <random>

#include "engine/format/rekey.h"
#include "engine/format/tml.h"
#include "engine/format/tml_schema.h"
#include "tests/engine/format/samples.h"
#include "tests/engine/format/tml_checker.h"
#include "tests/support/near.h"
#include "tests/support/rigs.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

Target Actor() { return {.hash = PathHash::kRoot}; }

class TmlWriter : public ::testing::Test {
 protected:
  Clip Reload(const Clip& clip) {
    warnings.clear();
    const std::string text = Must(WriteTml(clip, warnings));
    EXPECT_TRUE(LdkAccepts(text));
    return Must(ReadTml(clip.name + ".anim", text, warnings));
  }
  Clip Reload(std::vector<Track> tracks) { return Reload(MakeClip("a", std::move(tracks))); }

  std::vector<std::string> warnings;
};

std::string RandomText(std::mt19937& random) {
  std::string text(random() % 20, ' ');
  for (char& c : text) c = static_cast<char>(1 + random() % 127);
  return text + "é";
}

Value RandomValue(std::mt19937& random, ValueType type) {
  const auto bits = static_cast<uint32_t>(random());
  if (type == ValueType::kString) return Value::Text(RandomText(random));
  if (type == ValueType::kBool) return Value::Integer(type, bits & 1);
  if (type == ValueType::kI32) return Value::Integer(type, static_cast<int32_t>(bits));
  if (type == ValueType::kU32) return Value::Integer(type, bits);
  if (FloatCount(type) == 0)
    return Value::Integer(type, static_cast<int64_t>(uint64_t{bits} << 32 | random()));
  std::array<float, 4> numbers{};
  for (float& number : numbers) {
    number = std::bit_cast<float>(static_cast<uint32_t>(random()));
    if (!std::isfinite(number)) number = 0;
  }
  return Value::Floats(type, numbers);
}

TEST_F(TmlWriter, RandomClipsComeBackEqual) {
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    Clip clip{.name = "a", .duration = Uniform(random, 8, 100)};
    for (const tml::TypeCode& code : tml::kTypeCodes) {
      Track& track = clip.tracks.emplace_back(
          MakeFieldTrack({.hash = PathHash{random() | 1}},
                         {static_cast<ComponentId>(random() | 1), RandomText(random)}, code.type));
      track.interpolation = tml::InterpolationOf(code.type);
      for (int key = 0; key < round % 8; ++key) {
        AppendKey(track, static_cast<float>(key) + Uniform(random, 0, 0.9F),
                  RandomValue(random, code.type));
      }
    }
    clip.events = {{0, RandomText(random)}, {0, -round}, {clip.duration, ""}};
    clip.frame_rate = GuessFrameRate(clip.tracks);
    EXPECT_EQ(Reload(clip), clip);
    EXPECT_THAT(warnings, IsEmpty());
  }
}

TEST_F(TmlWriter, AwkwardFloatsSurviveBeingReadAsDoubles) {
  Track track = MakeFieldTrack(Actor(), {1, "f"}, ValueType::kFloat);
  track.times = {0, 1, 2, 3, 4, 5};
  track.values = {FLT_MAX, -FLT_MAX, FLT_TRUE_MIN, 7.038531e-26F, 1e16F, 0.00123456789F};
  EXPECT_EQ(Reload({track}).tracks.at(0), track);
}

TEST_F(TmlWriter, KeysThatRoundTogetherStayApart) {
  const Clip clip = Reload({Moves(kArm, {{1, Vec3(1)}, {1 + 1e-10, Vec3(2)}})});
  EXPECT_THAT(clip.tracks.at(0).times, ElementsAre(1, 1 + 0x1p-23));
}

TEST_F(TmlWriter, AColourIsAU32) {
  Track track = MakeFieldTrack(Actor(), {1, "tint"}, ValueType::kColor);
  AppendKey(track, 1, Value::Integer(ValueType::kColor, 0xff0000ff));
  EXPECT_EQ(KeyValue(Reload({track}).tracks.at(0), 0), Value::Integer(ValueType::kU32, 0xff0000ff));
}

TEST_F(TmlWriter, AddsKeysOnlyWhereSlerpDiffers) {
  EXPECT_EQ(Reload({Turns(kArm, {{0, Rx(0)}, {1, Rx(5)}})}).tracks.at(0).times.size(), 2);
  EXPECT_THAT(warnings, IsEmpty());
  const Track wide = Reload({Turns(kArm, {{0, Rx(0)}, {1, Rx(160)}})}).tracks.at(0);
  EXPECT_THAT(warnings, WarnsOnce("rotation of 'root/arm': TML has no slerp"));
  for (int i = 0; i <= 100; ++i) {
    EXPECT_TRUE(Near(SampleRotation(wide, i / 100.0), Rx(1.6 * i), 2 * format::kRekeyTolerance));
  }
}

TEST_F(TmlWriter, FollowsASpline) {
  Track spline = MakeFieldTrack(Actor(), {1, "f"}, ValueType::kFloat);
  spline.interpolation = Interpolation::kCubic;
  spline.times = {0, 1};
  spline.values = {0, 0, 0, 3, 1, 0};  // The cube of the time.
  const Track track = Reload({spline}).tracks.at(0);
  EXPECT_THAT(warnings, WarnsOnce("TML has no splines"));
  for (int i = 0; i <= 100; ++i) {
    EXPECT_NEAR(SampleComponent(track, i / 100.0, 0), i * i * i / 1e6, 2 * format::kRekeyTolerance);
  }
}

TEST_F(TmlWriter, HoldsAStepUntilItsTime) {
  Track steps = Moves(kArm, {{0, Vec3(1)}, {0.1, Vec3(2)}, {1, Vec3(2)}});
  steps.interpolation = Interpolation::kStep;
  const Track track = Reload({steps}).tracks.at(0);
  EXPECT_THAT(warnings, WarnsOnce("TML has no steps; 1 keys are added"));
  EXPECT_EQ(SampleVector(track, 0.099999), Vec3(1));
  EXPECT_EQ(SampleVector(track, 0.1), Vec3(2));
}

TEST_F(TmlWriter, WarnsOfWhatTheClipLoses) {
  EXPECT_EQ(Reload(Clip{.name = "a", .duration = 0, .frame_rate = 4}).duration, 0.25);
  EXPECT_THAT(warnings, WarnsOnce("a duration above 0"));
  Reload(Clip{.name = "a", .additive = true});
  EXPECT_THAT(warnings, WarnsOnce("additive"));
  EXPECT_THAT(Reload(Clip{.name = "a", .events = {{0.25, "hit", 0.5}}}).events,
              ElementsAre(ClipEvent{0.25, "hit"}));
  EXPECT_THAT(warnings, WarnsOnce("event 'hit': TML has no windows"));
  EXPECT_THAT(Reload(Clip{.name = "a", .events = {{0, std::string("a\0b", 3)}}}).events,
              ElementsAre(ClipEvent{0, "ab"}));
  EXPECT_THAT(warnings, WarnsOnce("NUL"));
}

TEST_F(TmlWriter, LeavesOutTracksThatItCannotHold) {
  const auto kept = [&](std::vector<Track> tracks) {
    return Reload(Clip{.name = "a", .tracks = std::move(tracks)}).tracks.size();
  };
  EXPECT_EQ(kept({MakeTrack(Actor(), Channel::kCurves)}), 0);
  EXPECT_THAT(warnings, WarnsOnce("no curves"));
  EXPECT_EQ(kept({MakeTrack({"~0"}, Channel::kScale)}), 0);
  EXPECT_THAT(warnings, WarnsOnce("unnamed node"));
  EXPECT_EQ(kept({MakeFieldTrack(Actor(), {1, std::string(95, 'a')}, ValueType::kBool),
                  MakeFieldTrack(Actor(), {1, std::string(96, 'a')}, ValueType::kBool)}),
            1);
  EXPECT_THAT(warnings, WarnsOnce("at most 95 bytes"));

  const auto long_named = [](char last) {
    const std::string name = std::string(31, 'a') + last;
    return MakeTrack({name, name, Extend(PathHash::kRoot, name)}, Channel::kScale);
  };
  EXPECT_EQ(kept({long_named('L'), long_named('R')}), 1);
  EXPECT_THAT(warnings, ElementsAre(::testing::HasSubstr("first 31 bytes"),
                                    ::testing::HasSubstr("the same hash")));
}

TEST_F(TmlWriter, RefusesAnInvalidClip) {
  EXPECT_TRUE(
      Fails(WriteTml({.name = "a", .duration = -1}, warnings), ErrorCode::kInvalid, "duration"));
}

TEST(LdkAccepts, RefusesWhatLdkDoes) {
  const std::string text = "animation:\n  version: 2\n  duration: 1.0\n  tracks:\n  events:\n";
  EXPECT_TRUE(LdkAccepts(text));
  for (const char* duration : {"1", "0.0", "3.4028235e+38", ".5"}) {
    EXPECT_FALSE(LdkAccepts(Replaced(text, "1.0", duration))) << duration;
  }
}

}  // namespace
}  // namespace posed::test

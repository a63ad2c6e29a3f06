#include <gtest/gtest.h>

#include "tests/support/near.h"
#include "tests/support/rigs.h"
#include "tests/support/stage.h"

namespace posed::test {
namespace {

using command::ApplyClip;
using command::Play;
using command::SetField;

enum LampField { kPower, kLabel, kFrame, kSerial };

Value Float(float number) { return Value::Floats(ValueType::kFloat, {&number, 1}); }
Value Int(int number) { return Value::Integer(ValueType::kI32, number); }

Track Drives(const char* field, const Value& first, const Value& last) {
  Track track =
      MakeFieldTrack(TargetOf(*Stick(), kHand), {HashComponent("Lamp"), field}, first.type());
  AppendKey(track, 0, first);
  AppendKey(track, 1, last);
  return track;
}

std::shared_ptr<const Character> Lamp() {
  SkeletonDefinition definition = Stick()->definition();
  definition.fields = {{kHand, "Lamp", "power", Float(5)},
                       {kHand, "Lamp", "label", Value::Text("off")},
                       {kHand, "Lamp", "frame", Int(0), 0, true, true},
                       {kHand, "Lamp", "serial", Int(7), 0, false}};
  const std::vector<Clip> clips = {
      MakeClip("rise", {Drives("power", Float(0), Float(60)), Drives("frame", Int(1), Int(9)),
                        Drives("label", Value::Text("rising"), Value::Text("on"))}),
      MakeClip("glare", {Drives("power", Float(100), Float(100)),
                         Drives("label", Value::Text("glare"), Value::Text("glare"))}),
      MakeClip("mixed", {Drives("serial", Int(1), Int(2)), Drives("power", Float(0), Float(8)),
                         Turns(kArm, {{0, Rz(0)}, {1, Rz(90)}}), Drives("colour", Int(1), Int(2)),
                         Moves(kLeg, {})}),
      MakeClip("lift", {Moves(kLeg, {{0, {1, 4, 0}}})}),
      MakeClip("bend", {Turns(kArm, {{0, Rz(-30)}}), Moves(kLeg, {{0, {3, 0, 0}}})}),
      MakeClip("foreign", {Drives("colour", Int(1), Int(2))}),
      MakeClip("door", {Turns(kActorNode, {{0, Ry(0)}, {1, Ry(90)}})}),
  };
  return Must(Character::Create("lamp", {Must(Skeleton::Create(definition)), clips}));
}

class Fields : public ::testing::Test, public Stage {
 protected:
  Fields() : Stage(Lamp()) {}

  using Stage::Run;
  const Value& value(int field) const { return actor().fields()[field].value; }
};

TEST_F(Fields, APlayingClipWritesThemAndTheyStayWhenItStops) {
  EXPECT_EQ(value(kPower), Float(5));
  Do(Play{"rise"});
  Run(30);
  Do(command::ResetMixer{});
  Run(10);
  EXPECT_EQ(value(kPower), Float(30));
  EXPECT_EQ(value(kLabel).text(), "rising");
  EXPECT_EQ(value(kFrame), Int(1));
  EXPECT_EQ(frame().fields(0)[kPower].changed, 30U);
  EXPECT_EQ(frame().fields(0)[kLabel].changed, 1U);
}

TEST_F(Fields, SeveralClipsBlendOrElseTheHeaviestWins) {
  Do(Play{.clip = "glare", .weight = 0.25F});
  Do(Play{.clip = "rise", .weight = 0.75F});
  Run(20);
  EXPECT_NEAR(value(kPower).floats()[0], 0.25 * 100 + 0.75 * 20, 1e-4);
  EXPECT_EQ(value(kLabel).text(), "rising");
}

TEST_F(Fields, SettingOneChecksItsNameAndType) {
  Do(SetField{"hand", "Lamp", "power", Float(2)});
  EXPECT_TRUE(
      Fails(Try(SetField{"hand", "Lamp", "power", Int(1)}), ErrorCode::kInvalid, "float", "i32"));
  EXPECT_TRUE(
      Fails(Try(SetField{"hand", "Lamp", "powr", Float(1)}), ErrorCode::kNotFound, "'power'"));
  EXPECT_TRUE(
      Fails(Try(SetField{"", "Lamp", "power", Float(1)}), ErrorCode::kNotFound, "no component"));
  EXPECT_EQ(value(kPower), Float(2));
}

TEST_F(Fields, ApplyingAClipWritesWhatItCanAndNamesTheRest) {
  Do(ApplyClip{"lift"});
  const auto unbound = *Must(Try(ApplyClip{"mixed", 9})).unbound;
  ASSERT_EQ(unbound.size(), 2U);
  EXPECT_EQ(unbound[0].track, 0);
  EXPECT_NE(unbound[0].reason.find("not editable"), std::string::npos);
  EXPECT_NE(unbound[1].reason.find("'colour'"), std::string::npos);
  Run(5);
  EXPECT_EQ(value(kPower), Float(8));
  EXPECT_EQ(value(kSerial), Int(7));
  EXPECT_TRUE(Near(pose().local[kArm].rotation, Rz(90)));
  EXPECT_TRUE(Near(pose().local[kLeg].translation, {1, 4, 0}));
}

TEST_F(Fields, ApplyingAClipThatWritesNothingIsDeclined) {
  const Outcome outcome = Must(Try(ApplyClip{"foreign"}));
  EXPECT_STREQ(outcome.declined, kNothingBound);
  EXPECT_EQ(outcome.unbound->size(), 1U);
}

TEST_F(Fields, AnAppliedPoseTakesTheWeightThatClipsLeaveUntilAReset) {
  Do(ApplyClip{"lift"});
  Do(ApplyClip{"mixed", 1});
  Do(Play{.clip = "bend", .weight = 0.5F});
  EXPECT_TRUE(Near(pose().local[kArm].rotation, Rz(30)));
  EXPECT_TRUE(Near(pose().local[kLeg].translation, {2, 2, 0}));
  Do(command::ResetMixer{});
  EXPECT_TRUE(Near(pose().local[kLeg].translation, {1, 0, 0}));
}

TEST_F(Fields, AClipCanWriteTheActorsOwnTransform) {
  Do(command::Place{{DVec3(100'000.001, 0, 0)}});
  Do(Play{"door"});
  Run(20);
  EXPECT_TRUE(Near(actor().view().placement.rotation, Ry(30)));
  EXPECT_EQ(actor().view().placement.position.x, 100'000.001);
}

}  // namespace
}  // namespace posed::test

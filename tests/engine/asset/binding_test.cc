#include "engine/asset/binding.h"

#include <gtest/gtest.h>

#include "engine/asset/actor_binding.h"
#include "tests/support/results.h"
#include "tests/support/rigs.h"

namespace posed::test {
namespace {

using Kind = Destination::Kind;

Target At(int node) { return TargetOf(*Stick(), node); }

Track Shift(Target target, float x) {
  Track track = MakeTrack(std::move(target), Channel::kTranslation);
  AppendKey(track, 0, Vec3(x, 0, 0));
  return track;
}

Track Morphs(Target target, std::vector<float> values) {
  Track track = MakeTrack(std::move(target), Channel::kCurves, static_cast<int>(values.size()));
  track.times = {0};
  track.values = std::move(values);
  return track;
}

std::shared_ptr<const Clip> Shared(std::vector<Track> tracks, std::vector<MapEntry> map = {}) {
  return std::make_shared<Clip>(
      Clip{.name = "a", .tracks = std::move(tracks), .map = std::move(map)});
}

Result<Binding> ToStick(std::vector<Track> tracks, std::vector<Mapping> mappings) {
  return Binding::Compile(Shared(std::move(tracks)), {{Kind::kPose, Stick(), std::move(mappings)}});
}

// Starts at -1 everywhere, to show what is left alone.
struct Memory {
  std::vector<Transform> joints = std::vector<Transform>(4, {Vec3(-1), kNoRotation, Vec3(-1)});
  std::vector<float> curves = {-1, -1};

  explicit Memory(const Binding& binding) { binding.Evaluate(0, 0, {joints, curves}); }

  std::vector<float> x() const {
    return {joints[0].translation.x, joints[1].translation.x, joints[2].translation.x,
            joints[3].translation.x};
  }
};

TEST(Binding, TargetsMapByPathThenByHashThenByUniqueName) {
  const Binding binding = Must(BindToActor(
      *Stick(), Shared({Shift({"root/arm", "leg"}, 1), Shift({.hash = At(kHand).hash}, 2),
                        Shift({"other/leg", "leg2"}, 9), Shift({"rig/root", "root"}, 3)})));
  EXPECT_EQ(Memory(binding).x(), (std::vector<float>{3, 1, 2, -1}));
  ASSERT_EQ(binding.dropped().size(), 1U);
  EXPECT_EQ(binding.dropped()[0].reason,
            "translation of 'other/leg': no node matches its target, or several do");
}

TEST(Binding, AHashOrANameThatSeveralShareDoesNotResolve) {
  const auto twins = Must(Skeleton::Create({"twins", {{"a"}, {"b", 0}, {"b", 0}}}));
  const Binding binding = Must(BindToActor(
      *twins, Shared({Shift({.hash = twins->path_hash(1)}, 1), Shift({"x/b", "b"}, 2)})));
  EXPECT_EQ(binding.dropped().size(), 2U);
  EXPECT_EQ(twins->Resolve(Extend(PathHash::kRoot, "a")), 0);
}

TEST(Binding, AMapLetsAClipServeADifferentlyNamedRig) {
  const PathHash by_names = Extend(Extend(PathHash::kRoot, "Hips"), "Foot");
  const Binding binding = Must(BindToActor(
      *Stick(),
      Shared({Shift({"Hips/Limb", "Limb"}, 1), Shift({.hash = by_names}, 2), Shift(At(kArm), 9),
              Shift(At(kActorNode), 3)},
             {{"Limb", "arm"}, {"Hips/Foot", "leg"}, {".", "root"}, {"absent", "hand"}})));
  EXPECT_EQ(Memory(binding).x(), (std::vector<float>{3, 1, -1, 2}));
  EXPECT_TRUE(binding.writes(kToOwnTransform).empty());
  EXPECT_TRUE(
      Fails(BindToActor(*Stick(), Shared({}, {{"a", "amr"}})), ErrorCode::kNotFound, "'arm'"));
}

TEST(Binding, BindingNothingIsNoErrorAndWritesNothing) {
  const Binding binding =
      Must(ToStick({Shift(At(kArm), 1), Morphs(At(kLeg), {1})}, {{At(kLeg), kLeg}}));
  EXPECT_EQ(binding.dropped().size(), 2U);
  const DestinationMemory nothing;
  EXPECT_FALSE(binding.Evaluate(0, {&nothing, 1}));
}

TEST(Binding, OnlyBoundChannelsAreOverwritten) {
  const Memory memory(Must(ToStick({Shift(At(kArm), 1)}, {{At(kArm), kHand}, {At(kArm), kLeg}})));
  EXPECT_EQ(memory.x(), (std::vector<float>{-1, -1, 1, 1}));
  EXPECT_EQ(memory.joints[kHand].scale, Vec3(-1));
  EXPECT_EQ(memory.curves, (std::vector<float>{-1, -1}));
}

TEST(Binding, SeveralTargetsMayShareAnElementOnDisjointRanges) {
  const Memory memory(
      Must(ToStick({Morphs(At(kArm), {7}), Morphs(At(kLeg), {8}), Shift(At(kLeg), 2)},
                   {{At(kArm), kHand, 1}, {At(kLeg), kHand, 0}})));
  EXPECT_EQ(memory.curves, (std::vector<float>{8, 7}));
  EXPECT_EQ(memory.x()[kHand], 2);
}

TEST(Binding, CurvesThatDoNotFitAreReported) {
  const Binding binding = Must(ToStick({Morphs(At(kHand), {1, 2, 3})}, {{At(kHand), kHand}}));
  EXPECT_EQ(Memory(binding).curves, (std::vector<float>{1, 2}));
  EXPECT_NE(binding.dropped()[0].reason.find("2 of its 3"), std::string::npos);
}

TEST(Binding, RepeatsAndOverlapsAreErrors) {
  const Destination pose{Kind::kPose, Stick()};
  EXPECT_TRUE(
      Fails(Binding::Compile(Shared({}), {pose, pose}), ErrorCode::kInvalid, "listed twice"));
  EXPECT_TRUE(
      Fails(ToStick({}, {{At(kArm), kLeg}, {At(kArm), kLeg}}), ErrorCode::kInvalid, "twice"));
  EXPECT_TRUE(Fails(ToStick({}, {{At(kArm), 4}}), ErrorCode::kInvalid, "element 4"));
  const std::vector<Mapping> both = {{At(kArm), kHand, 0}, {At(kLeg), kHand, 1}};
  EXPECT_TRUE(Fails(ToStick({Shift(At(kArm), 1), Shift(At(kLeg), 2)}, both), ErrorCode::kInvalid,
                    "'root/arm'", "'root/leg'", "same place"));
  EXPECT_TRUE(Fails(ToStick({Morphs(At(kArm), {1, 2}), Morphs(At(kLeg), {3})}, both),
                    ErrorCode::kInvalid, "same place"));
}

TEST(Binding, DroppedPropertiesTakeNoPartInTheOverlapCheck) {
  EXPECT_EQ(Must(ToStick({Morphs(At(kArm), {1}), Morphs(At(kHand), {2})},
                         {{At(kArm), kLeg}, {At(kHand), kLeg}}))
                .dropped()
                .size(),
            2U);
}

TEST(Binding, ItKeepsWhatItNeedsAliveAndWritesDestinationsInOrder) {
  const Binding binding =
      Must(Binding::Compile(Shared({Shift(At(kArm), 1), Shift(At(kLeg), 2)}),
                            {{Kind::kPose, Stick(), {{At(kArm), kRoot}}},
                             {Kind::kOwnTransform, Stick(), {{At(kLeg), kActorNode}}}}));
  Transform shared;
  const DestinationMemory memory[] = {{{&shared, 1}}, {{&shared, 1}}};
  EXPECT_TRUE(binding.Evaluate(0, memory));
  EXPECT_EQ(shared.translation.x, 2);
  EXPECT_EQ(binding.destinations()[0].skeleton->name(), "stick");
}

TEST(Binding, AnActorsOwnScaleMustBeEven) {
  const auto dropped = [](Vec3 scale) {
    return Must(BindToActor(*Stick(), Shared({Scales(kActorNode, {{0, scale}})}))).dropped().size();
  };
  EXPECT_EQ(dropped(Vec3(2)), 0U);
  EXPECT_EQ(dropped({2, 1, 1}), 1U);
}

}  // namespace
}  // namespace posed::test

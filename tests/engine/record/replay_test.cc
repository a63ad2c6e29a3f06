#include "engine/pose/evaluator.h"
#include "engine/pose/vector_target.h"
#include "engine/record/take.h"
#include "tests/engine/record/busy_world.h"

namespace posed::test {
namespace {

using record::Recording;
using record::Replay;

class Replaying : public ::testing::Test {
 protected:
  void Run(int ticks) {
    for (int i = 0; i < ticks; ++i) {
      live_.Apply(script_.Next(live_.world().tick()));
      if (i % 16 == 15) live_.Checkpoint();
      live_.Step();
      hashes_.push_back(live_.world().StateHash());
    }
  }

  std::shared_ptr<const Recording> Open() { return Must(Recording::Open(live_.bytes())); }

  BusyScript script_{9};
  RecordedWorld live_{script_.library()};
  std::vector<uint64_t> hashes_{live_.world().StateHash()};
};

TEST_F(Replaying, ARecordingVerifiesOnEveryVectorTarget) {
  Run(50);
  const auto recording = Open();
  for (const std::string& target : VectorTargets()) {
    Must(UseVectorTarget(target));
    const record::Verified verified = Must(record::Verify(recording));
    EXPECT_EQ(verified.last_tick, Tick{50});
    EXPECT_EQ(verified.checkpoints, 1 + 50 / 16);
  }
  Must(UseVectorTarget(VectorTargets().front()));
}

TEST_F(Replaying, AnyTickCanBeReachedAndTheLeadInIsRun) {
  Run(50);
  const auto recording = Open();
  for (const uint64_t tick : {0, 1, 15, 16, 37, 50}) {
    std::vector<Tick> seen;
    const Replay replay = Must(Replay::Open(
        recording, {.tick = Tick{tick},
                    .lead_in = kSecond / 2,
                    .on_frame = [&](const Frame& frame) { seen.push_back(frame.tick()); }}));
    EXPECT_EQ(replay.world().StateHash(), hashes_[tick]);
    EXPECT_GE(seen.size(), std::min<size_t>(tick, BusyScript::kTickRate / 2) + 1);
    EXPECT_LE(seen.size(), BusyScript::kTickRate / 2 + 17);
  }
  EXPECT_TRUE(Fails(Replay::Open(recording, {Tick{51}}), ErrorCode::kOutOfRange, "0 to 50"));
}

TEST_F(Replaying, TheFirstTickThatDiffersIsNamed) {
  Run(20);
  Must(live_.world().Apply({{{ActorId{99}, command::Spawn{"subject"}}}}));  // Behind its back.
  Run(5);
  EXPECT_TRUE(Fails(record::Verify(Open()), ErrorCode::kAborted, "tick 21 differs"));
}

TEST_F(Replaying, BatchesAfterTheLastTickAreKept) {
  Run(3);
  live_.Apply({.batches = {{{{ActorId{99}, command::Spawn{"subject"}}}}}});
  Replay replay = Must(Replay::Open(Open(), {Tick{3}}));
  EXPECT_FALSE(replay.world().Find(ActorId{99}));
  Must(replay.Finish());
  EXPECT_EQ(replay.world().StateHash(), live_.world().StateHash());
}

TEST_F(Replaying, AssetsThatComeAndGoAreFollowed) {
  const auto none = std::make_shared<Library>();
  const auto spawn = [](uint64_t id, std::optional<Tick> tick = {}) {
    return Batch{.commands = {{ActorId{id}, command::Spawn{"subject"}}}, .tick = tick};
  };
  live_.Apply({.batches = {spawn(1), {{{ActorId{1}, command::Despawn{}}}}}});
  live_.Checkpoint();  // Nothing uses the asset now, so its deletion is not recorded.
  live_.Apply({none, {spawn(2), spawn(3, Tick{3})}});
  live_.Step();
  live_.Apply({script_.library()});
  live_.Step();
  live_.Step();
  ASSERT_EQ(live_.frame().size(), 1);
  EXPECT_EQ(live_.frame().actor(0).id, ActorId{3});
  Must(record::Verify(Open()));
}

TEST_F(Replaying, AnotherSimulationVersionOpensFromItsLastCheckpointAndIsNotRunAgain) {
  RecordedWorld older(script_.library(), {.simulation_version = kSimulationVersion - 1,
                                          .tick_rate = BusyScript::kTickRate});
  older.Step();
  Must(older.world().Apply({{{ActorId{99}, command::Spawn{"subject"}}}}));  // As if it differed.
  older.Step();
  older.Checkpoint();
  const auto recording = Must(Recording::Open(older.bytes()));
  EXPECT_TRUE(Fails(record::Verify(recording), ErrorCode::kWrongState, "simulation version"));
  const Replay opened = Must(Replay::Open(recording, {.tick = Tick{2}, .unchecked = true}));
  EXPECT_EQ(opened.world().StateHash(), older.world().StateHash());
}

TEST(Take, HasThePosesThatWereShownInTheWorld) {
  const auto stick = GraphStick("version: 1", {Travels("go", 2)});
  RecordedWorld live(LibraryOf(stick), {.tick_rate = 10});
  live.Step();
  const ActorId id{4};
  const PlacementChange place{DVec3(5, 0, 1), AxisAngle(kAxisY, Radians(90))};
  live.Apply({.batches = {{{{id, command::Spawn{stick->name(), place, RootMotionMode::kApplied}},
                            {id, command::Play{"go"}},
                            {id, command::Play{"rise"}}}}}});
  std::vector<DVec3> legs;
  for (int i = 0; i < 6; ++i) {
    live.Step();
    const Pose pose = Evaluate(live.frame().recipe(0));
    legs.push_back(live.frame().actor(0).placement.Point(pose.model[kLeg].origin));
  }
  live.Apply({.batches = {{{{id, command::Despawn{}}}}}});
  live.Step();
  ASSERT_NEAR(legs.back().x - legs.front().x, 1, 1e-4);  // Half a second at 2 m/s, facing +X.

  const auto recording = Must(Recording::Open(live.bytes()));
  const SourceAsset take = Must(record::ExtractTake(recording, {id, Tick{0}, Tick{8}}));
  EXPECT_DOUBLE_EQ(take.clips.at(0).duration, 0.5);
  const auto clip = Must(Animation::Create(*take.skeleton, take.clips[0]));
  for (int i = 0; i < 6; ++i) {
    const Pose pose = SamplePose(*take.skeleton, clip->baked(), kSecond * i / 10);
    EXPECT_LT(glm::distance(DVec3(pose.model[kLeg].origin), legs[i]), 1e-3) << i;
  }
  EXPECT_TRUE(Fails(record::ExtractTake(recording, {ActorId{5}, Tick{0}, Tick{8}}),
                    ErrorCode::kNotFound, "no actor 5"));
}

}  // namespace
}  // namespace posed::test

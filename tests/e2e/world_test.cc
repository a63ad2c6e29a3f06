#include "tests/e2e/fixture.h"

namespace posed::test {
namespace {

// Actor 1 is an arm. A tick is 0.1 s, so the root's x is the time of "slide" times its weight, and
// its y is the same for "rise".
class Worlds : public DaemonTest {
 protected:
  Worlds() {
    CreateArm();
    CreateWorld();
    SpawnCrowd(1, "arm");
  }

  uint32_t Play(const std::string& fields) const {
    return Must(Do(1, "play { " + fields + " }")).handle();
  }

  client::Result<v1::GetActorResponse> Actor(int actor = 1) const {
    return client_.GetActor(Text("world: 'w' actor: $", actor));
  }

  v1::MixerState Mixer() const { return Must(Actor()).state().mixer(); }

  v1::Pose Pose(const std::string& fields = "") const {
    return Must(client_.GetPose(Text("world: 'w' actor: 1 $", fields))).pose();
  }

  std::vector<double> RootAfter(int ticks) const {
    Step(ticks);
    const v1::Pose pose = Pose();
    return {pose.model(9), pose.model(10)};
  }
};

TEST_F(Worlds, AreCreatedListedAndDeleted) {
  const v1::World clocked = Must(client_.CreateWorld(Text("name: 'a'"))).world();
  EXPECT_EQ(clocked.tick_rate(), 60);
  EXPECT_FALSE(clocked.stepped());
  EXPECT_EQ(clocked.owner(), daemon_.address());

  EXPECT_EQ(Step(4), 4);
  EXPECT_EQ(Must(client_.Step(Text("world: 'w'"))).tick(), 5);
  const v1::ListWorldsResponse list = Must(client_.ListWorlds(Text("page { size: 1 }")));
  ASSERT_EQ(list.worlds_size(), 2);
  EXPECT_EQ(list.worlds(0).name(), "a");
  EXPECT_EQ(list.worlds(1).tick(), 5);
  EXPECT_EQ(list.worlds(1).actor_count(), 1);

  Must(client_.DeleteWorld(Text("name: 'a'")));
  EXPECT_TRUE(Fails(client_.GetWorld(Text("name: 'a'")), Code::kNotFound, "'a'"));
}

TEST_F(Worlds, BadRequestsNameTheirCause) {
  EXPECT_TRUE(Fails(client_.CreateWorld(Text("name: 'w'")), Code::kAlreadyExists, "'w'"));
  EXPECT_TRUE(Fails(client_.CreateWorld(Text("name: 'a/b'")), Code::kInvalidArgument, "'a/b'"));
  EXPECT_TRUE(Fails(client_.CreateWorld(Text("name: 'a' tick_rate: 1001")), Code::kInvalidArgument,
                    "tick rate"));
  EXPECT_TRUE(Fails(client_.Step(Text("world: 'w' ticks: 3601")), Code::kInvalidArgument, "3600"));
  EXPECT_TRUE(Fails(client_.Apply("moon", {}), Code::kNotFound, "'moon'"));
  EXPECT_TRUE(Fails(client_.DeleteWorld(Text("name: 'moon'")), Code::kNotFound, "'moon'"));
  EXPECT_TRUE(
      Fails(client_.GetPose(Text("world: 'w' actor: 1 skin: 1")), Code::kNotFound, "skin 1"));
  EXPECT_EQ(Must(client_.ListWorlds()).worlds_size(), 1);
  EXPECT_EQ(Step(), 1);

  Must(client_.CreateWorld(Text("name: 'clocked'")));
  EXPECT_TRUE(Fails(client_.Step(Text("world: 'clocked'")), Code::kFailedPrecondition, "clock"));
}

TEST_F(Worlds, APoseComesInEverySpace) {
  Must(client_.PutClip(Text(R"(asset: 'arm' clip: 'bent' tracks {
    joint: 'root/elbow' channel: CHANNEL_ROTATION values: [0, 0, 0.70710678, 0.70710678] })")));
  Must(Do(1, "despawn {}"));
  Must(Do(1, R"(spawn { asset: 'arm' placement {
    position { x: 100000.0001 z: -100000 } rotation { y: 1 w: 1 } scale: 2 } })"));
  Play("clip: 'bent'");
  Step();

  // The elbow turns +Y to -X. The actor turns +X to -Z, and +Z to +X.
  const v1::Pose pose = Pose("spaces: [SPACE_LOCAL, SPACE_MODEL, SPACE_WORLD, SPACE_SKINNING]");
  EXPECT_THAT(OfJoint(pose.local(), 1, 10), Numbers({0, 1, 0, 0, 0, 0.7071, 0.7071, 1, 1, 1}));
  EXPECT_THAT(OfJoint(pose.model(), 2), Numbers({0, 1, 0, -1, 0, 0, 0, 0, 1, -1, 1, 0}));
  EXPECT_THAT(OfJoint(pose.world(), 2),
              Numbers({0, 2, 0, 0, 0, 2, 2, 0, 0, 100000.0001, 2, -99998}, 1e-5));
  EXPECT_THAT(OfJoint(pose.skinning(), 2), Numbers({0, 1, 0, -1, 0, 0, 0, 0, 1, 1, 1, 0}));
  EXPECT_THAT(Pose("spaces: SPACE_SKINNING skin: 0").skinning(),
              Numbers({0, 1, 0, -1, 0, 0, 0, 0, 1, -1, 1, 5}));
}

TEST_F(Worlds, PlaceKeepsWhatItLeavesOut) {
  Must(Do(1, "place { placement { position { x: 5 } scale: 3 } }"));
  Must(Do(1, "place { placement { rotation { y: 2 } } }"));
  const v1::Placement placement = Must(Actor()).actor().placement();
  EXPECT_EQ(placement.position().x(), 5);
  EXPECT_EQ(placement.scale(), 3);
  EXPECT_EQ(placement.rotation().y(), 1);
}

TEST_F(Worlds, PlayTakesAllItsSettings) {
  const uint32_t handle =
      Play("clip: 'slide' loop: LOOP_PING_PONG weight: 0.5 speed: 2 start_time: 0.45 fade: 0.8");
  EXPECT_THAT(RootAfter(4), Numbers({0.75 * 0.25, 0}));  // 1.25 s in, and half faded.
  const v1::Playback playback = Mixer().playbacks().at(0);
  EXPECT_EQ(playback.handle(), handle);
  EXPECT_EQ(playback.clip(), "slide");
  EXPECT_EQ(playback.loop(), v1::LOOP_PING_PONG);
  EXPECT_EQ(playback.speed(), 2);
  EXPECT_EQ(playback.weight(), 0.25);
  EXPECT_EQ(playback.target_weight(), 0.5);
  EXPECT_EQ(playback.position().passes(), 1);
  EXPECT_EQ(playback.position().time(), 0.75);
}

TEST_F(Worlds, SwitchToTakesAllItsSettings) {
  Play("clip: 'slide'");
  Must(Do(1, "switch_to { clip: 'rise' fade: 0.4 loop: LOOP_ONCE speed: -1 start_time: 0.9 }"));
  EXPECT_THAT(RootAfter(1), Numbers({0.1 * 0.75, 0.8 * 0.25}));
  EXPECT_TRUE(Mixer().playbacks().at(0).stopping());
  EXPECT_THAT(RootAfter(20), Numbers({0, 0}));
  ASSERT_EQ(Mixer().playbacks_size(), 1);
  EXPECT_TRUE(Mixer().playbacks(0).finished());
}

TEST_F(Worlds, HandlesAreFadedChangedAndStopped) {
  const uint32_t slide = Play("clip: 'slide'");
  const uint32_t rise = Play("clip: 'rise' weight: 0");
  const auto apply = [&](const client::Batch& batch) {
    return AsResult(Must(client_.Apply("w", batch)).results(0));
  };
  client::Batch cross;
  cross.CrossFade(1, slide, rise, 0.4);
  Must(apply(cross));
  EXPECT_THAT(RootAfter(3), Numbers({0.3 * 0.25, 0.3 * 0.75}));
  EXPECT_THAT(RootAfter(1), Numbers({0, 0.4}));
  EXPECT_TRUE(Fails(apply(cross), Code::kNotFound, "has stopped"));

  Must(Do(1, fmt::format("set_playback {{ handle: {} weight: 0.5 fade: 0.2 speed: 0 time: 2.8 }}",
                         rise)));
  EXPECT_THAT(RootAfter(1), Numbers({0, 0.8 * 0.75}));
  EXPECT_THAT(RootAfter(1), Numbers({0, 0.8 * 0.5}));

  client::Batch stop;
  stop.Stop(1, rise, 0.2);
  Must(apply(stop));
  EXPECT_THAT(RootAfter(1), Numbers({0, 0.8 * 0.25}));
  Step();
  EXPECT_EQ(Mixer().playbacks_size(), 0);
}

TEST_F(Worlds, TheMixerHasSettingsAndResets) {
  Must(Do(1, "set_mixer { speed: 3 default_loop: LOOP_ONCE }"));
  EXPECT_EQ(Mixer().speed(), 3);
  EXPECT_EQ(Mixer().default_loop(), v1::LOOP_ONCE);
  Play("clip: 'slide'");
  EXPECT_THAT(RootAfter(2), Numbers({0.6, 0}));
  EXPECT_THAT(RootAfter(2), Numbers({1, 0}));
  Must(Do(1, "reset_mixer {}"));
  EXPECT_THAT(RootAfter(1), Numbers({0, 0}));
}

TEST_F(Worlds, ABadCommandNamesItsCauseAndChangesNothing) {
  Play("clip: 'slide'");
  const std::string before = Must(Actor()).DebugString();
  for (const auto& [action, cause] :
       {std::pair{"play { clip: 'rise' weight: nan }", "weight"},
        {"play { clip: 'rise' speed: inf }", "speed"},
        {"play { clip: 'rise' loop: 9 }", "loop"},
        {"switch_to { clip: 'rise' fade: -1 }", "fade"},
        {"set_playback { handle: 1 speed: 2 time: nan }", "time"},
        {"place { placement { position { x: 1 y: nan } } }", "coordinate"},
        {"place { placement { position { x: 1 } rotation {} } }", "rotation"},
        {"", "no action"}}) {
    EXPECT_TRUE(Fails(Do(1, action), Code::kInvalidArgument, cause)) << action;
  }
  EXPECT_TRUE(Fails(Do(0, "spawn { asset: 'arm' }"), Code::kInvalidArgument, "no actor"));
  EXPECT_TRUE(Fails(Do(1, "spawn { asset: 'arm' }"), Code::kAlreadyExists, "actor 1"));
  EXPECT_TRUE(Fails(Do(2, "spawn { asset: 'leg' }"), Code::kNotFound, "'leg'"));
  EXPECT_TRUE(Fails(Do(1, "play { clip: 'slid' }"), Code::kNotFound, "did you mean 'slide'"));
  EXPECT_EQ(Must(Actor()).DebugString(), before);
}

TEST_F(Worlds, AFailedCommandStopsTheOthersOnlyIfAsked) {
  client::Batch batch;
  batch.Spawn(2, "arm");
  batch.Despawn(9);
  batch.Play(2, "slide");

  batch.message().set_all_or_nothing(true);
  const v1::ApplyResponse undone = Must(client_.Apply("w", batch));
  ASSERT_EQ(undone.results_size(), 3);
  EXPECT_TRUE(Fails(AsResult(undone.results(0)), Code::kAborted, "command 1"));
  EXPECT_TRUE(Fails(AsResult(undone.results(1)), Code::kNotFound, "actor 9"));
  EXPECT_TRUE(Fails(AsResult(undone.results(2)), Code::kAborted, "command 1"));
  EXPECT_TRUE(Fails(Actor(2), Code::kNotFound, "actor 2"));

  batch.message().set_all_or_nothing(false);
  const v1::ApplyResponse partly = Must(client_.Apply("w", batch));
  ASSERT_EQ(partly.results_size(), 3);
  EXPECT_EQ(partly.results(1).outcome(), v1::OUTCOME_ERROR);
  EXPECT_EQ(Must(Actor(2)).state().mixer().playbacks().at(0).handle(), partly.results(2).handle());
}

TEST_F(Worlds, ARetriedBatchGetsItsFirstReply) {
  client::Batch batch;
  batch.message().set_id("once");
  batch.Play(1, "slide");
  const v1::ApplyResponse first = Must(client_.Apply("w", batch));
  Step(3);
  const v1::ApplyResponse again = Must(client_.Apply("w", batch));
  EXPECT_FALSE(first.repeated_batch());
  EXPECT_TRUE(again.repeated_batch());
  EXPECT_EQ(again.tick(), 1);
  EXPECT_EQ(again.results().at(0).handle(), first.results().at(0).handle());
  EXPECT_EQ(Mixer().playbacks_size(), 1);
}

TEST_F(Worlds, AnOversizedBatchIsRefusedWhole) {
  client::Batch long_id;
  long_id.Despawn(1);
  long_id.message().set_id(std::string(129, 'x'));
  EXPECT_TRUE(Fails(client_.Apply("w", long_id), Code::kResourceExhausted, "128"));
  client::Batch many;
  while (many.size() <= 20'000) many.Despawn(1);
  EXPECT_TRUE(Fails(client_.Apply("w", many), Code::kResourceExhausted, "20000", "20001"));
  EXPECT_TRUE(Actor().has_value());
}

TEST_F(Worlds, AReusedIdHasANewGeneration) {
  const uint64_t first = Must(Actor()).actor().generation();
  Must(Do(1, "despawn {}"));
  Must(Do(1, "spawn { asset: 'arm' }"));
  EXPECT_GT(Must(Actor()).actor().generation(), first);
}

TEST_F(Worlds, APageTokenMustBeOneThatTheListGave) {
  for (const char* token : {"next", "1x", "-1", "99999999999999999999"}) {
    EXPECT_TRUE(Fails(client_.ListActors(Text("world: 'w' page { token: '$' }", token)),
                      Code::kInvalidArgument, token));
  }
}

TEST_F(Worlds, WhatIsPlayingKeepsItsVersionOfAReplacedClip) {
  Play("clip: 'slide'");
  const std::string old_version = Must(Actor()).actor().asset_version();
  const v1::PutClipResponse put = Must(client_.PutClip(Text(R"(asset: 'arm' clip: 'slide' tracks {
    joint: 'root' channel: CHANNEL_TRANSLATION times: [0, 1] values: [0, 0, 0, -1, 0, 0] })")));
  EXPECT_NE(put.asset().version(), old_version);
  EXPECT_THAT(RootAfter(5), Numbers({0.5, 0}));
  Must(Do(1, "switch_to { clip: 'slide' }"));
  EXPECT_THAT(RootAfter(2), Numbers({-0.2, 0}));
  EXPECT_EQ(Must(Actor()).actor().asset_version(), put.asset().version());
}

TEST_F(Worlds, AnActorKeepsAnAssetThatIsReplacedByAnotherRigOrDeleted) {
  const std::string version = Must(Actor()).actor().asset_version();
  Must(Upload("arm", LegFiles()));
  Play("clip: 'slide'");
  EXPECT_THAT(RootAfter(1), Numbers({0.1, 0}));
  Must(client_.DeleteAsset(Text("name: 'arm'")));
  EXPECT_THAT(RootAfter(1), Numbers({0.2, 0}));
  EXPECT_EQ(Must(client_.GetAsset(Text("name: 'arm' version: '$'", version))).skeleton().name(),
            "bones");
  EXPECT_TRUE(Fails(Do(2, "spawn { asset: 'arm' }"), Code::kNotFound, "'arm'"));
}

TEST(Demo, HasACrowdThatMovesByTheClock) {
  const Daemon daemon({"--demo"});
  client::Watcher watcher = client::Client(daemon.address()).Watch(Text("world: 'demo'"));
  const client::WatchFrame first = Must(watcher.Next()).value();
  const client::WatchFrame second = Must(watcher.Next()).value();
  EXPECT_GT(second.tick(), first.tick());
  ASSERT_GT(first.actors_size(), 1);
  EXPECT_EQ(first.actors(0).actor().asset(), "mannequin");
  EXPECT_NE(first.actors(0).pose().DebugString(), second.actors().at(0).pose().DebugString());
}

}  // namespace
}  // namespace posed::test

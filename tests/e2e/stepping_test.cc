// A stepped world as a game server uses it. The world is the fixture's: ten ticks a second, in
// which "slide" moves an arm's root 0.1 m a tick.

#include <nlohmann/json.hpp>

#include "posed/client/motion.h"
#include "posed/client/query.h"
#include "tests/e2e/fixture.h"
#include "tests/e2e/relay.h"

namespace posed::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Stepping : public DaemonTest {
 protected:
  Stepping() {
    // The fixture's arm has a skin of one joint, and so is fitted with no hitboxes.
    Must(client_.CreateAsset(Text(R"(name: 'arm' skeleton {
      joints { name: 'root' }
      joints { name: 'elbow' parent: 0 rest { translation { y: 1 } } }
      joints { name: 'hand' parent: 1 rest { translation { y: 1 } } } })")));
    Must(client_.PutClip(Text(R"(asset: 'arm' clip: 'slide' frame_rate: 10 tracks {
      joint: 'root' channel: CHANNEL_TRANSLATION times: [0, 1] values: [0, 0, 0, 1, 0, 0] })")));
    CreateWorld();
    SpawnCrowd(3, "arm");
  }

  v1::StepResponse StepWith(const std::string& more) const {
    return Must(client_.Step(Text("world: 'w' $", more)));
  }

  client::Result<v1::ApplyResponse> Send(const std::string& batch) const {
    return client_.Apply(Text("world: 'w' batch { $ }", batch));
  }

  // A command that can be counted, since each adds one to its actor's teleports.
  static std::string Jump(double x) {
    return fmt::format(
        "commands {{ actor: 1 place {{ teleport: true placement {{ position {{ x: {} }} }} }} }}",
        x);
  }

  static client::Batch JumpBatch(double x) {
    client::Batch batch;
    batch.Teleport(1).mutable_position()->set_x(x);
    return batch;
  }

  v1::Actor Jumper() const { return Must(client_.GetActor(Text("world: 'w' actor: 1"))).actor(); }
  uint64_t Tick() const { return Must(client_.GetWorld(Text("name: 'w'"))).world().tick(); }
};

TEST_F(Stepping, OneCallCarriesCommandsAndGivesResultsEventsAndRootMotion) {
  const v1::StepResponse reply = StepWith(R"(ticks: 10 batch {
    commands { actor: 1 set_root_motion { mode: ROOT_MOTION_MODE_REPORTED } }
    commands { actor: 1 play { clip: 'slide' loop: LOOP_ONCE } }
    commands { actor: 9 play { clip: 'slide' } }
    commands { actor: 3 set_root_motion { mode: ROOT_MOTION_MODE_APPLIED } }
    commands { actor: 3 play { clip: 'slide' speed: 0.5 } } })");
  EXPECT_EQ(reply.tick(), 10);
  EXPECT_EQ(reply.batch().tick(), 1);
  ASSERT_EQ(reply.batch().results_size(), 5);
  EXPECT_TRUE(Fails(AsResult(reply.batch().results(2)), Code::kNotFound));
  ASSERT_EQ(reply.events_size(), 1);
  EXPECT_EQ(reply.events(0).kind(), v1::EVENT_KIND_FINISHED);
  EXPECT_EQ(reply.events(0).handle(), reply.batch().results(1).handle());

  EXPECT_THAT(reply.root_motion().actors(), ElementsAre(1, 3));
  EXPECT_FALSE(client::FindRootMove(reply.root_motion(), 2));
  const client::RootMove reported = client::FindRootMove(reply.root_motion(), 1).value();
  EXPECT_THAT(reported.translation, Numbers({0.1, 0, 0}));
  EXPECT_THAT(reported.position, Numbers({0, 0, 0}));
  const client::RootMove applied = client::FindRootMove(reply.root_motion(), 3).value();
  EXPECT_THAT(applied.translation, Numbers({0.05, 0, 0}));
  EXPECT_THAT(applied.position, Numbers({0.5, 0, 0}));
  EXPECT_THAT(applied.rotation, Numbers({0, 0, 0, 1}));

  EXPECT_EQ(StepWith("without_root_motion: true").root_motion().actors_size(), 0);
}

TEST_F(Stepping, QueriesSeeTheStepsOwnTicksAndFailOneByOne) {
  v1::StepRequest request = Text(R"(world: 'w' ticks: 5 batch {
    commands { actor: 1 play { clip: 'slide' } }
    commands { actor: 2 place { placement { position { x: 0.3 z: -4 } } } }
    commands { actor: 3 place { placement { position { x: 50 } } } } })");
  for (const v1::Query& query :
       {client::QuerySocket(1, "hand"), client::QuerySocket(1, "hand", {.tick = 2.5}),
        client::QuerySocket(1, "hand", {.tick = 6}),
        client::QueryShot(2, {0.3, 1.5, -6}, {0, 0, 1}, {.tick = 3}),
        client::QueryShot(0, {0.3, 1.5, -6}, {0, 0, 1}, {.tick = 3}),
        client::QueryOverlap({0, 1, 0}, 10), client::QueryPose(1, v1::SPACE_WORLD, {.tick = 4})}) {
    *request.add_queries() = query;
  }
  const v1::StepResponse reply = Must(client_.Step(request));
  ASSERT_EQ(reply.answers_size(), 7);
  const auto& answers = reply.answers();
  ASSERT_EQ(answers[0].sockets_size() + answers[1].sockets_size(), 2);
  EXPECT_NEAR(answers[0].sockets(0).position().x(), 0.5, 1e-3);
  EXPECT_NEAR(answers[1].sockets(0).position().x(), 0.25, 1e-3);
  EXPECT_EQ(static_cast<Code>(answers[2].code()), Code::kOutOfRange);
  ASSERT_EQ(answers[3].hits_size() + answers[4].hits_size(), 2);
  EXPECT_EQ(answers[3].hits(0).actor(), 1);
  EXPECT_EQ(answers[4].hits(0).actor(), 2);
  EXPECT_EQ(answers[5].hits_size(), 2);
  EXPECT_NEAR(OfJoint(answers[6].pose().world(), 2).at(9), 0.4, 1e-3);

  v1::RewindRequest rewind = Text("world: 'w'");
  *rewind.add_queries() = request.queries(3);
  const v1::RewindResponse again = Must(client_.Rewind(rewind));
  EXPECT_EQ(again.tick(), 5);
  EXPECT_EQ(again.answers().at(0).DebugString(), answers[3].DebugString());
}

TEST_F(Stepping, ABatchForAFutureTickWaitsForIt) {
  const std::string batch = "id: 'later' tick: 3 " + Jump(7);
  const v1::ApplyResponse waiting = Must(Send(batch));
  EXPECT_TRUE(waiting.pending());
  EXPECT_EQ(waiting.tick(), 3);
  EXPECT_EQ(waiting.results_size(), 0);

  EXPECT_EQ(StepWith("ticks: 2").due_batches_size(), 0);
  EXPECT_EQ(Jumper().teleports(), 0);
  const v1::ApplyResponse still = Must(Send(batch));
  EXPECT_TRUE(still.pending() && still.repeated_batch());

  const v1::StepResponse reply = StepWith("");
  ASSERT_EQ(reply.due_batches_size(), 1);
  EXPECT_EQ(reply.due_batches(0).batch_id(), "later");
  EXPECT_EQ(reply.due_batches(0).tick(), 3);
  Must(AsResult(reply.due_batches(0).results().at(0)));

  const v1::ApplyResponse done = Must(Send(batch));
  EXPECT_TRUE(done.repeated_batch() && !done.pending());
  EXPECT_EQ(done.results_size(), 1);
  EXPECT_EQ(done.ticks_late(), 0);
  EXPECT_EQ(Jumper().teleports(), 1);
  EXPECT_EQ(Jumper().placement().position().x(), 7);
}

TEST_F(Stepping, ALateBatchIsAppliedAndSaysSoUnlessItAsksToBeRefused) {
  Step(5);
  const v1::StepResponse late = StepWith("batch { tick: 4 " + Jump(1) + " }");
  EXPECT_EQ(late.batch().tick(), 6);
  EXPECT_EQ(late.batch().ticks_late(), 2);

  client::Batch strict = JumpBatch(2);
  strict.AtTick(6, /*refuse_if_late=*/true);
  EXPECT_TRUE(Fails(client_.Apply("w", strict), Code::kOutOfRange, "6"));
  EXPECT_TRUE(Fails(client_.Step(Text("world: 'w' batch { tick: 6 refuse_if_late: true }")),
                    Code::kOutOfRange));
  EXPECT_EQ(Tick(), 6);
  EXPECT_EQ(Jumper().teleports(), 1);

  strict.AtTick(7, /*refuse_if_late=*/true);
  const v1::ApplyResponse in_time = Must(client_.Apply("w", strict));
  EXPECT_FALSE(in_time.pending());
  EXPECT_EQ(in_time.ticks_late(), 0);
}

TEST_F(Stepping, ARetriedStepIsAppliedAndRunOnce) {
  const std::string step =
      "ticks: 12 queries { tick: 12 sockets { actor: 2 names: 'hand' } } " +
      ("batch { id: 'a' " + Jump(1)) +
      "commands { actor: 2 set_root_motion { mode: ROOT_MOTION_MODE_APPLIED } }"
      "commands { actor: 2 play { clip: 'slide' } } }";
  v1::StepResponse first = StepWith(step);
  ASSERT_EQ(first.events_size(), 1);
  first.mutable_batch()->set_repeated_batch(true);
  EXPECT_EQ(StepWith(step).DebugString(), first.DebugString());
  EXPECT_EQ(Tick(), 12);

  Step();
  first.clear_root_motion();
  EXPECT_EQ(StepWith(step).DebugString(), first.DebugString());
  EXPECT_EQ(Tick(), 13);
  EXPECT_EQ(Jumper().teleports(), 1);
}

TEST_F(Stepping, ARetryRunsTheTicksThatItsFirstTryDidNot) {
  Must(Send("id: 'a' " + Jump(1)));
  EXPECT_EQ(StepWith("ticks: 2 batch { id: 'a' " + Jump(1) + " }").tick(), 2);
  EXPECT_EQ(Jumper().teleports(), 1);
}

TEST_F(Stepping, BadStepsAreRefusedAndRunNothing) {
  Must(client_.CreateWorld(Text("name: 'clocked'")));
  EXPECT_TRUE(Fails(client_.Step(Text("world: 'clocked' batch { $ }",
                                      "commands { actor: 1 spawn { asset: 'arm' } }")),
                    Code::kFailedPrecondition, "clock"));
  EXPECT_TRUE(Fails(client_.GetActor(Text("world: 'clocked' actor: 1")), Code::kNotFound));
  EXPECT_TRUE(Fails(client_.Step(Text("world: 'nowhere'")), Code::kNotFound, "nowhere"));
  EXPECT_TRUE(Fails(client_.Step(Text("world: 'w' ticks: 3601 batch { $ }", Jump(1))),
                    Code::kInvalidArgument, "3600"));
  EXPECT_FALSE(client_.Step(Text("world: 'w' batch { tick: 200000 $ }", Jump(1))));

  v1::StepRequest many = Text("world: 'w' batch { $ }", Jump(1));
  while (many.queries_size() <= 1024) *many.add_queries() = client::QuerySocket(1, "hand");
  const auto refused = client_.Step(many);
  ASSERT_FALSE(refused);
  EXPECT_THAT(refused.error().message, HasSubstr("1024"));
  EXPECT_EQ(Tick(), 0);
  EXPECT_EQ(Jumper().teleports(), 0);
}

TEST_F(Stepping, AStepperGivesEachStepItsOwnReply) {
  client::Stepper stepper = client_.OpenStepper("w");
  for (int tick = 1; tick <= 50; ++tick) {
    const v1::StepResponse& reply =
        *Must(stepper.Step(JumpBatch(tick), {client::QuerySocket(1, "root")}));
    ASSERT_EQ(reply.tick(), tick);
    ASSERT_EQ(reply.batch().results_size(), 1);
    ASSERT_EQ(reply.answers().at(0).sockets().at(0).position().x(), tick);
  }
  // Neither one request used again, nor a second stepper, is taken for a retry.
  v1::StepRequest request = Text("ticks: 2");
  EXPECT_EQ(Must(stepper.Step(request))->tick(), 52);
  EXPECT_EQ(Must(stepper.Step(request))->tick(), 54);
  EXPECT_EQ(Must(client_.OpenStepper("w").Step())->tick(), 55);
}

TEST_F(Stepping, AStepperGoesOnAfterARefusal) {
  client::Stepper stepper = client_.OpenStepper("w");
  Must(stepper.Step());
  v1::StepRequest bad = Text("ticks: 9999");
  EXPECT_TRUE(Fails(stepper.Step(bad), Code::kInvalidArgument, "3600"));
  EXPECT_EQ(Must(stepper.Step())->tick(), 2);
  Must(client_.DeleteWorld(Text("name: 'w'")));
  EXPECT_TRUE(Fails(stepper.Step(), Code::kNotFound));
}

TEST_F(Stepping, AStepWhoseReplyIsLostIsSentAgainAndRunOnce) {
  Relay relay(daemon_.address());
  client::Stepper stepper =
      client::Client(relay.address()).OpenStepper("w", {.max_silence = std::chrono::seconds(2)});
  Must(stepper.Step());
  relay.LoseReplies();
  const v1::StepResponse& reply = *Must(stepper.Step(JumpBatch(1)));
  EXPECT_EQ(reply.tick(), 2);
  EXPECT_TRUE(reply.batch().repeated_batch());
  EXPECT_GE(relay.connections(), 2);

  client::Batch later = JumpBatch(2);
  later.AtTick(4);
  relay.LoseReplies();
  EXPECT_TRUE(Must(stepper.Step(later))->batch().pending());
  EXPECT_EQ(Tick(), 3);
  EXPECT_EQ(Must(stepper.Step())->due_batches_size(), 1);
  EXPECT_EQ(Jumper().teleports(), 2);
}

TEST_F(Stepping, AStepperRunsNoTickForABatchThatIsRefusedAsLate) {
  client::Stepper stepper = client_.OpenStepper("w");
  const auto step_for = [&](uint64_t tick) {
    client::Batch batch = JumpBatch(1);
    batch.AtTick(tick, /*refuse_if_late=*/true);
    return stepper.Step(std::move(batch));
  };
  EXPECT_EQ(Must(step_for(1))->batch().results_size(), 1);
  EXPECT_TRUE(Fails(step_for(1), Code::kOutOfRange, "next is 2"));
  EXPECT_EQ(Must(step_for(2))->tick(), 2);
  EXPECT_EQ(Jumper().teleports(), 2);
}

TEST_F(Stepping, ARequestThatWasGivenUpOnCanBeGivenAgain) {
  Relay relay(daemon_.address());
  client::Stepper stepper =
      client::Client(relay.address())
          .OpenStepper("w", {.give_up_after = {}, .max_silence = std::chrono::seconds(2)});
  Must(stepper.Step());
  relay.LoseReplies();
  v1::StepRequest request = Text("batch { $ }", Jump(1));
  EXPECT_TRUE(Fails(stepper.Step(request), Code::kDeadlineExceeded, "silent"));
  EXPECT_EQ(Must(stepper.Step(request))->tick(), 2);
  EXPECT_EQ(Jumper().teleports(), 1);
}

TEST_F(Stepping, AStepperGivesUpOnADaemonThatStaysAway) {
  client::Stepper stepper =
      client_.OpenStepper("w", {.give_up_after = std::chrono::milliseconds(100)});
  Must(stepper.Step());
  EXPECT_EQ(daemon_.Stop().code, 0);
  EXPECT_TRUE(Fails(stepper.Step(), Code::kUnavailable, daemon_.address()));
  EXPECT_TRUE(Fails(client_.OpenStepper("w").Step(), Code::kUnavailable, "cannot reach"));
}

TEST_F(Stepping, PosectlApplySaysWhatIsPendingAndWhatIsLate) {
  const ScratchFolder folder;
  const auto apply = [&](int tick) {
    const std::string batch =
        fmt::format(R"({{"tick": {}, "commands": [{{"actor": 1, "place": {{}}}}]}})", tick);
    return daemon_.Posectl({"apply", "w", folder.Write("batch.json", batch)}).out;
  };
  Step(5);
  EXPECT_THAT(apply(9), HasSubstr("Pending: 1 command will take effect on tick 9"));
  EXPECT_THAT(apply(3), AllOf(HasSubstr("Tick 6, 3 ticks late"), HasSubstr("done")));
}

TEST(GameServerExample, HitsTheRunnerWhereThePlayerSawIt) {
  const Daemon daemon({"--demo"});
  const Exit exit = Process(POSED_GAME_SERVER, {daemon.address()}).Wait();
  EXPECT_EQ(exit.code, 0) << exit.err;
  for (const int tick : {32, 64, 96, 128}) {
    EXPECT_THAT(exit.out, ContainsRegex(fmt::format("{}  shot hit actor 2 in the [^\n]+ tick {}\n",
                                                    tick, tick - 12)));
  }
  // Two seconds at 3.8 m/s, less the start.
  EXPECT_THAT(exit.out, AllOf(HasSubstr("footstep_left"), ContainsRegex("covered [67]\\.. m")));
  EXPECT_THAT(daemon.Posectl({"world", "list"}).out, Not(HasSubstr("example")));
}

class ShooterLoad : public ::testing::Test {
 protected:
  nlohmann::json Report(std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"load", "--scenario", "shooter", "--json"});
    const Exit exit = daemon_.Posectl(flags);
    if (exit.code != 0) throw std::runtime_error(exit.err + exit.out);
    return nlohmann::json::parse(exit.out);
  }

  ScratchFolder folder_;
  Daemon daemon_{{"--data-dir", folder_.path() / "data"}};
};

TEST_F(ShooterLoad, StepsSixtyFourActorsInAStoredWorldAndSomeShotsHit) {
  const nlohmann::json report = Report({"--seconds", "2", "--keep"});
  EXPECT_EQ(report["actors"], 64);
  EXPECT_GT(report["hits"], 0);
  EXPECT_LT(report["hits"], report["shots"]);
  EXPECT_EQ(report["answers_wrong"], 0);
  EXPECT_EQ(report["step_ms"]["samples"], report["batches"]);
  EXPECT_GE(report["step_ms"]["p99"], report["step_ms"]["p50"]);
  const v1::World world = Must(client::Client(daemon_.address()).ListWorlds()).worlds().at(0);
  EXPECT_TRUE(world.stepped() && world.stored());
  EXPECT_EQ(world.tick_rate(), 64);
}

TEST_F(ShooterLoad, ItsSubscribersAreCheckedInEveryEncoding) {
  for (const std::string encoding : {"float", "compact", "recipe"}) {
    const nlohmann::json report = Report({"--actors", "8", "--subscribers", "2", "--seconds", "1",
                                          "--rate", "20", "--encoding", encoding});
    EXPECT_GT(report["poses_compared"], 0) << encoding;
    EXPECT_GT(report["latency_ms"]["samples"], 0) << encoding;
  }
}

TEST_F(ShooterLoad, TakesACharacterWithNoGraph) {
  for (const auto& [name, data] : LegFiles().files) folder_.Write(name, data);
  EXPECT_GT(Report({"--actors", "8", "--seconds", "1", "--asset",
                    folder_.path() / "leg.gltf"})["commands"],
            0);
}

TEST_F(ShooterLoad, RefusesMoreActorsThanABatchHolds) {
  const Exit exit = daemon_.Posectl({"load", "--scenario", "shooter", "--actors", "3001"});
  EXPECT_EQ(exit.code, 2);
  EXPECT_THAT(exit.err, HasSubstr("at most 3000"));
}

}  // namespace
}  // namespace posed::test

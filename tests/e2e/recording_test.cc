// Snapshots, recordings and replays of a stored world, through the library and through posectl.

#include <map>

#include <nlohmann/json.hpp>

#include "tests/client/subscription_fixture.h"
#include "tests/e2e/skirmish_world.h"

namespace posed::test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class Recording : public ::testing::Test {
 protected:
  Recording() { StageSkirmish(client_, "w", skirmish_); }

  // Returns the outcome of each tick.
  std::vector<std::string> Play(cli::Skirmish& skirmish, int ticks, const std::string& world = "w",
                                const client::Client* other = nullptr) const {
    client::Stepper stepper = (other ? *other : client_).OpenStepper(world);
    std::vector<std::string> outcomes;
    for (v1::StepRequest request; std::ssize(outcomes) < ticks;) {
      skirmish.Play(request);
      outcomes.push_back(OutcomeOf(*Must(stepper.Step(request))));
    }
    return outcomes;
  }

  // Plays 120 ticks into `file_`, and returns the poses of every fortieth.
  std::map<uint64_t, std::string> Record() {
    std::map<uint64_t, std::string> poses;
    for (const uint64_t tick : {40, 80, 120}) {
      Play(skirmish_, 40);
      poses[tick] = PosesOf(client_, "w");
    }
    EXPECT_EQ(Must(client_.SaveRecording("w", file_)), 120);
    return poses;
  }

  client::Result<v1::RestoreWorldResponse> Restore(const std::string& options) const {
    return client_.RestoreWorld(Text(options), file_);
  }

  client::Result<v1::ControlReplayResponse> Control(const std::string& what) const {
    return client_.ControlReplay(Text("world: 'r' $", what));
  }

  v1::World World(const std::string& name) const {
    return Must(client_.GetWorld(Text("name: '$'", name))).world();
  }

  std::string Out(const std::vector<std::string>& words) const {
    const Exit exit = daemon_.Posectl(words);
    if (exit.code != 0) throw std::runtime_error(exit.err);
    return exit.out;
  }

  nlohmann::json Json(std::vector<std::string> words) const {
    words.emplace_back("--json");
    return nlohmann::json::parse(Out(words));
  }

  ScratchFolder data_;
  ScratchFolder folder_;
  fs::path file_ = folder_.path() / "saved";
  Daemon daemon_{{"--data-dir", data_.path()}};
  client::Client client_{daemon_.address()};
  cli::Skirmish skirmish_{/*actors=*/6, /*seed=*/7};
};

TEST_F(Recording, SaveStepRestoreStepGivesTheSamePosesAndEvents) {
  Play(skirmish_, 100);
  Must(client_.Apply(
      Text("world: 'w' batch { tick: 130 $ }", "commands { actor: 2 trigger { name: 'jump' } }")));
  EXPECT_EQ(Must(client_.SaveSnapshot("w", file_)), 100);
  const cli::Skirmish saved = skirmish_;
  const std::string before = PosesOf(client_, "w");
  const std::vector<std::string> outcomes = Play(skirmish_, 100);
  const std::string after = PosesOf(client_, "w");
  ASSERT_NE(before, after);
  v1::StepResponse jump;
  ASSERT_TRUE(jump.ParseFromString(outcomes[29]));
  ASSERT_EQ(jump.due_batches_size(), 1);
  ASSERT_GT(jump.events_size(), 0);

  // The second daemon has no assets, and no data folder.
  const Daemon bare;
  const client::Client elsewhere(bare.address());
  for (const client::Client* client : {&std::as_const(client_), &elsewhere}) {
    const auto restored = Must(client->RestoreWorld(Text("name: 'w' replace: true"), file_));
    EXPECT_EQ(restored.world().tick(), 100);
    EXPECT_TRUE(restored.world().stepped());
    EXPECT_EQ(restored.world().stored(), client == &client_);
    EXPECT_TRUE(PosesOf(*client, "w") == before);
    cli::Skirmish again = saved;
    EXPECT_TRUE(Play(again, 100, "w", client) == outcomes);
    EXPECT_TRUE(PosesOf(*client, "w") == after);
  }
}

TEST_F(Recording, ARecordingOpensAtAnyOfItsTicks) {
  const auto poses = Record();
  EXPECT_EQ(Must(Restore("name: 'end'")).world().tick(), 120);
  EXPECT_TRUE(PosesOf(client_, "end") == poses.at(120));
  EXPECT_FALSE(Must(Restore("name: 'early' tick: 40 ephemeral: true")).world().stored());
  EXPECT_TRUE(PosesOf(client_, "early") == poses.at(40));

  EXPECT_TRUE(Fails(Restore("name: 'late' tick: 121"), Code::kOutOfRange, "121"));
  EXPECT_TRUE(Fails(Restore("name: 'w'"), Code::kAlreadyExists));
  EXPECT_TRUE(Fails(Restore("name: '../up'"), Code::kInvalidArgument));

  EXPECT_FALSE(Must(Restore("name: 'live' stepped: false")).world().stepped());
  Await([&] { return World("live").tick() > 125; });
}

TEST_F(Recording, AReplayPausesSeeksAndEndsAsTheWorldDid) {
  const auto poses = Record();
  const v1::World world = Must(Restore("name: 'r' replay: true paused: true")).world();
  EXPECT_EQ(world.tick(), world.replay().first_tick());
  EXPECT_EQ(world.replay().last_tick(), 120);
  EXPECT_TRUE(world.replay().paused());
  EXPECT_FALSE(world.stored());

  for (const uint64_t tick : {80, 40}) {
    EXPECT_EQ(Must(Control(fmt::format("seek: {}", tick))).world().tick(), tick);
    EXPECT_TRUE(PosesOf(client_, "r") == poses.at(tick));
  }

  // At a hundredth of the pace, its 80 ticks would take two minutes.
  EXPECT_EQ(Must(Control("paused: false speed: 0.01")).world().replay().speed(), 0.01);
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  EXPECT_LT(Must(Control("paused: true")).world().tick(), 50);

  Must(Control("paused: false speed: 20"));
  Await([&] { return World("r").replay().paused(); });
  EXPECT_EQ(World("r").tick(), 120);
  EXPECT_EQ(World("r").replay().error(), "");
  EXPECT_TRUE(PosesOf(client_, "r") == poses.at(120));
}

TEST_F(Recording, AReplayTakesNoCommandsAndNoBadControls) {
  Record();
  Must(Restore("name: 'r' replay: true paused: true tick: 40"));
  EXPECT_TRUE(Fails(client_.Apply(Text("world: 'r' batch { commands { actor: 1 despawn {} } }")),
                    Code::kFailedPrecondition));
  EXPECT_TRUE(Fails(client_.Step(Text("world: 'r'")), Code::kFailedPrecondition));
  EXPECT_TRUE(Fails(Control("seek: 121"), Code::kOutOfRange));
  EXPECT_TRUE(Fails(Control("speed: 0"), Code::kInvalidArgument));
  EXPECT_TRUE(Fails(Control("speed: nan"), Code::kInvalidArgument));
  EXPECT_TRUE(
      Fails(client_.ControlReplay(Text("world: 'w' paused: true")), Code::kFailedPrecondition));
  EXPECT_EQ(World("r").tick(), 40);
}

TEST_F(Recording, ASubscriberFollowsASeekAndGetsTheRecordedEvents) {
  std::vector<std::string> recorded;
  for (const std::string& outcome : Play(skirmish_, 120)) {
    v1::StepResponse reply;
    ASSERT_TRUE(reply.ParseFromString(outcome));
    for (const v1::Event& event : reply.events()) {
      if (event.tick() > 20) recorded.push_back(event.ShortDebugString());
    }
  }
  ASSERT_THAT(recorded, Not(IsEmpty()));
  Must(client_.SaveRecording("w", file_));
  Must(Restore("name: 'r' replay: true paused: true tick: 100"));
  client::Subscription subscription = client_.Subscribe(Text("world: 'r' interest { all: true }"));
  EXPECT_EQ(NextFrame(subscription).tick, 100);

  Must(Control("seek: 20"));
  const client::SubscriptionFrame& sought = NextFrame(subscription);
  EXPECT_EQ(sought.tick, 20);
  EXPECT_TRUE(sought.new_world);
  EXPECT_EQ(subscription.Actors().size(), 6);

  Must(Control("paused: false speed: 10"));
  std::vector<std::string> replayed;
  CatchUp(subscription, 120, [&](const client::SubscriptionFrame& frame) {
    for (const v1::Event& event : frame.events) replayed.push_back(event.ShortDebugString());
  });
  EXPECT_EQ(replayed, recorded);
}

TEST_F(Recording, ADamagedFileIsRefusedAndReplacesNothing) {
  const auto poses = Record();
  const std::string whole = ReadFile(file_);
  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 0x10;
  for (const std::string& bytes :
       {flipped, whole.substr(0, 100), std::string(), std::string(3 << 20, 'x')}) {
    folder_.Write("saved", bytes);
    EXPECT_TRUE(Fails(Restore("name: 'w' replace: true"), Code::kDataLoss)) << bytes.size();
  }
  EXPECT_TRUE(PosesOf(client_, "w") == poses.at(120));
}

TEST_F(Recording, ATornTailIsDroppedWithAWarning) {
  Record();
  fs::resize_file(file_, fs::file_size(file_) - 3);
  const v1::RestoreWorldResponse restored = Must(Restore("name: 'torn'"));
  EXPECT_THAT(restored.warnings(), Not(IsEmpty()));
  EXPECT_LE(restored.world().tick(), 120);
  EXPECT_THAT(daemon_.Posectl({"world", "restore", "again", file_}).err,
              HasSubstr(restored.warnings().at(0)));
}

TEST_F(Recording, AFailedSaveLeavesTheOldFileAndNoOther) {
  folder_.Write("saved", "good");
  Must(client_.CreateWorld(Text("name: 'fleeting' ephemeral: true")));
  EXPECT_TRUE(Fails(client_.SaveRecording("fleeting", file_), Code::kFailedPrecondition));
  EXPECT_TRUE(Fails(client_.SaveSnapshot("nowhere", file_), Code::kNotFound, "nowhere"));
  EXPECT_EQ(ReadFile(file_), "good");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_.path()), {}), 1);

  EXPECT_TRUE(Fails(client_.SaveSnapshot("w", folder_.path()), Code::kInvalidArgument, "ordinary"));
  const fs::path absent = folder_.path() / "no" / "file";
  EXPECT_TRUE(Fails(client_.SaveSnapshot("w", absent), Code::kNotFound, absent.string()));
  EXPECT_TRUE(
      Fails(client_.RestoreWorld(Text("name: 'x'"), absent), Code::kNotFound, "cannot read"));
  EXPECT_TRUE(Fails(client_.RestoreWorld(Text("name: 'x'"), folder_.path()),
                    Code::kFailedPrecondition, "directory"));
}

TEST_F(Recording, PosectlSavesRestoresAndReplays) {
  Play(skirmish_, 60);
  const nlohmann::json saved = Json({"world", "snapshot", "w", file_});
  EXPECT_EQ(saved["tick"], 60);
  EXPECT_EQ(saved["bytes"], fs::file_size(file_));
  EXPECT_THAT(Out({"world", "restore", "copy", file_}),
              HasSubstr("'copy' with 6 actors, at tick 60, stepped at 64 Hz"));
  const nlohmann::json copy =
      Json({"world", "restore", "copy", file_, "--replace", "--clocked", "--ephemeral"});
  EXPECT_EQ(copy["stepped"], false);
  EXPECT_EQ(copy["stored"], false);
  EXPECT_EQ(copy["replay"], nullptr);

  EXPECT_THAT(Out({"world", "recording", "w", file_}), HasSubstr("up to tick 60"));
  EXPECT_EQ(Json({"world", "restore", "half", file_, "--tick", "30"})["tick"], 30);
  EXPECT_THAT(Out({"world", "replay", "r", file_, "--tick", "10", "--paused", "--speed", "4"}),
              HasSubstr("paused at tick 10 of 0 to 60, at speed 4"));
  EXPECT_EQ(Json({"world", "control", "r", "--seek", "50"})["tick"], 50);
  EXPECT_THAT(Out({"world", "show", "r"}), HasSubstr("paused at tick 50"));
  EXPECT_THAT(Out({"world", "list"}), AllOf(ContainsRegex("\nr +50 +6 +64 Hz +replay .* no "),
                                            ContainsRegex("\nw +60 +6 +64 Hz +stepped .* yes "),
                                            HasSubstr("'r' is paused")));
  Out({"world", "control", "r", "--resume"});
  Await([&] { return World("r").tick() == 60; });
}

TEST_F(Recording, PosectlCreatesWorldsWithAHistoryAndOutsideTheFolder) {
  Out({"world", "create", "x", "--stepped", "--tick-rate", "10", "--history-seconds", "2",
       "--ephemeral"});
  Out({"world", "step", "x", "--ticks", "100"});
  const nlohmann::json world = Json({"world", "show", "x"});
  EXPECT_EQ(world["history_seconds"], 2);
  EXPECT_NEAR(world["oldest_tick"].get<double>(), 80, 2);
  EXPECT_EQ(world["stored"], false);
  EXPECT_EQ(Json({"world", "show", "w"})["stored"], true);

  for (const std::vector<std::string>& words : std::vector<std::vector<std::string>>{
           {"world", "create", "y", "--history-seconds", "61"},
           {"world", "restore", "y", file_, "--stepped", "--clocked"},
           {"world", "control", "r"},
           {"world", "control", "r", "--pause", "--resume"},
           {"world", "control", "r", "--speed", "0"}}) {
    EXPECT_EQ(daemon_.Posectl(words).code, 2) << words.back();
  }
}

}  // namespace
}  // namespace posed::test

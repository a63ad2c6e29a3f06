// Motion matching on the stick, whose clips go straight ahead at steady speeds.

#include <gmock/gmock.h>

#include "tests/support/graph_stage.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;
using enum ErrorCode;

// The leg's height tells the clips apart.
Clip Gait(std::string name, float speed, float height, Loop loop = Loop::kRepeat) {
  Clip clip = Travels(std::move(name), 4 * speed, 4);
  clip.tracks.push_back(Moves(kLeg, {{0, {1, height, 0}}}));
  clip.loop = loop;
  return clip;
}

constexpr std::string_view kSets = R"(
parameters: {roam: bool, rate: {type: float, initial: 1}}
blend_spaces: {still: {parameters: rate, samples: [{clip: twenty, at: 0}]}}
machines:
  main:
    states: {wait: ten, roam: {motion_set: gaits, speed: rate}}
    transitions:
      - {from: wait, to: roam, when: roam, duration: 0.5}
      - {from: roam, to: wait, when: not roam, duration: 0.5}
  timed:
    states: {roam: {motion_set: gaits}, wait: ten}
    transitions: [{from: roam, to: wait, exit_time: 2.5}]
layers: {top: }
motion_sets:
  gaits:
    clips: [{clip: walk, tags: [moving, slow]}, {clip: run, tags: moving}, stand]
    features: &path {path: {future: positions}, heading: {future: facings}}
    search: {margin: 0.01}
    steering: {pace: 0}
  paced: {clips: [walk, stand], features: *path, search: {margin: 0.2},
          steering: {pace: 0.2, turn_rate: 0}}
  ending: {clips: dash, features: *path, steering: {pace: 0}}
  lapped: {clips: {clip: dash, trim: {from: 1, to: 2}, loop: true}, features: *path}
  held: {clips: {clip: dash, trim: {from: 1, to: 1}}, features: *path}
  brief: {clips: {clip: dash, trim: {to: 0.025}, loop: true}, features: *path}
  posed:
    clips: [rise, hundred]
    features: {leg: {positions: leg}}
)";

std::shared_ptr<const Character> Walker() {
  Clip run = Gait("run", 3, 0.3);
  run.events = {{0, "stride", 4}};
  static const auto walker = GraphStick(
      kSets, {Gait("stand", 0, 0), Gait("walk", 1, 0.1), run, Gait("dash", 2, 0.2, Loop::kOnce)});
  return walker;
}

class MatchingTest : public ::testing::Test, protected GraphStage {
 protected:
  MatchingTest() : GraphStage(Walker()) { Do(command::SetRootMotion{RootMotionMode::kApplied}); }

  using GraphStage::Run;

  void Start(std::string set = "gaits") { Do(command::StartMatching{std::move(set), 0}); }
  void Go(double speed) { Do(command::SetIntent{{0, 0, speed}}); }

  const matching::Matcher& matcher() const { return actor().stack().matching()->matcher; }
  const Playhead& playhead() const { return base().fader.current()->clip()->playhead; }
  std::string ClipAfter(int ticks) {
    Run(ticks);
    return playhead().animation().name();
  }
  DVec3 position() const { return actor().view().placement.position; }
  DVec3 facing() const { return actor().view().placement.rotation * kAxisZ; }
  double speed() const { return 60 * actor().view().root_motion.delta.translation.z; }
};

TEST_F(MatchingTest, IntentPersistsAndChoosesTheGaitOfItsSpeed) {
  Go(3);  // Before it is matching.
  Start();
  EXPECT_EQ(ClipAfter(0), "stand");  // By its features: it is neither first nor a default.
  EXPECT_EQ(ClipAfter(120), "run");
  EXPECT_NEAR(speed(), 3, 1e-6);
  Go(1);
  EXPECT_EQ(ClipAfter(600), "walk");
  EXPECT_NEAR(speed(), 1, 1e-6);
}

TEST_F(MatchingTest, AGiantWalksWhereADwarfRuns) {
  Start();
  Go(3);
  Do(command::Place{{.scale = 3}});
  EXPECT_EQ(ClipAfter(120), "walk");
  Go(1.5);
  Do(command::Place{{.scale = 0.5}});
  EXPECT_EQ(ClipAfter(120), "run");
}

TEST_F(MatchingTest, IntentIsInWorldSpace) {
  Do(command::Place{{.rotation = Ry(90)}});
  Start();
  Do(command::SetIntent{{3, 0, 0}});
  EXPECT_EQ(ClipAfter(120), "run");
  EXPECT_TRUE(Near(facing(), kAxisX));
  EXPECT_NEAR(position().z, 0, 1e-4);
}

TEST_F(MatchingTest, ByDefaultItSetsOnlyThePoseAndThatStaysInPlace) {
  Do(command::SetRootMotion{RootMotionMode::kOff});
  Start();
  Go(3);
  EXPECT_NEAR(HeightAfter(120), 0.3, 1e-3);
  EXPECT_EQ(position(), DVec3(0));
  EXPECT_TRUE(Near(pose().model[kRoot].origin, DVec3(0), 1e-3));
  Do(command::SetRootMotion{RootMotionMode::kReported});
  Run(1);
  EXPECT_NEAR(speed(), 3, 1e-6);
  EXPECT_EQ(position(), DVec3(0));
}

TEST_F(MatchingTest, TheActualVelocityIsWhereThePredictionStarts) {
  Start();
  Do(command::SetIntent{.velocity = {0, 0, 1}, .actual_velocity = DVec3(0, 0, 3)});
  Run(120);
  // The lag of 2 m/s decays as (1 + kt) / e^kt, whose integral is (2 - (2 + kt) / e^kt) / k.
  const double k = 1.678347 / 0.25;
  EXPECT_NEAR(matcher().last_search().future[2].translation.z,
              1 + 2 * (2 - (2 + k) * std::exp(-k)) / k, 1e-5);
  Go(1);
  Run(600);
  EXPECT_NEAR(matcher().last_search().future[2].translation.z, 1, 1e-9);
}

TEST_F(MatchingTest, ATrajectoryIsFollowedToItsEndAndAnIntentReplacesIt) {
  Start();
  Do(command::SetTrajectory{{{2, {0, 0, 6}}, {6, {0, 0, 10}}}});
  EXPECT_EQ(ClipAfter(60), "run");
  EXPECT_EQ(ClipAfter(180), "walk");
  EXPECT_EQ(ClipAfter(300), "stand");
  EXPECT_TRUE(Near(position(), {0, 0, 10}, 0.4));
  Go(3);
  EXPECT_EQ(ClipAfter(60), "run");
}

TEST_F(MatchingTest, AFilterHoldsFromTheNextTickUntilItIsCleared) {
  Start();
  Go(3);
  Run(60);
  Do(command::SetMatchFilter{.tags = {"moving", "slow"}});
  EXPECT_EQ(ClipAfter(1), "walk");
  EXPECT_EQ(ClipAfter(60), "walk");
  Do(command::SetMatchFilter{.without_tags = {"moving"}});
  EXPECT_EQ(ClipAfter(1), "stand");
  Do(command::SetMatchFilter{.clips = {"w*", "stand"}});
  EXPECT_EQ(ClipAfter(7), "walk");
  Do(command::SetMatchFilter{});
  EXPECT_EQ(ClipAfter(7), "run");
}

TEST_F(MatchingTest, AFilterBelongsToOneSetAndWaitsForIt) {
  Do(command::SetMatchFilter{.clips = {"run"}, .motion_set = "gaits"});
  Start("paced");
  EXPECT_EQ(ClipAfter(30), "stand");
  Start("gaits");
  EXPECT_EQ(ClipAfter(0), "run");
}

TEST_F(MatchingTest, SearchesComeOnTheIntervalAndAtOnceAfterASharpChange) {
  Start();
  Go(1);
  Run(600);
  EXPECT_EQ(matcher().searches(), 100U);
  while (matcher().searches() == 100) Run(1);
  Go(1.05);
  Run(1);
  EXPECT_EQ(matcher().searches(), 101U);
  Go(3);
  Run(1);
  EXPECT_EQ(matcher().searches(), 102U);
  Do(command::SetIntent{{0, 0, 3}, DVec3(1, 0, 1)});
  Run(1);
  EXPECT_EQ(matcher().searches(), 103U);
}

TEST_F(MatchingTest, ASwitchMustBeatContinuingByTheMargin) {
  // With speeds of 0 and 1, the six future coordinates have a mean variance of 14/9 / 4 / 6. At a
  // steady v, standing costs 24 v^2 and walking 24 (1 - v)^2: walking saves 24 (2v - 1).
  Start("paced");
  Go(0.502);
  EXPECT_EQ(ClipAfter(300), "stand");
  EXPECT_NEAR(matcher().last_search().cost, 24 * 0.502 * 0.502, 0.02);
  EXPECT_THAT(matcher().last_search().parts,
              ElementsAre(::testing::FloatNear(matcher().last_search().cost, 1e-3F), 0));
  EXPECT_EQ(matcher().switches(), 0U);
  Go(0.506);
  EXPECT_EQ(ClipAfter(300), "walk");
  EXPECT_EQ(matcher().switches(), 1U);
}

TEST_F(MatchingTest, ASwitchJoltsNeitherThePoseNorTheRoot) {
  Start();
  Go(1);
  Run(120);
  Go(3);
  while (ClipAfter(1) == "walk") EXPECT_NEAR(speed(), 1, 1e-6);
  // One tick is a 30th of the settle time, after which a spring has 97% of its way left.
  EXPECT_NEAR(speed(), 3 - 2 * 0.97, 0.005);
  EXPECT_NEAR(height(), 0.3 - 0.2 * 0.97, 0.001);
  EXPECT_NEAR(HeightAfter(30), 0.3, 1e-3);
  EXPECT_NEAR(speed(), 3, 1e-6);
}

TEST_F(MatchingTest, ASwitchClosesTheWindowsOfTheClipThatItLeaves) {
  Start();
  Do(command::SetMatchFilter{.clips = {"run"}});
  Run(10);
  Do(command::SetMatchFilter{.clips = {"walk"}});
  Run(1);
  EXPECT_THAT(Told(), ElementsAre("1 open stride", "11 cut stride"));
}

TEST_F(MatchingTest, RootMotionHasNoGapWhereAClipRunsOutOrATrimmedLoopGoesRound) {
  Go(2);
  for (const auto& [set, from, to] : {std::tuple("ending", 0, 4), std::tuple("lapped", 1, 2)}) {
    Start(set);
    Run(300);
    int laps = 0;
    for (int tick = 0; tick < 600; ++tick) {
      const Time before = playhead().time();
      Run(1);
      laps += playhead().time() < before ? 1 : 0;
      ASSERT_NEAR(speed(), 2, 1e-3) << set;
      ASSERT_GE(playhead().time(), from * kSecond) << set;
      ASSERT_LE(playhead().time(), to * kSecond + kSecond / 1000) << set;
    }
    EXPECT_GE(laps, 2) << set;
  }
}

TEST_F(MatchingTest, NoTrimIsTooShortToBeKept) {
  Go(2);
  Start("held");
  Run(60);
  EXPECT_EQ(playhead().time(), kSecond);
  Start("brief");
  for (int tick = 1; tick <= 180; ++tick) {  // The intent's spring starts from standing.
    Run(1);
    ASSERT_LE(ToSeconds(playhead().time()), 0.025 + 1e-6);
  }
  EXPECT_NEAR(speed(), 2, 1e-3);
}

TEST_F(MatchingTest, ATrajectoryIsFacedAlongOrTurnedToEvenly) {
  Start();
  Do(command::SetTrajectory{{{20, {-20, 0, 0}}}});
  Run(180);
  EXPECT_TRUE(Near(facing(), -kAxisX, 0.01));
  Do(command::SetTrajectory{{{20, position(), DVec3(1, 0, 0.001)}}});
  Run(540);  // It looks a second ahead.
  EXPECT_TRUE(Near(facing(), kAxisZ, 0.15));
}

TEST_F(MatchingTest, TheRootKeepsItsVelocityIntoMatchingAndOutOfIt) {
  Go(3);
  Do(command::Play{"run"});
  Run(10);
  Do(command::StartMatching{"gaits"});
  for (int tick = 0; tick < 60; ++tick) ASSERT_NEAR((Run(1), speed()), 3, 1e-3) << tick;
  Do(command::Play{"ten"});  // In place of the run, which had been kept for StopMatching.
  EXPECT_EQ(actor().mixer().playbacks().size(), 1U);

  Do(command::SetIntent{});
  Start();
  Run(60);
  Do(command::SetMatchFilter{.clips = {"run"}});
  Run(2);
  const double before = speed();
  EXPECT_LT(before, 0.5);
  Do(command::StopMatching{1});
  Run(1);
  EXPECT_NEAR(speed(), before * 59 / 60, 1e-4);
}

TEST_F(MatchingTest, SteeringTurnsNoFasterThanItsRateAndPaceStaysInItsRange) {
  Start();
  Do(command::SetIntent{{1, 0, 0}});
  for (int tick = 0; tick < 240; ++tick) {
    Run(1);
    ASSERT_LE(Degrees(actor().view().root_motion.delta.yaw) * 60, 90.001);
  }
  EXPECT_TRUE(Near(facing(), kAxisX, 0.01));
  Start("paced");
  Do(command::SetIntent{{2, 0, 0}, kAxisZ});
  Run(240);
  EXPECT_TRUE(Near(facing(), kAxisX, 0.01));
  EXPECT_NEAR(speed(), 1.2, 1e-4);
}

TEST_F(MatchingTest, WithNoIntentItComesToRestAndStaysThere) {
  Start();
  Go(3);
  Run(120);
  Do(command::SetIntent{});
  Run(120);
  const Placement rest = actor().view().placement;
  Run(1200);
  EXPECT_TRUE(matcher().stride().resting());
  EXPECT_EQ(actor().view().placement, rest);
}

TEST_F(MatchingTest, ItStartsAtTheFrameThatContinuesThePose) {
  Do(command::LoopClip{.clip = "rise", .fade = 0, .start_time = 0.5});
  Start("posed");
  EXPECT_EQ(ClipAfter(0), "rise");
  EXPECT_EQ(playhead().time(), kSecond / 2);
  const Handle handle = playhead().handle();
  EXPECT_EQ(Do(command::StartMatching{}), handle);
}

TEST_F(MatchingTest, StoppingFadesBackToWhateverTheBasePlayed) {
  const std::vector<command::Action> bases = {
      command::Play{"ten"}, command::LoopClip{.clip = "ten", .fade = 0},
      command::RunMachine{.machine = "main", .fade = 0}, command::SelectBlendSpace{"still"}};
  Do(command::SetInertialization{true});  // It does not apply.
  for (const command::Action& play : bases) {
    Do(play);
    const float was = HeightAfter(30);
    Do(command::StartMatching{"gaits", 0.5});
    EXPECT_NEAR(HeightAfter(15), was / 2, 0.01) << play.index();
    EXPECT_EQ(state(), "");
    EXPECT_NEAR(HeightAfter(60), 0, 1e-3);
    Do(command::StopMatching{1});
    EXPECT_FALSE(actor().stack().matches());
    EXPECT_NEAR(HeightAfter(15), was / 4, 0.01) << play.index();
    EXPECT_NEAR(HeightAfter(45), was, 0.01) << play.index();
    EXPECT_EQ(state(), std::holds_alternative<command::RunMachine>(play) ? "wait" : "");
    Do(command::StopMatching{});
    EXPECT_NEAR(HeightAfter(30), was, 0.01);
  }
}

TEST_F(MatchingTest, SelectingABlendSpaceEndsItAndLeavesAOneShotAlone) {
  Start();
  Go(3);
  Run(120);
  Do(command::PlayOneShot{.clip = "hundred", .fade_in = 0});
  Run(1);
  EXPECT_TRUE(actor().stack().matches());
  EXPECT_EQ(speed(), 0);  // The one-shot hides its root motion too.
  Do(command::SelectBlendSpace{"still"});
  EXPECT_FALSE(actor().stack().matches());
  EXPECT_NEAR(HeightAfter(1), 100, 0.01);
  EXPECT_NEAR(HeightAfter(90), 20, 0.01);
}

TEST_F(MatchingTest, AStateMatchesAtItsOwnSpeedAndFadesLikeAnyOther) {
  Do(command::RunMachine{.machine = "main", .fade = 0});
  Do(command::SetParameter{"roam", true});
  EXPECT_NEAR(HeightAfter(15), 5, 0.01);
  Go(3);
  EXPECT_EQ(ClipAfter(120), "run");
  Do(command::SetParameter{"rate", 3.0});
  EXPECT_EQ(ClipAfter(120), "walk");
  EXPECT_NEAR(speed(), 3, 1e-6);
  Do(command::SetIntent{{3, 0, 0}});
  Run(5);
  Do(command::SetParameter{"rate", -1.0});
  Run(60);
  EXPECT_EQ(speed(), 0);
  EXPECT_NEAR(actor().view().root_motion.delta.yaw, 0, 1e-5);
  Do(command::SetParameter{"roam", false});
  EXPECT_NEAR(HeightAfter(15), 5.05, 0.01);
  EXPECT_FALSE(actor().stack().matches());
}

TEST_F(MatchingTest, TheExitTimeOfAMatchingStateIsInSeconds) {
  Do(command::RunMachine{.machine = "timed", .fade = 0});
  Go(3);
  Run(150);
  EXPECT_EQ(state(), "roam");
  Run(1);
  EXPECT_EQ(state(), "wait");
}

TEST_F(MatchingTest, BadInputIsRefusedAndChangesNothing) {
  using command::SetIntent;
  using command::SetMatchFilter;
  using command::SetTrajectory;
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(Refuses(SetIntent{{0, NAN, 0}}, kInvalid, "a velocity"));
    EXPECT_TRUE(Refuses(SetIntent{{}, DVec3(INFINITY)}, kInvalid, "a facing"));
    EXPECT_TRUE(Refuses(SetIntent{{}, DVec3(0)}, kInvalid, "is zero"));
    EXPECT_TRUE(Refuses(SetIntent{{}, {}, DVec3(NAN)}, kInvalid, "a velocity"));
    EXPECT_TRUE(Refuses(SetTrajectory{}, kInvalid, "at least one point"));
    EXPECT_TRUE(Refuses(SetTrajectory{{{NAN}}}, kInvalid, "time"));
    EXPECT_TRUE(Refuses(SetTrajectory{{{1, DVec3(NAN)}}}, kInvalid, "a point"));
    EXPECT_TRUE(Refuses(SetTrajectory{{{2}, {1}}}, kInvalid, "1 s follows 2 s"));
    EXPECT_TRUE(Refuses(SetTrajectory{std::vector<SetTrajectory::Point>(257)}, kOverLimit, "256"));
    EXPECT_TRUE(Refuses(SetMatchFilter{.clips = {"wolk"}}, kNotFound, "did you mean 'walk'"));
    EXPECT_TRUE(Refuses(SetMatchFilter{.tags = {"fast"}}, kNotFound, "no tag 'fast'"));
    EXPECT_TRUE(Refuses(SetMatchFilter{{"run"}, {"slow"}}, kInvalid, "no clip of motion set"));
    EXPECT_TRUE(Refuses(command::StartMatching{"gaitz"}, kNotFound, "did you mean 'gaits'"));
    EXPECT_TRUE(Refuses(command::StartMatching{"gaits", -1}, kInvalid, "fade"));
    EXPECT_TRUE(Refuses(command::SetFootLocking{}, kWrongState, "'chain'"));
    EXPECT_TRUE(Refuses(command::RunMachine{"main", "", "top"}, kInvalid, "only the base"));
    Start();
  }
  EXPECT_TRUE(Refuses(command::Seek{1}, kWrongState, "is matching"));
  EXPECT_TRUE(GraphStage().Refuses(SetIntent{}, kNotFound, "no motion set"));
}

TEST(MatchingCrowd, ActorsSpawnedTogetherSpreadTheirSearchesEvenly) {
  constexpr uint64_t kActors = 2000;
  World world(60, LibraryOf(Walker()));
  Batch batch;
  for (uint64_t actor = 1; actor <= kActors; ++actor) {
    const ActorId id{actor * 6};  // Ids that share a factor with the interval do not matter.
    batch.commands.push_back({id, command::Spawn{"subject"}});
    batch.commands.push_back({id, command::StartMatching{"ending"}});
    batch.commands.push_back({id, command::SetIntent{{0, 0, 2}}});
  }
  Must(world.Apply(batch));
  Frame frame;
  uint64_t before = 0;
  for (int tick = 1; tick <= 260; ++tick) {  // Their clip runs out for all of them on tick 240.
    world.Step(frame);
    uint64_t searches = 0;
    for (const Actor* actor : world.List({}, kActors)) {
      searches += actor->stack().matching()->matcher.searches();
    }
    ASSERT_NEAR(static_cast<double>(searches - std::exchange(before, searches)), kActors / 6.0, 4)
        << tick;
  }
}

}  // namespace
}  // namespace posed::test

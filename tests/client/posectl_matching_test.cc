// Motion matching on the real daemon, through posectl and the client library.

#include <filesystem>
#include <fstream>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "client/cli/asset_messages.h"
#include "client/cli/course/course.h"
#include "engine/demo/mannequin.h"
#include "posed/client/client.h"
#include "tests/support/accad.h"
#include "tests/support/corpus.h"
#include "tests/support/process.h"
#include "tests/support/results.h"

namespace posed::test {
namespace {

using nlohmann::json;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using Words = std::vector<std::string>;

class PosectlMatching : public ::testing::Test {
 protected:
  std::string Out(const Words& words) const {
    const Exit exit = daemon_.Posectl(words);
    if (exit.code != 0) throw std::runtime_error(words[0] + ": " + exit.err);
    return exit.out;
  }

  void SendMannequin() const { Must(cli::SendAsset(client_, "mannequin", MakeMannequin())); }

  v1::GetActorResponse After(uint32_t ticks) const {
    v1::StepRequest step;
    step.set_world("w");
    step.set_ticks(ticks);
    client_.Step(step).value();
    v1::GetActorRequest request;
    request.set_world("w");
    request.set_actor(1);
    return client_.GetActor(request).value();
  }

  void ExpectToFollowTheCourse(const std::string& asset) const {
    const ScratchFolder folder;
    const std::string plot = folder.path() / "course.svg";
    const json locked = json::parse(Out({"course", asset, "--json", "--plot", plot}));
    EXPECT_EQ(locked["legs"].size(), 11U);
    for (const json& leg : locked["legs"]) {
      EXPECT_LT(leg["speed_error"], 0.3) << leg;
      EXPECT_LT(leg["facing_error_degrees"], 20) << leg;
    }
    EXPECT_LE(locked["foot_slide"], locked["clip_foot_slide"]);
    EXPECT_EQ(locked["final_drift"], 0);
    EXPECT_GT(locked["switches"], 10);
    EXPECT_LE(locked["jolt_at_switches"], locked["jolt_elsewhere"]);
    EXPECT_THAT(ReadFile(plot), ContainsRegex("^<svg .*side step.*</svg>"));
    const json loose = json::parse(Out({"course", asset, "--json", "--no-lock"}));
    EXPECT_GT(loose["foot_slide"], loose["clip_foot_slide"]);
    EXPECT_EQ(loose["legs"], locked["legs"]);
    EXPECT_TRUE(client_.ListWorlds()->worlds().empty());
  }

  Daemon daemon_;
  client::Client client_{daemon_.address()};
};

TEST_F(PosectlMatching, StartsSteersFiltersReadsBackAndStops) {
  SendMannequin();
  Out({"world", "create", "w", "--stepped"});
  Out({"spawn", "w", "1", "mannequin", "--root-motion", "applied"});
  EXPECT_FALSE(After(1).state().has_matching());
  Out({"match", "start", "w", "1"});
  Out({"match", "lock-feet", "w", "1", "on"});
  Out({"match", "intent", "w", "1", "--velocity", "-0.6,0,0", "--facing", "0,0,2"});
  const v1::GetActorResponse reply = After(180);
  const v1::MatchingState& state = reply.state().matching();
  const double x = reply.actor().placement().position().x();
  EXPECT_NEAR(x, -0.6 * 3, 0.4);
  EXPECT_TRUE(state.active() && state.foot_locking());
  EXPECT_EQ(state.clip(), "step_right");
  EXPECT_EQ(state.time(), reply.state().base().time());
  EXPECT_EQ(state.intent().facing().z(), 1);
  EXPECT_NEAR(state.trajectory(2).position().x(), x - 0.6, 1e-3);
  EXPECT_GT(state.switches(), 0U);
  EXPECT_EQ(state.feet(1).name(), "right");
  float sum = 0;
  for (const v1::CostPart& part : state.cost_parts()) sum += part.cost();
  EXPECT_NEAR(sum, state.cost(), 1e-4);
  EXPECT_THAT(
      Out({"asset", "show", "mannequin"}),
      ContainsRegex(fmt::format("motion set +locomotion .* {} frames", state.frame_count())));

  Out({"match", "filter", "w", "1", "--tags", "run", "--without-tags", "mirrored"});
  EXPECT_THAT(After(1).state().matching().clip(), ContainsRegex("^run[a-z_]*$"));
  EXPECT_THAT(
      Out({"explain", "w", "1"}),
      ContainsRegex("Matching 'locomotion'.*tags run, without tags mirrored.*future_facings"));
  const Exit refused = daemon_.Posectl({"match", "filter", "w", "1", "--tags", "run,stand"});
  EXPECT_EQ(refused.code, 1);
  EXPECT_THAT(refused.err, HasSubstr("no clip of motion set 'locomotion' passes"));
  EXPECT_EQ(daemon_.Posectl({"match", "intent", "w", "1", "--velocity", "1,2"}).code, 2);
  Out({"match", "filter", "w", "1"});

  client::Batch batch;
  batch.SetIntent(1, {{NAN, 0, 0}});
  batch.SetTrajectory(1, std::array{client::Waypoint{5, {x, 0, 7}}});
  const v1::ApplyResponse applied = client_.Apply("w", std::move(batch)).value();
  EXPECT_THAT(applied.results(0).message(), HasSubstr("a velocity"));
  EXPECT_EQ(applied.results(1).outcome(), v1::OUTCOME_DONE);
  EXPECT_NEAR(After(480).actor().placement().position().z(), 7, 0.4);

  Out({"match", "stop", "w", "1"});
  const v1::ActorState stopped = After(1).state();
  EXPECT_FALSE(stopped.matching().active());
  EXPECT_EQ(stopped.base().machine().state(), "move");
}

TEST_F(PosectlMatching, TheMannequinFollowsTheCourse) {
  SendMannequin();
  ExpectToFollowTheCourse("mannequin");
}

TEST_F(PosectlMatching, AReadOnlyPlotIsNamedAndKeptUnlessForced) {
  SendMannequin();
  const ScratchFolder folder;
  const std::string plot = folder.path() / "course.svg";
  std::ofstream(plot) << "mine";
  std::filesystem::permissions(plot, std::filesystem::perms::owner_read);
  const Exit refused = daemon_.Posectl({"course", "mannequin", "--plot", plot});
  EXPECT_EQ(refused.code, 1);
  EXPECT_THAT(refused.err, HasSubstr("course.svg: it is read-only; add --force"));
  EXPECT_EQ(ReadFile(plot), "mine");
  Out({"course", "mannequin", "--plot", plot, "--force"});
  EXPECT_THAT(ReadFile(plot), HasSubstr("<svg "));
}

TEST_F(PosectlMatching, TheAccadExampleFollowsTheCourse) {
  POSED_NEEDS_CORPUS();
  const ScratchFolder folder;
  Out({"upload", UnpackAccad(folder)});
  ExpectToFollowTheCourse("accad");
}

TEST_F(PosectlMatching, LoadsACrowdOfMatchingActors) {
  const json report = json::parse(Out({"load", "--scenario", "matching", "--actors", "20",
                                       "--subscribers", "1", "--seconds", "2", "--json"}));
  EXPECT_GT(report["poses"], 0);
  EXPECT_EQ(report["decode_errors"], 0);
  EXPECT_EQ(report["events_lost"], 0);
}

TEST(CourseScore, IsWhatArithmeticGives) {
  const std::vector<cli::Leg> legs = {{"east", 4, {2, 0, 0}, kAxisX}};
  std::vector<cli::CourseReading> readings;
  for (int tick = 0; tick <= 8; ++tick) {
    // It jumps in the first second, and then goes north at 1.5. Its heel stays half as far behind.
    const double north = 0.75 * tick + (tick > 0 ? 10 : 0);
    readings.push_back({0,
                        0.5 * tick,
                        {0, 0, north},
                        kAxisZ,
                        tick == 1,
                        {{tick > 0, 0.25, {{0, 9.0 * tick, north / 2}, {0, 0, north}}}}});
  }
  readings[2].switched = true;
  const cli::CourseScore score = cli::Judge(legs, readings, 0.5);
  EXPECT_DOUBLE_EQ(score.overall.speed, 0.5);
  EXPECT_DOUBLE_EQ(score.overall.velocity, 2.5);
  EXPECT_NEAR(score.overall.facing, 90, 1e-9);
  EXPECT_EQ(score.switches, 2);
  EXPECT_EQ(score.jolt_at_switches, 21.5);
  EXPECT_EQ(score.jolt_elsewhere, 0);
  EXPECT_EQ(score.foot_slide, 0.75);
  EXPECT_EQ(score.clip_foot_slide, 0.25);
  EXPECT_EQ(score.final_drift, 4.5);
}

}  // namespace
}  // namespace posed::test

// posectl load against a real daemon. An exit code of 0 says that all its own checks passed.

#include <sstream>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tests/client/fixtures.h"
#include "tests/support/corpus.h"
#include "tests/support/process.h"

namespace posed::test {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;

class Load : public ::testing::Test {
 protected:
  Exit Try(const std::string& line) const {
    std::vector<std::string> words;
    std::istringstream stream(line);
    for (std::string word; stream >> word;) words.push_back(word);
    return daemon.Posectl(words);
  }

  json Json(const std::string& line) const {
    const Exit exit = Try(line + " --json");
    if (exit.code != 0) throw std::runtime_error(line + ": " + exit.err + exit.out);
    return json::parse(exit.out);
  }

  json Report(const std::string& flags) const { return Json("load --scenario " + flags); }

  Daemon daemon;
};

TEST_F(Load, ACompactStreamIsAsCoarseAsItWasAskedToBe) {
  const std::string flags = "mixer --actors 12 --subscribers 2 --seconds 1 --encoding compact";
  const json fine = Report(flags);
  const json coarse = Report(flags + " --error-mm 20");
  EXPECT_EQ(fine["poses"], 12 * fine["frames"].get<int>());
  EXPECT_LE(fine["pose_error_mm_max"], 1);
  EXPECT_GT(coarse["pose_error_mm_max"], 1);
  EXPECT_LE(coarse["pose_error_mm_max"], 20);
  EXPECT_LT(coarse["bytes_per_pose"], fine["bytes_per_pose"]);
  EXPECT_EQ(fine["pack_bytes"], 0);
  EXPECT_GT(fine["daemon"]["resident_bytes"]["peak"], 1'000'000);
  EXPECT_GT(fine["daemon"]["cpu_cores"], 0);
  EXPECT_GT(fine["tester"]["cpu_cores"], 0);
}

TEST_F(Load, RecipesGiveTheDaemonsOwnBits) {
  for (const std::string scenario : {"graph", "plaza"}) {
    const json report =
        Report(scenario + " --actors 12 --subscribers 2 --seconds 1 --encoding recipe");
    EXPECT_GT(report["poses_compared"], 0);
    EXPECT_EQ(report["poses_inexact"], 0);
    EXPECT_GT(report["pack_bytes"], 0);
  }
}

TEST_F(Load, ViewersSeePartOfAPlazaAndItsActorsTakeTurns) {
  // The square is 40 m wide. A circle with its hysteresis holds about 60 actors, and a frame's 267
  // bytes a few poses.
  const json report =
      Report("plaza --actors 400 --subscribers 3 --warm-up 0.5 --seconds 1 --radius 8 --kbits 64");
  EXPECT_EQ(report["encoding"], "compact");
  EXPECT_GT(report["actors_in_view"], 0);
  EXPECT_LT(report["actors_in_view"], 120);
  EXPECT_LT(report["poses"], report["frames"].get<double>() * 20);
  EXPECT_GT(report["warm_up"]["bytes"], 0);
  EXPECT_GT(report["kbits_per_second"]["mean"], 0);
  EXPECT_GT(report["stale_ms"]["far"]["max"], 1000.0 / 30);
}

TEST_F(Load, APlazaMakesClipsInPlaceTravel) {
  const ScratchFolder folder;
  std::string bvh(kLeverBvh);
  bvh.replace(bvh.find("1 0 0 45"), 1, "0").replace(bvh.find("2 0 0 90"), 1, "0");
  const std::string world =
      Report("plaza --actors 25 --subscribers 1 --seconds 0.5 --keep --asset " +
             folder.Write("sway.bvh", bvh).string())["world"];
  const json travel = Json("clip root " + world + " sway")["delta"]["translation"];
  EXPECT_NEAR(travel["z"].get<double>(), 1.4, 1e-3);
  EXPECT_EQ(Json("explain " + world + " 25")["state"]["root_motion"]["mode"],
            "ROOT_MOTION_MODE_APPLIED");
}

TEST_F(Load, APlazaTakesTheQuaterniusGaits) {
  POSED_NEEDS_CORPUS();
  const json report = Report(
      "plaza --actors 20 --subscribers 1 --seconds 1 --clips Walk_Loop,Sprint_Loop --asset " +
      CorpusPath(kQuaternius).string());
  EXPECT_GT(report["poses_compared"], 0);
}

TEST_F(Load, AStalledReaderIsCurrentAgainWithEveryEvent) {
  for (const std::string encoding : {"compact", "float"}) {
    const json report = Report(
        "mixer --actors 12 --subscribers 2 --seconds 1.5 --stall 1 --stall-seconds 1 "
        "--encoding " +
        encoding);
    const json& stall = report["stall"];
    EXPECT_EQ(stall["recovered"], 1);
    EXPECT_GE(stall["frames_to_current"], 1);
    EXPECT_GE(stall["resident_bytes"]["peak"], stall["resident_bytes"]["before"]);
    EXPECT_EQ(report["events_lost"], 0);
    EXPECT_EQ(report["gap_notices"], 0);
  }
}

TEST_F(Load, AStormOfReconnectsLosesAndRepeatsNoEvent) {
  for (const std::string scenario : {"mixer", "plaza --radius 5"}) {
    const json report = Report(scenario +
                               " --actors 50 --subscribers 3 --seconds 1.2 "
                               "--encoding compact --reconnect-every 0.3");
    EXPECT_GE(report["reconnects"]["streams"], 3);
    EXPECT_GT(report["events"], 0);
    EXPECT_EQ(report["events_lost"], 0);
    EXPECT_EQ(report["events_duplicated"], 0);
  }
}

TEST_F(Load, MissedThresholdsAreNamedAndTheReportStillComes) {
  const std::string line =
      "load --scenario plaza --actors 5 --subscribers 1 --seconds 0.5 --max-latency-ms 0 "
      "--max-bytes-per-pose 1 --max-missed-percent 100";
  const Exit text = Try(line);
  EXPECT_EQ(text.code, 1);
  EXPECT_THAT(text.err, AllOf(HasSubstr("--max-latency-ms is 0"), HasSubstr("per-pose is 1")));
  EXPECT_THAT(text.out, HasSubstr("Latency"));
  const Exit exit = Try(line + " --json");
  EXPECT_EQ(exit.code, 1);
  EXPECT_EQ(json::parse(exit.out)["missed"], json({"--max-bytes-per-pose", "--max-latency-ms"}));
}

TEST_F(Load, ARampEndsAtItsMaximumOrNamesWhatEndedIt) {
  const std::string line =
      "load --scenario mixer --actors 2 --subscribers 1 --seconds 0.5 --max-bytes-per-pose ";
  const json ramp = Json(line + "1e6 --ramp subscribers --ramp-max 3")["ramp"];
  EXPECT_EQ(ramp["capacity"], 3);
  EXPECT_EQ(ramp["ended_by"], json::array());
  EXPECT_EQ(ramp["trials"].at(1)["report"]["subscribers"], 2);

  const Exit exit = Try(line + "1 --ramp actors");
  EXPECT_EQ(exit.code, 1);
  EXPECT_THAT(exit.out,
              AllOf(HasSubstr("Capacity: 0 actors. With 1,"), HasSubstr("per-pose is 1")));
  EXPECT_EQ(Json("world list")["worlds"], json::array());
}

TEST_F(Load, FlagsThatCannotGoTogetherAreBadUsage) {
  for (const auto& [flags, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"mixer --reconnect-every 0.5", "need --encoding compact"},
           {"mixer --encoding compact --radius 5", "--radius is for"},
           {"plaza --error-mm 0", "from 0.01 to 1000"},
           {"plaza --stall 1", "go together"},
           {"plaza --stall 3 --stall-seconds 0.5", "more than --subscribers"},
           {"plaza --stall 1 --stall-seconds 1", "less than --seconds"},
           {"plaza --ramp-max 9", "need --ramp"},
           {"plaza --ramp actors --ramp-max 4", "below the first size"}}) {
    const Exit exit = Try("load --actors 5 --subscribers 2 --seconds 1 --scenario " + flags);
    EXPECT_EQ(exit.code, 2) << flags;
    EXPECT_THAT(exit.err, HasSubstr(complaint));
  }
}

}  // namespace
}  // namespace posed::test

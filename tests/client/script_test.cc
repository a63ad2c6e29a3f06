// `posectl run`: every script in tests/scripts, and what it says of scripts that are wrong.

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tests/client/fixtures.h"
#include "tests/support/process.h"

namespace posed::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using ::testing::HasSubstr;

std::vector<std::string> ScriptNames() {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(POSED_SCRIPTS)) {
    if (entry.path().extension() == ".yaml") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

void ExpectNothingLeft(const Daemon& daemon) {
  EXPECT_EQ(json::parse(daemon.Posectl({"world", "list", "--json"}).out)["worlds"], json::array());
  EXPECT_EQ(json::parse(daemon.Posectl({"asset", "list", "--json"}).out)["assets"], json::array());
}

class Script : public ::testing::TestWithParam<std::string> {};

TEST_P(Script, PassesAlikeInProcessAndOnADaemon) {
  const std::string file = fs::path(POSED_SCRIPTS) / (GetParam() + ".yaml");
  const Exit local = Posectl({"run", file, "--json"});
  ASSERT_EQ(local.code, 0) << local.err;
  EXPECT_GT(json::parse(local.out)["scripts"][0]["checks"].get<int>(), 0);

  const Daemon daemon;
  const Exit remote = daemon.Posectl({"run", file, "--json"});
  ASSERT_EQ(remote.code, 0) << remote.err;
  EXPECT_EQ(remote.out, local.out);
  ExpectNothingLeft(daemon);
}

INSTANTIATE_TEST_SUITE_P(All, Script, ::testing::ValuesIn(ScriptNames()),
                         [](const auto& script) { return script.param; });

// Actor 7 walks from (5, 0, 0) at a metre a second, and actor 1 stands. What follows is on line 21.
constexpr std::string_view kPrelude = R"(version: 1
tick_rate: 10
assets:
  rig:
    joints:
      root:
      head: {parent: root, position: [0, 2, 0], curves: smile}
    fields: {stats.health: {type: i32, initial: 9}}
    clips:
      walk:
        tracks:
          root.position: {0: [0, 0, 0], 1: [0, 0, 1]}
          head.curves: {0: 0, 1: 1}
        events: [{time: 0.5, payload: 3}]
ticks:
  0:
    - spawn: rig
    - {actor: 7, spawn: {asset: rig, position: [5, 0, 0], root_motion: applied}}
    - {actor: 7, play: walk, as: stroll}
  5:
)";

using Cases = std::vector<std::pair<std::string, std::string>>;

class Running : public ::testing::Test {
 protected:
  std::string Write(std::string_view text) const { return folder.Write("case.yaml", text); }

  std::string WriteItem(std::string_view item) const {
    return Write(fmt::format("{}    - {{actor: 7, {}}}\n", kPrelude, item));
  }

  ScratchFolder folder;
};

TEST_F(Running, AWrongExpectationOfEachKindNamesItsTickActorAndLine) {
  const Cases cases = {
      {"expect: {position: [5, 0, 0.502]}", "position: wanted (5, 0, 0.502), found (5, 0, 0.5)"},
      {"expect: {position: {z: 1}}", "position.z: wanted 1, found 0.5"},
      {"expect: {yaw: 0.2}", "rotation: wanted yaw 0.2, found yaw 0"},
      {"expect: {actor: {asset: other}}", "actor.asset: wanted 'other', found 'rig'"},
      {"expect: {state: {mixer: {speed: 0}}}", "state.mixer.speed: wanted 0, found 1"},
      {"expect: {state: {mixer: {playbacks: []}}}",
       "state.mixer.playbacks: wanted 0 items, found 1 item"},
      {"expect: {state: {mixer: {playbacks: [{loop: once}]}}}",
       "state.mixer.playbacks[0].loop: wanted once, found repeat"},
      {"expect: {state: {root_motion: {total: {yaw: 90}}}}",
       "state.root_motion.total.yaw: wanted 90, found 0"},
      {"expect: {local: {head: {rotation: {pitch: 180}}}}",
       "local.head.rotation: wanted (1, 0, 0, 0), found yaw 0"},
      {"expect: {model: {head: [5, 2, 0.5]}}",
       "model.head.translation: wanted (5, 2, 0.5), found (0, 2, 0)"},
      {"expect: {world: {head: [0, 2, 0]}}",
       "world.head.translation: wanted (0, 2, 0), found (5, 2, 0.5)"},
      {"expect: {curves: {smile: 0.6}}", "curves.smile: wanted 0.6, found 0.5"},
      {"expect: {fields: {stats.health: 8}, tolerance: 5}", "stats.health: wanted 8, found 9"},
      {"expect: {events: []}",
       "events: wanted none, found [marker 3 of 'walk' at 0.5 s, weight 1]"},
      {"expect: {events: ['3']}", "events: wanted [{payload: '3'}], found [marker 3"},
      {"expect: {events: [3, 3]}", "events: wanted [{payload: 3}; {payload: 3}], found [marker 3"},
      {"expect: {so_far: {handle: stroll, count: 2}}",
       "events so far like {handle: 1}: wanted 2, found 1"},
      {"play: wakl", "play: wanted success, found an error: "},
      {"play: walk, error: true", "play: wanted an error, found success"},
      {"play: wakl, error: limit", "play: wanted an error with 'limit', found an error: "},
      {"play: walk, declined: true", "play: wanted a decline, found success"},
      {"reset_mixer: {}, as: nothing", "reset_mixer gives no handle"},
      {"expect: {curves: {smil: 0}}", "there is no curve 'smil'; did you mean 'smile'?"},
      {"expect: {fields: {stats.helth: 0}}", "there is no field 'stats.helth'; did you mean"},
      {"set_field: {field: stats.health, value: 1.5}", "'1.5' is not a whole number"}};
  const Daemon daemon;
  for (const auto& [item, complaint] : cases) {
    const std::string file = WriteItem(item);
    const Exit local = Posectl({"run", file});
    EXPECT_EQ(local.code, 1) << item;
    EXPECT_THAT(local.err, HasSubstr(fmt::format("tick 5, actor 7: {}:21: {}", file, complaint)));
    const Exit remote = daemon.Posectl({"run", file});
    EXPECT_EQ(remote.code, 1) << item;
    EXPECT_EQ(remote.err, local.err);
  }
  ExpectNothingLeft(daemon);
}

TEST_F(Running, TolerancesAndExpectedErrorsLetAScriptPass) {
  for (const char* item :
       {"expect: {position: [5, 0, 0.59], tolerance: 0.1}", "expect: {yaw: 4, angle_tolerance: 5}",
        "play: wakl, error: \"did you mean 'walk'\"", "play: walk, error: false"}) {
    const Exit exit = Posectl({"run", WriteItem(item)});
    EXPECT_EQ(exit.code, 0) << exit.err;
  }
}

TEST_F(Running, StopsAtTheFirstTickOfARangeThatDiffers) {
  const std::string file =
      Write(fmt::format("{}    - reset_mixer\n  9: {{expect: {{yaw: 1}}}}\n  2..8: {{actor: 7, "
                        "expect: {{events: []}}}}\n",
                        kPrelude));
  const json report = json::parse(Posectl({"run", file, "--json"}).out);
  EXPECT_EQ(report["passed"], false);
  EXPECT_EQ(report["scripts"][0]["tick"], 5);
  EXPECT_EQ(report["scripts"][0]["actor"], 7);
  EXPECT_EQ(report["scripts"][0]["checks"], 3);
}

TEST_F(Running, PrintsCommandsEventsAndStates) {
  const std::string out = Posectl({"run", WriteItem("expect: {curves: {smile: 0.5}}")}).out;
  EXPECT_THAT(out, HasSubstr("tick 0  actor 7  play { clip: \"walk\" }, handle 1\n"
                             "tick 5  actor 7  marker 3 of 'walk' at 0.5 s, weight 1\n"
                             "tick 5  actor 7  ok curves.smile = 0.5"));
  EXPECT_THAT(out, HasSubstr("case.yaml: 1 check in 5 ticks"));
}

TEST_F(Running, AMistakeInAnItemIsFoundBeforeAnythingRuns) {
  const Cases cases = {{"paly: walk", "did you mean 'play'"},
                       {"play: {clip: walk, wieght: 1}", "did you mean 'weight'"},
                       {"play: {clip: walk, loop: onec}", "did you mean 'once'"},
                       {"play: {clip: walk, speed: fast}", "must be a number"},
                       {"stop: strol", "did you mean 'stroll'"},
                       {"stop: -1", "from 0 to 4294967295"},
                       {"spawn: rog", "did you mean 'rig'"},
                       {"despawn: now", "must be empty"},
                       {"place: {position: [1, 2]}", "a list of 3 numbers"},
                       {"place: {rotation: [0, 0, 0, 1], yaw: 3}", "not both"},
                       {"play: walk, stop: 1", "a '-' of its own"},
                       {"as: x", "neither a command nor 'expect'"},
                       {"expect: {}", "expects nothing"},
                       {"expect: {events: }", "expects nothing"},
                       {"expect: {state: {mixer: }}", "has no value"},
                       {"expect: {state: {mixr: {}}}", "did you mean 'mixer'"},
                       {"expect: {so_far: {kind: marker}}", "'count' is missing"},
                       {"expect: {yaw: 0}, error: x", "goes with a command"}};
  for (const auto& [item, complaint] : cases) {
    const Exit exit = Posectl({"run", WriteItem(item)});
    EXPECT_EQ(exit.code, 1) << item;
    EXPECT_THAT(exit.err, AllOf(HasSubstr("case.yaml:21: "), HasSubstr(complaint)));
    EXPECT_THAT(exit.out, Not(HasSubstr("tick 0")));
  }
}

TEST_F(Running, RefusesWhatIsNoScriptOrPastALimit) {
  const std::string start = "version: 1\nticks:\n  0: [spawn: {asset: mannequin, bare: true}]\n";
  const std::string rig = "version: 1\nassets:\n  rig: {joints: {root: }, clips: {c: {tracks: ";
  const Cases cases = {
      {"ticks: {}", ":1: 'version' is missing"},
      {"version: 2", ":1: 'version' must be 1"},
      {"version: 1", "'ticks' is missing"},
      {"version: 1\ntick_rate: 0", ":2: 'tick_rate' must be from 1 to 1000"},
      {start + "  1000001: despawn", ":4: a tick, or FIRST..LAST: '1000001' is not a whole"},
      {start + "  9..3: despawn", "from 9 to"},
      {start + "  1..600000: [reset_mixer, reset_mixer]", "limit of 1000000"},
      {start + "  1: [despawn, expect: {events: []}]", "before its tick's commands"},
      {start + "  1: {actor: 2, expect: {events: []}}", "actor 2 is not spawned before tick 1"},
      {start + "  1: {play: {clip: walk, speed: 1000}}\n  999999: despawn", "limit of 250000"},
      {start + "assets: {mannequin: absent.glb}", "absent.glb"},
      {rig + "{root.rotaton: {0: {yaw: 1}}}}}}", ":3: track 'root.rotaton'"},
      {rig + "{root.scale: {1: [1, 1, 1], 0.5: [1, 1, 1]}}}}}", ":3: track 'root.scale'"},
      {std::string(3 << 20, '#'), "limit of 2 MiB"}};
  for (const auto& [text, complaint] : cases) {
    const Exit exit = Posectl({"run", Write(text), "--quiet"});
    EXPECT_EQ(exit.code, 1) << complaint;
    EXPECT_THAT(exit.err, HasSubstr(complaint));
  }
  EXPECT_THAT(Posectl({"run", folder.path()}).err, HasSubstr("directory"));
}

TEST_F(Running, FindsFilesBesideTheScriptAndRunsEveryScriptGiven) {
  folder.Write("rigs/swing.bvh", kLeverBvh);
  const std::string good = Write(R"(version: 1
assets: {lever: {file: rigs/swing.bvh, scale: 2}}
ticks:
  0: [spawn: lever, play: swing]
  60: {expect: {model: {tip: [2, 0, 0]}}}
)");
  const std::string absent = folder.path() / "absent.yaml";
  const Daemon daemon;
  for (const Exit& exit : {Posectl({"run", absent, good}), daemon.Posectl({"run", absent, good})}) {
    EXPECT_EQ(exit.code, 1);
    EXPECT_THAT(exit.out, HasSubstr("PASS " + good));
    EXPECT_THAT(exit.err, HasSubstr("1 of 2 scripts failed; the first: " + absent));
  }
}

}  // namespace
}  // namespace posed::test

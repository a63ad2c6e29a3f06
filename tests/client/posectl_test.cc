#include <csignal>
#include <sstream>
#include <thread>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tests/client/fixtures.h"
#include "tests/support/process.h"

namespace posed::test {
namespace {

using nlohmann::json;
using ::testing::ContainsRegex;
using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pointwise;

// Node 1 has a name that would clear a terminal, and two morph weights that go from 0, 1 to 1, 0.
constexpr std::string_view kFaceGltf = R"({
  "asset": {"version": "2.0"},
  "scenes": [{"nodes": [0]}],
  "nodes": [{"name": "stand", "children": [1]}, {"name": "face\u001b[2J", "mesh": 0}],
  "meshes": [{"primitives": [{"attributes": {}, "targets": [{}, {}]}], "weights": [0, 0]}],
  "buffers": [{"uri": "face.bin", "byteLength": 24}],
  "bufferViews": [{"buffer": 0, "byteLength": 24}],
  "accessors": [
    {"bufferView": 0, "componentType": 5126, "type": "SCALAR", "count": 2, "min": [0], "max": [1]},
    {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "type": "SCALAR", "count": 4}],
  "animations": [{"name": "smile", "samplers": [{"input": 0, "output": 1}],
                  "channels": [{"sampler": 0, "target": {"node": 1, "path": "weights"}}]}]})";
constexpr std::array<float, 6> kFaceKeys{0, 1, 0, 1, 1, 0};

::testing::AssertionResult Exits(const Exit& exit, int code, std::string_view complaint) {
  if (exit.code == code && exit.err.find(complaint) != std::string::npos) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "exit " << exit.code << ": " << exit.err;
}

void ExpectNumbers(const json& got, const std::vector<double>& want) {
  EXPECT_THAT(got.get<std::vector<double>>(), Pointwise(DoubleNear(1e-3), want));
}

template <typename Condition>
void Await(Condition holds) {
  while (!holds()) std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

// Command lines are split at spaces, and "@name" is a file in the scratch folder.
class Offline : public ::testing::Test {
 protected:
  Offline() {
    folder.Write("swing.bvh", kLeverBvh);
    folder.Write("torn.bvh", kLeverBvh.substr(0, 60));
    folder.Write("face.gltf", kFaceGltf);
    folder.Write("face.bin", {reinterpret_cast<const char*>(kFaceKeys.data()), sizeof kFaceKeys});
  }

  std::vector<std::string> Words(const std::string& line) const {
    std::vector<std::string> words;
    std::istringstream stream(line + " --server " + server);
    for (std::string word; stream >> word;) {
      words.push_back(word.starts_with('@') ? (folder.path() / word.substr(1)).string() : word);
    }
    return words;
  }

  Exit Try(const std::string& line) const { return Posectl(Words(line)); }

  std::string Out(const std::string& line) const {
    const Exit exit = Try(line);
    if (exit.code != 0) throw std::runtime_error(line + ": " + exit.err);
    return exit.out;
  }

  json Json(const std::string& line) const { return json::parse(Out(line + " --json")); }

  ScratchFolder folder;
  HeldPort closed;
  std::string server = closed.address();
};

TEST_F(Offline, ConvertGoesThroughEveryFormat) {
  const auto pose = [&](const std::string& file) {
    return Json("sample @" + file + " --clip-index 0 --time 1")["samples"][0]["model"].back();
  };
  EXPECT_THAT(Out("convert @swing.bvh @a.anim"), HasSubstr("1 clip"));
  EXPECT_THAT(Out("inspect @a.anim"), HasSubstr("0x"));
  Out("convert @a.anim @a.glb --skeleton @swing.bvh");
  EXPECT_EQ(Json("convert @a.glb @torn.bvh")["clips"], json({"a"}));
  ExpectNumbers(pose("torn.bvh"), pose("swing.bvh"));
  EXPECT_TRUE(Exits(Try("convert @face.gltf @a.glb"), 0, "meshes, materials and images"));
}

TEST_F(Offline, ConvertLeavesFilesAloneWhenItFails) {
  namespace fs = std::filesystem;
  const fs::path locked = folder.Write("locked.glb", "old");
  fs::permissions(locked, fs::perms::owner_read);
  fs::create_symlink("swing.bvh", folder.path() / "link.bvh");
  for (const char* files : {"@swing.bvh @swing.bvh --force", "@swing.bvh @link.bvh",
                            "@face.gltf @swing.bvh --skeleton @swing.bvh"}) {
    EXPECT_TRUE(Exits(Try(std::string("convert ") + files), 1, "never written over"));
  }
  EXPECT_TRUE(Exits(Try("convert @torn.bvh @swing.bvh"), 1, "torn.bvh"));
  EXPECT_TRUE(Exits(Try("convert @swing.bvh @absent/a.glb"), 1, "cannot write"));
  EXPECT_TRUE(Exits(Try("convert @swing.bvh @locked.glb"), 1, "add --force"));
  EXPECT_EQ(ReadFile(folder.path() / "swing.bvh"), kLeverBvh);
  EXPECT_EQ(ReadFile(locked), "old");
  Out("convert @swing.bvh @locked.glb --force");
  EXPECT_TRUE(ReadFile(locked).starts_with("glTF"));
}

TEST_F(Offline, BadUsageExitsWith2AndNamesTheCause) {
  const std::string load = "load --actors 1 --subscribers 1 --seconds 1 --scenario ";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"wrold list", "did you mean 'world'"},
      {"world", "subcommand is required"},
      {"world create a b", "unexpected argument 'b'"},
      {"world create a --tick-rate 0", "from 1 to 1000"},
      {"sample @swing.bvh --time 0", "either --clip or --clip-index"},
      {"sample @swing.bvh --clip swing --time 0,nan", "'nan' is not a number"},
      {"sample @swing.bvh --clip swing --tme 0", "did you mean '--time'"},
      {"inspect @swing.bvh --scale 0", "--scale"},
      {"spawn w -1 lever", "'-1' is not a whole number"},
      {"spawn w 1 lever --at 1,2", "three numbers"},
      {"place w 1", "give --at"},
      {"play w 1 swing --weight 0.5", "needs --mix"},
      {"play w 1 swing --loop twice", "once, repeat, ping_pong"},
      {load + "circus", "choose from: mixer"},
      {load + "mixer --encoding morse", "choose from: float"}};
  for (const auto& [line, complaint] : cases) {
    const Exit exit = Try(line);
    EXPECT_TRUE(Exits(exit, 2, complaint)) << line;
    EXPECT_EQ(exit.out, "") << line;
  }
  EXPECT_TRUE(Exits(Posectl({}), 2, "Usage:"));
}

TEST_F(Offline, HelpHasExamples) {
  EXPECT_THAT(Out("play --help"), ContainsRegex("--fade.*Examples:.*posectl play"));
}

TEST_F(Offline, AMissingDaemonIsAFailureThatNamesItsAddress) {
  for (const char* line : {"world list", "upload @swing.bvh", "watch w",
                           "load --scenario mixer --actors 1 --subscribers 1 --seconds 1"}) {
    EXPECT_TRUE(Exits(Try(line), 1, "posed --listen " + server)) << line;
  }
}

TEST_F(Offline, InspectListsJointsAndClips) {
  const json asset = Json("inspect @swing.bvh");
  EXPECT_EQ(asset["joints"],
            R"([{"name": "base", "parent": -1}, {"name": "tip", "parent": 0}])"_json);
  EXPECT_EQ(asset["clips"][0]["duration"], 1);
  EXPECT_EQ(asset["clips"][0]["frame_rate"], 2);
  EXPECT_EQ(asset["clips"][0]["frame_count"], 3);
  EXPECT_GT(asset["clips"][0]["baked_bytes"].get<int>(), 0);
  EXPECT_THAT(Out("inspect @swing.bvh"),
              ContainsRegex("-  base\n.*-    tip\n.*swing +1.000 +2 +3"));
  EXPECT_TRUE(Exits(Try("inspect @torn.bvh"), 1, "torn.bvh"));
  EXPECT_TRUE(Exits(Try("inspect @absent.glb"), 1, "absent.glb"));
}

constexpr std::string_view kLeverYaml = R"(skeleton: swing.bvh
components: {tip: {lamp: {fields: {level: {type: i32, initial: 7, stepped: true}}}}}
clips:
  swing: {loop: ping_pong, root_motion: base, windows: {from: 0.5, payload: hit}}
  lean: {clip: swing, additive: {at: frame 1}}
  smile: face.gltf
)";

TEST_F(Offline, InspectChecksACharacter) {
  folder.Write("lever.yaml", kLeverYaml);
  EXPECT_THAT(Out("inspect @lever.yaml"),
              AllOf(ContainsRegex("tip +lamp +[0-9]+ +level +i32 +7 +stepped"),
                    HasSubstr("ping_pong, root motion, 1 event"), HasSubstr("additive"),
                    ContainsRegex("swing +0.500 +1.000 +'hit'"),
                    ContainsRegex("UNBOUND TRACKS\nsmile: .*stand/face")));
  EXPECT_EQ(Json("inspect @lever.yaml")["events"][0]["end"], 1);
  folder.Write("wrong.yaml", "skeleton: swing.bvh\nroot_motion: bse");
  EXPECT_TRUE(Exits(Try("inspect @wrong.yaml"), 1, "wrong.yaml:2: there is no joint 'bse'"));
}

TEST_F(Offline, SampleShowsAnAdditiveClipOverTheRestPose) {
  folder.Write("lever.yaml", kLeverYaml);
  // From frame 1 to frame 2 the base moves by 1 and turns by 45 degrees.
  const double r = std::sqrt(0.5);
  ExpectNumbers(Json("sample @lever.yaml --clip lean --time 1")["samples"][0]["model"][1],
                {r, r, 0, -r, r, 0, 0, 0, 1, 1 - r, r, 0});
}

TEST_F(Offline, NamesCannotSteerTheTerminal) {
  EXPECT_THAT(Out("inspect @face.gltf"), AllOf(HasSubstr("[2J"), Not(HasSubstr("\x1b"))));
}

TEST_F(Offline, SampleScalesAndClampsAtBothEnds) {
  const json reply = Json("sample @swing.bvh --clip swing --time -1,1,7 --scale 10");
  EXPECT_EQ(reply["duration"], 1);
  ExpectNumbers(reply["samples"][0]["model"][1], {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 10, 0});
  ExpectNumbers(reply["samples"][1]["model"][1], {0, 1, 0, -1, 0, 0, 0, 0, 1, 10, 0, 0});
  EXPECT_EQ(reply["samples"][2]["model"], reply["samples"][1]["model"]);
  EXPECT_EQ(reply["samples"][2]["time"], 7);
  EXPECT_THAT(Out("sample @swing.bvh --clip-index 0 --time 1"), ContainsRegex("base +2.0000"));
}

TEST_F(Offline, SampleGivesMorphWeightsByNode) {
  const json weights =
      Json("sample @face.gltf --clip-index 0 --time 0.25")["samples"][0]["weights"];
  EXPECT_EQ(weights.size(), 1);
  ExpectNumbers(weights.at("1"), {0.25, 0.75});
}

TEST_F(Offline, SampleRefusesAnUnknownClip) {
  EXPECT_TRUE(Exits(Try("sample @swing.bvh --clip swign --time 0"), 1, "did you mean 'swing'"));
  EXPECT_TRUE(Exits(Try("sample @swing.bvh --clip-index 1 --time 0"), 1, "it has 1 clip"));
}

class Online : public Offline {
 protected:
  Online() { server = daemon.address(); }

  // Actor 1 in the stepped world "w", at 10 Hz.
  void SpawnLever(const std::string& flags = "") const {
    Out("upload @swing.bvh --name lever");
    Out("world create w --stepped --tick-rate 10");
    Out("spawn w 1 lever " + flags);
  }

  json PlaybacksAfterATick() const {
    Out("world step w");
    return Json("actor show w 1")["state"]["mixer"]["playbacks"];
  }

  void ExpectNothingLeft() const {
    EXPECT_EQ(Json("world list")["worlds"], json::array());
    EXPECT_EQ(Json("asset list")["assets"], json::array());
  }

  Daemon daemon;
};

TEST_F(Online, TheAddressComesBeforeTheCommandOrFromTheEnvironment) {
  setenv("POSED_SERVER", closed.address().c_str(), 1);
  EXPECT_EQ(daemon.Posectl({"world", "list"}).code, 0);
  EXPECT_TRUE(Exits(Posectl({"world", "list"}), 1, closed.address()));
  unsetenv("POSED_SERVER");
}

TEST_F(Online, ACharacterIsUploadedWithItsFiles) {
  folder.Write("lever.yaml", kLeverYaml);
  Out("upload @lever.yaml");
  const json shown = Json("asset show lever");
  const json inspected = Json("inspect @lever.yaml");
  EXPECT_THAT(shown["clips"].get<std::vector<json>>(),
              ::testing::UnorderedElementsAreArray(inspected["clips"].get<std::vector<json>>()));
  EXPECT_EQ(shown["fields"], inspected["fields"]);
}

TEST_F(Online, AssetsAreUploadedListedShownAndDeleted) {
  EXPECT_THAT(Out("asset upload @face.gltf"), HasSubstr("'face'"));
  EXPECT_THAT(Out("asset list"), ContainsRegex("\nface +[0-9a-f]{16} "));
  EXPECT_EQ(Json("asset show face")["clips"], Json("inspect @face.gltf")["clips"]);
  EXPECT_THAT(Out("asset show face"), HasSubstr("smile"));
  EXPECT_TRUE(Exits(Try("upload @torn.bvh"), 1, "torn.bvh"));
  Out("asset delete face");
  EXPECT_TRUE(Exits(Try("asset show face"), 1, "'face'"));
  ExpectNothingLeft();
}

TEST_F(Online, WorldsAreCreatedSteppedListedAndDeleted) {
  SpawnLever();
  EXPECT_EQ(Json("world step w --ticks 5")["tick"], 5);
  const json world = Json("world list")["worlds"].at(0);
  EXPECT_EQ(world["name"], "w");
  EXPECT_EQ(world["tick"], 5);
  EXPECT_EQ(world["actor_count"], 1);
  EXPECT_EQ(world["owner"], server);
  EXPECT_THAT(Out("world list"), ContainsRegex("\nw +5 +1 +10 Hz +stepped"));
  EXPECT_TRUE(Exits(Try("world create w"), 1, "'w'"));
  Out("world delete w");
  EXPECT_TRUE(Exits(Try("world step w"), 1, "'w'"));
}

TEST_F(Online, AWorldMayBeNamedLikeACommand) {
  Out("world create list");
  EXPECT_EQ(Json("actor list list")["actors"], json::array());
}

TEST_F(Online, ActorsAreSpawnedPlacedPosedAndDespawned) {
  SpawnLever("--at -3,0,5 --yaw 90 --play swing");
  Out("world step w --ticks 10");
  // The clip ends with the tip at x = 1, which the yaw turns to z = -1.
  EXPECT_THAT(Out("pose w 1 --space world"), ContainsRegex("tip +-3.000. +0.000. +(4.000|3.999)"));
  EXPECT_EQ(Json("pose w 1 --space local")["pose"]["local"].size(), 20);

  Out("place w 1 --at 7,8,9");
  Out("world step w");
  EXPECT_THAT(Out("actor list w"), ContainsRegex("lever +7.000 +8.000 +9.000 +90.0"));
  Out("despawn w 1");
  EXPECT_TRUE(Exits(Try("despawn w 1"), 1, "actor 1"));
}

TEST_F(Online, ASpawnWhoseClipIsUnknownLeavesNoActor) {
  SpawnLever();
  EXPECT_TRUE(Exits(Try("spawn w 2 lever --play swign"), 1, "'swign'"));
  Out("world step w");
  EXPECT_EQ(Json("actor list w")["actors"].size(), 1);
}

TEST_F(Online, ClipsArePlayedMixedAndStopped) {
  SpawnLever();
  Out("play w 1 swing --speed 2 --start 0.5 --loop once --fade 0.4");
  const json mixed = Json("play w 1 swing --mix --weight 0.5")["results"][0]["handle"];
  const json playbacks = PlaybacksAfterATick();
  ASSERT_EQ(playbacks.size(), 2);
  EXPECT_EQ(playbacks[0]["loop"], "LOOP_ONCE");
  ExpectNumbers({playbacks[0]["position"]["time"], playbacks[0]["weight"], playbacks[1]["weight"]},
                {0.7, 0.25, 0.5});
  EXPECT_THAT(Out("actor show w 1"), HasSubstr("fading to 1.000"));

  Out("stop w 1 --handle " + mixed.dump());
  EXPECT_EQ(PlaybacksAfterATick().size(), 1);
  EXPECT_TRUE(Exits(Try("stop w 1 swign"), 1, "did you mean 'swing'"));
  Out("stop w 1 swing --fade 5");
  EXPECT_EQ(PlaybacksAfterATick().at(0)["stopping"], true);
  Out("stop w 1");
  EXPECT_EQ(PlaybacksAfterATick().size(), 0);
}

TEST_F(Online, ApplyReportsEachCommandAndFailsIfOneDid) {
  SpawnLever();
  folder.Write("batch.json",
               "\xef\xbb\xbf"
               R"({"commands": [
      {"actor": 1, "set_mixer": {"speed": 0.5}}, {"actor": 9, "despawn": {}}]})");
  const Exit exit = Try("apply w @batch.json");
  EXPECT_TRUE(Exits(exit, 1, "1 of 2 commands failed"));
  EXPECT_THAT(exit.out, ContainsRegex("set_mixer +done\n.*despawn +error"));
  Out("world step w");
  EXPECT_EQ(Json("actor show w 1")["state"]["mixer"]["speed"], 0.5);

  folder.Write("typo.json", R"({"comands": []})");
  EXPECT_TRUE(Exits(Try("apply w @typo.json"), 1, "comands"));
  EXPECT_TRUE(Exits(Try("apply w @absent.json"), 1, "absent.json"));
  EXPECT_TRUE(Exits(Try("apply w"), 1, "standard input"));
}

TEST_F(Online, WatchCountsTheFramesOfTheChosenActors) {
  Out("upload @swing.bvh");
  Out("world create w");
  for (const std::string id : {"1", "2", "3"}) Out("spawn w " + id + " swing");
  const json summary = Json("watch w --actor 1,3 --actor 9 --frames 4 --rate 30");
  EXPECT_EQ(summary["frames"], 4);
  EXPECT_EQ(summary["poses"], 8);
  EXPECT_GE(summary["last_tick"].get<int>() - summary["first_tick"].get<int>(), 5);
  EXPECT_TRUE(Exits(Try("watch nowhere"), 1, "'nowhere'"));
}

TEST_F(Online, WatchLogsUntilInterruptedAndFailsIfItsWorldGoes) {
  Out("world create w");
  Process interrupted("posectl", Words("watch w"));
  Process orphaned("posectl", Words("watch w"));
  for (const Process* watch : {&interrupted, &orphaned}) {
    Await([&] { return watch->out().find("frames/s") != std::string::npos; });
  }
  interrupted.Signal(SIGINT);
  EXPECT_EQ(interrupted.Wait().code, 0);
  EXPECT_THAT(interrupted.out(), ContainsRegex("tick [0-9]+  0 actors.*Watched 'w'"));
  Out("world delete w");
  EXPECT_TRUE(Exits(orphaned.Wait(), 1, "'w'"));
}

TEST_F(Online, LoadMeasuresTheMannequinAndTidiesUp) {
  const json report =
      Json("load --scenario mixer --actors 30 --subscribers 2 --seconds 1 --rate 7");
  EXPECT_EQ(report["poses"], 30 * report["frames"].get<int>());
  EXPECT_GT(report["bytes_per_pose"].get<double>(), 40 * report["joints"].get<int>());
  EXPECT_GT(report["poses_compared"].get<int>(), 0);
  EXPECT_LT(report["pose_error_mm_max"].get<double>(), 0.01);
  for (const char* zero :
       {"decode_errors", "commands_failed", "events_lost", "events_duplicated"}) {
    EXPECT_EQ(report[zero], 0) << zero;
  }
  EXPECT_TRUE(report["events"].is_number() && report["tick_overruns"].is_number());
  const json& latency = report["latency_ms"];
  EXPECT_GT(latency["p50"].get<double>(), 0);
  EXPECT_LE(latency["p50"].get<double>(), latency["p99"].get<double>());
  EXPECT_LE(latency["p99"].get<double>(), latency["p999"].get<double>());
  ExpectNothingLeft();
}

TEST_F(Online, LoadKeepsItsWorldWhenAsked) {
  EXPECT_THAT(Out("load --scenario mixer --actors 5 --subscribers 0 --seconds 0.1 "
                  "--asset @swing.bvh --clips swing --keep"),
              HasSubstr("5 actors of 2 joints"));
  EXPECT_EQ(Json("world list")["worlds"].at(0)["actor_count"], 5);
}

TEST_F(Online, LoadTidiesUpAfterAFailureOrAnInterrupt) {
  const std::string load = "load --scenario mixer --actors 5 --subscribers 1 --seconds 1000";
  EXPECT_TRUE(Exits(Try(load + " --clips idle,wlak"), 1, "did you mean 'walk'"));
  EXPECT_TRUE(Exits(Try(load + " --asset @torn.bvh"), 1, "torn.bvh"));
  ExpectNothingLeft();

  Process running("posectl", Words(load));
  Await([&] { return Out("world list --json").find(R"("actor_count": 5)") != std::string::npos; });
  running.Signal(SIGINT);
  EXPECT_TRUE(Exits(running.Wait(), 1, "interrupted"));
  ExpectNothingLeft();
}

}  // namespace
}  // namespace posed::test

// What Watch carries besides joints, and how posectl shows it.

#include <numbers>
#include <thread>

#include "posed/client/motion.h"
#include "tests/e2e/fixture.h"

namespace posed::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// The frames up to the first that is at `tick` or later.
std::vector<client::WatchFrame> FramesUntil(client::Watcher& watcher, uint64_t tick) {
  std::vector<client::WatchFrame> frames{NextFrame(watcher)};
  while (frames.back().tick() < tick) frames.push_back(NextFrame(watcher));
  return frames;
}

// Each as "tick:actor:what".
std::vector<std::string> EventsOf(const std::vector<client::WatchFrame>& frames) {
  constexpr std::string_view kKinds[] = {"?", "step", "open", "close", "loop", "end", "skip"};
  std::vector<std::string> events;
  for (const client::WatchFrame& frame : frames) {
    for (const v1::Event& event : frame.events()) {
      events.push_back(fmt::format("{}:{}:{}", event.tick(), event.actor(), kKinds[event.kind()]));
    }
  }
  return events;
}

// Each as "index=value".
std::vector<std::string> FieldsOf(const client::WatchFrame& frame) {
  std::vector<std::string> fields;
  for (const v1::FieldValue& entry : frame.actors(0).fields()) {
    fields.push_back(fmt::format("{}={}", entry.field(), entry.value().ShortDebugString()));
  }
  return fields;
}

// In the second that "walk" takes, the root goes 1 m ahead and turns a quarter, and the smile goes
// from 0 to 1. It has a step at 0.2 s, and a window from 0.4 s to 0.8 s. Actor 1 has just been
// given it, at ten ticks a second.
class Walker : public DaemonTest {
 protected:
  Walker() {
    Must(client_.CreateAsset(Text(R"(name: 'rig' skeleton {
      joints { name: 'root' }
      joints { name: 'head' parent: 0 }
      curves { name: 'smile' joint: 1 }
      fields { component: 'stats' name: 'health' initial { i32_value: 100 } }
      fields { joint: 1 component: 'light' name: 'size' initial { vec2_value { values: [1, 1] } } }
    })")));
    Must(client_.PutClip(Text(R"(asset: 'rig' clip: 'walk'
      tracks { joint: 'root' channel: CHANNEL_TRANSLATION times: [0, 1] values: [0,0,0, 0,0,1] }
      tracks { joint: 'root' channel: CHANNEL_ROTATION times: [0, 1]
               values: [0,0,0,1, 0,0.70710678,0,0.70710678] }
      tracks { joint: 'head' channel: CHANNEL_CURVES times: [0, 1] values: [0, 1] }
      events { time: 0.2 payload { text: 'step' } }
      events { time: 0.4 end: 0.8 payload { integer: 5 } })")));
    CreateWorld();
    Must(Do(1, "spawn { asset: 'rig' }"));
    Must(Do(1, "play { clip: 'walk' }"));
  }

  // Once it has had its first frame.
  client::Watcher Watch(const std::string& more = "") {
    client::Watcher watcher = client_.Watch(Text("world: 'w' $", more));
    first_ = NextFrame(watcher);
    return watcher;
  }

  void SetHealth(int health) const {
    client::Batch batch;
    batch.SetField(1, "", "stats", "health").set_i32_value(health);
    Must(AsResult(Must(client_.Apply("w", batch)).results(0)));
  }

  std::string Out(const std::vector<std::string>& arguments) const {
    const Exit exit = daemon_.Posectl(arguments);
    return exit.code == 0 ? exit.out : fmt::format("exit {}: {}", exit.code, exit.err);
  }

  client::WatchFrame first_;
};

TEST_F(Walker, EventsComeOnceAndInOrderAcrossSkippedFrames) {
  client::Watcher watcher = Watch("rate: 2");
  std::vector<client::WatchFrame> frames;
  for (int i = 0; i < 4; ++i) frames.push_back(FramesUntil(watcher, Step(5)).at(0));
  EXPECT_THAT(EventsOf(frames), ElementsAre("2:1:step", "4:1:open", "8:1:close", "10:1:loop",
                                            "12:1:step", "14:1:open", "18:1:close", "20:1:loop"));
  uint64_t next = 1;
  for (const client::WatchFrame& frame : frames) {
    EXPECT_EQ(frame.first_sequence(), next);
    for (const v1::Event& event : frame.events()) EXPECT_EQ(event.sequence(), next++);
    EXPECT_EQ(frame.end_sequence(), next);
    EXPECT_EQ(frame.events_lost(), 0);
  }
}

TEST_F(Walker, AFilteredStreamHasOnlyItsActorsEventsAndTheWholeRange) {
  Must(Do(2, "spawn { asset: 'rig' }"));
  Must(Do(2, "play { clip: 'walk' }"));
  client::Watcher watcher = Watch("actors: 2");
  const std::vector<client::WatchFrame> frames = FramesUntil(watcher, Step(5));
  EXPECT_THAT(EventsOf(frames), ElementsAre("2:2:step", "4:2:open"));
  EXPECT_EQ(frames.front().first_sequence(), 1);
  EXPECT_EQ(frames.back().end_sequence(), 5);
  EXPECT_EQ(frames.back().events_lost(), 0);
}

TEST_F(Walker, ADespawnedActorsWindowStillCloses) {
  Step(5);
  client::Watcher watcher = Watch("actors: 1");
  Must(Do(1, "despawn {}"));
  const std::vector<client::WatchFrame> frames = FramesUntil(watcher, Step());
  ASSERT_THAT(EventsOf(frames), ElementsAre("6:1:close"));
  EXPECT_TRUE(frames.back().events(0).interrupted());
}

TEST_F(Walker, EventsTooManyForOneMessageAreJoined) {
  constexpr int kActors = 800;
  client::Batch batch;
  batch.Despawn(1);
  for (int actor = 2; actor < 2 + kActors; ++actor) {
    batch.Spawn(actor, "rig");
    batch.Play(actor, "walk").set_speed(150);  // 15 passes of 4 events in a tick.
  }
  Must(client_.Apply("w", batch));
  client::Watcher watcher = Watch();
  const client::WatchFrame frame = FramesUntil(watcher, Step()).back();
  EXPECT_GT(frame.ByteSizeLong(), 1 << 20);
  EXPECT_EQ(frame.actors_size(), kActors);
  ASSERT_EQ(frame.events_size(), kActors * 60);
  for (int i = 0; i < frame.events_size(); ++i) ASSERT_EQ(frame.events(i).sequence(), i + 1);
  EXPECT_EQ(frame.end_sequence(), kActors * 60 + 1);
}

TEST_F(Walker, RootMotionAddsUpAcrossSkippedFramesAndIsAbsentWhileOff) {
  client::Watcher watcher = Watch();
  EXPECT_FALSE(FramesUntil(watcher, Step(10)).back().actors(0).has_root_motion());

  client::Batch batch;
  batch.SetRootMotion(1, v1::ROOT_MOTION_MODE_REPORTED);
  Must(client_.Apply("w", batch));
  const v1::ActorFrame early = FramesUntil(watcher, Step(10)).back().actors(0);
  const v1::ActorFrame late = FramesUntil(watcher, Step(20)).back().actors(0);
  const v1::Motion moved =
      client::MotionBetween(early.root_motion().total(), late.root_motion().total());
  EXPECT_THAT((std::vector{moved.translation().x(), moved.translation().z(), moved.yaw()}),
              Numbers({1, 1, std::numbers::pi}));
  EXPECT_NEAR(late.root_motion().delta().yaw(), std::numbers::pi / 20, 1e-3);
  EXPECT_THAT(OfJoint(late.pose().model(), 0), Numbers({1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}));
  EXPECT_EQ(late.actor().placement().position().z(), 0);
}

TEST_F(Walker, MorphCurvesComeWithThePose) {
  client::Watcher watcher = Watch();
  EXPECT_THAT(FramesUntil(watcher, Step(3)).back().actors(0).pose().curves(), Numbers({0.3}));
}

TEST_F(Walker, OnlyFieldsThatChangedAreSentAfterTheFirstFrame) {
  client::Watcher watcher = Watch();
  EXPECT_THAT(FieldsOf(FramesUntil(watcher, Step()).back()),
              ElementsAre("0=i32_value: 100", "1=vec2_value { values: 1 values: 1 }"));
  EXPECT_THAT(FieldsOf(FramesUntil(watcher, Step()).back()), IsEmpty());
  SetHealth(80);
  EXPECT_THAT(FieldsOf(FramesUntil(watcher, Step()).back()), ElementsAre("0=i32_value: 80"));
  SetHealth(80);
  EXPECT_THAT(FieldsOf(FramesUntil(watcher, Step()).back()), IsEmpty());
}

TEST_F(Walker, AFieldThatChangedOnASkippedTickIsStillSent) {
  Step(5);
  client::Watcher watcher = Watch("rate: 2");
  SetHealth(7);
  EXPECT_THAT(FieldsOf(FramesUntil(watcher, Step(5)).at(0)), ElementsAre("0=i32_value: 7"));
}

TEST_F(Walker, ALateJoinerGetsCurrentValuesAndOpenWindowsAndNoOldEvents) {
  SetHealth(80);
  Step(4);  // The window opens on this very tick.
  client::Watcher watcher = Watch();
  EXPECT_THAT(first_.events(), IsEmpty());
  EXPECT_EQ(first_.first_sequence(), 3);
  EXPECT_EQ(FieldsOf(first_).at(0), "0=i32_value: 80");
  ASSERT_EQ(first_.actors(0).open_windows_size(), 1);
  EXPECT_EQ(first_.actors(0).open_windows(0).payload().integer(), 5);

  EXPECT_THAT(FramesUntil(watcher, Step()).back().actors(0).open_windows(), IsEmpty());
  EXPECT_THAT(EventsOf(FramesUntil(watcher, Step(3))), ElementsAre("8:1:close"));
}

TEST_F(Walker, ATinyLoopAtAHugeSpeedIsOneEventATick) {
  Must(client_.PutClip(Text(R"(asset: 'rig' clip: 'tiny' duration: 0.001 frame_rate: 1000
                               events { time: 0.0005 payload { integer: 1 } })")));
  Must(Do(1, "switch_to { clip: 'tiny' speed: 1000 }"));
  client::Watcher watcher = Watch();
  const std::vector<client::WatchFrame> frames = FramesUntil(watcher, Step(2));
  ASSERT_THAT(EventsOf(frames), ElementsAre("1:1:skip", "2:1:skip"));
  // 100 s of playback make 100,000 passes, each with a marker and an end.
  EXPECT_EQ(frames.back().events().rbegin()->skipped(), 200'000);
}

TEST_F(Walker, PosectlStepsPrintEventsAndShowHasTheState) {
  EXPECT_THAT(Out({"root-motion", "w", "1", "applied"}), HasSubstr("Set the root motion"));
  EXPECT_THAT(Out({"set-field", "w", "1", "head:light.size", "-2,0.5"}), HasSubstr("Set"));
  EXPECT_THAT(Out({"world", "step", "w", "--ticks", "3"}),
              HasSubstr("tick 2  actor 1  marker 'step' of 'walk' at 0.2 s, weight 1\n"));
  EXPECT_THAT(Out({"world", "step", "w", "--ticks", "2", "--json"}),
              HasSubstr("EVENT_KIND_WINDOW_OPENED"));
  EXPECT_THAT(
      Out({"actor", "show", "w", "1"}),
      ContainsRegex("Root motion is applied.*since spawn  \\(0, 0, 0.5\\), yaw 4[45].*"
                    "\n5 +walk +1.*stats.health +i32 +100.*head:light.size +vec2 +\\(-2, 0.5\\)"));
}

TEST_F(Walker, PosectlReadsAValueByItsFieldsType) {
  const auto set = [&](const char* field, const char* value) {
    return Out({"set-field", "w", "1", field, value});
  };
  EXPECT_THAT(set("stats.health", "1.5"), ContainsRegex("exit 1.*not a whole number"));
  EXPECT_THAT(set("stats.health", "3000000000"), ContainsRegex("exit 1.*to 2147483647"));
  EXPECT_THAT(set("root/head:light.size", "1"), ContainsRegex("exit 1.*2 numbers, not 1"));
  EXPECT_THAT(set("stats.helth", "1"), ContainsRegex("exit 1.*did you mean 'stats.health'"));
}

TEST_F(Walker, PosectlSpawnsWithRootMotionAndAppliesAClip) {
  Out({"spawn", "w", "2", "rig", "--root-motion", "reported"});
  Out({"apply-clip", "w", "2", "walk", "--time", "0.25"});
  Step();
  EXPECT_EQ(Must(client_.GetActor(Text("world: 'w' actor: 2"))).state().root_motion().mode(),
            v1::ROOT_MOTION_MODE_REPORTED);
  EXPECT_THAT(Must(client_.GetPose(Text("world: 'w' actor: 2"))).pose().curves(), Numbers({0.25}));
}

TEST_F(Walker, PosectlWatchShowsEventsAndFields) {
  Step(5);
  const std::vector<std::string> watch = {"watch", "w",        "--frames",
                                          "2",     "--server", daemon_.address()};
  std::vector<std::string> with_json = watch;
  with_json.emplace_back("--json");
  Process lines("posectl", watch);
  Process json("posectl", with_json);
  // The status line says that a stream has had its first frame.
  while (lines.out().find("1 actor ") == std::string::npos ||
         json.err().find("1 actor ") == std::string::npos) {
    ASSERT_TRUE(lines.Running() && json.Running());
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  SetHealth(80);
  Must(Do(1, "reset_mixer {}"));
  Step();
  EXPECT_THAT(lines.Wait().out,
              ContainsRegex("tick 5  actor 1  window 5 of 'walk' is open\n.*"
                            "tick 6  actor 1  window_closed 5 of [^\n]*interrupted\n"
                            "tick 6  actor 1  stats.health = 80\n.*1 event"));
  EXPECT_THAT(json.Wait().out,
              ContainsRegex(R"("event_count": 1.*EVENT_KIND_WINDOW_CLOSED.*)"
                            R"("i32_value": 80\}, "name": "stats.health", "tick": 6)"));
}

}  // namespace
}  // namespace posed::test

#include <map>

#include <gtest/gtest.h>

#include "engine/asset/marker_list.h"
#include "tests/support/rigs.h"
#include "tests/support/stage.h"

namespace posed::test {
namespace {

using command::Play;
using command::SetPlayback;

Clip WithEvents(std::vector<ClipEvent> events, double duration = 1, std::string name = "a") {
  return {.name = std::move(name), .duration = duration, .events = std::move(events)};
}

// A marker is its payload. "[w" opens a window, "w]" closes it and "w!" interrupts it.
std::string Spell(const Event& event) {
  if (event.kind == EventKind::kLooped) return "loop";
  if (event.kind == EventKind::kFinished) return "end";
  if (event.kind == EventKind::kSkipped) return fmt::format("skipped:{}", event.skipped);
  const std::string name =
      std::visit([](const auto& x) { return fmt::format("{}", x); }, *event.payload());
  if (event.kind == EventKind::kMarker) return name;
  return event.kind == EventKind::kWindowOpened ? "[" + name
                                                : name + (event.interrupted ? "!" : "]");
}

std::string Told(Stage& stage, int ticks) {
  stage.Run(ticks);
  std::string text;
  for (const WorldEvent& event : stage.TakeEvents())
    text += (text.empty() ? "" : " ") + Spell(event.what);
  return text;
}

Stage Playing(std::vector<ClipEvent> events, uint32_t tick_rate = 60) {
  return Stage(StickCharacter({WithEvents(std::move(events))}), tick_rate);
}

TEST(Events, AMarkerOnTheEndComesOnTheTickThatItsFloatStandsFor) {
  for (const auto& [seconds, tick] : {std::pair(0.3F, 18U), {0.7F, 42U}, {1.0F, 60U}}) {
    Stage stage(StickCharacter({WithEvents({{seconds, "done"}}, seconds)}));
    stage.Do(Play{"a", Loop::kOnce});
    stage.Run(600);
    const std::vector<WorldEvent> events = stage.TakeEvents();
    ASSERT_EQ(events.size(), 2U);
    EXPECT_EQ(Spell(events[0].what) + Spell(events[1].what), "doneend");
    EXPECT_EQ(events[0].tick, Tick{tick});
    EXPECT_EQ(events[1].sequence, 2U);
  }
}

TEST(Events, MarkersComeInTimeOrderAndThenInAuthoredOrder) {
  Stage stage = Playing({{0, "start"}, {0.5, "b"}, {0.5, 7}, {1, "stop"}});
  stage.Do(Play{"a"});
  EXPECT_EQ(Told(stage, 29), "start");
  EXPECT_EQ(Told(stage, 1), "b 7");
  EXPECT_EQ(Told(stage, 30), "stop loop");
  EXPECT_EQ(Told(stage, 1), "start");
}

TEST(Events, BackwardsIsTheMirrorImage) {
  for (const Loop loop : {Loop::kOnce, Loop::kRepeat}) {
    Stage stage = Playing({{0, "start"}, {0.2, "w", 0.4}, {0.5, "b"}, {0.5, 7}, {1, "stop"}});
    stage.Do(Play{.clip = "a", .loop = loop, .speed = -1});
    EXPECT_EQ(Told(stage, 29), "stop");
    EXPECT_EQ(Told(stage, 1), "7 b");
    EXPECT_EQ(Told(stage, 30), loop == Loop::kOnce ? "[w w] start end" : "[w w] start loop");
    EXPECT_EQ(Told(stage, 1), loop == Loop::kOnce ? "" : "stop");
  }
}

TEST(Events, OneStepOverSeveralLoopsTellsEach) {
  Stage stage = Playing({{0.25, "m"}}, 1);
  stage.Do(Play{.clip = "a", .speed = 3});
  EXPECT_EQ(Told(stage, 1), "m loop m loop m loop");
}

TEST(Events, APingPongMeetsItsTurningPointsOnce) {
  Stage stage = Playing({{0, "start"}, {0.5, "w", 1}, {1, "far"}});
  stage.Do(Play{"a", Loop::kPingPong});
  EXPECT_EQ(Told(stage, 121), "start [w w] far loop [w w] start loop");
}

TEST(Events, PausingRepeatsNothing) {
  Stage stage = Playing({{0.5, "m"}});
  const Handle handle = stage.Do(Play{"a"});
  EXPECT_EQ(Told(stage, 30), "m");
  stage.Do(SetPlayback{.handle = handle, .speed = 0});
  EXPECT_EQ(Told(stage, 10), "");
  stage.Do(SetPlayback{.handle = handle, .speed = 1});
  EXPECT_EQ(Told(stage, 10), "");
}

TEST(Events, SeekingFiresNoMarkersButMovesTheWindows) {
  Stage stage = Playing({{0, "long", 0.9}, {0.1, "left", 0.3}, {0.5, "m"}, {0.6, "right", 0.8}});
  const Handle handle = stage.Do(Play{.clip = "a", .start_time = 0.2});
  EXPECT_EQ(Told(stage, 1), "[long [left");
  stage.Do(SetPlayback{.handle = handle, .time = 0.7});
  EXPECT_EQ(Told(stage, 1), "left! [right");
  stage.Do(SetPlayback{.handle = handle, .time = 0});
  EXPECT_EQ(Told(stage, 1), "right!");
}

TEST(Events, AWindowIsInterruptedHoweverItsClipEnds) {
  const command::Action cuts[] = {command::Stop{Handle{1}},   command::Stop{Handle{1}, 0.1},
                                  command::ResetMixer{},      command::Despawn{},
                                  command::SwitchTo{"other"}, SetPlayback{Handle{1}, 0.0F}};
  for (const command::Action& cut : cuts) {
    Stage stage(StickCharacter({WithEvents({{0.4, "w", 0.95}}), WithEvents({}, 9, "other")}));
    stage.Do(Play{"a"});
    EXPECT_EQ(Told(stage, 36), "[w");
    stage.Do(cut);
    EXPECT_EQ(Told(stage, 100), "w!") << cut.index();
  }
}

TEST(Events, AnUndoneBatchTellsNothing) {
  Stage stage = Playing({{0, "w", 1}});
  stage.Do(Play{"a"});
  EXPECT_EQ(Told(stage, 1), "[w");
  Must(stage.world().Apply(
      {{{Stage::kActor, command::ResetMixer{}}, {Stage::kActor, Play{"no"}}}, true}));
  EXPECT_EQ(Told(stage, 59), "w] loop");
}

TEST(Events, AClipAtWeightZeroFiresNothing) {
  Stage stage = Playing({{0, "m"}, {0.2, "w", 0.8}});
  const Handle handle = stage.Do(Play{.clip = "a", .weight = 0});
  EXPECT_EQ(Told(stage, 90), "");
  stage.Do(SetPlayback{handle, 0.5F});
  EXPECT_EQ(Told(stage, 1), "[w");
}

TEST(Events, AClipThatWaitsUnheardAtItsStartStillBeginsThere) {
  Stage stage = Playing({{0, "m"}});
  const Handle handle = stage.Do(Play{.clip = "a", .weight = 0, .speed = 0});
  EXPECT_EQ(Told(stage, 3), "");
  stage.Do(SetPlayback{handle, 1.0F, 1});
  EXPECT_EQ(Told(stage, 3), "m");
}

TEST(Events, InASynchronizedBlendOnlyTheHeaviestFires) {
  Stage stage(StickCharacter({WithEvents({{0.5, "walk"}}), WithEvents({{0.25, "run"}}, 0.5, "b")}));
  stage.Do(command::SetMixer{.synchronized = true});
  stage.Do(Play{.clip = "b", .weight = 0.3F});
  stage.Do(Play{.clip = "a", .weight = 0.7F});
  // A pass takes 0.7 * 1 + 0.3 * 0.5 = 0.85 s, or 51 ticks.
  stage.Run(26);
  const std::vector<WorldEvent> events = stage.TakeEvents();
  ASSERT_EQ(events.size(), 1U);
  EXPECT_EQ(events[0].tick, Tick{26});
  EXPECT_EQ(events[0].what.weight, 0.7F);
  EXPECT_EQ(Told(stage, 2 * 51 + 1), "loop walk loop walk");
}

TEST(Events, ADeliveredEventOutlivesItsClip) {
  std::vector<WorldEvent> events;
  std::weak_ptr<const Animation> animation;
  {
    const auto first = StickCharacter({WithEvents({{0, "old"}})});
    animation = Must(first->Find("a"));
    Stage stage(first);
    stage.Do(Play{"a"});
    stage.world().SetLibrary(LibraryOf(Must(first->WithClip(WithEvents({{0, "new"}})))));
    stage.Run(1);
    events = stage.TakeEvents();
  }
  EXPECT_EQ(Spell(events.at(0).what), "old");
  EXPECT_TRUE(animation.expired());
}

TEST(Events, MarkersInAnIntervalCanBeListed) {
  const auto stick = StickCharacter({WithEvents({{0, 0}, {0.25, 1}, {0.5, 2}, {1, 3}})});
  const EventTrack& track = Must(stick->Find("a"))->events();
  const auto indices = [&](double from, double to, bool with_from = false) {
    std::string text;
    for (const auto& edge : track.Between(FromSeconds(from), FromSeconds(to), with_from)) {
      text += std::to_string(edge.index);
    }
    return text;
  };
  EXPECT_EQ(indices(0, 0, true), "0");
  EXPECT_EQ(indices(0, 0.5), "12");
  EXPECT_EQ(indices(0.5, 0.5), "");
  EXPECT_EQ(indices(0.5, 0), "01");
}

TEST(Events, ATinyLoopAtAHugeSpeedTellsOnlyHowManyItSkipped) {
  Stage stage(StickCharacter({WithEvents({{0, "m"}}, 1e-5)}), 100);
  stage.Do(Play{.clip = "a", .speed = 1000});
  // 10 s of playback are a million passes, each with a marker and an end.
  EXPECT_EQ(Told(stage, 1), "skipped:2000000");

  Stage slow = Playing({}, 1);
  slow.Do(Play{.clip = "a", .speed = 20});
  EXPECT_EQ(Told(slow, 1), "skipped:20");
}

TEST(Events, AClipThatNeverLeavesItsStartCannotHaveLaterOnes) {
  Clip clip = WithEvents({{0, "now"}});
  clip.frame_rate = 0;
  EXPECT_TRUE(Animation::Create(*Stick(), clip));
  clip.events.push_back({0.5, "later"});
  EXPECT_TRUE(Fails(Animation::Create(*Stick(), clip), ErrorCode::kInvalid, "frame rate of 0"));
}

TEST(Events, TooManyWindowsAtOnceAreRefused) {
  const Clip clip = WithEvents(std::vector<ClipEvent>(65, {0, "w", 1}));
  EXPECT_TRUE(Fails(Animation::Create(*Stick(), clip), ErrorCode::kOverLimit, "64 windows"));
}

// On a grid of quarters, so that edges, ticks and wraps often fall together.
Clip RandomEvents(std::mt19937& random) {
  std::vector<ClipEvent> events;
  for (int i = 0, quarter = 0; quarter <= 4; quarter += static_cast<int>(random() % 2), ++i) {
    ClipEvent& event = events.emplace_back(ClipEvent{quarter / 4.0, i});
    if (random() % 2 == 0)
      event.end = std::min(1.0, event.time + static_cast<double>(random() % 4) / 4);
  }
  return WithEvents(std::move(events));
}

TEST(Events, DoNotDependOnHowTimeIsCutIntoSteps) {
  std::mt19937 random(9);
  for (int round = 0; round < 150; ++round) {
    const auto stick = StickCharacter({RandomEvents(random)});
    const auto speed = [&] { return (static_cast<int>(random() % 25) - 12) / 4.0; };
    const Play play{"a", static_cast<Loop>(round % 3), 1, speed(),
                    round % 2 == 0 ? std::nullopt : std::optional(speed())};
    const SetPlayback change{.handle = Handle{1}, .speed = speed()};
    std::string first;
    for (const int rate : {1, 4, 7, 60}) {
      Stage stage(stick, rate);
      stage.Do(play);
      std::string told = Told(stage, 2 * rate);
      stage.Do(change);
      told += " | " + Told(stage, 3 * rate);
      if (rate == 1) first = told;
      ASSERT_EQ(told, first) << "round " << round << " at " << rate;
    }
  }
}

TEST(Events, ListingMarkersGivesWhatPlayingFires) {
  std::mt19937 random(13);
  for (int round = 0; round < 300; ++round) {
    const auto stick = StickCharacter({RandomEvents(random)});
    const auto loop = static_cast<Loop>(round % 3);
    const double start = round % 2 == 0 ? 0 : 0.25 * static_cast<double>(1 + random() % 3);
    const double speed = (static_cast<int>(random() % 24) - (start == 0 ? 0 : 12)) / 4.0;
    Stage stage(stick, 1);
    stage.Do(Play{"a", loop, 1, speed, start});
    stage.Run(1);
    std::vector<uint32_t> fired;
    for (const WorldEvent& event : stage.TakeEvents()) {
      if (event.what.kind == EventKind::kMarker) fired.push_back(event.what.index);
    }
    const auto from = start == 0 ? std::nullopt : std::optional(FromSeconds(start));
    ASSERT_EQ(Must(ListMarkers(*Must(stick->Find("a")), from, FromSeconds(start + speed), loop)),
              fired)
        << "round " << round;
  }
}

TEST(Events, EveryWindowThatOpensClosesExactlyOnce) {
  std::mt19937 random(10);
  for (int round = 0; round < 200; ++round) {
    Stage stage(StickCharacter({RandomEvents(random)}), 4);
    std::map<std::pair<Handle, uint32_t>, bool> open;
    for (int tick = 0; tick <= 60; ++tick) {
      const Handle handle{static_cast<uint32_t>(1 + random() % 4)};
      const double number = (static_cast<int>(random() % 17) - 8) / (random() % 20 == 0 ? 0.01 : 2);
      const command::Action actions[] = {
          Play{"a", static_cast<Loop>(random() % 3), 1, number},
          SetPlayback{.handle = handle, .speed = number},
          SetPlayback{.handle = handle, .speed = -number},
          SetPlayback{.handle = handle, .time = number / 2},
          SetPlayback{.handle = handle, .weight = static_cast<float>(random() % 3), .fade = 0.5},
          command::SetMixer{.synchronized = random() % 3 == 0}};
      std::ignore =
          stage.Try(tick == 60 ? command::Despawn{} : actions[random() % std::size(actions)]);
      stage.Run(1);
      for (const WorldEvent& event : stage.TakeEvents()) {
        const bool opens = event.what.kind == EventKind::kWindowOpened;
        if (!opens && event.what.kind != EventKind::kWindowClosed) continue;
        ASSERT_NE(std::exchange(open[{event.what.handle, event.what.index}], opens), opens)
            << "round " << round << ", tick " << tick;
      }
      // What a late joiner is told agrees with the events, and after the despawn nothing is open.
      int listed = 0;
      for (const WindowPlace& at :
           tick < 60 ? stage.frame().windows(0) : std::span<const WindowPlace>()) {
        for (const auto& window : at.animation->events().windows())
          listed += window.Holds(at.time, at.backwards);
      }
      ASSERT_EQ(std::ranges::count_if(open, [](const auto& entry) { return entry.second; }), listed)
          << "round " << round << ", tick " << tick;
    }
  }
}

}  // namespace
}  // namespace posed::test

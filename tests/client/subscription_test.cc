// A subscription's life, against the real daemon.

#include <csignal>
#include <future>

#include "tests/client/fixtures.h"
#include "tests/client/subscription_fixture.h"

namespace posed::test {
namespace {

using client::Subscription;
using client::SubscriptionFrame;
using std::chrono::milliseconds;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Lines = std::vector<std::string>;

// All but updates.
Lines Comings(const SubscriptionFrame& frame) {
  constexpr std::array kKinds = {"entered", "updated", "despawned", "out", "disconnected"};
  Lines lines;
  for (const client::ActorChange& change : frame.changes) {
    if (change.kind == client::ActorChange::Kind::kUpdated) continue;
    lines.push_back(fmt::format("{} {}", change.id, kKinds[static_cast<int>(change.kind)]));
  }
  return lines;
}

// Actors 1 and 2 loop a clip of one second, with a marker and a window.
class Subscribing : public DaemonTest {
 protected:
  explicit Subscribing(const Lines& arguments = {}) : DaemonTest(arguments) {
    Populate();
    // Watch tells of the same events by another road.
    witness_.emplace(client_.Watch(Text("world: 'w'")));
    Must(witness_->Next());
  }

  void Populate() {
    CreateArm();
    Must(client_.PutClip(Text(R"(asset: 'arm' clip: 'beat' loop: LOOP_REPEAT
      tracks { joint: 'root' channel: CHANNEL_TRANSLATION times: [0, 1] values: [0,0,0, 1,0,0] }
      events { time: 0.05 end: 0.85 payload { integer: 5 } }
      events { time: 0.25 payload { text: 'step' } })")));
    CreateWorld();
    SpawnCrowd(2, "arm");
    for (const int actor : {1, 2}) Must(Do(actor, "play { clip: 'beat' weight: 0.75 }"));
  }

  // Returns how many frames that took.
  int Hear(Subscription& subscription, uint64_t tick) {
    int frames = 0;
    CatchUp(subscription, tick, [&](const SubscriptionFrame& frame) {
      ++frames;
      reopened_ += frame.reopened ? 1 : 0;
      EXPECT_FALSE(frame.new_world || frame.events_lost != 0);
      for (const v1::Event& event : frame.events) heard_.push_back(event.ShortDebugString());
    });
    return frames;
  }

  void ExpectEveryEventOnce(uint64_t tick) {
    Lines all;
    for (uint64_t seen = 0; seen < tick;) {
      const client::WatchFrame frame = Must(witness_->Next()).value();
      for (const v1::Event& event : frame.events()) all.push_back(event.ShortDebugString());
      seen = frame.tick();
    }
    EXPECT_GE(all.size(), tick / 10 * 6);
    EXPECT_EQ(heard_, all);
  }

  std::optional<client::Watcher> witness_;
  Lines heard_;
  int reopened_ = 0;
};

TEST_F(Subscribing, AFrameTellsWhoCameAndWentAndWhatIsOpen) {
  Step(3);
  const auto before = std::chrono::steady_clock::now();
  Subscription subscription = client_.Subscribe(Text("world: 'w' interest { all: true }"));
  const SubscriptionFrame& first = NextFrame(subscription);
  EXPECT_EQ(first.tick, 3);
  EXPECT_DOUBLE_EQ(first.time, 0.3);
  EXPECT_GT(first.arrival, before);
  EXPECT_GT(first.bytes, 3 * 88);  // Each joint's rest pose and inverse bind matrix.
  EXPECT_FALSE(first.reopened || first.new_world);
  EXPECT_THAT(Comings(first), ElementsAre("1 entered", "2 entered"));
  ASSERT_EQ(first.open_windows.size(), 2);
  EXPECT_EQ(first.open_windows[1].windows().at(0).payload().integer(), 5);
  EXPECT_EQ(Must(subscription.Poll()), nullptr);
  EXPECT_EQ(Must(subscription.Next(milliseconds(5))), nullptr);
  EXPECT_DOUBLE_EQ(subscription.RenderTime(), 0.3);

  const uint64_t generation = subscription.Find(1)->generation();
  Must(Do(1, "despawn {}"));
  Must(Do(1, "spawn { asset: 'arm' tags: 'red' }"));
  Must(Do(2, "despawn {}"));
  Step();
  const SubscriptionFrame* second = nullptr;
  Await([&] { return (second = Must(subscription.Poll())) != nullptr; });
  EXPECT_THAT(Comings(*second), ElementsAre("1 despawned", "1 entered", "2 despawned"));
  EXPECT_FALSE(subscription.Find(2));
  const client::Actor actor = subscription.Actors().at(0);
  EXPECT_GT(actor.generation(), generation);
  EXPECT_EQ(actor.asset(), "arm");
  EXPECT_EQ(actor.tick(), 4);
  EXPECT_EQ(Lines(actor.tags().begin(), actor.tags().end()), Lines{"red"});
  EXPECT_EQ(actor.skeleton().joints(2).path(), "root/elbow/hand");
  EXPECT_EQ(actor.skeleton().joints(2).parent(), 1);
}

TEST_F(Subscribing, TheLatestInterestHoldsAcrossAReconnect) {
  Step();
  Subscription subscription = client_.Subscribe(Text("world: 'w' interest { actors: 1 }"));
  EXPECT_THAT(Comings(NextFrame(subscription)), ElementsAre("1 entered"));
  std::jthread([&] { subscription.SetInterest(Text("actors: 2")); }).join();
  Lines comings;
  Await([&] { return !(comings = Comings(CatchUp(subscription, Step()))).empty(); });
  EXPECT_THAT(comings, ElementsAre("1 out", "2 entered"));
  subscription.Reconnect();
  EXPECT_THAT(Comings(NextFrame(subscription)), ElementsAre("2 disconnected", "2 entered"));
}

TEST_F(Subscribing, EventsComeOnceAcrossReconnectsAndProcesses) {
  Subscription subscription = SubscribeToAll(client_);
  for (int round = 0; round < 5; ++round) {
    Hear(subscription, Step(3));
    Step(2);  // These frames may have arrived, and are never taken.
    subscription.Reconnect();
    Hear(subscription, Step(4));
  }
  EXPECT_EQ(reopened_, 5);

  v1::OpenSubscription open = Text("world: 'w' interest { all: true }");
  *open.mutable_resume() = subscription.cursor().value();
  const uint64_t end = Step(15);
  subscription = client::Client(daemon_.address()).Subscribe(open);
  Hear(subscription, end);
  ExpectEveryEventOnce(end);
}

TEST_F(Subscribing, ACallerThatStallsIsCurrentWithinAWindowAndMissesNoEvent) {
  Subscription subscription = SubscribeToAll(client_, "window: 4");
  for (int i = 0; i < 50; ++i) Step();
  EXPECT_LE(Hear(subscription, 50), 4 + 1);
  for (int i = 0; i < 10; ++i) EXPECT_EQ(Hear(subscription, Step()), 1);
  EXPECT_EQ(reopened_, 0);
  EXPECT_EQ(subscription.status().window, 4);
  ExpectEveryEventOnce(60);
}

class ImpatientDaemon : public Subscribing {
 protected:
  ImpatientDaemon() : Subscribing({"--ack-timeout-seconds", "0.05"}) {}
};

TEST_F(ImpatientDaemon, AStreamThatWasClosedForStallingIsReopened) {
  Subscription subscription = SubscribeToAll(client_, "window: 2");
  uint64_t tick = 0;
  Await([&] {
    for (int i = 0; i < 5; ++i) tick = Step(2);
    std::this_thread::sleep_for(milliseconds(100));
    Hear(subscription, tick);
    return reopened_ > 0;
  });
  EXPECT_EQ(subscription.status().last_error.value().code, Code::kAborted);
  ExpectEveryEventOnce(tick);
}

TEST_F(Subscribing, EventsBeyondTheBacklogAreCounted) {
  witness_.reset();
  v1::PutClipRequest busy = Text("asset: 'arm' clip: 'busy' duration: 1 loop: LOOP_REPEAT");
  for (int i = 0; i < 2000; ++i) {
    busy.add_events()->set_time((i + 0.5) / 2000);
    busy.mutable_events(i)->mutable_payload()->set_integer(i);
  }
  Must(client_.PutClip(busy));
  Must(Do(1, "play { clip: 'busy' }"));
  Subscription subscription = SubscribeToAll(client_);
  const uint64_t cursor = subscription.cursor()->sequence();
  subscription.Reconnect();
  for (uint64_t tick = 0; tick < 353;) tick = Step(static_cast<int>(353 - tick));
  const SubscriptionFrame& frame = NextFrame(subscription);
  EXPECT_EQ(frame.tick, 353);
  EXPECT_EQ(frame.first_sequence, cursor);
  EXPECT_GT(frame.events_lost, 35 * 2000 - 65'536);
  EXPECT_EQ(frame.events.size() + frame.events_lost, frame.end_sequence - cursor);
  EXPECT_EQ(frame.events.front().sequence(), cursor + frame.events_lost);
  EXPECT_EQ(frame.open_windows.size(), 2);
}

TEST_F(Subscribing, ItOutlastsARestartAndSaysThatTheWorldIsAnother) {
  const client::SubscribeOptions quick{.first_backoff = milliseconds(1),
                                       .max_backoff = milliseconds(20)};
  Step(30);
  Subscription subscription = SubscribeToAll(client_, "", quick);
  Subscription once = SubscribeToAll(client_, "", {.reconnect = false});
  Subscription brief = SubscribeToAll(client_, "", {.give_up_after = milliseconds(1)});
  daemon_.Stop();
  EXPECT_TRUE(Fails(once.Next(), Code::kUnavailable));
  EXPECT_TRUE(Fails(brief.Next(), Code::kUnavailable, "cannot reach"));

  const Process again("posed", {"--listen", daemon_.address()});
  Await([&] {
    EXPECT_EQ(Must(subscription.Poll()), nullptr);
    return subscription.status().last_error.value_or(client::Error{}).code == Code::kNotFound;
  });
  EXPECT_FALSE(subscription.status().connected);
  EXPECT_EQ(subscription.Actors().size(), 2);
  client_ = client::Client(daemon_.address());
  Populate();
  Step(2);
  const SubscriptionFrame& frame = NextFrame(subscription);
  EXPECT_TRUE(frame.reopened && frame.new_world);
  EXPECT_THAT(Comings(frame),
              ElementsAre("1 disconnected", "2 disconnected", "1 entered", "2 entered"));
  EXPECT_DOUBLE_EQ(subscription.ServerTime(), 0.2);
  EXPECT_FALSE(CatchUp(subscription, Step()).new_world);
}

TEST_F(Subscribing, ADaemonThatFallsSilentCountsAsLost) {
  daemon_.process().Signal(SIGSTOP);
  const auto next =
      client_.Subscribe(Text("world: 'w'"), {.max_silence = milliseconds(50)}).Next(kPatience);
  daemon_.process().Signal(SIGCONT);
  EXPECT_TRUE(Fails(next, Code::kDeadlineExceeded, "silent for 50 ms"));
}

TEST_F(Subscribing, WhatARetryCannotMendEndsIt) {
  EXPECT_TRUE(Fails(client_.Subscribe(Text("world: 'x'")).Next(), Code::kNotFound, "'x'"));
  const HeldPort port;
  EXPECT_TRUE(Fails(client::Client(port.address()).Subscribe({}).Next(), Code::kUnavailable,
                    "cannot reach"));

  Subscription refused = SubscribeToAll(client_);
  refused.SetInterest(Text("area { radius: -1 }"));
  EXPECT_TRUE(Fails(refused.Next(), Code::kInvalidArgument, "radius"));

  Subscription orphan = SubscribeToAll(client_);
  Must(client_.DeleteWorld(Text("name: 'w'")));
  EXPECT_TRUE(Fails(orphan.Next(), Code::kNotFound));
  EXPECT_TRUE(Fails(orphan.Poll(), Code::kNotFound));
}

TEST_F(Subscribing, CancelWakesTheReader) {
  Subscription subscription = SubscribeToAll(client_);
  auto reader = std::async(std::launch::async, [&] { return subscription.Next(); });
  EXPECT_EQ(reader.wait_for(milliseconds(20)), std::future_status::timeout);
  subscription.Cancel();
  EXPECT_TRUE(Fails(reader.get(), Code::kCancelled));
}

TEST_F(Subscribing, AClockedWorldsTimeRunsOnAheadOfRenderTime) {
  Must(client_.CreateWorld(Text("name: 'live' tick_rate: 50")));
  Subscription subscription = client_.Subscribe(Text("world: 'live'"), {.render_delay = 0.01});
  double last = 0;
  for (int frames = 0; frames < 15 || !subscription.status().round_trip; ++frames) {
    const SubscriptionFrame& frame = NextFrame(subscription);
    EXPECT_THAT(frame.changes, IsEmpty());
    EXPECT_GE(subscription.ServerTime(), std::max(last, frame.time));
    last = subscription.ServerTime();
  }
  EXPECT_GT(subscription.status().round_trip, 0);
  Await([&] { return subscription.ServerTime() > last + 0.05; });  // With no frame taken.
  const double render = subscription.RenderTime();
  EXPECT_GT(render, last);
  EXPECT_LE(render, subscription.ServerTime() - 0.01);
}

}  // namespace
}  // namespace posed::test

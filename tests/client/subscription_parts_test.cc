// The parts of a subscription that need no daemon.

#include <atomic>

#include "client/lib/failure.h"
#include "client/lib/pack_store.h"
#include "client/lib/timing.h"
#include "client/lib/view.h"
#include "tests/client/subscription_fixture.h"

namespace posed::test {
namespace {

using client::ClockSync;

TEST(ClockSync, TakesThePongToBeFromHalfwayThroughTheRoundTrip) {
  ClockSync clock;
  EXPECT_FALSE(clock.TimeAt(100) || clock.round_trip());
  clock.Add(100, 100.2, 7, 100.2);
  EXPECT_NEAR(clock.TimeAt(101).value(), 7.9, 1e-9);
  EXPECT_NEAR(clock.round_trip().value(), 0.2, 1e-9);
}

TEST(ClockSync, TheLowestRoundTripWinsUntilItIsOld) {
  ClockSync clock;
  clock.Add(0, 0.02, 50.01, 0.02);
  // These were held up on the way back, and so put the world 0.09 s earlier.
  for (int i = 1; i < 8; ++i) clock.Add(i, i + 0.2, 50.01 + i, i + 0.2);
  EXPECT_NEAR(clock.TimeAt(8).value(), 58, 1e-9);
  EXPECT_NEAR(clock.round_trip().value(), 0.02, 1e-9);
  clock.Add(8, 8.2, 58.01, 8.2);
  EXPECT_NEAR(clock.round_trip().value(), 0.2, 1e-9);
  EXPECT_NEAR(clock.TimeAt(8.2).value(), 58.2, 1e-9);
  EXPECT_NEAR(clock.TimeAt(9.2).value(), 59.2 - 0.05, 1e-9);
  EXPECT_NEAR(clock.TimeAt(20).value(), 70 - 0.09, 1e-9);
}

TEST(ClockSync, SlowsDownForAWorldThatSlippedAndJumpsOnlyAhead) {
  ClockSync clock;
  clock.Add(0, 0, 50, 0);
  clock.Add(9.9, 10.1, 58, 11);  // Two seconds behind, which its round trip cannot explain.
  EXPECT_NEAR(clock.TimeAt(11).value(), 61, 1e-9);
  EXPECT_NEAR(clock.TimeAt(13).value(), 62, 1e-9);
  EXPECT_NEAR(clock.TimeAt(20).value(), 68, 1e-9);
  clock.Add(20, 20, 75, 20);
  EXPECT_NEAR(clock.TimeAt(20).value(), 75, 1e-9);
}

TEST(Window, HalfOfItCoversTheRoundTrip) {
  EXPECT_EQ(client::WindowFor(0.0002, 60), 6);
  EXPECT_EQ(client::WindowFor(0.125, 60), 2 * (8 + 1));
  EXPECT_EQ(client::WindowFor(3, 60), 64);
}

TEST(Backoff, DoublesUpToItsLimitLessJitter) {
  EXPECT_DOUBLE_EQ(client::Backoff(1, 0.1, 5, 0), 0.1);
  EXPECT_DOUBLE_EQ(client::Backoff(4, 0.1, 5, 0), 0.8);
  EXPECT_DOUBLE_EQ(client::Backoff(4, 0.1, 5, 1), 0.4);
  EXPECT_DOUBLE_EQ(client::Backoff(5000, 0.1, 5, 0.5), 3.75);
}

constexpr const char* kSubscribed = "subscribed { world_id: 9 tick_rate: 10 format_version: 1 }";

// With no actors, for a tick under 8.
std::string EmptyFrame(int tick, const std::string& more = "") {
  return fmt::format(R"(frame {{ tick: {0} poses: '\1\{0}\0\0\0' {1} }})", tick, more);
}

// A stream's messages, taken as a subscription takes them.
class Replay {
 public:
  // Returns the last whole frame, if any.
  client::Result<const client::SubscriptionFrame*> Feed(const std::vector<std::string>& messages) {
    client::Result<const client::SubscriptionFrame*> frame = nullptr;
    for (const std::string& text : messages) {
      v1::SubscribeResponse message = Text(text);
      if (const auto added = inbox_.Add(message, {}); !added) return client::Failure(added.error());
      client::News news = inbox_.Take();
      if (news.subscribed) view_.Expect(*news.subscribed);
      if (news.frame) frame = view_.Apply(*news.frame);
      if (!frame) break;
    }
    return frame;
  }

  uint64_t cursor() const { return view_.cursor().value().sequence(); }

 private:
  client::Inbox inbox_;
  client::View view_{nullptr, std::nullopt};
};

std::string OneEvent(int sequence, int kind = 0) {
  return fmt::format(R"(first_sequence: 4 end_sequence: 9 events {{ kinds {{ clip: 'c' }} kind: {}
    sequence_step: {} age: 1 actor: 7 generation: 3 handle: 2 weight: 0.5 }})",
                     kind, sequence);
}

TEST(SubscribeStream, OnlyAWholeFrameMovesTheCursor) {
  Replay replay;
  Must(replay.Feed({kSubscribed, EmptyFrame(1, "first_sequence: 4 end_sequence: 4")}));
  EXPECT_EQ(Must(replay.Feed({EmptyFrame(3, "more: true " + OneEvent(5)), "pong {}"})), nullptr);
  EXPECT_EQ(replay.cursor(), 4);
  const auto* frame = Must(replay.Feed({"frame { tick: 3 " + OneEvent(8) + "}"}));
  EXPECT_EQ(replay.cursor(), 9);
  ASSERT_EQ(frame->events.size(), 2);
  EXPECT_EQ(frame->events[0].sequence(), 5);
  EXPECT_EQ(frame->events[1].ShortDebugString(),
            "sequence: 8 tick: 2 actor: 7 generation: 3 clip: \"c\" handle: 2 weight: 0.5");
}

TEST(SubscribeStream, OneThatBreaksTheProtocolEndsWithTheReason) {
  const std::pair<std::vector<std::string>, const char*> cases[] = {
      {{EmptyFrame(1)}, "must come first"},
      {{kSubscribed, kSubscribed}, "only once"},
      {{"subscribed { tick_rate: 10 format_version: 2 }"}, "format version 2"},
      {{"subscribed { format_version: 1 }"}, "no tick rate"},
      {{kSubscribed, "pong { time: nan }"}, "not finite"},
      {{kSubscribed, EmptyFrame(2), EmptyFrame(2)}, "tick 2 came after tick 2"},
      {{kSubscribed, EmptyFrame(1, "more: true"), EmptyFrame(2)}, "tick 1 is not finished"},
      {{kSubscribed, EmptyFrame(1, "more: true"), EmptyFrame(1)}, "go on after their end"},
      {{kSubscribed, "frame { tick: 1 }"}, "have no end"},
      {{kSubscribed, R"(frame { tick: 1 poses: '\1\1' })"}, "cut short"},
      {{kSubscribed, R"(frame { tick: 1 poses: '\1\2\0\0\0' })"}, "the poses of tick 2"},
      {{kSubscribed, EmptyFrame(1), EmptyFrame(2, OneEvent(5))}, "number 4, and not at 0"},
      {{kSubscribed, EmptyFrame(1, "first_sequence: 2")}, "backwards"},
      {{kSubscribed, EmptyFrame(1, "events { kind: 0 }")}, "differ in length"},
      {{kSubscribed, EmptyFrame(1, OneEvent(3))}, "event 3 is out of order"},
      {{kSubscribed, EmptyFrame(1, OneEvent(9))}, "event 9 is out of order"},
      {{kSubscribed, EmptyFrame(1, OneEvent(5, 1))}, "no such kind"}};
  for (const auto& [messages, reason] : cases) {
    EXPECT_TRUE(Fails(Replay().Feed(messages), Code::kDataLoss, reason)) << reason;
  }
}

TEST(SubscribeStream, ADaemonThatIgnoresTheWindowCannotFillMemory) {
  client::Inbox inbox;
  const auto add = [&](const std::string& text) {
    v1::SubscribeResponse message = Text(text);
    return inbox.Add(message, {});
  };
  Must(add(kSubscribed));
  for (int i = 0; i < 64 + 1; ++i) Must(add("frame {}"));
  EXPECT_TRUE(Fails(add("frame {}"), Code::kDataLoss, "no acknowledgement"));
}

TEST(PackStore, AsksAgainAfterAFailureAndRefusesWhatIsNoPack) {
  std::atomic<int> calls = 0;
  client::PackStore store({}, [&](uint64_t, const std::stop_token&) -> client::Result<std::string> {
    if (++calls == 1) return client::Fail(Code::kUnavailable, "away");
    return "nonsense";
  });
  Await([&] { return store.Want(0xAB).value_or(client::Error{}).code == Code::kDataLoss; });
  EXPECT_THAT(store.Want(0xAB)->message, ::testing::HasSubstr("pack 00000000000000ab"));
  EXPECT_FALSE(store.cache().Find(0xAB));
}

}  // namespace
}  // namespace posed::test

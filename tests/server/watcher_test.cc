#include "server/stream/watcher.h"

#include <algorithm>
#include <future>
#include <thread>

#include <gmock/gmock.h>

#include "tests/server/samples.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;

// Notes each message as "tick.part: ids", and the end as its reason. Two actors fit in a message.
class FakeTransport : public WatchTransport {
 public:
  PartSize Encode(const FramePart& part) override {
    const size_t count = std::min<size_t>(part.actors.size(), 2);
    message_ = fmt::format("{}.{}:", Number(part.frame.tick()), part.number);
    for (const uint32_t index : part.actors.first(count)) {
      message_ += fmt::format(" {}", Number(part.frame.actor(index).id));
    }
    events += part.events.size();
    return {part.events.size(), count};
  }

  void Write() override {
    log.push_back(message_);
    EXPECT_FALSE(writing.exchange(true)) << "two writes at once";
  }

  void End(const Status& status) override {
    EXPECT_FALSE(writing) << "it ended in the middle of a write";
    log.push_back(status ? "done" : status.error().message);
    ended = true;
  }

  std::vector<std::string> log;
  size_t events = 0;
  std::atomic<bool> writing = false;
  std::atomic<bool> ended = false;

 private:
  std::string message_;
};

const Error kDeleted{ErrorCode::kNotFound, "deleted"};
constexpr const char* kGone = "the reader has gone";

class Watching : public ::testing::Test {
 protected:
  void Start(uint64_t actors, const WatchSettings& settings = {}) {
    Must(world_.Apply(SpawnDots(1, actors)));
    watcher_ = std::make_shared<Watcher>(settings, log_, transport_, worker_);
  }

  std::weak_ptr<const Frame> Publish() {
    const auto frame = std::make_shared<Frame>();
    world_.Step(*frame);
    log_->Append(frame->events());
    watcher_->OnFrame(frame);
    Settle();
    return frame;
  }

  // Lets every write complete, and gives all that the reader has had.
  const std::vector<std::string>& Read(bool delivered = true) {
    for (Settle(); transport_.writing.exchange(false); Settle()) watcher_->OnWritten(delivered);
    return transport_.log;
  }

  // The one worker takes tasks in order, so this waits for all that were posted.
  void Settle() {
    const auto reached = std::make_shared<std::promise<void>>();
    worker_.Post([reached] { reached->set_value(); });
    reached->get_future().wait();
  }

  World world_{60, DotLibrary()};
  std::shared_ptr<EventLog> log_ = std::make_shared<EventLog>();
  FakeTransport transport_;
  ThreadPool worker_{1};
  std::shared_ptr<Watcher> watcher_;
};

TEST_F(Watching, AStalledReaderHoldsTwoFramesAndThenJumpsToTheNewest) {
  Start(5);
  std::vector<std::weak_ptr<const Frame>> frames;
  const auto held = [&] {
    return std::ranges::count_if(frames, [](const auto& frame) { return !frame.expired(); });
  };
  for (int tick = 1; tick <= 50; ++tick) {
    frames.push_back(Publish());
    ASSERT_LE(held(), 2);
  }
  EXPECT_THAT(Read(),
              ElementsAre("1.0: 1 2", "1.1: 3 4", "1.2: 5", "50.0: 1 2", "50.1: 3 4", "50.2: 5"));
  EXPECT_EQ(held(), 0);
}

class WatchingEvents : public Watching {
 protected:
  // Each actor fires `markers` events on the next tick.
  void Fire(uint64_t actors, size_t markers) {
    const Clip clip{.name = "noisy", .events = std::vector<ClipEvent>(markers)};
    const auto dot = Must(DotLibrary()->begin()->second->WithClip(clip));
    world_.SetLibrary(std::make_shared<Library>(Library{{dot->name(), dot}}));
    Batch batch;
    for (uint64_t id = 1; id <= actors; ++id) {
      batch.commands.push_back({ActorId{id}, command::Play{"noisy"}});
    }
    Must(world_.Apply(batch));
  }
};

TEST_F(WatchingEvents, AReaderThatKeepsUpLosesNothingOfATickThatOverflowsTheLog) {
  Start(300, {.actors = {ActorId{1}}});
  Publish();
  Fire(300, 250);
  Publish();
  Read();
  EXPECT_EQ(transport_.events, 250U);
}

TEST_F(WatchingEvents, ThoseThatARateHeldBackAreSentBeforeTheEnd) {
  Start(1, {.rate = 1});
  Publish();
  Fire(1, 3);
  Publish();
  Publish();
  watcher_->OnClose(kDeleted);
  EXPECT_THAT(Read(), ElementsAre("1.0: 1", "3.0: 1", "deleted"));
  EXPECT_EQ(transport_.events, 3U);
}

TEST_F(Watching, SendsTheNamedActorsOnceEachAndInOrder) {
  Start(5, {.actors = {ActorId{4}, ActorId{9}, ActorId{2}, ActorId{4}}});
  Publish();
  EXPECT_THAT(Read(), ElementsAre("1.0: 2 4"));
}

TEST_F(Watching, SendsAFrameWithNoActors) {
  Start(0);
  Publish();
  EXPECT_THAT(Read(), ElementsAre("1.0:"));
}

TEST_F(Watching, SendsTheFirstTickOfEachIntervalOfItsRate) {
  Start(0, {.rate = 25});
  for (int tick = 1; tick <= 12; ++tick) {
    Publish();
    Read();
  }
  // Intervals start every 2.4 ticks.
  EXPECT_THAT(Read(), ElementsAre("1.0:", "3.0:", "5.0:", "8.0:", "10.0:", "12.0:"));
}

TEST_F(Watching, EndsAfterTheLastPartOfItsLastFrame) {
  Start(3, {.max_frames = 2});
  for (int tick = 1; tick <= 4; ++tick) {
    Publish();
    Read();
  }
  watcher_->OnClose(kDeleted);
  EXPECT_THAT(Read(), ElementsAre("1.0: 1 2", "1.1: 3", "2.0: 1 2", "2.1: 3", "done"));
}

TEST_F(Watching, ClosedWhileIdleItEndsOnce) {
  Start(1);
  watcher_->OnClose(kDeleted);
  Publish();
  watcher_->Cancel();
  EXPECT_THAT(Read(), ElementsAre("deleted"));
}

TEST_F(Watching, ClosedWhileSendingItFirstSendsWhatIsWaiting) {
  Start(3);
  Publish();
  Publish();
  watcher_->OnClose(kDeleted);
  EXPECT_THAT(Read(), ElementsAre("1.0: 1 2", "1.1: 3", "2.0: 1 2", "2.1: 3", "deleted"));
}

TEST_F(Watching, CancelledWhileIdleItEndsOnce) {
  Start(1);
  watcher_->Cancel();
  Publish();
  watcher_->OnClose(kDeleted);
  EXPECT_THAT(Read(), ElementsAre(kGone));
}

TEST_F(Watching, CancelledWhileSendingItWaitsForTheWriteAndDropsTheRest) {
  Start(3);
  Publish();
  Publish();
  watcher_->OnClose(kDeleted);
  watcher_->Cancel();
  Settle();
  EXPECT_FALSE(transport_.ended);
  EXPECT_THAT(Read(), ElementsAre("1.0: 1 2", kGone));
}

TEST_F(Watching, AFailedWriteEndsIt) {
  Start(3);
  Publish();
  EXPECT_THAT(Read(false), ElementsAre("1.0: 1 2", kGone));
}

TEST_F(Watching, TheLastFrameArrivesWholeThoughTicksWritesAndWorkersRace) {
  Must(world_.Apply(SpawnDots(1, 3)));
  ThreadPool workers(3);
  const auto watcher =
      std::make_shared<Watcher>(WatchSettings{}, std::make_shared<EventLog>(), transport_, workers);
  std::jthread reader([&] {
    for (; !transport_.ended; std::this_thread::yield()) {
      if (transport_.writing.exchange(false)) watcher->OnWritten(true);
    }
  });
  FramePool frames;
  for (int tick = 1; tick <= 2000; ++tick) {
    const std::shared_ptr<Frame> frame = frames.Take();
    world_.Step(*frame);
    watcher->OnFrame(frame);
  }
  watcher->OnClose(kDeleted);
  reader.join();
  ASSERT_GE(transport_.log.size(), 3);
  EXPECT_THAT(std::vector(transport_.log.end() - 3, transport_.log.end()),
              ElementsAre("2000.0: 1 2", "2000.1: 3", "deleted"));
}

}  // namespace
}  // namespace posed::test

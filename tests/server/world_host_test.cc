#include "server/host/world_host.h"

#include <future>
#include <thread>

#include "server/host/world_registry.h"
#include "tests/server/samples.h"

namespace posed::test {
namespace {

// A callback and what it is given. A second call throws, and so ends the test.
template <typename T>
class Answer {
 public:
  WorldHost::Callback<T> Callback() const {
    return [promise = promise_](Result<T> result) { promise->set_value(std::move(result)); };
  }
  Result<T> Wait() const { return future_.get(); }

 private:
  std::shared_ptr<std::promise<Result<T>>> promise_ = std::make_shared<std::promise<Result<T>>>();
  std::shared_future<Result<T>> future_ = promise_->get_future();
};

// To be read once the world is closed.
struct Recorder : FrameListener {
  void OnFrame(const std::shared_ptr<const Frame>& frame) override { frames.push_back(frame); }
  void OnClose(const Error& reason) override { reasons.push_back(reason.message); }

  std::vector<std::shared_ptr<const Frame>> frames;
  std::vector<std::string> reasons;
};

class Hosting : public ::testing::Test {
 protected:
  Hosting() { worlds_.SetLibrary(DotLibrary()); }

  void Start(uint32_t tick_rate, bool stepped) {
    host_ = Must(worlds_.Create({"w", tick_rate, stepped}));
    host_->Listen(recorder_);
  }

  Answer<BatchResult> Submit(Batch batch) {
    const Answer<BatchResult> answer;
    host_->Submit(std::move(batch), answer.Callback());
    return answer;
  }

  Result<Tick> Step(uint32_t ticks) {
    const Answer<Steps> answer;
    host_->Step({ticks}, answer.Callback());
    return POSED_TRY(answer.Wait()).tick;
  }

  Answer<Tick> Delete() {
    const Answer<Tick> answer;
    worlds_.Delete("w", answer.Callback());
    return answer;
  }

  // Keeps the world's strand busy until the promise is kept or destroyed.
  std::promise<void> Hold() {
    std::promise<void> release;
    host_->Read(
        [released = release.get_future().share()](const Simulation&) {
          released.wait();
          return Status();
        },
        [](const Status&) {});
    return release;
  }

  const Frame& FrameOf(Tick tick) const {
    return *recorder_->frames.at(Number(tick) - Number(recorder_->frames.at(0)->tick()));
  }

  std::shared_ptr<Recorder> recorder_ = std::make_shared<Recorder>();
  ThreadPool workers_{2};
  ThreadPool ticks_{2};
  WorldRegistry worlds_{{ticks_, workers_}};
  std::shared_ptr<WorldHost> host_;
};

TEST_F(Hosting, BatchesFromManyThreadsAreEachAnsweredOnceWithTheTickThatShowsThem) {
  constexpr uint64_t kThreads = 4;
  constexpr uint64_t kBatches = 200;
  Start(1000, false);
  std::vector<Tick> ticks(kBatches + 1);
  std::vector<std::jthread> threads;
  for (uint64_t first = 1; first <= kThreads; ++first) {
    threads.emplace_back([&, first] {
      for (uint64_t id = first; id <= kBatches; id += kThreads) {
        const BatchResult result = Must(Submit(SpawnDots(id)).Wait());
        EXPECT_TRUE(result.outcomes.at(0).has_value());
        EXPECT_GE(host_->status().tick, result.tick);
        ticks[id] = result.tick;
      }
    });
  }
  threads.clear();
  Must(Delete().Wait());
  EXPECT_EQ(host_->status().actors, kBatches);
  for (uint64_t id = 1; id <= kBatches; ++id) {
    EXPECT_TRUE(FrameOf(ticks[id]).Find(ActorId{id})) << id;
    EXPECT_FALSE(FrameOf(Tick{Number(ticks[id]) - 1}).Find(ActorId{id})) << id;
  }
}

TEST_F(Hosting, ASteppedWorldAnswersAtOnceAndPublishesEveryTick) {
  Start(60, true);
  EXPECT_EQ(Must(Submit(SpawnDots(1)).Wait()).tick, Tick{1});
  EXPECT_EQ(host_->status().tick, Tick{0});
  EXPECT_EQ(Must(Step(5)), Tick{5});
  EXPECT_TRUE(Fails(Step(0), ErrorCode::kInvalid, "a step is"));
  EXPECT_EQ(Must(Delete().Wait()), Tick{5});
  ASSERT_EQ(recorder_->frames.size(), 6);
  for (uint64_t tick = 0; tick <= 5; ++tick) EXPECT_EQ(recorder_->frames[tick]->tick(), Tick{tick});
}

TEST_F(Hosting, ARetryThatComesWhileItsStepIsRunningAddsNoTicks) {
  Start(60, true);
  std::promise<void> release = Hold();
  const Answer<Steps> first;
  const Answer<Steps> retry;
  const Answer<Steps> refused;
  const Answer<Steps> next;
  host_->Step({10, Batch{.id = "a"}}, first.Callback());
  host_->Step({10, Batch{.id = "a"}}, retry.Callback());
  host_->Step({10, Batch{.tick = Tick{10}, .refuse_if_late = true}}, refused.Callback());
  host_->Step({5, Batch{.id = "b"}}, next.Callback());
  release.set_value();

  EXPECT_EQ(Must(first.Wait()).tick, Tick{10});
  EXPECT_EQ(Must(retry.Wait()).tick, Tick{10});
  EXPECT_TRUE(Fails(refused.Wait(), ErrorCode::kOutOfRange, "next is 11"));
  EXPECT_EQ(Must(next.Wait()).batch->tick, Tick{11});
  EXPECT_EQ(Must(Delete().Wait()), Tick{15});
}

TEST_F(Hosting, ClosingGivesQueuedBatchesTheirTickAndRefusesLaterOnes) {
  Start(1, false);
  std::promise<void> release = Hold();
  const auto first = Submit(SpawnDots(1));
  const auto second = Submit(SpawnDots(2));
  const auto closed = Delete();
  const auto late = Submit(SpawnDots(3));
  release.set_value();

  const Tick last = Must(closed.Wait());
  EXPECT_LE(Must(first.Wait()).tick, last);
  EXPECT_LE(Must(second.Wait()).tick, last);
  EXPECT_TRUE(Fails(late.Wait(), ErrorCode::kNotFound, "was deleted"));
  EXPECT_EQ(FrameOf(last).size(), 2);
  EXPECT_EQ(recorder_->reasons, std::vector<std::string>{"world 'w' was deleted"});
}

TEST_F(Hosting, AClosedWorldGivesEveryCallItsReason) {
  Start(60, true);
  worlds_.CloseAll();
  const auto listener = std::make_shared<Recorder>();
  host_->Listen(listener);
  const Answer<void> read;
  host_->Read([](const Simulation&) { return Status(); }, read.Callback());
  EXPECT_TRUE(Fails(read.Wait(), ErrorCode::kUnavailable, "shutting down"));
  EXPECT_TRUE(Fails(Step(1), ErrorCode::kUnavailable, "shutting down"));
  EXPECT_TRUE(Fails(worlds_.Create({"other"}), ErrorCode::kUnavailable, "shutting down"));
  EXPECT_TRUE(listener->frames.empty());
  EXPECT_EQ(listener->reasons.size(), 1);
}

TEST_F(Hosting, AFullQueueRefusesBatchesUntilItHasDrained) {
  Start(60, true);
  Must(Submit(SpawnDots(1)).Wait());
  // A batch takes the room of one more command than it has.
  const Batch large{std::vector(Batch::kMaxCommands - 1, Command{ActorId{1}, command::Place{}})};
  std::promise<void> release = Hold();
  std::vector<Answer<BatchResult>> accepted;
  for (size_t room = WorldHost::kMaxQueuedCommands; room > 0; room -= Batch::kMaxCommands) {
    accepted.push_back(Submit(large));
  }
  EXPECT_TRUE(Fails(Submit({}).Wait(), ErrorCode::kOverLimit, "'w'", "slow down"));

  release.set_value();
  for (const auto& answer : accepted) EXPECT_TRUE(answer.Wait().has_value());
  EXPECT_TRUE(Submit(large).Wait().has_value());
}

TEST_F(Hosting, AWorldThatIsBusyDoesNotHoldUpAnother) {
  Start(60, true);
  const std::promise<void> release = Hold();
  host_ = Must(worlds_.Create({"other", 60, true}));
  EXPECT_EQ(Must(Step(3)), Tick{3});
}

}  // namespace
}  // namespace posed::test

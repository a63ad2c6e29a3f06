#include "tests/support/graph_stage.h"

namespace posed::test {
namespace {

class Pending : public ::testing::Test {
 protected:
  Batch Spawn(std::optional<Tick> tick, std::string id = "") const {
    return {.commands = {{ActorId{1}, command::Spawn{stick_->name()}}},
            .id = std::move(id),
            .tick = tick};
  }

  std::shared_ptr<const Character> stick_ = GraphStick("version: 1");
  World world_{60, LibraryOf(stick_)};
  Frame frame_;
};

TEST_F(Pending, ABatchWaitsForItsTickAndARetryGetsItsResults) {
  EXPECT_TRUE(Must(world_.Apply(Spawn(Tick{3}, "a"))).pending);
  for (int tick = 1; tick <= 2; ++tick) {
    const BatchResult retry = Must(world_.Apply(Spawn(Tick{3}, "a")));
    EXPECT_TRUE(retry.pending && retry.repeated);
    world_.Step(frame_);
    EXPECT_EQ(world_.actor_count(), 0);
  }
  world_.Step(frame_);
  EXPECT_EQ(frame_.size(), 1);
  ASSERT_EQ(world_.due().size(), 1);
  EXPECT_EQ(world_.due()[0].id, "a");
  const BatchResult retry = Must(world_.Apply(Spawn(Tick{3}, "a")));
  EXPECT_TRUE(retry.repeated && !retry.pending && retry.outcomes.at(0));
  EXPECT_EQ(retry.ticks_late, 0);
  world_.Step(frame_);
  EXPECT_TRUE(world_.due().empty());
}

TEST_F(Pending, TheBatchesOfATickGoInTheOrderThatTheyCame) {
  Must(world_.Apply(Spawn(Tick{2})));
  world_.Step(frame_);
  EXPECT_TRUE(Fails(Must(world_.Apply(Spawn({}))).outcomes.at(0), ErrorCode::kAlreadyExists));
  world_.Step(frame_);
  EXPECT_TRUE(world_.due()[0].outcomes.at(0));
}

TEST_F(Pending, ALateBatchIsAppliedAndSaysSoOrIsRefused) {
  for (int i = 0; i < 5; ++i) world_.Step(frame_);
  Batch strict = Spawn(Tick{5});
  strict.refuse_if_late = true;
  EXPECT_TRUE(Fails(world_.Apply(strict), ErrorCode::kOutOfRange, "tick 5", "next is 6"));
  EXPECT_EQ(world_.actor_count(), 0);
  const BatchResult late = Must(world_.Apply(Spawn(Tick{4})));
  EXPECT_EQ(late.tick, Tick{6});
  EXPECT_EQ(late.ticks_late, 2);
  EXPECT_EQ(world_.actor_count(), 1);
}

TEST_F(Pending, HowFarAheadAndHowManyAreBounded) {
  constexpr uint64_t kFarthest = 1 + PendingBatches::kMaxTicksAhead;
  EXPECT_TRUE(Fails(world_.Apply(Spawn(Tick{kFarthest + 1})), ErrorCode::kOutOfRange));
  const Batch large{.commands = std::vector<Command>(Batch::kMaxCommands - 1),
                    .tick = Tick{kFarthest}};
  for (size_t i = 0; i < PendingBatches::kMaxCommands / Batch::kMaxCommands; ++i) {
    Must(world_.Apply(large));
  }
  EXPECT_TRUE(Fails(world_.Apply(Spawn(Tick{2})), ErrorCode::kOverLimit, "pending commands"));
}

}  // namespace
}  // namespace posed::test

// A program of its own, since it replaces operator new.

#include <gtest/gtest.h>

#include "engine/demo/mannequin.h"
#include "engine/world/history.h"
#include "tests/support/allocations.h"
#include "tests/support/shooter_crowd.h"
#include "tests/support/stage.h"

namespace posed::test {
namespace {

TEST(Allocation, ASteadyTickAndItsPosesAllocateNothing) {
  const auto mannequin = Must(Character::Create("mannequin", MakeMannequin()));
  World world(60, LibraryOf(mannequin));
  Batch batch;
  for (uint64_t id = 1; id <= 3000; ++id) {
    batch.commands.push_back(
        {ActorId{id}, command::Spawn{"mannequin", {}, RootMotionMode::kApplied, true}});
    batch.commands.push_back({ActorId{id}, command::Play{"walk"}});
    batch.commands.push_back({ActorId{id}, command::SwitchTo{"run", 2}});
  }
  Must(world.Apply(batch));
  Frame frame;
  Evaluator evaluator;
  std::vector<Affine> model(mannequin->skeleton().joint_count());
  const auto run = [&](int ticks) {
    const size_t before = AllocationCount();
    for (int tick = 0; tick < ticks; ++tick) {
      world.Step(frame);
      evaluator.Evaluate(frame.recipe(tick), {.model = model});
    }
    return AllocationCount() - before;
  };
  // Until every kind of tick has been seen: the lists of events grow to the busiest.
  EXPECT_GT(run(1500), 0U);
  EXPECT_EQ(run(200), 0U);
}

TEST(Allocation, TransitionsCutsIkAndClothAllocateNothingOnATick) {
  World world(60, LibraryOf(Must(Character::Create("mannequin", MakeMannequin()))));
  const auto tell_all = [&](const command::Action& action) {
    Batch batch;
    for (uint64_t id = 1; id <= 20; ++id) batch.commands.push_back({ActorId{id}, action});
    const BatchResult result = Must(world.Apply(batch));
    for (const Result<Outcome>& outcome : result.outcomes) Must(outcome);
  };
  tell_all(command::Spawn{"mannequin", {}, RootMotionMode::kApplied});
  tell_all(command::SetParameter{"velocity_z", 2.0});
  tell_all(command::SetIk{"foot_l", DVec3(0, 0.3, 0)});
  tell_all(command::SetGarment{"cape", true});
  Frame frame;
  size_t entered = 0;
  const auto round = [&] {
    size_t on_ticks = 0;
    for (const char* trigger : {"attack", "jump", "wave"}) {
      tell_all(command::Trigger{trigger});
      const size_t before = AllocationCount();
      for (int tick = 0; tick < 180; ++tick) {
        world.Step(frame);
        for (const WorldEvent& event : frame.events()) {
          entered += event.what.kind == EventKind::kStateEntered ? 1 : 0;
        }
      }
      on_ticks += AllocationCount() - before;
    }
    return on_ticks;
  };
  EXPECT_GT(round() + round(), 0U);
  entered = 0;
  EXPECT_EQ(round(), 0U);
  EXPECT_EQ(entered, 20U * 6);
}

TEST(Allocation, SearchesSwitchesAndFootLocksAllocateNothingOnATick) {
  Stage stage(Must(Character::Create("mannequin", MakeMannequin())));
  stage.Do(command::SetRootMotion{RootMotionMode::kApplied});
  stage.Do(command::StartMatching{});
  stage.Do(command::SetFootLocking{});
  Frame frame;
  const auto round = [&] {
    size_t on_ticks = 0;
    for (const DVec3 velocity : {DVec3(0, 0, 1.4), DVec3(3, 0, 0), DVec3(-3, 0, 0), DVec3(0)}) {
      stage.Do(command::SetIntent{velocity});
      const size_t before = AllocationCount();
      for (int tick = 0; tick < 180; ++tick) stage.world().Step(frame);
      on_ticks += AllocationCount() - before;
    }
    return on_ticks;
  };
  EXPECT_GT(round() + round() + round(), 0U);
  const matching::Matcher& matcher = stage.actor().stack().matching()->matcher;
  const uint64_t switches = matcher.switches();
  EXPECT_EQ(round(), 0U);
  EXPECT_GE(matcher.switches(), switches + 4);
}

TEST(Allocation, AFullHistoryRecordsShootersAndAllocatesNothing) {
  ShooterCrowd crowd(64);
  History history(ShooterCrowd::kTickRate, kSecond);
  const auto run = [&](int ticks) {
    size_t in_records = 0;
    for (int tick = 0; tick < ticks; ++tick) {
      const Frame& frame = crowd.Step();
      const size_t before = AllocationCount();
      history.Record(frame);
      in_records += AllocationCount() - before;
    }
    return in_records;
  };
  EXPECT_GT(run(1500), 0U);
  EXPECT_EQ(run(1000), 0U);
}

}  // namespace
}  // namespace posed::test

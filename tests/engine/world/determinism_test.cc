#include <gtest/gtest.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "engine/asset/additive.h"
#include "engine/pose/vector_target.h"
#include "tests/support/rigs.h"
#include "tests/support/stage.h"

namespace posed::test {
namespace {

constexpr int kActors = 3000;

Command RandomCommand(std::mt19937& random) {
  const ActorId actor{1 + random() % kActors};
  const std::string clip = fmt::format("clip{}", random() % 6);
  const Handle handle{static_cast<uint32_t>(random() % 4)};
  const float number = Uniform(random, 0, 2);
  const command::Action actions[] = {
      command::Spawn{"random"},
      command::Despawn{},
      command::SetRootMotion{static_cast<RootMotionMode>(random() % 3)},
      command::ApplyClip{clip, number},
      command::SetMixer{.synchronized = number > 1},
      command::Play{clip, static_cast<Loop>(random() % 3), number, number - 0.5},
      command::SwitchTo{clip, number},
      command::CrossFade{handle, Handle{1}, number},
      command::SetPlayback{handle, number, number, number},
      command::Stop{handle, number},
  };
  return {actor, actions[random() % std::size(actions)]};
}

// A hash of the state on every tick, and of the last poses.
uint64_t Simulate(int threads) {
  std::mt19937 random(8);
  SourceAsset asset = RandomAsset(random, 12, 6, true);
  for (Clip& clip : asset.clips) {
    clip.events = {{0.1, 1}, {0.2, 2, 0.7}};
    clip.root_motion = {RootMotionSource::Kind::kJoint, "j0"};
  }
  asset.clips[3] = Must(MakeAdditive(asset.clips[3], *asset.skeleton, {}));
  World world(60, LibraryOf(Must(Character::Create("random", asset))));
  Batch batch;
  for (uint64_t id = 1; id <= kActors; ++id) {
    batch.commands.push_back({ActorId{id}, command::Spawn{"random"}});
  }
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena arena(threads);
  Frame frame;
  Hasher hasher;
  for (int tick = 0; tick < 30; ++tick) {
    Must(world.Apply(batch));
    arena.execute([&] { world.Step(frame); });
    hasher.Add(world.StateHash());
    for (const WorldEvent& event : frame.events()) {
      hasher.Add(event.sequence).Add(event.actor).Add(event.what.kind).Add(event.what.time);
    }
    batch.commands.clear();
    for (int i = 0; i < 300; ++i) batch.commands.push_back(RandomCommand(random));
  }
  for (size_t i = 0; i < frame.size(); ++i) hasher.AddAll(Evaluate(frame.recipe(i)).model);
  return hasher.value();
}

TEST(Determinism, NeitherThreadsNorTheVectorTargetChangeAnything) {
  const uint64_t alone = Simulate(1);
  for (const std::string& target : VectorTargets()) {
    Must(UseVectorTarget(target));
    EXPECT_EQ(Simulate(4), alone) << target;
  }
  Must(UseVectorTarget(VectorTargets().front()));
}

}  // namespace
}  // namespace posed::test

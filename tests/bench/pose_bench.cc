#include <map>

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "engine/pose/evaluator.h"
#include "engine/pose/vector_target.h"
#include "tests/bench/crowd.h"
#include "tests/support/oracle.h"

namespace posed::bench {
namespace {

constexpr size_t kActorsAtOnce = 64;

// A whole tick, and then every actor's pose in model space, each in memory of its own.
void TickAndPose(benchmark::State& state, Workload workload, int threads) {
  const auto world = MakeCrowd(workload, state.range(0));
  const size_t actors = world->actor_count();
  const size_t joints = TheSubject().character->skeleton().joints().size();
  std::vector<Affine> matrices(actors * joints);
  std::vector<PoseOutput> outputs(actors);
  for (size_t i = 0; i < actors; ++i)
    outputs[i].model = std::span(matrices).subspan(i * joints, joints);

  Frame frame;
  tbb::enumerable_thread_specific<Evaluator> evaluators;
  const auto pose_from = [&](size_t first) {
    std::array<Recipe, kActorsAtOnce> recipes;
    const size_t count = std::min(kActorsAtOnce, actors - first);
    for (size_t i = 0; i < count; ++i) recipes[i] = frame.recipe(first + i);
    evaluators.local().Evaluate(std::span(recipes).first(count),
                                std::span(outputs).subspan(first, count));
  };
  tbb::task_arena(threads).execute([&] {
    for ([[maybe_unused]] auto iteration : state) {
      world->Step(frame);
      if (threads > 1) tbb::parallel_for(size_t{0}, actors, kActorsAtOnce, pose_from);
      for (size_t first = 0; threads == 1 && first < actors; first += kActorsAtOnce)
        pose_from(first);
      benchmark::ClobberMemory();
    }
  });
  ReportPerActor(state, actors);
  state.counters["state_bytes"] = static_cast<double>(world->Find(ActorId{1}).value()->bytes());
}

// The same work by the oracle.
void TickAndPoseByOracle(benchmark::State& state) {
  const auto world = MakeCrowd(Workload::kBlend3, state.range(0));
  const Character& character = *TheSubject().character;
  const Skeleton& skeleton = character.skeleton();
  std::map<const BakedClip*, oracle::BoundClip> clips;
  for (const auto& [name, animation] : character.animations()) {
    clips.try_emplace(&animation->baked(), skeleton, animation->source());
  }
  Frame frame;
  std::vector<oracle::Input> inputs;
  std::vector<std::vector<glm::dmat4>> models(world->actor_count());
  tbb::task_arena(1).execute([&] {
    for ([[maybe_unused]] auto iteration : state) {
      world->Step(frame);
      for (size_t i = 0; i < frame.size(); ++i) {
        inputs.clear();
        for (const Sample& sample : frame.recipe(i).samples) {
          inputs.push_back({&clips.at(sample.clip), sample.time.seconds(), sample.weight.value()});
        }
        models[i] = oracle::ToModel(skeleton, oracle::Mix(skeleton, inputs));
      }
      benchmark::ClobberMemory();
    }
  });
  ReportPerActor(state, world->actor_count());
}

// What an actor costs while nobody watches it.
void TickOnly(benchmark::State& state) {
  const auto world = MakeCrowd(Workload::kBlend3, state.range(0));
  Frame frame;
  tbb::task_arena(1).execute([&] {
    for ([[maybe_unused]] auto iteration : state) world->Step(frame);
  });
  ReportPerActor(state, world->actor_count());
}

void BakeEveryClip(benchmark::State& state) {
  const Subject& subject = TheSubject();
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(Character::Create("subject", subject.source));
  }
  double frames = 0;
  float error = 0;
  for (const auto& [name, animation] : subject.character->animations()) {
    frames += animation->timeline().frame_count();
    error = std::max(error, animation->baked().error);
  }
  state.counters["baked_bytes"] = static_cast<double>(subject.character->baked_bytes());
  state.counters["float_bytes"] =
      frames * subject.source.skeleton->joint_count() * sizeof(Transform);
  state.counters["error_mm"] = 1000 * error;
}

const bool kRegistered = [] {
  using benchmark::RegisterBenchmark;
  benchmark::AddCustomContext("vector_target", CurrentVectorTarget());
  RegisterBenchmark("Pose/clip1", TickAndPose, Workload::kOneClip, 1)->Arg(10'000);
  RegisterBenchmark("Pose/blend3", TickAndPose, Workload::kBlend3, 1)
      ->Arg(1)
      ->Arg(1000)
      ->Arg(10'000);
  RegisterBenchmark("Pose/mixed", TickAndPose, Workload::kMixed, 1)->Arg(10'000);
  RegisterBenchmark("PoseOnTwoThreads/blend3", TickAndPose, Workload::kBlend3, 2)
      ->Arg(10'000)
      ->UseRealTime();
  RegisterBenchmark("PoseReference/blend3", TickAndPoseByOracle)->Arg(10'000);
  RegisterBenchmark("Update/blend3", TickOnly)->Arg(10'000);
  RegisterBenchmark("Bake/all", BakeEveryClip)->Unit(benchmark::kMillisecond);
  return true;
}();

}  // namespace
}  // namespace posed::bench

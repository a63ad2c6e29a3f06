#include <map>

#include <tbb/task_arena.h>

#include "engine/pose/vector_target.h"
#include "tests/bench/crowd.h"
#include "tests/support/oracle.h"

namespace posed::bench {
namespace {

void MixAndPose(benchmark::State& state, Workload workload, int threads) {
  TickAndPose(state, *MakeCrowd(workload, state.range(0)), threads);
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
  ReportPerActor(state, *world);
}

void MixOnly(benchmark::State& state) {
  TickOnly(state, *MakeCrowd(Workload::kBlend3, state.range(0)));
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
  RegisterBenchmark("Pose/clip1", MixAndPose, Workload::kOneClip, 1)->Arg(10'000);
  RegisterBenchmark("Pose/blend3", MixAndPose, Workload::kBlend3, 1)
      ->Arg(1)
      ->Arg(1000)
      ->Arg(10'000);
  RegisterBenchmark("Pose/mixed", MixAndPose, Workload::kMixed, 1)->Arg(10'000);
  RegisterBenchmark("PoseOnTwoThreads/blend3", MixAndPose, Workload::kBlend3, 2)
      ->Arg(10'000)
      ->UseRealTime();
  RegisterBenchmark("PoseReference/blend3", TickAndPoseByOracle)->Arg(10'000);
  RegisterBenchmark("Update/blend3", MixOnly)->Arg(10'000);
  RegisterBenchmark("Bake/all", BakeEveryClip)->Unit(benchmark::kMillisecond);
  return true;
}();

}  // namespace
}  // namespace posed::bench

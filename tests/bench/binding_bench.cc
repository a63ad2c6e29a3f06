#include <benchmark/benchmark.h>

#include "engine/asset/actor_binding.h"
#include "engine/core/trig.h"

namespace posed::bench {
namespace {

constexpr int kJoints = 1000;

// A translation and a rotation, each with 31 keys.
void AddTracks(const Target& target, Clip& clip) {
  Track moves = MakeTrack(target, Channel::kTranslation);
  Track turns = MakeTrack(target, Channel::kRotation);
  for (int frame = 0; frame <= 30; ++frame) {
    AppendKey(moves, frame / 30.0, Vec3(0, frame, 0));
    AppendKey(turns, frame / 30.0, AxisAngle(kAxisX, Radians(5 * frame)));
  }
  clip.tracks.insert(clip.tracks.end(), {moves, turns});
}

// The arguments are how many of a skeleton's 1,000 joints the clip drives, and how many more
// targets it has that match nothing.
void EvaluateBinding(benchmark::State& state) {
  SkeletonDefinition definition{"wide", {}};
  for (int i = 0; i < kJoints; ++i) {
    definition.joints.push_back({fmt::format("j{}", i), i == 0 ? kNoJoint : (i - 1) / 2});
  }
  const auto skeleton = Skeleton::Create(definition).value();
  const auto clip = std::make_shared<Clip>(Clip{"clip"});
  for (int i = 0; i < std::max(state.range(0), state.range(1)); ++i) {
    if (i < state.range(0)) AddTracks(TargetOf(*skeleton, i), *clip);
    if (i < state.range(1)) AddTracks({fmt::format("absent{}", i)}, *clip);
  }
  const Binding binding = BindToActor(*skeleton, clip).value();

  std::vector<Transform> pose(kJoints);
  for ([[maybe_unused]] auto iteration : state) {
    binding.Evaluate(0.41, kToPose, {pose});
    benchmark::ClobberMemory();
  }
  using benchmark::Counter;
  state.counters["per_channel"] = Counter(static_cast<double>(binding.writes(kToPose).size()),
                                          Counter::kIsIterationInvariantRate | Counter::kInvert);
  state.counters["dropped_channels"] = static_cast<double>(binding.dropped().size());
}

BENCHMARK(EvaluateBinding)
    ->Name("Binding")
    ->ArgNames({"bound", "dropped"})
    ->Args({10, 0})
    ->Args({100, 0})
    ->Args({1000, 0})
    ->Args({100, 1000})
    ->Args({100, 10'000});

}  // namespace
}  // namespace posed::bench

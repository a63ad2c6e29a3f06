// The workloads that the benchmarks share. docs/performance.md describes them.

#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "engine/asset/source_asset.h"
#include "engine/world/world.h"

namespace posed::bench {

// The Quaternius character if there is a corpus, and otherwise the mannequin.
struct Subject {
  SourceAsset source;
  std::shared_ptr<const Character> character;
  std::array<std::string, 3> gaits;
};

const Subject& TheSubject();

enum class Workload {
  kOneClip,
  kBlend3,  // The three gaits, each at a phase and weight of the actor's own.
  kMixed,   // The same, of any three clips.
};

std::unique_ptr<World> MakeCrowd(Workload workload, int64_t actors);

// `commands` is called for each actor, once it is spawned.
std::unique_ptr<World> MakeCrowd(const std::shared_ptr<const Character>& character, int64_t actors,
                                 const std::function<std::vector<command::Action>()>& commands,
                                 bool bare = false);

// A whole tick, and then every actor's pose in model space, each in memory of its own.
void TickAndPose(benchmark::State& state, World& world, int threads = 1);

// What an actor costs while nobody watches it.
void TickOnly(benchmark::State& state, World& world);

// Adds the time for one actor in one tick and the memory of the largest, and names the character.
void ReportPerActor(benchmark::State& state, const World& world);

}  // namespace posed::bench

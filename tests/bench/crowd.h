// The workloads that the benchmarks share. docs/performance.md describes them.

#pragma once

#include <array>
#include <memory>
#include <string>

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

// Adds the time for one actor in one tick, and names the subject.
void ReportPerActor(benchmark::State& state, size_t actors);

}  // namespace posed::bench

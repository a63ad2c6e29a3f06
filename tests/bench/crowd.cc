#include "tests/bench/crowd.h"

#include <random>

#include "engine/demo/mannequin.h"
#include "engine/format/import.h"
#include "tests/support/corpus.h"

namespace posed::bench {
namespace {

Subject LoadSubject() {
  if (!test::HaveCorpus()) {
    return {MakeMannequin(),
            Character::Create("mannequin", MakeMannequin()).value(),
            {"walk", "run", "step_left"}};
  }
  const SourceAsset source =
      Import(ReadFileSet(test::CorpusPath(test::kQuaternius)).value()).value();
  return {source,
          Character::Create("quaternius", source).value(),
          {"Walk_Loop", "Jog_Fwd_Loop", "Sprint_Loop"}};
}

}  // namespace

const Subject& TheSubject() {
  static const Subject subject = LoadSubject();
  return subject;
}

std::unique_ptr<World> MakeCrowd(Workload workload, int64_t actors) {
  const Subject& subject = TheSubject();
  const std::string& name = subject.character->name();
  auto world =
      std::make_unique<World>(60, std::make_shared<Library>(Library{{name, subject.character}}));
  std::mt19937 random(1);
  std::uniform_real_distribution<float> share(0.1F, 1);
  std::uniform_real_distribution<double> phase(0, 100);
  for (int64_t i = 1; i <= actors; ++i) {
    const ActorId id{static_cast<uint64_t>(i)};
    std::vector<float> weights(workload == Workload::kOneClip ? 1 : 3);
    float total = 0;
    for (float& weight : weights) total += weight = share(random);
    Batch batch{{{id, command::Spawn{name}}}};
    for (size_t n = 0; n < weights.size(); ++n) {
      const std::vector<Clip>& all = subject.source.clips;
      const std::string& clip =
          workload == Workload::kMixed ? all[random() % all.size()].name : subject.gaits[n];
      batch.commands.push_back(
          {id,
           command::Play{.clip = clip, .weight = weights[n] / total, .start_time = phase(random)}});
    }
    const BatchResult result = world->Apply(batch).value();
    for (const Result<Outcome>& outcome : result.outcomes) outcome.value();
  }
  return world;
}

void ReportPerActor(benchmark::State& state, size_t actors) {
  using benchmark::Counter;
  state.counters["per_actor"] =
      Counter(static_cast<double>(actors), Counter::kIsIterationInvariantRate | Counter::kInvert);
  state.SetLabel(TheSubject().character->name());
}

}  // namespace posed::bench

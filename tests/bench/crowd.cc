#include "tests/bench/crowd.h"

#include <algorithm>
#include <random>

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "engine/demo/mannequin.h"
#include "engine/format/import.h"
#include "engine/pose/evaluator.h"
#include "tests/support/corpus.h"

namespace posed::bench {
namespace {

constexpr size_t kActorsAtOnce = 64;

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

std::unique_ptr<World> MakeCrowd(const std::shared_ptr<const Character>& character, int64_t actors,
                                 const std::function<std::vector<command::Action>()>& commands,
                                 bool bare) {
  const std::string& name = character->name();
  auto world = std::make_unique<World>(60, std::make_shared<Library>(Library{{name, character}}));
  for (int64_t i = 1; i <= actors; ++i) {
    const ActorId id{static_cast<uint64_t>(i)};
    Batch batch{{{id, command::Spawn{.asset = name, .bare = bare}}}};
    for (command::Action& action : commands()) batch.commands.push_back({id, std::move(action)});
    const BatchResult result = world->Apply(batch).value();
    for (const Result<Outcome>& outcome : result.outcomes) outcome.value();
  }
  return world;
}

std::unique_ptr<World> MakeCrowd(Workload workload, int64_t actors) {
  const Subject& subject = TheSubject();
  std::mt19937 random(1);
  std::uniform_real_distribution<float> share(0.1F, 1);
  std::uniform_real_distribution<double> phase(0, 100);
  const auto plays = [&] {
    std::vector<float> weights(workload == Workload::kOneClip ? 1 : 3);
    float total = 0;
    for (float& weight : weights) total += weight = share(random);
    std::vector<command::Action> actions;
    for (size_t n = 0; n < weights.size(); ++n) {
      const std::vector<Clip>& all = subject.source.clips;
      const std::string& clip =
          workload == Workload::kMixed ? all[random() % all.size()].name : subject.gaits[n];
      actions.emplace_back(
          command::Play{.clip = clip, .weight = weights[n] / total, .start_time = phase(random)});
    }
    return actions;
  };
  return MakeCrowd(subject.character, actors, plays, true);
}

void TickAndPose(benchmark::State& state, World& world, int threads) {
  const size_t actors = world.actor_count();
  const size_t joints = world.Find(ActorId{1}).value()->character().skeleton().joints().size();
  std::vector<Affine> matrices(actors * joints);
  std::vector<PoseOutput> outputs(actors);
  for (size_t i = 0; i < actors; ++i)
    outputs[i].model = std::span(matrices).subspan(i * joints, joints);

  Frame frame;
  struct Worker {
    Evaluator evaluator;
    std::array<Recipe, kActorsAtOnce> recipes;
  };
  tbb::enumerable_thread_specific<Worker> workers;
  const auto pose_from = [&](size_t first) {
    auto& [evaluator, recipes] = workers.local();
    const size_t count = std::min(kActorsAtOnce, actors - first);
    for (size_t i = 0; i < count; ++i) recipes[i] = frame.recipe(first + i);
    evaluator.Evaluate(std::span(recipes).first(count), std::span(outputs).subspan(first, count));
  };
  tbb::task_arena(threads).execute([&] {
    for ([[maybe_unused]] auto iteration : state) {
      world.Step(frame);
      if (threads > 1) tbb::parallel_for(size_t{0}, actors, kActorsAtOnce, pose_from);
      for (size_t first = 0; threads == 1 && first < actors; first += kActorsAtOnce)
        pose_from(first);
      benchmark::ClobberMemory();
    }
  });
  ReportPerActor(state, world);
}

void TickOnly(benchmark::State& state, World& world) {
  Frame frame;
  tbb::task_arena(1).execute([&] {
    for ([[maybe_unused]] auto iteration : state) world.Step(frame);
  });
  ReportPerActor(state, world);
}

void ReportPerActor(benchmark::State& state, const World& world) {
  using benchmark::Counter;
  const std::vector<const Actor*> actors = world.List({}, world.actor_count());
  state.counters["per_actor"] = Counter(static_cast<double>(actors.size()),
                                        Counter::kIsIterationInvariantRate | Counter::kInvert);
  state.counters["state_bytes"] =
      static_cast<double>(std::ranges::max(actors, {}, &Actor::bytes)->bytes());
  state.SetLabel(actors.front()->character().name());
}

}  // namespace posed::bench

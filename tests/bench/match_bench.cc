// Motion matching. docs/performance.md describes the workloads.

#include <algorithm>
#include <chrono>

#include "engine/core/dice.h"
#include "engine/demo/mannequin.h"
#include "engine/format/character_graph.h"
#include "tests/bench/crowd.h"
#include "tests/support/accad.h"
#include "tests/support/corpus.h"

namespace posed::bench {
namespace {

using Clock = std::chrono::steady_clock;
using matching::Database;

constexpr int kDrivenActors = 50;
constexpr int kDrivenTicks = 1200;
constexpr uint64_t kTicksPerWhim = 120;  // On average.

constexpr std::string_view kAllTakes = R"(
ik_chains: {l: [LeftUpLeg, LeftLeg, LeftFoot], r: [RightUpLeg, RightLeg, RightFoot]}
motion_sets:
  all:
    clips: "*"
    mirror: {joints: {Left*: Right*}}
    feet:
      left: {joints: [LeftFoot, LeftToeBase], chain: l}
      right: {joints: [RightFoot, RightToeBase], chain: r})";

double Since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

struct Walker {
  std::shared_ptr<const Character> character;
  double build_seconds = 0;  // Of its motion set, with the mirror images.

  const Database& database() const { return *character->graph().motion_sets[0]->database; }
};

const Walker& TheWalker() {
  static const Walker walker = [] {
    SourceAsset source = test::HaveCorpus() ? test::ImportAccad() : MakeMannequin();
    auto graph = std::exchange(source.graph, nullptr);
    if (test::HaveCorpus()) graph = character::ReadGraphDocument("bench", kAllTakes).value();
    const auto baked =
        Character::Create(test::HaveCorpus() ? "accad" : "mannequin", std::move(source)).value();
    const Clock::time_point start = Clock::now();
    return Walker{baked->WithGraph(graph).value(), Since(start)};
  }();
  return walker;
}

// To stand, to walk or to run, any way round; and now and then while facing another.
command::SetIntent Whim(Dice& dice) {
  const double speed = dice.Below(5) == 0 ? 0 : dice.Between(0.5, 3.5);
  command::SetIntent intent{Turned({0, 0, speed}, dice.Between(-kPi, kPi))};
  if (dice.Below(5) == 0) intent.facing = Turned(kAxisZ, dice.Between(-kPi, kPi));
  return intent;
}

std::unique_ptr<World> MakeWalkers(int64_t actors, bool locks_feet) {
  Dice dice(1, "walkers", 0);
  const auto set_out = [&]() -> std::vector<command::Action> {
    return {command::SetRootMotion{RootMotionMode::kApplied}, command::StartMatching{.fade = 0},
            command::SetFootLocking{locks_feet}, Whim(dice)};
  };
  return MakeCrowd(TheWalker().character, actors, set_out, true);
}

// Every search of a crowd that keeps changing its mind.
const std::vector<matching::Matcher::Search>& RecordedSearches() {
  static const auto searches = [] {
    std::vector<matching::Matcher::Search> recorded;
    const std::unique_ptr<World> world = MakeWalkers(kDrivenActors, false);
    std::vector<uint64_t> counts(kDrivenActors + 1);
    Dice dice(1, "whims", 0);
    Frame frame;
    for (int tick = 0; tick < kDrivenTicks; ++tick) {
      world->Step(frame);
      for (uint64_t id = 1; id <= kDrivenActors; ++id) {
        const auto& matcher = world->Find(ActorId{id}).value()->stack().matching()->matcher;
        if (matcher.searches() > std::exchange(counts[id], matcher.searches())) {
          recorded.push_back(matcher.last_search());
        }
        if (dice.Below(kTicksPerWhim) == 0) world->Apply({{{ActorId{id}, Whim(dice)}}}).value();
      }
    }
    return recorded;
  }();
  return searches;
}

// A row of features as the index takes it, for a performer who is that much faster and taller.
void AppendVariant(std::span<const float> row, float pace, float stature, std::vector<float>& out) {
  for (const Database::Group& group : TheWalker().database().groups()) {
    const float factor = group.kind == FeatureKind::kFutureFacings ? 1
                         : group.kind == FeatureKind::kPositions   ? stature
                                                                   : stature * pace;
    for (const float feature : row.subspan(group.first, group.count)) {
      out.push_back(feature * group.scale * factor);
    }
  }
}

struct Bench {
  struct Query {
    matching::Point point;
    float bound;
  };

  matching::Index index;
  double build_seconds;
  size_t frames;
  std::vector<Query> queries{};
};

// The walker's frames `times` over: as they are, and then at other paces and statures.
Bench MakeBench(int times) {
  const Database& database = TheWalker().database();
  std::vector<float> features;
  std::vector<matching::IndexedFrame> frames;
  Dice dice(1, "variants", 0);
  for (int variant = 0; variant < times; ++variant) {
    const auto pace = static_cast<float>(variant == 0 ? 1 : dice.Between(0.75, 1.25));
    const auto stature = static_cast<float>(variant == 0 ? 1 : dice.Between(0.85, 1.15));
    for (int frame = 0; frame < database.frame_count(); ++frame) {
      AppendVariant(database.features(frame), pace, stature, features);
      frames.push_back({{database.PlaceOf(frame).clip}, !database.InTail(database.PlaceOf(frame))});
    }
  }
  const Clock::time_point start = Clock::now();
  const auto width = static_cast<int>(database.features(0).size());
  Bench bench{matching::Index::Create(features, width, frames).value(), Since(start),
              frames.size()};
  for (const matching::Matcher::Search& search : RecordedSearches()) {
    std::vector<float> row;
    AppendVariant(database.MakeQuery(search.from, search.future).features, 1, 1, row);
    bench.queries.push_back({bench.index.Project(row), search.bound});
  }
  // So that a short run samples them all.
  for (size_t i = bench.queries.size(); i > 1; --i) {
    std::swap(bench.queries[i - 1], bench.queries[dice.Below(i)]);
  }
  return bench;
}

template <int kTimes>
const Bench& TheBench() {
  static const Bench bench = MakeBench(kTimes);
  return bench;
}

using Search = decltype(&matching::Index::Search);

// Without `bounded`, every search is as if its clip had run out.
void Match(benchmark::State& state, const Bench& (*get)(), Search search, bool bounded = true) {
  const Bench& bench = get();
  std::vector<double> seconds;
  for ([[maybe_unused]] auto iteration : state) {
    const auto& [point, bound] = bench.queries[seconds.size() % bench.queries.size()];
    const Clock::time_point start = Clock::now();
    benchmark::DoNotOptimize(
        (bench.index.*search)(point, {}, bounded ? bound : matching::kNoBound));
    seconds.push_back(Since(start));
  }
  std::ranges::sort(seconds);
  state.counters["p99_us"] = 1e6 * seconds[seconds.size() * 99 / 100];
  state.counters["frames"] = static_cast<double>(bench.frames);
  state.counters["queries"] = static_cast<double>(bench.queries.size());
  state.counters["index_bytes"] = static_cast<double>(bench.index.bytes());
  state.counters["index_build_s"] = bench.build_seconds;
  state.SetLabel(TheWalker().character->name());
}

constexpr Search kIndexed = &matching::Index::Search;
constexpr Search kExhaustive = &matching::Index::Scan;

BENCHMARK_CAPTURE(Match, indexed, TheBench<1>, kIndexed);
BENCHMARK_CAPTURE(Match, exhaustive, TheBench<1>, kExhaustive);
BENCHMARK_CAPTURE(Match, indexed_unbounded, TheBench<1>, kIndexed, false);
BENCHMARK_CAPTURE(Match, indexed_tenfold, TheBench<10>, kIndexed);
BENCHMARK_CAPTURE(Match, exhaustive_tenfold, TheBench<10>, kExhaustive);

void UpdateWalkers(benchmark::State& state, bool locks_feet) {
  const std::unique_ptr<World> world = MakeWalkers(state.range(), locks_feet);
  Frame frame;
  for (int tick = 0; tick < 120; ++tick) world->Step(frame);  // Until all have set out.
  TickOnly(state, *world);
  const MotionSet& set = *TheWalker().character->graph().motion_sets[0];
  state.counters["set_build_s"] = TheWalker().build_seconds;
  state.counters["database_bytes"] = static_cast<double>(set.database->bytes());
  state.counters["mirror_bytes"] = static_cast<double>(set.mirror_bytes);
}

BENCHMARK_CAPTURE(UpdateWalkers, , false)->Name("Update/matching")->Arg(2000);
BENCHMARK_CAPTURE(UpdateWalkers, , true)->Name("Update/matching_locked")->Arg(2000);

}  // namespace
}  // namespace posed::bench

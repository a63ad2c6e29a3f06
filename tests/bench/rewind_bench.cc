// A shooter's history, and rays into it. docs/performance.md describes the workloads.

#include <chrono>
#include <map>

#include <benchmark/benchmark.h>

#include "engine/core/trig.h"
#include "engine/world/query.h"
#include "tests/support/shooter_crowd.h"

namespace posed::bench {
namespace {

using test::ShooterCrowd;

// A crowd that has played for three seconds, with the last one kept.
struct Match {
  explicit Match(int actors) : crowd(actors) {
    for (uint32_t tick = 0; tick < 3 * ShooterCrowd::kTickRate; ++tick)
      history.Record(crowd.Step());
  }

  ShooterCrowd crowd;
  History history{ShooterCrowd::kTickRate, kSecond};
};

Match& MatchOf(int actors) {
  static std::map<int, Match> matches;
  return matches.try_emplace(actors, actors).first->second;
}

// Each is fired from anyone's eyes at any moment of the history, and has no end. One that is aimed
// goes within half a metre of the chest of someone up to four places away. The others go anywhere
// within three degrees of level.
std::vector<Query> MakeShots(const Match& match, int actors, double aimed_part) {
  std::mt19937 random(1);
  const auto uniform = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  const int side = match.crowd.side();
  std::vector<Query> shots;
  while (shots.size() < 20'000) {
    const double tick = uniform(static_cast<double>(Number(match.history.oldest())),
                                static_cast<double>(Number(match.history.latest())));
    const auto place = [&](int index) {
      const query::ReadSockets read{ActorId{static_cast<uint64_t>(index + 1)}};
      return Ask(match.history, {read, tick})
          .value()
          .actor.value_or(RewoundActor{})
          .placement.position;
    };
    const auto shooter = static_cast<int>(random() % actors);
    const DVec3 eyes = place(shooter) + DVec3(0, 1.6, 0);
    const double heading = Radians(uniform(0, 360));
    DVec3 direction(Cos(heading), uniform(-0.05, 0.05), Sin(heading));
    if (uniform(0, 1) < aimed_part) {
      int target = shooter;
      while (target == shooter) {
        const int x = shooter % side + static_cast<int>(random() % 9) - 4;
        const int z = shooter / side + static_cast<int>(random() % 9) - 4;
        if (x >= 0 && x < side && z >= 0 && z * side + x < actors) target = z * side + x;
      }
      direction =
          place(target) - eyes + DVec3{uniform(-0.3, 0.3), uniform(1, 1.6), uniform(-0.3, 0.3)};
    }
    shots.push_back({.what = query::Ray{eyes, direction},
                     .tick = tick,
                     .filter = {.ignore = {ActorId{static_cast<uint64_t>(shooter + 1)}}}});
  }
  return shots;
}

void Shoot(benchmark::State& state, double aimed_part) {
  const auto actors = static_cast<int>(state.range(0));
  const Match& match = MatchOf(actors);
  const std::vector<Query> shots = MakeShots(match, actors, aimed_part);
  size_t next = 0;
  size_t hits = 0;
  for ([[maybe_unused]] auto iteration : state) {
    hits += Ask(match.history, shots[next++ % shots.size()]).value().hits.size();
  }
  state.counters["hit_rate"] = static_cast<double>(hits) / static_cast<double>(next);
}

// Only Record is timed, on the frame that the world has just made.
void Record(benchmark::State& state) {
  Match& match = MatchOf(static_cast<int>(state.range(0)));
  const auto actors = static_cast<double>(state.range(0));
  size_t most_bytes = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const Frame& frame = match.crowd.Step();
    const auto start = std::chrono::steady_clock::now();
    match.history.Record(frame);
    state.SetIterationTime(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    most_bytes = std::max(most_bytes, match.history.bytes());
  }
  using benchmark::Counter;
  const auto ticks =
      static_cast<double>(Number(match.history.latest()) - Number(match.history.oldest()) + 1);
  state.counters["per_actor"] =
      Counter(actors, Counter::kIsIterationInvariantRate | Counter::kInvert);
  state.counters["bytes_per_actor_tick"] = static_cast<double>(most_bytes) / (actors * ticks);
}

const bool kRegistered = [] {
  using benchmark::RegisterBenchmark;
  RegisterBenchmark("Rewind/ray", Shoot, 0.5)->Arg(64)->Arg(5000)->Unit(benchmark::kMicrosecond);
  RegisterBenchmark("Rewind/stray_ray", Shoot, 0)
      ->Arg(64)
      ->Arg(5000)
      ->Unit(benchmark::kMicrosecond);
  RegisterBenchmark("Rewind/record", Record)->Arg(64)->Iterations(3840)->UseManualTime();
  RegisterBenchmark("Rewind/record", Record)->Arg(5000)->Iterations(128)->UseManualTime();
  return true;
}();

}  // namespace
}  // namespace posed::bench

// A step of the shooter's world on the real daemon over loopback, beside an empty round trip of the
// same kind to a bare server. docs/performance.md has the method.

#include <algorithm>
#include <functional>
#include <thread>

#include <absl/synchronization/mutex.h>
#include <benchmark/benchmark.h>

#include "client/cli/asset_messages.h"
#include "client/cli/load/skirmish.h"
#include "client/lib/step_call.h"
#include "engine/demo/mannequin.h"
#include "posed/client/client.h"
#include "tests/support/process.h"
#include "tests/support/results.h"

namespace posed::bench {
namespace {

using cli::Clock;
using cli::Skirmish;
using test::Must;

constexpr int kWarmUpSteps = 3 * Skirmish::kTickRate;  // The history is full, and all are firing.
constexpr int kRounds = 10;

enum class Storage { kNone, kStored, kSynced };

struct Setup {
  bool unary = false;
  Storage storage = Storage::kNone;
  bool paced = false;  // At the tick rate, so that every thread has gone to sleep in between.
};

// Microseconds for each call.
class Timings {
 public:
  void Time(const std::function<void()>& call) {
    const Clock::time_point start = Clock::now();
    call();
    samples_.push_back(1e6 * cli::Seconds(Clock::now() - start));
  }

  double Percentile(size_t thousandths) {
    std::ranges::sort(samples_);
    return cli::Percentile(samples_, thousandths).value_or(0);
  }

 private:
  std::vector<double> samples_;
};

class Shooter {
 public:
  explicit Shooter(const Setup& setup)
      : unary_(setup.unary), daemon_(Flags(setup.storage)), client_(daemon_.address()) {
    Must(cli::SendAsset(client_, "mannequin", MakeMannequin()));
    v1::CreateWorldRequest world;
    world.set_name("w");
    world.set_stepped(true);
    world.set_tick_rate(Skirmish::kTickRate);
    Must(client_.CreateWorld(world));
    Must(client_.Apply("w", skirmish_.Spawn("mannequin")));
    request_.set_world("w");
  }

  // Encoding the request and decoding the reply are timed. Playing the game is not.
  void Step(Timings& timings) {
    skirmish_.Play(request_);
    ++steps_;
    if (unary_) request_.mutable_batch()->set_id(std::to_string(steps_));  // As a stepper would.
    v1::StepResponse own;
    const v1::StepResponse* reply = &own;
    timings.Time([&] {
      if (unary_) {
        own = Must(client_.Step(request_));
      } else {
        reply = Must(stepper_.Step(request_));
      }
    });
    skirmish_.Check(request_, *reply, score_);
    request_bytes_ += request_.ByteSizeLong();
    reply_bytes_ += reply->ByteSizeLong();
  }

  void Report(benchmark::State& state) const {
    const auto each = [&](uint64_t sum) { return static_cast<double>(sum) / steps_; };
    state.counters["commands"] = each(score_.commands);
    state.counters["shots"] = each(score_.shots);
    state.counters["hits"] = each(score_.hits);
    state.counters["request_bytes"] = each(request_bytes_);
    state.counters["reply_bytes"] = each(reply_bytes_);
    for (const cli::Faults* faults : {&score_.failed_commands, &score_.wrong_answers}) {
      if (faults->count > 0) return state.SkipWithError(faults->first.c_str());
    }
  }

 private:
  std::vector<std::string> Flags(Storage storage) const {
    if (storage == Storage::kNone) return {};
    std::vector<std::string> flags = {"--data-dir", folder_.path()};
    if (storage == Storage::kSynced) flags.emplace_back("--sync");
    return flags;
  }

  const bool unary_;
  test::ScratchFolder folder_;
  test::Daemon daemon_;
  client::Client client_;
  client::Stepper stepper_ = client_.OpenStepper("w");
  Skirmish skirmish_{Skirmish::kDefaultActors, /*seed=*/1};
  v1::StepRequest request_;
  cli::Score score_;
  int steps_ = 0;
  uint64_t request_bytes_ = 0;
  uint64_t reply_bytes_ = 0;
};

// The same client code, with no bytes in either message.
class Echo {
 public:
  explicit Echo(const Setup& setup) : unary_(setup.unary) {}

  void Step(Timings& timings) {
    timings.Time([&] {
      if (unary_) {
        Must(client_.Step(request_));
      } else {
        Must(call_.Step(request_, reply_, std::chrono::seconds(60)));
      }
    });
  }

 private:
  const bool unary_;
  test::Process server_{POSED_BARE_ECHO, {}};
  client::Client client_{server_.AwaitAddress()};
  client::StepCall call_{client_.address(), {}, /*hasty=*/false};
  const v1::StepRequest request_;
  v1::StepResponse reply_;
};

void Step(benchmark::State& state, const Setup& setup) {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);  // For both alike.
  Shooter shooter(setup);
  Echo echo(setup);
  const auto run = [](auto& side, int steps, bool paced, Timings& timings) {
    const Clock::time_point start = Clock::now();
    for (int step = 1; step <= steps; ++step) {
      if (paced) std::this_thread::sleep_until(cli::After(start, 1.0 * step / Skirmish::kTickRate));
      side.Step(timings);
    }
  };
  Timings unmeasured;
  run(shooter, kWarmUpSteps, false, unmeasured);
  run(echo, kWarmUpSteps, false, unmeasured);

  // They take turns, so that both meet the same machine.
  const int steps_in_a_turn = setup.paced ? 20 : setup.storage == Storage::kSynced ? 50 : 400;
  Timings steps;
  Timings empties;
  for ([[maybe_unused]] auto iteration : state) {
    for (int round = 0; round < kRounds; ++round) {
      run(shooter, steps_in_a_turn, setup.paced, steps);
      run(echo, steps_in_a_turn, setup.paced, empties);
    }
    state.SetIterationTime(1e-6 * steps.Percentile(500));
  }
  state.counters["p50_us"] = steps.Percentile(500);
  state.counters["p99_us"] = steps.Percentile(990);
  state.counters["empty_p50_us"] = empties.Percentile(500);
  state.counters["empty_p99_us"] = empties.Percentile(990);
  state.counters["ratio"] = steps.Percentile(500) / empties.Percentile(500);
  shooter.Report(state);
}

void Once(benchmark::internal::Benchmark* benchmark) {
  benchmark->Iterations(1)->UseManualTime()->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(Step, shooter, Setup{})->Apply(Once);
BENCHMARK_CAPTURE(Step, shooter_stored, Setup{.storage = Storage::kStored})->Apply(Once);
BENCHMARK_CAPTURE(Step, shooter_synced, Setup{.storage = Storage::kSynced})->Apply(Once);
BENCHMARK_CAPTURE(Step, shooter_paced, Setup{.paced = true})->Apply(Once);
BENCHMARK_CAPTURE(Step, shooter_unary, Setup{.unary = true})->Apply(Once);
BENCHMARK_CAPTURE(Step, shooter_unary_stored, Setup{true, Storage::kStored})->Apply(Once);
BENCHMARK_CAPTURE(Step, shooter_unary_synced, Setup{true, Storage::kSynced})->Apply(Once);

}  // namespace
}  // namespace posed::bench

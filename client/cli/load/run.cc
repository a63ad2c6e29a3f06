#include "client/cli/load/run.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <thread>

#include <absl/synchronization/mutex.h>

#include "client/cli/interrupt.h"
#include "client/cli/load/driver.h"
#include "client/cli/load/pack_folder.h"
#include "client/cli/load/scenario.h"
#include "client/cli/load/step_driver.h"
#include "client/cli/load/subscriber.h"
#include "client/cli/load/witness.h"
#include "client/cli/output/progress.h"
#include "client/cli/output/units.h"
#include "client/cli/remote.h"

namespace posed::cli {
namespace {

constexpr int kSpawnCommandsPerBatch = 4000;
constexpr auto kPoll = std::chrono::milliseconds(20);
constexpr double kSecondsPerSample = 0.25;

// How long subscribers get for their first frame, and to catch up at the end.
constexpr double kGraceSeconds = 10;

// Of the time that a stall leaves, this much comes before it.
constexpr double kShareBeforeStall = 0.5;

// Until `done`, the deadline or an interrupt.
void Wait(Clock::time_point deadline, const std::function<bool()>& done) {
  while (!done() && !Interrupted() && Clock::now() < deadline) {
    std::this_thread::sleep_until(std::min(Clock::now() + kPoll, deadline));
  }
}

Status Populate(const LoadPlan& plan, const Stage& stage, Scenario& scenario) {
  Progress progress;
  for (uint64_t next = 1; next <= plan.actors && !Interrupted();) {
    progress.Show("Spawning " + Counted(plan.actors, "actor"), next - 1, plan.actors);
    client::Batch batch;
    std::vector<int> ends;  // Of each actor's commands.
    while (next + ends.size() <= plan.actors && batch.size() < kSpawnCommandsPerBatch) {
      scenario.Spawn(next + ends.size(), batch);
      ends.push_back(batch.size());
    }
    const v1::ApplyResponse reply =
        POSED_TRY(Answer(stage.client().Apply(stage.name(), std::move(batch))));
    POSED_TRY(Within("cannot spawn the actors", CheckOutcomes(reply)));
    if (reply.results_size() != ends.back()) return Invalid("the daemon left out some results");

    for (int index = 0; const int end : ends) {
      std::vector<uint32_t> handles;
      for (; index < end; ++index) handles.push_back(reply.results(index).handle());
      scenario.Spawned(next++, handles);
    }
  }
  return {};
}

Status StartActors(const LoadPlan& plan, const Stage& stage, const Scenario& scenario) {
  for (uint64_t next = 1; next <= plan.actors && !Interrupted();) {
    client::Batch batch;
    while (next <= plan.actors && batch.size() < kSpawnCommandsPerBatch) {
      scenario.Start(next++, batch);
    }
    if (batch.size() == 0) break;
    POSED_TRY(
        CheckOutcomes(POSED_TRY(Answer(stage.client().Apply(stage.name(), std::move(batch))))));
  }
  return {};
}

void Note(Memory& memory, const Gauges& gauges) {
  if (!gauges.daemon) return;
  memory.after = gauges.daemon->resident_bytes();
  if (!memory.before) memory.before = memory.after;
  memory.peak = std::max(memory.peak, memory.after);
}

// The subscribers of one run on a world that is ready, and what is learnt from them.
class Run {
 public:
  Run(const LoadPlan& plan, const Stage& stage, const PackFolder& packs)
      : plan_(plan),
        stage_(stage),
        streams_(stage.NewClient(packs.path())),
        witness_(plan, stage),
        report_{.world = stage.name(),
                .joints = stage.skeleton().joints_size(),
                .tick_rate = stage.tick_rate()} {}

  Result<LoadReport> Measure(const Scenario& scenario) {
    Connect();
    POSED_TRY(StartActors(plan_, stage_, scenario));
    Driver driver(stage_, scenario, plan_.seed);
    return Follow(driver);
  }

  Result<LoadReport> Measure(Skirmish skirmish) {
    StepDriver driver(stage_, std::move(skirmish));  // Or subscribers would find an empty world.
    Connect();
    driver.StartRecord();
    return Follow(driver);
  }

 private:
  template <typename AnyDriver>
  Result<LoadReport> Follow(AnyDriver& driver) {
    if (plan_.warm_up > 0) {
      Progress progress;
      progress.Show("Warming up");
      Wait(After(Clock::now(), plan_.warm_up), [] { return false; });
      driver.StartRecord();
    }
    const v1::World before = POSED_TRY(GetWorld(stage_.client(), stage_.name()));
    CountTraffic();
    driver.Stop();
    const v1::World after = POSED_TRY(GetWorld(stage_.client(), stage_.name()));
    const Driver::Record sent = driver.Finish();

    // Leaving out the batches whose frames are still on their way would flatter the latency.
    uint64_t last_tick = after.tick();
    for (const Stamp& batch : sent.batches) last_tick = std::max(last_tick, batch.tick);
    Wait(After(Clock::now(), kGraceSeconds), [&] {
      return subscribers_.empty() ||
             (AllReached(last_tick) && witness_.poses().findings().compared > 0);
    });

    report_.ticks = after.tick() - before.tick();
    report_.tick_overruns = after.tick_overruns() - before.tick_overruns();
    report_.tick_seconds = after.tick_work_seconds();
    report_.tick_seconds_max = std::max(report_.tick_seconds_max, after.tick_work_seconds());
    report_.batches = sent.batches.size();
    report_.late_batches = sent.late_batches;
    report_.commands = sent.commands;
    report_.failed_commands = sent.failed_commands;
    report_.steps = sent.steps;
    if (sent.steps) report_.tick_overruns = sent.steps->overruns;
    report_.audit = witness_.poses().findings();
    for (const Subscriber& subscriber : subscribers_) {
      Gather(subscriber);
      if (subscriber.stalled()) continue;
      const std::vector<Stamp> arrivals = subscriber.arrivals();
      AddLatencies(sent.batches, arrivals, report_.latencies_ms);
      AddAttendance(arrivals, before.tick(), after.tick(), plan_.rate, stage_.tick_rate(),
                    report_.attendance);
    }
    std::ranges::sort(report_.latencies_ms);
    return std::move(report_);
  }

  bool AllReached(uint64_t tick) const {
    return std::ranges::all_of(subscribers_, [&](const auto& one) { return one.Reached(tick); });
  }

  void Connect() {
    Progress progress;
    progress.Show("Connecting " + Counted(plan_.subscribers, "subscriber"));
    PoseAudit& audit = witness_.poses();
    for (uint32_t number = 0; number < plan_.subscribers && !Interrupted(); ++number) {
      subscribers_.emplace_back(plan_, stage_, witness_.events(),
                                plan_.encoding == "float"
                                    ? MakeWatchTap(plan_, stage_, audit)
                                    : MakeSubscribeTap(plan_, stage_, audit, streams_, number));
    }
    Wait(After(Clock::now(), kGraceSeconds), [&] { return AllReached(0); });
  }

  // For the planned time, or until a stream breaks.
  void CountTraffic() {
    Progress progress;
    const Gauges first = ReadGauges(stage_.owner());
    Note(report_.memory, first);
    const Clock::time_point start = Clock::now();
    for (Subscriber& subscriber : subscribers_) subscriber.Enter(Subscriber::Phase::kMeasured);
    double next_sample = 0;
    Wait(After(start, plan_.seconds), [&] {
      const double seconds = Seconds(Clock::now() - start);
      Disturb(seconds);
      if (seconds < next_sample || seconds >= plan_.seconds) return false;
      next_sample = seconds + kSecondsPerSample;
      return !Sample(first, seconds, progress);
    });
    for (Subscriber& subscriber : subscribers_) subscriber.Enter(Subscriber::Phase::kOver);
    report_.seconds = Seconds(Clock::now() - start);

    const Gauges last = ReadGauges(stage_.owner());
    Note(report_.memory, last);
    if (report_.stall.stalled > 0) report_.stall.memory.after = report_.memory.after;
    report_.usage = UsageBetween(first, last, stage_.owner().address());
  }

  // Starts the faults that are due.
  void Disturb(double seconds) {
    const uint32_t to_stall = std::min<size_t>(plan_.stalled, subscribers_.size());
    if (report_.stall.stalled < to_stall &&
        seconds >= kShareBeforeStall * (plan_.seconds - plan_.stall_seconds)) {
      Note(report_.stall.memory, ReadGauges(stage_.owner()));
      stall_end_ = After(Clock::now(), plan_.stall_seconds);
      while (report_.stall.stalled < to_stall) {
        subscribers_[report_.stall.stalled++].Stall(stall_end_);
      }
    }
    if (!plan_.reconnect_every) return;
    const double due = *plan_.reconnect_every * static_cast<double>(report_.storms + 1);
    if (seconds < due || due >= plan_.seconds) return;
    ++report_.storms;
    for (Subscriber& subscriber : subscribers_) subscriber.Reconnect();
  }

  // Says whether the streams still hold.
  bool Sample(const Gauges& first, double seconds, Progress& progress) {
    const Gauges gauges = ReadGauges(stage_.owner());
    Note(report_.memory, gauges);
    if (gauges.time < stall_end_) Note(report_.stall.memory, gauges);
    const double tick_seconds =
        GetWorld(stage_.client(), stage_.name()).value_or(v1::World()).tick_work_seconds();
    report_.tick_seconds_max = std::max(report_.tick_seconds_max, tick_seconds);

    Traffic traffic;
    for (const Subscriber& subscriber : subscribers_) traffic.Add(subscriber.traffic());
    const Usage usage = UsageBetween(first, gauges, stage_.owner().address());
    const uint64_t faults =
        traffic.decode_errors.count + traffic.events_lost() + traffic.events_duplicated;
    progress.Show(
        fmt::format("{:.0f} of {:g} s: {}, {}, tick {:.1f} ms, cores {:.1f} + {:.1f} own, {}",
                    seconds, plan_.seconds, Counted(faults, "fault"), Bytes(traffic.measured.bytes),
                    tick_seconds * 1000, usage.daemon_cores.value_or(0), usage.tester_cores,
                    Counted(traffic.measured.frames, "frame")),
        static_cast<uint64_t>(100 * seconds / plan_.seconds), 100);
    return traffic.broken_streams.count == 0;
  }

  void Gather(const Subscriber& subscriber) {
    const Traffic traffic = subscriber.traffic();
    report_.traffic.Add(traffic);
    report_.most_kbits = std::max(report_.most_kbits.value_or(0),
                                  0.008 * PerSecond(traffic.measured.bytes, report_.seconds));
    report_.busiest_reader_cores =
        std::max(report_.busiest_reader_cores, subscriber.cpu_seconds() / report_.seconds);
    if (const std::optional<Recovery> recovery = subscriber.recovery()) {
      StallReport& stall = report_.stall;
      ++stall.recovered;
      stall.frames_to_current = std::max(stall.frames_to_current.value_or(0), recovery->frames);
      stall.seconds_to_current = std::max(stall.seconds_to_current.value_or(0), recovery->seconds);
    }
  }

  const LoadPlan& plan_;
  const Stage& stage_;
  client::Client streams_;
  Witness witness_;
  std::deque<Subscriber> subscribers_;
  Clock::time_point stall_end_;
  LoadReport report_;
};

Result<LoadReport> RunScenario(const LoadPlan& plan, const Stage& stage, const PackFolder& packs) {
  const std::unique_ptr<Scenario> scenario = POSED_TRY(MakeScenario(plan, stage));
  POSED_TRY(Populate(plan, stage, *scenario));
  if (Interrupted()) return Fail(ErrorCode::kAborted, "interrupted");
  return Run(plan, stage, packs).Measure(*scenario);
}

Result<LoadReport> RunSkirmish(const LoadPlan& plan, const Stage& stage, const PackFolder& packs) {
  std::vector<std::string> clips;
  if (plan.asset_file || !plan.clips.empty()) {
    for (const v1::ClipInfo& clip : stage.clips()) clips.push_back(clip.name());
  }
  Skirmish skirmish(plan.actors, plan.seed, std::move(clips));
  const v1::ApplyResponse reply =
      POSED_TRY(Answer(stage.client().Apply(stage.name(), skirmish.Spawn(stage.name()))));
  POSED_TRY(Within("cannot spawn the actors", CheckOutcomes(reply)));
  if (Interrupted()) return Fail(ErrorCode::kAborted, "interrupted");
  return Run(plan, stage, packs).Measure(std::move(skirmish));
}

}  // namespace

Result<LoadReport> RunLoad(const Context& context, const LoadPlan& plan) {
  // Debian's Abseil checks the order of gRPC's locks, which took a twentieth of the tester's time.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  Stage stage(context, plan);
  POSED_TRY(stage.Build());
  PackFolder packs;
  if (plan.encoding == "recipe") POSED_TRY(packs.Make());
  LoadReport report = POSED_TRY((plan.shooter() ? RunSkirmish : RunScenario)(plan, stage, packs));
  report.pack_bytes = packs.Bytes();
  return report;
}

}  // namespace posed::cli

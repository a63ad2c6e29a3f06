#include "client/cli/load/run.h"

#include <algorithm>
#include <deque>
#include <thread>

#include "client/cli/interrupt.h"
#include "client/cli/load/driver.h"
#include "client/cli/load/scenario.h"
#include "client/cli/load/subscriber.h"
#include "client/cli/output/progress.h"
#include "client/cli/output/units.h"
#include "client/cli/remote.h"

namespace posed::cli {
namespace {

constexpr int kSpawnCommandsPerBatch = 4000;
constexpr auto kPoll = std::chrono::milliseconds(20);

// How long subscribers get for their first frame, and to catch up at the end.
constexpr double kGraceSeconds = 10;

using Subscribers = std::deque<Subscriber>;

// Until `done`, the deadline or an interrupt.
void Wait(Clock::time_point deadline, const std::function<bool()>& done) {
  while (!done() && !Interrupted() && Clock::now() < deadline) {
    std::this_thread::sleep_until(std::min(Clock::now() + kPoll, deadline));
  }
}

bool AllReached(const Subscribers& subscribers, uint64_t tick) {
  return std::ranges::all_of(subscribers, [&](const Subscriber& one) { return one.Reached(tick); });
}

Traffic TotalTraffic(const Subscribers& subscribers) {
  Traffic total;
  for (const Subscriber& subscriber : subscribers) total.Add(subscriber.traffic());
  return total;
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

// Asks for a pose twice a tick, so that few ticks go by without one. A call that fails is let go:
// the driver's will too, and say why.
void FetchReferences(const std::stop_token& stop, const Stage& stage, PoseAudit& audit) {
  uint64_t tick = 0;
  while (!stop.stop_requested()) {
    const Clock::time_point next = After(Clock::now(), 0.5 / stage.tick_rate());
    const uint64_t actor = audit.ActorAt(tick + 1);
    if (const auto reply = GetPose(stage.client(), stage.name(), actor, v1::SPACE_MODEL)) {
      tick = reply->tick();
      PoseAudit::Model model;
      for (int joint = 0;; ++joint) {
        const auto matrix = client::JointMatrix(reply->pose(), v1::SPACE_MODEL, joint);
        if (!matrix) break;
        model.push_back(*matrix);
      }
      if (audit.ActorAt(tick) == actor) audit.AddReference(tick, std::move(model));
    }
    std::this_thread::sleep_until(next);
  }
}

// Counts traffic for the planned time, or until a stream breaks. Returns the seconds that passed.
double CountTraffic(const LoadPlan& plan, Subscribers& subscribers) {
  Progress progress;
  const Clock::time_point start = Clock::now();
  for (Subscriber& subscriber : subscribers) subscriber.SetCounting(true);
  Wait(After(start, plan.seconds), [&] {
    const Traffic traffic = TotalTraffic(subscribers);
    const double seconds = Seconds(Clock::now() - start);
    progress.Show(fmt::format("{:.0f} of {:g} s: {}, {}, {}", seconds, plan.seconds,
                              Counted(traffic.frames, "frame"), Bytes(traffic.bytes),
                              Counted(traffic.decode_errors.count, "decode error")),
                  static_cast<uint64_t>(100 * seconds / plan.seconds), 100);
    return traffic.broken_streams.count > 0;
  });
  for (Subscriber& subscriber : subscribers) subscriber.SetCounting(false);
  return Seconds(Clock::now() - start);
}

Result<LoadReport> Measure(const LoadPlan& plan, const Stage& stage, const Scenario& scenario) {
  PoseAudit audit(plan.actors);
  Subscribers subscribers;
  std::jthread asker;
  if (plan.subscribers > 0)
    asker = std::jthread(FetchReferences, std::cref(stage), std::ref(audit));
  while (subscribers.size() < plan.subscribers) subscribers.emplace_back(plan, stage, audit);
  Wait(After(Clock::now(), kGraceSeconds), [&] { return AllReached(subscribers, 0); });

  LoadReport report{.world = stage.name(), .joints = stage.skeleton().joints_size()};
  const v1::World before = POSED_TRY(GetWorld(stage.client(), stage.name()));
  Driver driver(stage, scenario, plan.seed);
  report.seconds = CountTraffic(plan, subscribers);
  driver.Stop();
  const v1::World after = POSED_TRY(GetWorld(stage.client(), stage.name()));
  const Driver::Record sent = driver.Finish();

  // Leaving out the batches whose frames are still on their way would flatter the latency.
  uint64_t last_tick = 0;
  for (const Stamp& batch : sent.batches) last_tick = std::max(last_tick, batch.tick);
  Wait(After(Clock::now(), kGraceSeconds), [&] {
    return subscribers.empty() ||
           (AllReached(subscribers, last_tick) && audit.findings().compared > 0);
  });

  report.ticks = after.tick() - before.tick();
  report.tick_overruns = after.tick_overruns() - before.tick_overruns();
  report.tick_seconds = after.tick_seconds();
  report.batches = sent.batches.size();
  report.commands = sent.commands;
  report.failed_commands = sent.failed_commands;
  report.traffic = TotalTraffic(subscribers);
  report.audit = audit.findings();
  for (const Subscriber& subscriber : subscribers) {
    AddLatencies(sent.batches, subscriber.arrivals(), report.latencies_ms);
  }
  std::ranges::sort(report.latencies_ms);
  return report;
}

}  // namespace

Result<LoadReport> RunLoad(const std::string& server, const LoadPlan& plan) {
  Stage stage(client::Client(server), plan);
  POSED_TRY(stage.Build());
  const std::unique_ptr<Scenario> scenario = POSED_TRY(MakeScenario(plan, stage));
  POSED_TRY(Populate(plan, stage, *scenario));
  if (Interrupted()) return Fail(ErrorCode::kAborted, "interrupted");
  return Measure(plan, stage, *scenario);
}

}  // namespace posed::cli

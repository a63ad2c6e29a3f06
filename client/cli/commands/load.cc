#include <algorithm>

#include "client/cli/commands/commands.h"
#include "client/cli/interrupt.h"
#include "client/cli/load/capacity.h"
#include "client/cli/load/run.h"
#include "client/cli/load/scenario.h"
#include "client/cli/load/skirmish.h"

namespace posed::cli {
namespace {

constexpr uint32_t kMaxActors = 1'000'000;
constexpr uint32_t kMaxSubscribers = 1000;  // Each has a thread and a socket.
constexpr double kMaxRunSeconds = 86'400;

constexpr double kShooterSeconds = 10;

constexpr uint32_t kViewerRate = 30;
constexpr double kViewerKbits = 256;
constexpr double kViewerRadius = 20;

constexpr uint32_t kRampGrowth = 64;
constexpr uint32_t kRampBisections = 3;

// Where a default depends on other flags, the flag is kept apart from the plan.
struct LoadOptions {
  LoadPlan plan{.encoding = ""};
  std::optional<double> kbits;
  std::optional<double> radius;
  std::string ramp;
  std::optional<uint32_t> ramp_max;
  std::optional<uint32_t> ramp_steps;

  bool plaza() const { return plan.scenario == "plaza"; }
  bool floats() const { return plan.encoding.empty() ? !plaza() : plan.encoding == "float"; }
  uint32_t ramp_start() const { return ramp == "actors" ? plan.actors : plan.subscribers; }
  uint32_t actor_limit() const { return plan.shooter() ? Skirmish::kMaxActors : kMaxActors; }
  uint32_t ramp_limit() const { return ramp == "actors" ? actor_limit() : kMaxSubscribers; }
};

// Also gives the shooter its defaults, wherever among the flags it comes.
Reader ScenarioName(LoadPlan& plan) {
  return [&plan](std::string_view text) -> Status {
    POSED_TRY(OneOf(plan.scenario, ScenarioNames())(text));
    if (plan.shooter() && plan.actors == 0) plan.actors = Skirmish::kDefaultActors;
    if (plan.shooter() && plan.seconds == 0) plan.seconds = kShooterSeconds;
    return {};
  };
}

LoadPlan PlanOf(const LoadOptions& arguments) {
  LoadPlan plan = arguments.plan;
  if (plan.encoding.empty()) plan.encoding = arguments.floats() ? "float" : "compact";
  if (arguments.plaza() && plan.rate == 0) plan.rate = kViewerRate;
  const bool viewers = arguments.plaza() && !arguments.floats();
  plan.kbits = arguments.kbits.value_or(viewers ? kViewerKbits : 0);
  plan.radius = arguments.radius.value_or(viewers ? kViewerRadius : 0);
  // Something has to end a ramp. The overruns are one tick in sixty.
  if (!arguments.ramp.empty() && plan.most == Thresholds()) {
    plan.most = {
        .latency_ms = 100, .overruns = static_cast<uint64_t>(plan.seconds), .missed_percent = 1};
  }
  return plan;
}

Status RunOnce(const Context& context, const LoadPlan& plan) {
  const LoadReport report = POSED_TRY(RunLoad(context, plan));
  context.json ? Print(ReportJson(plan, report)) : PrintReport(plan, report);
  return Verdict(Misses(plan, report));
}

Status RunRamp(const Context& context, const LoadOptions& arguments) {
  const uint32_t most = std::min(kRampGrowth * arguments.ramp_start(), arguments.ramp_limit());
  const RampPlan ramp{arguments.ramp, arguments.ramp_max.value_or(most),
                      arguments.ramp_steps.value_or(kRampBisections)};
  const Capacity capacity = POSED_TRY(FindCapacity(context, PlanOf(arguments), ramp));
  context.json ? Print(CapacityJson(ramp, capacity)) : PrintCapacity(ramp, capacity);
  return Verdict(capacity);
}

Status Load(const Context& context, const LoadOptions& arguments) {
  CatchInterrupts();
  Status verdict =
      arguments.ramp.empty() ? RunOnce(context, PlanOf(arguments)) : RunRamp(context, arguments);
  if (Interrupted()) return Fail(ErrorCode::kAborted, "interrupted");
  return verdict;
}

void AddStreamFlags(Command& command, LoadOptions& arguments) {
  LoadPlan& plan = arguments.plan;
  command.Optional("--encoding NAME", OneOf(plan.encoding, {"float", "compact", "recipe"}),
                   "How poses are sent: float, compact or recipe (default: compact in a plaza, "
                   "else float)");
  command.Optional("--error-mm E", Number(plan.error_mm, 0, 1e6),
                   "The error to ask for, and to fail above (default: 1)");
  command.Optional("--rate HZ", Whole(plan.rate, 1, 1000),
                   "At most this many frames a second (default: 30 in a plaza, else every tick)");
  command.Optional("--kbits K", Number(arguments.kbits, 0, 1e7),
                   "Each subscriber's kbit/s, or 0 for any (default: 256 in a plaza, else 0)");
  command.Optional("--radius M", Number(arguments.radius, 0.1, 1e5),
                   "How many metres a viewer of the plaza sees (default: 20)");
  command.Rule(
      [&] { return arguments.floats() || (plan.error_mm >= 0.01 && plan.error_mm <= 1000); },
      "--error-mm is from 0.01 to 1000 for compact and recipe streams");
  command.Rule([&] { return !arguments.radius || arguments.plaza(); },
               "--radius is for --scenario plaza");
  command.Rule(
      [&] {
        return !arguments.floats() ||
               !(arguments.kbits || arguments.radius || plan.reconnect_every || plan.most.stale_ms);
      },
      "--kbits, --radius, --reconnect-every and --max-stale-ms need --encoding compact or recipe");
}

void AddFaultFlags(Command& command, LoadPlan& plan) {
  command.Optional("--stall N", Whole(plan.stalled, 1, kMaxSubscribers),
                   "This many subscribers stop reading in the middle of the run");
  command.Optional("--stall-seconds S", Number(plan.stall_seconds, 0.001, kMaxRunSeconds),
                   "For this long");
  command.Optional("--reconnect-every S", Number(plan.reconnect_every, 0.1, kMaxRunSeconds),
                   "All subscribers drop their connections and resume, this often");
  command.Rule([&] { return (plan.stalled > 0) == (plan.stall_seconds > 0); },
               "--stall and --stall-seconds go together");
  command.Rule([&] { return plan.stalled <= plan.subscribers; },
               "--stall cannot be more than --subscribers");
  command.Rule(
      [&] { return std::max(plan.stall_seconds, plan.reconnect_every.value_or(0)) < plan.seconds; },
      "--stall-seconds and --reconnect-every must be less than --seconds");
}

void AddThresholdFlags(Command& command, Thresholds& most) {
  command.Optional("--max-latency-ms MS", Number(most.latency_ms, 0, 1e9),
                   "Fail if the 99th percentile from command to frame is higher");
  command.Optional("--max-bytes-per-pose B", Number(most.bytes_per_pose, 0, 1e9),
                   "Fail if a pose takes more");
  command.Optional("--max-overruns N", Whole(most.overruns, 0, UINT32_MAX),
                   "Fail if more ticks are late");
  command.Optional("--max-missed-percent P", Number(most.missed_percent, 0, 100),
                   "Fail if subscribers miss more of their frames");
  command.Optional("--max-stale-ms MS", Number(most.stale_ms, 0, 1e9),
                   "Fail if an actor in view waits longer for an update");
}

void AddRampFlags(Command& command, LoadOptions& arguments) {
  command.Optional("--ramp WHAT", OneOf(arguments.ramp, {"actors", "subscribers"}),
                   "Find the most actors or subscribers that meet the thresholds");
  command.Optional("--ramp-max N", Whole(arguments.ramp_max, 1, kMaxActors),
                   "The most to try (default: 64 times the first)");
  command.Optional("--ramp-steps N", Whole(arguments.ramp_steps, 0, 20),
                   "How often to bisect after a failure (default: 3)");
  command.Rule(
      [&] { return !arguments.ramp.empty() || !(arguments.ramp_max || arguments.ramp_steps); },
      "--ramp-max and --ramp-steps need --ramp");
  command.Rule([&] { return arguments.ramp.empty() || arguments.ramp_start() > 0; },
               "--ramp subscribers needs at least one to start with");
  command.Rule(
      [&] {
        return !arguments.ramp_max || (arguments.ramp_max >= arguments.ramp_start() &&
                                       arguments.ramp_max <= arguments.ramp_limit());
      },
      "--ramp-max cannot be below the first size, or above 1000 for subscribers, or 3000 for a "
      "shooter's actors");
}

}  // namespace

void AddLoadCommand(Command program) {
  Command command = program.Subcommand(
      "load", "Load-test a daemon, in a world of its own",
      "posectl load --scenario mixer --actors 1000 --subscribers 2 --seconds 10\n"
      "posectl load --scenario shooter\n"
      "posectl load --scenario plaza --actors 5000 --subscribers 200 --seconds 30\n"
      "posectl load --scenario plaza --actors 1000 --subscribers 20 --seconds 5 --ramp actors\n"
      "posectl load --scenario mixer --actors 500 --subscribers 4 --seconds 30 \\\n"
      "    --asset hero.glb --clips Walk,Jog,Sprint --rate 30 --encoding recipe --json");
  LoadOptions& arguments = command.Runs(Load);
  LoadPlan& plan = arguments.plan;
  std::string scenarios;
  for (const std::string_view name : ScenarioNames()) scenarios.append(" ").append(name);
  command.Required("--scenario NAME", ScenarioName(plan),
                   "What the actors do, one of:" + scenarios);
  command.Optional("--actors N", Whole(plan.actors, 1, kMaxActors),
                   "How many actors (required, but 64 by default in a shooter)");
  command.Optional("--subscribers M", Whole(plan.subscribers, 0, kMaxSubscribers),
                   "How many clients stream them (default: 0)");
  command.Optional("--seconds S", Number(plan.seconds, 0.001, kMaxRunSeconds),
                   "How long to measure (required, but 10 by default in a shooter)");
  command.Optional("--warm-up S", Number(plan.warm_up, 0, kMaxRunSeconds),
                   "How long to run before that (default: 0)");
  command.Optional("--asset FILE", Text(plan.asset_file), "The character (default: the mannequin)");
  command.Optional("--scale S", Scale(plan.scale), "Multiply the file's lengths");
  command.Optional("--clips A,B,...", List(Text(plan.clips)),
                   "The clips to play (default: up to three of the asset's)");
  command.Optional("--seed N", Whole(plan.seed, 0, UINT64_MAX),
                   "Chooses phases, weights, parameters, paths and timing (default: 1)");
  command.Switch("--keep", plan.keep, "Leave the world and the asset on the daemon");
  command.Rule([&] { return plan.actors > 0; }, "--actors is required");
  command.Rule([&] { return plan.seconds > 0; }, "--seconds is required");
  command.Rule([&] { return plan.actors <= arguments.actor_limit(); },
               "a shooter has at most 3000 actors, since a tick's commands go in one batch");
  command.Rule([&] { return plan.asset_file || !plan.scale; }, "--scale needs --asset");
  command.Rule([&] { return !plan.keep || arguments.ramp.empty(); },
               "--keep would leave each world of a --ramp to slow the next");
  AddStreamFlags(command, arguments);
  AddFaultFlags(command, plan);
  AddThresholdFlags(command, plan.most);
  AddRampFlags(command, arguments);
}

}  // namespace posed::cli

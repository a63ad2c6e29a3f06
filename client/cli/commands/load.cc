#include "client/cli/commands/commands.h"
#include "client/cli/interrupt.h"
#include "client/cli/load/run.h"
#include "client/cli/load/scenario.h"

namespace posed::cli {
namespace {

constexpr uint32_t kMaxActors = 1'000'000;
constexpr uint32_t kMaxSubscribers = 1000;  // Each has a thread and a socket.
constexpr double kMaxRunSeconds = 86'400;

Status Load(const Context& context, const LoadPlan& plan) {
  CatchInterrupts();
  const LoadReport report = POSED_TRY(RunLoad(context.server, plan));
  if (context.json) {
    Print(ReportJson(plan, report));
  } else {
    PrintReport(plan, report);
  }
  if (Interrupted()) return Fail(ErrorCode::kAborted, "interrupted");
  return Verdict(plan, report);
}

}  // namespace

void AddLoadCommand(Command program) {
  Command command = program.Subcommand(
      "load", "Load-test a daemon, in a world of its own",
      "posectl load --scenario mixer --actors 1000 --subscribers 2 --seconds 10\n"
      "posectl load --scenario graph --actors 1000 --subscribers 2 --seconds 10 --asset hero.yaml\n"
      "posectl load --scenario mixer --actors 500 --subscribers 4 --seconds 30 \\\n"
      "    --asset hero.glb --clips Walk,Jog,Sprint --rate 30 --json");
  LoadPlan& plan = command.Runs(Load);
  std::string scenarios;
  for (const std::string_view name : ScenarioNames()) scenarios.append(" ").append(name);
  command.Required("--scenario NAME", OneOf(plan.scenario, ScenarioNames()),
                   "What the actors do, one of:" + scenarios);
  command.Required("--actors N", Whole(plan.actors, 1, kMaxActors), "How many actors");
  command.Required("--subscribers M", Whole(plan.subscribers, 0, kMaxSubscribers),
                   "How many clients stream them all");
  command.Required("--seconds S", Number(plan.seconds, 0.001, kMaxRunSeconds),
                   "How long to measure");
  command.Optional("--asset FILE", Text(plan.asset_file), "The character (default: the mannequin)");
  command.Optional("--scale S", Scale(plan.scale), "Multiply the file's lengths");
  command.Optional("--clips A,B,...", List(Text(plan.clips)),
                   "The clips to play (default: three of the asset's)");
  command.Optional("--encoding NAME", OneOf(plan.encoding, {"float"}),
                   "How poses are sent, one of: float");
  command.Optional("--error-mm E", Number(plan.error_mm, 0, 1e6),
                   "Fail if a streamed pose is off by more than this");
  command.Optional("--rate HZ", Whole(plan.rate, 1, 1000),
                   "At most this many frames a second (default: every tick)");
  command.Optional("--seed N", Whole(plan.seed, 0, UINT64_MAX),
                   "Chooses phases, weights, parameters and timing (default: 1)");
  command.Switch("--keep", plan.keep, "Leave the world and the asset on the daemon");
  command.Rule([&] { return plan.asset_file || !plan.scale; }, "--scale needs --asset");
  command.Rule([&] { return plan.clips.empty() || plan.scenario == "mixer"; },
               "--clips is for --scenario mixer");
}

}  // namespace posed::cli

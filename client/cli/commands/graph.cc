#include <algorithm>

#include "client/cli/commands/commands.h"
#include "client/cli/local_asset.h"
#include "client/cli/output/asset_view.h"
#include "client/cli/output/graphviz.h"
#include "client/cli/output/message_json.h"
#include "client/cli/remote.h"
#include "engine/core/text.h"

namespace posed::cli {
namespace {

struct GraphOptions {
  std::optional<std::string> file;
  std::string asset;
  std::string world;
  uint64_t actor = 0;
  std::string machine;
};

struct Subject {
  v1::GetAssetResponse asset;
  v1::ActorState state{};  // Empty unless an actor was named.
};

Result<Subject> Fetch(const Context& context, const GraphOptions& arguments) {
  if (arguments.file) {
    return Subject{POSED_TRY(Describe(*arguments.file, POSED_TRY(ImportFile(*arguments.file))))};
  }
  const client::Client client = Connect(context);
  if (arguments.actor == 0) return Subject{POSED_TRY(GetAsset(client, arguments.asset))};
  const v1::GetActorResponse reply = POSED_TRY(GetActor(client, arguments.world, arguments.actor));
  const v1::Actor& actor = reply.actor();
  return Subject{POSED_TRY(GetAsset(client, actor.asset(), actor.asset_version())), reply.state()};
}

Result<const v1::MachineInfo*> ChooseMachine(const Subject& subject, std::string_view name) {
  const auto& machines = subject.asset.graph().machines();
  if (machines.empty()) return NotFound("it has no state machine");
  if (name.empty()) name = subject.state.base().machine().name();
  if (name.empty()) name = subject.asset.graph().base().machine();
  if (name.empty()) name = machines[0].name();
  std::vector<std::string_view> names;
  for (const v1::MachineInfo& machine : machines) names.push_back(machine.name());
  const v1::MachineInfo& machine = machines[static_cast<int>(POSED_TRY(ReadChoice(name, names)))];
  if (machine.omitted()) {
    return OverLimit("machine {} is past the limit of 1 MB on a graph's description", Quoted(name));
  }
  return &machine;
}

// From the lowest slot that runs the machine. Empty if none does.
const v1::MachineState& LiveState(const v1::ActorState& state, const std::string& machine) {
  if (state.base().machine().name() == machine) return state.base().machine();
  for (const v1::LayerState& layer : state.layers()) {
    if (layer.slot().machine().name() == machine) return layer.slot().machine();
  }
  return v1::MachineState::default_instance();
}

Status PrintMachine(const Context& context, const GraphOptions& arguments) {
  const Subject subject = POSED_TRY(Fetch(context, arguments));
  for (const std::string& warning : subject.asset.warnings()) PrintWarning(warning);
  const v1::MachineInfo& machine =
      *POSED_TRY(Within(arguments.file.value_or("asset " + Quoted(subject.asset.asset().name())),
                        ChooseMachine(subject, arguments.machine)));
  const std::string dot = ToGraphviz(machine, LiveState(subject.state, machine.name()));
  if (context.json) {
    Print(Json::Object({{"machine", ToJson(machine)}, {"dot", dot}}));
  } else {
    fmt::print("{}", dot);
  }
  return {};
}

}  // namespace

void AddGraphCommand(Command program) {
  Command command = program.Subcommand("graph", "Print a state machine as Graphviz",
                                       "posectl graph hero.yaml | dot -Tpng -o hero.png\n"
                                       "posectl graph --asset mannequin --machine gestures\n"
                                       "posectl graph --world demo --actor 1");
  GraphOptions& arguments = command.Runs(PrintMachine);
  command.Optional("FILE", Text(arguments.file), "A character file, which needs no daemon");
  command.Optional("--asset NAME", Name(arguments.asset), "One of the daemon's assets");
  command.Optional("--world WORLD", Name(arguments.world), "With --actor");
  command.Optional("--actor ID", ActorNumber(arguments.actor), "An actor, whose state is marked");
  command.Optional("--machine NAME", Name(arguments.machine),
                   "Which machine (default: the base's, or else the first)");
  command.Rule([&] { return arguments.world.empty() == (arguments.actor == 0); },
               "--world and --actor go together");
  command.Rule(
      [&] {
        const bool given[] = {arguments.file.has_value(), !arguments.asset.empty(),
                              arguments.actor != 0};
        return std::ranges::count(given, true) == 1;
      },
      "give one of FILE, --asset and --actor");
}

}  // namespace posed::cli

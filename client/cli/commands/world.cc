#include "client/cli/commands/commands.h"
#include "client/cli/commands/world_recording.h"
#include "client/cli/output/event_text.h"
#include "client/cli/output/message_json.h"
#include "client/cli/output/units.h"
#include "client/cli/output/world_view.h"
#include "client/cli/remote.h"
#include "engine/core/text.h"

namespace posed::cli {
namespace {

struct WorldOptions {
  std::string name;
  uint32_t tick_rate = 0;  // Zero leaves it to the daemon.
  bool stepped = false;
  std::optional<double> history;
  bool ephemeral = false;
  uint32_t ticks = 1;
};

Status Create(const Context& context, const WorldOptions& arguments) {
  v1::CreateWorldRequest request;
  request.set_name(arguments.name);
  request.set_tick_rate(arguments.tick_rate);
  request.set_stepped(arguments.stepped);
  if (arguments.history) request.set_history_seconds(*arguments.history);
  request.set_ephemeral(arguments.ephemeral);
  const v1::World world = POSED_TRY(Answer(Connect(context).CreateWorld(request))).world();
  if (context.json) {
    Print(WorldJson(world));
  } else {
    fmt::print("Created world {}, {} at {} Hz\n", Quoted(world.name()), ModeOf(world),
               world.tick_rate());
  }
  return {};
}

Status ListWorlds(const Context& context, const WorldOptions& /*arguments*/) {
  const v1::ListWorldsResponse reply = POSED_TRY(Answer(Connect(context).ListWorlds()));
  if (context.json) {
    Json worlds = Json::Array();
    for (const v1::World& world : reply.worlds()) worlds.Append(WorldJson(world));
    Print(Json::Object({{"worlds", worlds}}));
    return {};
  }
  PrintWorlds(reply);
  return {};
}

Status Show(const Context& context, const WorldOptions& arguments) {
  const v1::World world = POSED_TRY(GetWorld(Connect(context), arguments.name));
  context.json ? Print(WorldJson(world)) : PrintWorld(world);
  return {};
}

Status Delete(const Context& context, const WorldOptions& arguments) {
  v1::DeleteWorldRequest request;
  request.set_name(arguments.name);
  const auto reply = POSED_TRY(Answer(Connect(context).DeleteWorld(request)));
  if (context.json) {
    Print(Json::Object({{"name", arguments.name}, {"tick", reply.tick()}}));
  } else {
    fmt::print("Deleted world {}, at tick {}\n", Quoted(arguments.name), reply.tick());
  }
  return {};
}

Status Step(const Context& context, const WorldOptions& arguments) {
  const client::Client client = Connect(context);
  v1::StepRequest request;
  request.set_world(arguments.name);
  uint64_t tick = POSED_TRY(GetWorld(client, arguments.name)).tick();
  uint64_t omitted = 0;
  Json events = Json::Array();
  // The daemon stops early when it has gathered many events.
  for (const uint64_t goal = tick + arguments.ticks; tick < goal;) {
    request.set_ticks(static_cast<uint32_t>(goal - tick));
    const v1::StepResponse reply = POSED_TRY(Answer(client.Step(request)));
    if (reply.tick() <= tick) return Invalid("world {} did not advance", Quoted(arguments.name));
    tick = reply.tick();
    omitted += reply.events_omitted();
    for (const v1::Event& event : reply.events()) {
      if (context.json) {
        events.Append(ToJson(event));
      } else {
        fmt::print("{}\n", TickLine(event));
      }
    }
  }
  if (context.json) {
    Print(Json::Object({{"name", arguments.name},
                        {"tick", tick},
                        {"events", events},
                        {"events_omitted", omitted}}));
    return {};
  }
  if (omitted > 0) fmt::print("{} did not fit; `watch` has them all\n", Counted(omitted, "event"));
  fmt::print("Stepped world {}, at tick {}\n", Quoted(arguments.name), tick);
  return {};
}

}  // namespace

void AddWorldCommands(Command program) {
  Command world = program.Subcommand("world", "Create, list, step, save, replay and delete worlds",
                                     "posectl world create arena\nposectl world list --json");

  Command create = world.Subcommand("create", "Create an empty world",
                                    "posectl world create arena\nposectl world create match "
                                    "--tick-rate 64 --stepped --history-seconds 2");
  WorldOptions& created = create.Runs(Create);
  create.Required("NAME", Name(created.name), "Letters, digits, '_', '-' and '.'");
  create.Optional("--tick-rate HZ", Whole(created.tick_rate, 1, 1000),
                  "Ticks a second (default: 60)");
  create.Switch("--stepped", created.stepped, "Advance by `world step`, and not by the clock");
  create.Optional("--history-seconds S", Number(created.history, 0, 60),
                  "How far back queries can reach (default: 1)");
  create.Switch("--ephemeral", created.ephemeral, "Keep it out of the daemon's data folder");

  world.Subcommand("list", "List the worlds").Runs(ListWorlds);

  Command show = world.Subcommand("show", "Describe a world");
  show.Required("NAME", Name(show.Runs(Show).name), "The world");

  Command step = world.Subcommand("step", "Advance a stepped world, and print its events",
                                  "posectl world step match --ticks 30");
  WorldOptions& stepped = step.Runs(Step);
  step.Required("NAME", Name(stepped.name), "The world");
  step.Optional("--ticks N", Whole(stepped.ticks, 1, UINT32_MAX), "How many (default: 1)");

  AddWorldRecordingCommands(world);

  Command remove = world.Subcommand("delete", "Delete a world and its actors");
  remove.Required("NAME", Name(remove.Runs(Delete).name), "The world");
}

}  // namespace posed::cli

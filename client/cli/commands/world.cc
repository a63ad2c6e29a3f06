#include "client/cli/commands/commands.h"
#include "client/cli/output/json.h"
#include "client/cli/output/table.h"
#include "client/cli/output/units.h"
#include "client/cli/remote.h"
#include "engine/core/text.h"

namespace posed::cli {
namespace {

struct Arguments {
  std::string name;
  uint32_t tick_rate = 0;  // Zero leaves it to the daemon.
  bool stepped = false;
  uint32_t ticks = 1;
};

Json WorldJson(const v1::World& world) {
  return Json::Object({{"name", world.name()},
                       {"tick", world.tick()},
                       {"actors", world.actor_count()},
                       {"owner", world.owner()},
                       {"tick_rate", world.tick_rate()},
                       {"stepped", world.stepped()},
                       {"tick_overruns", world.tick_overruns()},
                       {"tick_ms", world.tick_seconds() * 1000}});
}

Status Create(const Context& context, const Arguments& arguments) {
  v1::CreateWorldRequest request;
  request.set_name(arguments.name);
  request.set_tick_rate(arguments.tick_rate);
  request.set_stepped(arguments.stepped);
  const v1::World world =
      POSED_TRY(Answer(client::Client(context.server).CreateWorld(request))).world();
  if (context.json) {
    Print(WorldJson(world));
  } else {
    fmt::print("Created world {}, {} at {} Hz\n", Quoted(world.name()),
               world.stepped() ? "stepped" : "clocked", world.tick_rate());
  }
  return {};
}

Status ListWorlds(const Context& context, const Arguments& /*arguments*/) {
  const v1::ListWorldsResponse reply =
      POSED_TRY(Answer(client::Client(context.server).ListWorlds()));
  if (context.json) {
    Json worlds = Json::Array();
    for (const v1::World& world : reply.worlds()) worlds.Append(WorldJson(world));
    Print(Json::Object({{"worlds", worlds}}));
    return {};
  }
  Table table{"NAME", ">TICK", ">ACTORS", ">RATE", "MODE", ">TICK TIME", ">OVERRUNS", "OWNER"};
  for (const v1::World& world : reply.worlds()) {
    table.Add({world.name(), std::to_string(world.tick()), std::to_string(world.actor_count()),
               fmt::format("{} Hz", world.tick_rate()), world.stepped() ? "stepped" : "clocked",
               Fixed(world.tick_seconds() * 1000, 3) + " ms", std::to_string(world.tick_overruns()),
               world.owner()});
  }
  Print(table);
  return {};
}

void PrintTick(const Context& context, std::string_view verb, const std::string& name,
               uint64_t tick) {
  if (context.json) {
    Print(Json::Object({{"name", name}, {"tick", tick}}));
  } else {
    fmt::print("{} world {}, at tick {}\n", verb, Quoted(name), tick);
  }
}

Status Delete(const Context& context, const Arguments& arguments) {
  v1::DeleteWorldRequest request;
  request.set_name(arguments.name);
  const auto reply = POSED_TRY(Answer(client::Client(context.server).DeleteWorld(request)));
  PrintTick(context, "Deleted", arguments.name, reply.tick());
  return {};
}

Status Step(const Context& context, const Arguments& arguments) {
  v1::StepRequest request;
  request.set_world(arguments.name);
  request.set_ticks(arguments.ticks);
  const auto reply = POSED_TRY(Answer(client::Client(context.server).Step(request)));
  PrintTick(context, "Stepped", arguments.name, reply.tick());
  return {};
}

}  // namespace

void AddWorldCommands(Command program) {
  Command world = program.Subcommand("world", "Create, list, step and delete worlds",
                                     "posectl world create arena\nposectl world list --json");

  Command create = world.Subcommand(
      "create", "Create an empty world",
      "posectl world create arena\nposectl world create replay --tick-rate 30 --stepped");
  Arguments& created = create.Runs(Create);
  create.Required("NAME", Name(created.name), "Letters, digits, '_', '-' and '.'");
  create.Optional("--tick-rate HZ", Whole(created.tick_rate, 1, 1000),
                  "Ticks a second (default: 60)");
  create.Switch("--stepped", created.stepped, "Advance by `world step`, and not by the clock");

  world.Subcommand("list", "List the worlds").Runs(ListWorlds);

  Command step =
      world.Subcommand("step", "Advance a stepped world", "posectl world step replay --ticks 30");
  Arguments& stepped = step.Runs(Step);
  step.Required("NAME", Name(stepped.name), "The world");
  step.Optional("--ticks N", Whole(stepped.ticks, 1, UINT32_MAX), "How many (default: 1)");

  Command remove = world.Subcommand("delete", "Delete a world and its actors");
  remove.Required("NAME", Name(remove.Runs(Delete).name), "The world");
}

}  // namespace posed::cli

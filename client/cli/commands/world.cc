#include "client/cli/commands/commands.h"
#include "client/cli/output/event_text.h"
#include "client/cli/output/message_json.h"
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

Status Delete(const Context& context, const Arguments& arguments) {
  v1::DeleteWorldRequest request;
  request.set_name(arguments.name);
  const auto reply = POSED_TRY(Answer(client::Client(context.server).DeleteWorld(request)));
  if (context.json) {
    Print(Json::Object({{"name", arguments.name}, {"tick", reply.tick()}}));
  } else {
    fmt::print("Deleted world {}, at tick {}\n", Quoted(arguments.name), reply.tick());
  }
  return {};
}

Status Step(const Context& context, const Arguments& arguments) {
  const client::Client client(context.server);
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

  Command step = world.Subcommand("step", "Advance a stepped world, and print its events",
                                  "posectl world step replay --ticks 30");
  Arguments& stepped = step.Runs(Step);
  step.Required("NAME", Name(stepped.name), "The world");
  step.Optional("--ticks N", Whole(stepped.ticks, 1, UINT32_MAX), "How many (default: 1)");

  Command remove = world.Subcommand("delete", "Delete a world and its actors");
  remove.Required("NAME", Name(remove.Runs(Delete).name), "The world");
}

}  // namespace posed::cli

#include "client/cli/output/world_view.h"

#include <fmt/core.h>

#include "client/cli/output/message_json.h"
#include "client/cli/output/table.h"
#include "client/cli/output/units.h"
#include "engine/core/text.h"

namespace posed::cli {
namespace {

std::string StoredText(const v1::World& world) {
  if (!world.storage_error().empty()) return "failing";
  return world.stored() ? "yes" : "no";
}

}  // namespace

Json WorldJson(const v1::World& world) {
  return Json::Object(
      {{"name", world.name()},
       {"tick", world.tick()},
       {"actor_count", world.actor_count()},
       {"owner", world.owner()},
       {"epoch", world.epoch()},
       {"tick_rate", world.tick_rate()},
       {"stepped", world.stepped()},
       {"tick_overruns", world.tick_overruns()},
       {"tick_work_seconds", world.tick_work_seconds()},
       {"history_seconds", world.history_seconds()},
       {"oldest_tick", world.oldest_tick()},
       {"stored", world.stored()},
       {"storage_error", world.storage_error()},
       {"replay", world.has_replay() ? std::optional(ToJson(world.replay())) : std::nullopt}});
}

std::string ModeOf(const v1::World& world) {
  if (world.has_replay()) return "replay";
  return world.stepped() ? "stepped" : "clocked";
}

std::string ReplayText(const v1::World& world) {
  const v1::ReplayState& replay = world.replay();
  return fmt::format(
      "{} at tick {} of {} to {}, at speed {:g}{}", replay.paused() ? "paused" : "playing",
      world.tick(), replay.first_tick(), replay.last_tick(), replay.speed(),
      replay.error().empty() ? "" : "; it cannot go on: " + Printable(replay.error()));
}

void PrintWorld(const v1::World& world) {
  fmt::print("World    {}, on {}\n", Quoted(world.name()), Printable(world.owner()));
  fmt::print("Mode     {} at {} Hz\n", ModeOf(world), world.tick_rate());
  fmt::print("Tick     {}, {} ms each, {}\n", world.tick(),
             Fixed(world.tick_work_seconds() * 1000, 3), Counted(world.tick_overruns(), "overrun"));
  fmt::print("Actors   {}\n", world.actor_count());
  fmt::print("History  {:g} s, from tick {}\n", world.history_seconds(), world.oldest_tick());
  fmt::print("Stored   {}{}\n", StoredText(world),
             world.storage_error().empty() ? "" : ": " + Printable(world.storage_error()));
  if (world.has_replay()) fmt::print("Replay   {}\n", ReplayText(world));
}

void PrintWorlds(const v1::ListWorldsResponse& list) {
  Table table{"NAME",       ">TICK",     ">ACTORS", ">RATE", "MODE",
              ">TICK TIME", ">OVERRUNS", "STORED",  "OWNER"};
  std::string notes;
  for (const v1::World& world : list.worlds()) {
    if (world.owner().empty()) {
      notes += fmt::format("{} has no daemon at present\n", Quoted(world.name()));
      continue;
    }
    table.Add({world.name(), std::to_string(world.tick()), std::to_string(world.actor_count()),
               fmt::format("{} Hz", world.tick_rate()), ModeOf(world),
               Fixed(world.tick_work_seconds() * 1000, 3) + " ms",
               std::to_string(world.tick_overruns()), StoredText(world), world.owner()});
    if (!world.storage_error().empty()) {
      notes += fmt::format("{} stands still: {}\n", Quoted(world.name()),
                           Printable(world.storage_error()));
    }
    if (world.has_replay()) {
      notes += fmt::format("{} is {}\n", Quoted(world.name()), ReplayText(world));
    }
  }
  Print(table);
  if (!notes.empty()) fmt::print("\n{}", notes);
}

}  // namespace posed::cli

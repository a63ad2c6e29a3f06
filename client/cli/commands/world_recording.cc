#include "client/cli/commands/world_recording.h"

#include "client/cli/output/asset_view.h"
#include "client/cli/output/units.h"
#include "client/cli/output/world_view.h"
#include "client/cli/remote.h"
#include "engine/core/text.h"

namespace posed::cli {
namespace {

struct WorldRecordingOptions {
  std::string name;
  std::string file;
  std::optional<uint64_t> tick;
  std::optional<double> speed;
  bool replace = false;
  bool stepped = false;
  bool clocked = false;
  bool ephemeral = false;
  bool pause = false;
  bool resume = false;
};

Reader Speed(std::optional<double>& out) { return Number(out, 0.01, 100); }

Status ShowSaved(const Context& context, const WorldRecordingOptions& arguments,
                 std::string_view what, client::Result<uint64_t> saved) {
  const uint64_t tick = POSED_TRY(Answer(std::move(saved)));
  const uint64_t bytes = std::filesystem::file_size(arguments.file);
  if (context.json) {
    Print(Json::Object(
        {{"name", arguments.name}, {"file", arguments.file}, {"tick", tick}, {"bytes", bytes}}));
  } else {
    fmt::print("Wrote {} ({}): world {} {} tick {}\n", Printable(arguments.file), Bytes(bytes),
               Quoted(arguments.name), what, tick);
  }
  return {};
}

Status SaveSnapshot(const Context& context, const WorldRecordingOptions& arguments) {
  return ShowSaved(context, arguments, "at",
                   Connect(context).SaveSnapshot(arguments.name, arguments.file));
}

Status SaveRecording(const Context& context, const WorldRecordingOptions& arguments) {
  return ShowSaved(context, arguments, "up to",
                   Connect(context).SaveRecording(arguments.name, arguments.file));
}

Result<v1::World> Upload(const client::Client& client, const WorldRecordingOptions& arguments,
                         v1::RestoreOptions options) {
  options.set_name(arguments.name);
  options.set_replace(arguments.replace);
  if (arguments.tick) options.set_tick(*arguments.tick);
  const auto reply = POSED_TRY(Answer(client.RestoreWorld(options, arguments.file)));
  for (const std::string& warning : reply.warnings()) PrintWarning(warning);
  return reply.world();
}

Status Restore(const Context& context, const WorldRecordingOptions& arguments) {
  v1::RestoreOptions options;
  options.set_ephemeral(arguments.ephemeral);
  if (arguments.stepped || arguments.clocked) options.set_stepped(arguments.stepped);
  const v1::World world = POSED_TRY(Upload(Connect(context), arguments, options));
  if (context.json) {
    Print(WorldJson(world));
  } else {
    fmt::print("Restored world {} with {}, at tick {}, {} at {} Hz\n", Quoted(world.name()),
               Counted(world.actor_count(), "actor"), world.tick(), ModeOf(world),
               world.tick_rate());
  }
  return {};
}

void ShowReplay(const Context& context, const v1::World& world) {
  if (context.json) {
    Print(WorldJson(world));
  } else {
    fmt::print("World {} is {}\n", Quoted(world.name()), ReplayText(world));
  }
}

Status Replay(const Context& context, const WorldRecordingOptions& arguments) {
  const client::Client client = Connect(context);
  v1::RestoreOptions options;
  options.set_replay(true);
  // So that no tick goes by at the wrong speed.
  options.set_paused(arguments.pause || arguments.speed);
  v1::World world = POSED_TRY(Upload(client, arguments, options));
  if (arguments.speed) {
    v1::ControlReplayRequest request;
    request.set_world(arguments.name);
    request.set_speed(*arguments.speed);
    request.set_paused(arguments.pause);
    world = POSED_TRY(Answer(client.ControlReplay(request))).world();
  }
  ShowReplay(context, world);
  return {};
}

Status Control(const Context& context, const WorldRecordingOptions& arguments) {
  v1::ControlReplayRequest request;
  request.set_world(arguments.name);
  if (arguments.pause || arguments.resume) request.set_paused(arguments.pause);
  if (arguments.speed) request.set_speed(*arguments.speed);
  if (arguments.tick) request.set_seek(*arguments.tick);
  ShowReplay(context, POSED_TRY(Answer(Connect(context).ControlReplay(request))).world());
  return {};
}

void AddSaving(Command command, Status (*run)(const Context&, const WorldRecordingOptions&)) {
  WorldRecordingOptions& arguments = command.Runs(run);
  command.Required("NAME", Name(arguments.name), "The world");
  command.Required("FILE", Text(arguments.file), "What to write");
}

WorldRecordingOptions& AddOpening(Command& command,
                                  Status (*run)(const Context&, const WorldRecordingOptions&),
                                  const std::string& tick_help) {
  WorldRecordingOptions& arguments = command.Runs(run);
  command.Required("NAME", Name(arguments.name), "The new world");
  command.Required("FILE", Text(arguments.file), "A snapshot or a recording");
  command.Optional("--tick N", Whole(arguments.tick, 0, UINT64_MAX), tick_help);
  command.Switch("--replace", arguments.replace, "Delete a world of that name, with its recording");
  return arguments;
}

}  // namespace

void AddWorldRecordingCommands(Command world) {
  AddSaving(world.Subcommand("snapshot", "Save a world as it stands, with everything in it",
                             "posectl world snapshot arena round3.posed"),
            SaveSnapshot);
  AddSaving(world.Subcommand("recording", "Save as much of a stored world's past as is kept",
                             "posectl world recording arena match.posed"),
            SaveRecording);

  Command restore =
      world.Subcommand("restore", "Make a world of a snapshot or a recording",
                       "posectl world restore arena round3.posed --replace\n"
                       "posectl world restore dispute match.posed --tick 5120 --stepped");
  WorldRecordingOptions& restored =
      AddOpening(restore, Restore, "Where it starts (default: the last tick)");
  restore.Switch("--stepped", restored.stepped, "Advance by `world step` (default: as recorded)");
  restore.Switch("--clocked", restored.clocked, "Advance by the clock");
  restore.Switch("--ephemeral", restored.ephemeral, "Keep it out of the daemon's data folder");
  restore.Rule([&] { return !(restored.stepped && restored.clocked); },
               "give --stepped or --clocked, and not both");

  Command replay = world.Subcommand("replay", "Serve a recording as a world",
                                    "posectl world replay review match.posed --speed 0.25");
  WorldRecordingOptions& replayed =
      AddOpening(replay, Replay, "Where it starts (default: the first tick)");
  replay.Switch("--paused", replayed.pause, "Wait for `world control --resume`");
  replay.Optional("--speed X", Speed(replayed.speed), "Times the recorded pace (default: 1)");

  Command control = world.Subcommand("control", "Pause, resume, pace or seek a replay",
                                     "posectl world control review --pause --seek 5120\n"
                                     "posectl world control review --resume --speed 0.1");
  WorldRecordingOptions& controlled = control.Runs(Control);
  control.Required("NAME", Name(controlled.name), "The world");
  control.Switch("--pause", controlled.pause, "Stand still");
  control.Switch("--resume", controlled.resume, "Play on");
  control.Optional("--speed X", Speed(controlled.speed), "Times the recorded pace");
  control.Optional("--seek TICK", Whole(controlled.tick, 0, UINT64_MAX), "Go to that tick");
  control.Rule([&] { return !(controlled.pause && controlled.resume); },
               "give --pause or --resume, and not both");
  control.Rule(
      [&] { return controlled.pause || controlled.resume || controlled.speed || controlled.tick; },
      "give --pause, --resume, --speed or --seek");
}

}  // namespace posed::cli

// The commands that drive an actor's graph, and `do`, which reaches every other.

#include "client/cli/commands/actor_arguments.h"
#include "client/cli/commands/commands.h"
#include "client/cli/remote.h"
#include "client/cli/script/script.h"
#include "engine/core/text.h"
#include "engine/core/time.h"

namespace posed::cli {
namespace {

struct StackOptions : ActorArguments {
  std::string name;  // Of a trigger, a state, an entry point or a clip.
  std::vector<v1::SetParameter> settings;
  std::string machine;
  std::string layer;
  std::optional<double> fade;
  std::optional<double> fade_out;
  std::optional<double> start;
  std::optional<double> speed;
  std::string text;
};

// The daemon knows the parameter's type and range, so the value goes by its form.
Result<v1::SetParameter> ReadSetting(std::string_view text) {
  constexpr double kMost = 1e18;
  const size_t equals = text.rfind('=');
  if (equals == std::string_view::npos) return Invalid("{} is not NAME=VALUE", Quoted(text));
  v1::SetParameter setting;
  setting.set_name(ToUtf8(text.substr(0, equals)));
  const std::string_view value = text.substr(equals + 1);
  if (value == "true" || value == "false") {
    setting.set_flag(value == "true");
  } else if (const Result<double> number = ReadNumber(value, -kMost, kMost)) {
    setting.set_number(*number);
  } else {
    return Invalid("{} is not a number, true or false", Quoted(value));
  }
  return setting;
}

Status SetParameters(const Context& context, const StackOptions& arguments) {
  client::Batch batch;
  for (const v1::SetParameter& setting : arguments.settings) {
    v1::Command& command = *batch.message().add_commands();
    command.set_actor(arguments.actor);
    *command.mutable_set_parameter() = setting;
  }
  return Send(context, arguments, std::move(batch), "Set the parameters of");
}

Status Trigger(const Context& context, const StackOptions& arguments) {
  client::Batch batch;
  batch.Trigger(arguments.actor, arguments.name);
  return Send(context, arguments, std::move(batch), "Fired " + Quoted(arguments.name) + " on");
}

// `Add` is Batch::PlayState or Batch::Enter.
template <auto Add>
Status GoTo(const Context& context, const StackOptions& arguments) {
  client::Batch batch;
  auto& command = (batch.*Add)(arguments.actor, arguments.name);
  command.set_machine(arguments.machine);
  if (arguments.fade) command.set_fade(*arguments.fade);
  return Send(context, arguments, std::move(batch), "Playing " + Quoted(arguments.name) + " on");
}

Status PlayOneShot(const Context& context, const StackOptions& arguments) {
  client::Batch batch;
  v1::PlayOneShot& shot = batch.PlayOneShot(arguments.actor, arguments.name);
  shot.set_layer(arguments.layer);
  if (arguments.start) shot.set_start_time(*arguments.start);
  if (arguments.speed) shot.set_speed(*arguments.speed);
  if (arguments.fade) shot.set_fade_in(*arguments.fade);
  if (arguments.fade_out) shot.set_fade_out(*arguments.fade_out);
  return Send(context, arguments, std::move(batch),
              "Playing " + Quoted(arguments.name) + " once on");
}

Status Do(const Context& context, const StackOptions& arguments) {
  Script::Item item = POSED_TRY(ParseCommand(arguments.text));
  item.actor = arguments.actor;
  client::Batch batch;
  v1::Command& command = *batch.message().add_commands();
  command = POSED_TRY(MakeCommand(item, {}));
  if (command.has_set_field()) {
    const client::Client client = Connect(context);
    const v1::Actor actor = POSED_TRY(GetActor(client, arguments.world, arguments.actor)).actor();
    const auto skeleton = POSED_TRY(GetSkeleton(client, actor));
    POSED_TRY(CompleteSetField(item, *skeleton, *command.mutable_set_field()));
  }
  return Send(context, arguments, std::move(batch), "Sent " + item.action->name() + " to");
}

Reader Fade(std::optional<double>& out) { return Number(out, 0, kMaxSeconds); }

void AddSetParameter(Command program) {
  Command command = program.Subcommand("set-parameter", "Set parameters of an actor's graph",
                                       "posectl set-parameter demo 1 velocity_z=3.8 aim_yaw=-30");
  StackOptions& arguments = RunsOnActor(command, SetParameters);
  command.Required(
      "NAME=VALUE...",
      [&arguments](std::string_view text) -> Status {
        arguments.settings.push_back(POSED_TRY(ReadSetting(text)));
        return {};
      },
      "The value is a number, true or false");
}

void AddMachineFlags(Command& command, StackOptions& arguments) {
  command.Optional("--machine NAME", Name(arguments.machine), "Its machine (default: the base's)");
  command.Optional("--fade SECONDS", Fade(arguments.fade), "The fade to it (default: 0.15)");
}

void AddPlayState(Command program) {
  Command command =
      program.Subcommand("play-state", "Play a state: as the base if it loops, or else once",
                         "posectl play-state demo 1 attack");
  StackOptions& arguments = RunsOnActor(command, GoTo<&client::Batch::PlayState>);
  command.Required("STATE", Name(arguments.name), "Its path, such as air/fall");
  AddMachineFlags(command, arguments);
}

void AddEnter(Command program) {
  Command command = program.Subcommand("enter", "Play the state that an entry point leads to",
                                       "posectl enter arena 1 knocked_up --fade 0.05");
  StackOptions& arguments = RunsOnActor(command, GoTo<&client::Batch::Enter>);
  command.Required("ENTRY", Name(arguments.name), "The entry point");
  AddMachineFlags(command, arguments);
}

void AddOneShot(Command program) {
  Command command = program.Subcommand(
      "one-shot", "Play a clip once, over the base or in a layer",
      "posectl one-shot demo 1 jump\nposectl one-shot arena 1 Reload --layer arms --speed 1.5");
  StackOptions& arguments = RunsOnActor(command, PlayOneShot);
  command.Required("CLIP", Name(arguments.name), "One of those that `asset show` lists");
  command.Optional("--layer NAME", Name(arguments.layer), "Play it there, and not over the base");
  command.Optional("--start SECONDS", Number(arguments.start, 0, kMaxSeconds),
                   "Where in the clip to start");
  command.Optional("--speed S", Number(arguments.speed, -Speed::kMax, Speed::kMax),
                   "Negative plays backwards (default: 1)");
  command.Optional("--fade-in SECONDS", Fade(arguments.fade), "At its start (default: 0.15)");
  command.Optional("--fade-out SECONDS", Fade(arguments.fade_out), "After its end (default: 0.15)");
}

}  // namespace

void AddStackCommands(Command program) {
  AddSetParameter(program);
  Command trigger = program.Subcommand("trigger", "Fire a trigger of an actor's graph",
                                       "posectl trigger demo 1 jump");
  trigger.Required("NAME", Name(RunsOnActor(trigger, Trigger).name), "The trigger");
  AddPlayState(program);
  AddEnter(program);
  AddOneShot(program);

  Command any = program.Subcommand(
      "do", "Give an actor any command, written as in a script",
      "posectl do demo 1 'set_ik: {name: foot_l, target: [0.1, 0.3, 0.2]}'\n"
      "posectl do demo 1 'set_layer_weight: {layer: aim, weight: 0.5, fade: 1}'\n"
      "posectl do demo 1 stop_one_shot");
  any.Required("COMMAND", Text(RunsOnActor(any, Do).text), "YAML, as docs/scripts.md describes");
}

}  // namespace posed::cli

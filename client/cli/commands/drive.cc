// The commands that tell one actor something.

#include "client/cli/commands/actor_arguments.h"
#include "client/cli/commands/commands.h"
#include "client/cli/fields.h"
#include "client/cli/output/asset_view.h"
#include "client/cli/remote.h"
#include "engine/core/math.h"
#include "engine/core/text.h"
#include "engine/core/time.h"
#include "engine/core/trig.h"

namespace posed::cli {
namespace {

struct DriveOptions : ActorArguments {
  std::string asset;
  bool bare = false;
  std::string field;
  std::string value;
  v1::RootMotionMode root_motion = v1::ROOT_MOTION_MODE_UNSPECIFIED;

  std::vector<double> at;
  std::optional<double> yaw;  // Degrees.
  std::optional<float> scale;
  bool teleport = false;
  std::vector<std::string> tags;

  std::optional<std::string> clip;
  std::optional<uint32_t> handle;
  double fade = 0;
  std::optional<double> speed;
  std::optional<double> start;
  std::optional<float> weight;
  v1::Loop loop = v1::LOOP_UNSPECIFIED;
  bool mix = false;
};

void SetPlacement(v1::Placement& placement, const DriveOptions& arguments) {
  if (!arguments.at.empty()) {
    v1::Vec3& position = *placement.mutable_position();
    position.set_x(arguments.at[0]);
    position.set_y(arguments.at[1]);
    position.set_z(arguments.at[2]);
  }
  if (arguments.yaw) {
    const Quat turn = AxisAngle(kAxisY, Radians(*arguments.yaw));
    placement.mutable_rotation()->set_y(turn.y);
    placement.mutable_rotation()->set_w(turn.w);
  }
  if (arguments.scale) placement.set_scale(*arguments.scale);
}

Status Spawn(const Context& context, const DriveOptions& arguments) {
  client::Batch batch;
  v1::Spawn& spawn = batch.Spawn(arguments.actor, arguments.asset);
  SetPlacement(*spawn.mutable_placement(), arguments);
  spawn.set_root_motion(arguments.root_motion);
  spawn.set_bare(arguments.bare);
  for (const std::string& tag : arguments.tags) spawn.add_tags(ToUtf8(tag));
  if (arguments.clip) batch.SwitchTo(arguments.actor, ToUtf8(*arguments.clip));
  return Send(context, arguments, std::move(batch), "Spawned");
}

Status Despawn(const Context& context, const DriveOptions& arguments) {
  client::Batch batch;
  batch.Despawn(arguments.actor);
  return Send(context, arguments, std::move(batch), "Despawned");
}

Status Place(const Context& context, const DriveOptions& arguments) {
  client::Batch batch;
  SetPlacement(arguments.teleport ? batch.Teleport(arguments.actor) : batch.Place(arguments.actor),
               arguments);
  return Send(context, arguments, std::move(batch), "Placed");
}

Status SetRootMotion(const Context& context, const DriveOptions& arguments) {
  client::Batch batch;
  batch.SetRootMotion(arguments.actor, arguments.root_motion);
  return Send(context, arguments, std::move(batch), "Set the root motion of");
}

Result<v1::Value> ReadValue(ValueType type, std::string_view text) {
  if (type == ValueType::kString) return ParseValue(type, {&text, 1});
  std::vector<std::string_view> words;
  POSED_TRY(List(Text(words))(text));
  return ParseValue(type, words);
}

Status SetField(const Context& context, const DriveOptions& arguments) {
  const client::Client client = Connect(context);
  const auto skeleton = POSED_TRY(
      GetSkeleton(client, POSED_TRY(GetActor(client, arguments.world, arguments.actor)).actor()));
  const Field& field = skeleton->fields()[POSED_TRY(FindField(*skeleton, arguments.field))];
  const std::string label = Quoted(arguments.field);
  client::Batch batch;
  batch.SetField(arguments.actor, std::string(skeleton->node_path(field.node)), field.component,
                 field.name) = POSED_TRY(Within(label, ReadValue(field.type(), arguments.value)));
  return Send(context, arguments, std::move(batch), "Set " + label + " of");
}

Status ApplyClip(const Context& context, const DriveOptions& arguments) {
  const std::string clip = ToUtf8(*arguments.clip);
  client::Batch batch;
  batch.ApplyClip(arguments.actor, clip, arguments.start.value_or(0));
  return Send(context, arguments, std::move(batch), "Applied " + Quoted(clip) + " to");
}

Status Play(const Context& context, const DriveOptions& arguments) {
  const auto set_timing = [&](auto& command) {
    command.set_loop(arguments.loop);
    if (arguments.speed) command.set_speed(*arguments.speed);
    if (arguments.start) command.set_start_time(*arguments.start);
  };
  const std::string clip = ToUtf8(*arguments.clip);
  client::Batch batch;
  if (arguments.mix) {
    v1::Play& play = batch.Play(arguments.actor, clip, arguments.fade);
    if (arguments.weight) play.set_weight(*arguments.weight);
    set_timing(play);
  } else {
    set_timing(batch.SwitchTo(arguments.actor, clip, arguments.fade));
  }
  return Send(context, arguments, std::move(batch), "Playing " + Quoted(clip) + " on");
}

Result<client::Batch> StopEverything(const v1::ActorState& state, const DriveOptions& arguments) {
  if (arguments.fade > 0 && state.base().playing()) {
    return Invalid(
        "the base of actor {} cannot fade to nothing; leave out --fade to stop everything at once, "
        "name a CLIP that plays over the base, or fade to another clip with `posectl play`",
        arguments.actor);
  }
  client::Batch batch;
  batch.StopOneShot(arguments.actor).set_fade(arguments.fade);
  for (const v1::LayerState& layer : state.layers()) {
    batch.StopLayer(arguments.actor, layer.name()).set_fade(arguments.fade);
  }
  if (arguments.fade == 0) {
    batch.ResetMixer(arguments.actor);
    return batch;
  }
  for (const v1::Playback& playback : state.mixer().playbacks()) {
    batch.Stop(arguments.actor, playback.handle(), arguments.fade);
  }
  return batch;
}

Result<client::Batch> StopNamedClip(const v1::ActorState& state, const DriveOptions& arguments) {
  const std::string clip = ToUtf8(*arguments.clip);
  std::vector<std::string_view> playing;
  const auto plays = [&](const v1::Slot& slot) {
    bool found = false;
    for (const v1::ClipState& each : slot.clips()) {
      if (each.leaving() && slot.playing()) continue;  // The slot has moved on to something else.
      playing.push_back(each.clip());
      if (each.clip() == clip) found = true;
    }
    return found;
  };

  client::Batch batch;
  for (const v1::Playback& playback : state.mixer().playbacks()) {
    playing.push_back(playback.clip());
    if (playback.clip() == clip) batch.Stop(arguments.actor, playback.handle(), arguments.fade);
  }
  if (plays(state.one_shot())) batch.StopOneShot(arguments.actor).set_fade(arguments.fade);
  for (const v1::LayerState& layer : state.layers()) {
    if (plays(layer.slot()))
      batch.StopLayer(arguments.actor, layer.name()).set_fade(arguments.fade);
  }
  if (state.base().playing() && plays(state.base())) {
    const std::string complaint = fmt::format(
        "the base of actor {} plays {}, and cannot stop one clip; replace it with `posectl play` "
        "or `posectl play-state`, or leave out CLIP and --fade to stop everything",
        arguments.actor, Quoted(clip));
    if (batch.size() == 0) return Invalid("{}", complaint);
    PrintWarning(complaint);
  }
  if (batch.size() == 0) {
    return NotFound("actor {} is not playing {}{}", arguments.actor, Quoted(clip),
                    Suggestion(clip, playing));
  }
  return batch;
}

Status Stop(const Context& context, const DriveOptions& arguments) {
  if (arguments.handle) {
    client::Batch batch;
    batch.Stop(arguments.actor, *arguments.handle, arguments.fade);
    return Send(context, arguments, std::move(batch), "Stopped a playback of");
  }
  const v1::GetActorResponse actor =
      POSED_TRY(GetActor(Connect(context), arguments.world, arguments.actor));
  client::Batch batch = POSED_TRY(arguments.clip ? StopNamedClip(actor.state(), arguments)
                                                 : StopEverything(actor.state(), arguments));
  return Send(context, arguments, std::move(batch),
              arguments.clip ? "Stopped " + Quoted(*arguments.clip) + " on" : "Stopped");
}

void AddPlacementFlags(Command& command, DriveOptions& arguments) {
  command.Optional("--at X,Y,Z", List(Number(arguments.at, -1e9, 1e9)), "Position, in metres");
  command.Optional("--yaw DEGREES", Number(arguments.yaw, -3600, 3600),
                   "Heading: 0 faces +Z, and 90 faces +X");
  command.Optional("--scale S", Scale(arguments.scale), "Size, where 1 is the asset's own");
  command.Rule([&] { return arguments.at.empty() || arguments.at.size() == 3; },
               "--at takes three numbers, as in 1,0,-2.5");
}

void AddFadeFlag(Command& command, DriveOptions& arguments) {
  command.Optional("--fade SECONDS", Number(arguments.fade, 0, kMaxSeconds),
                   "How long the change takes (default: 0)");
}

Reader RootMotionMode(DriveOptions& arguments) {
  return Choice(arguments.root_motion, {{"off", v1::ROOT_MOTION_MODE_OFF},
                                        {"reported", v1::ROOT_MOTION_MODE_REPORTED},
                                        {"applied", v1::ROOT_MOTION_MODE_APPLIED}});
}

void AddSpawn(Command program) {
  Command command = program.Subcommand("spawn", "Add an actor to a world",
                                       "posectl spawn demo 1000 mannequin --at 2,0,-1 --play walk");
  DriveOptions& arguments = RunsOnActor(command, Spawn);
  command.Required("ASSET", Name(arguments.asset), "The asset that gives its skeleton and clips");
  AddPlacementFlags(command, arguments);
  command.Optional("--play CLIP", Text(arguments.clip), "Start this clip");
  command.Optional("--tags A,B,...", List(Text(arguments.tags)), "For subscribers to choose it by");
  command.Switch("--bare", arguments.bare, "Do not start what its graph gives it to play");
  command.Optional("--root-motion MODE", RootMotionMode(arguments),
                   "off, reported or applied (default: off)");
}

void AddPlace(Command program) {
  Command command = program.Subcommand("place", "Move, turn or scale an actor",
                                       "posectl place demo 1 --at 0,0,5 --yaw 180");
  DriveOptions& arguments = RunsOnActor(command, Place);
  AddPlacementFlags(command, arguments);
  command.Switch("--teleport", arguments.teleport, "Subscribers show a jump, however short it is");
  command.Rule([&] { return !arguments.at.empty() || arguments.yaw || arguments.scale; },
               "give --at, --yaw or --scale");
}

void AddPlay(Command program) {
  Command command = program.Subcommand("play", "Switch an actor to a clip, or mix one in",
                                       "posectl play demo 1 run --fade 0.3\nposectl play demo 1 "
                                       "wave --mix --weight 0.5 --loop once");
  DriveOptions& arguments = RunsOnActor(command, Play);
  command.Required("CLIP", Text(arguments.clip), "One of those that `asset show` lists");
  AddFadeFlag(command, arguments);
  command.Optional("--speed S", Number(arguments.speed, -Speed::kMax, Speed::kMax),
                   "Negative plays backwards (default: 1)");
  command.Optional("--loop MODE",
                   Choice(arguments.loop, {{"once", v1::LOOP_ONCE},
                                           {"repeat", v1::LOOP_REPEAT},
                                           {"ping_pong", v1::LOOP_PING_PONG}}),
                   "once, repeat or ping_pong (default: the mixer's, at first repeat)");
  command.Optional("--start SECONDS", Number(arguments.start, -kMaxSeconds, kMaxSeconds),
                   "Where in the clip to start");
  command.Switch("--mix", arguments.mix, "Play beside the other clips, and do not replace them");
  command.Optional("--weight W", Number(arguments.weight, 0, 1000), "With --mix (default: 1)");
  command.Rule([&] { return arguments.mix || !arguments.weight; }, "--weight needs --mix");
}

void AddStop(Command program) {
  Command command = program.Subcommand("stop", "Stop one of an actor's clips, or all of them",
                                       "posectl stop demo 1 wave --fade 0.2\nposectl stop demo 1");
  DriveOptions& arguments = RunsOnActor(command, Stop);
  command.Optional("CLIP", Text(arguments.clip),
                   "Only this clip: in the mixer, as the one-shot or in a layer");
  command.Optional("--handle H", Whole(arguments.handle, 1, UINT32_MAX),
                   "Only this playback of the mixer");
  command.Optional("--fade SECONDS", Number(arguments.fade, 0, kMaxSeconds),
                   "How long it takes (default: 0); a graph's base can only stop at once");
  command.Rule([&] { return !(arguments.clip && arguments.handle); },
               "give CLIP or --handle, and not both");
}

void AddRootMotion(Command program) {
  Command command = program.Subcommand("root-motion", "Say what becomes of an actor's root motion",
                                       "posectl root-motion demo 1 applied");
  DriveOptions& arguments = RunsOnActor(command, SetRootMotion);
  command.Required("MODE", RootMotionMode(arguments),
                   "off (left in the pose), reported (taken out) or applied (moves the actor)");
}

void AddSetField(Command program) {
  Command command = program.Subcommand("set-field", "Give one of an actor's fields a value",
                                       "posectl set-field arena 1 stats.health 80\n"
                                       "posectl set-field demo 1 hand:light.tint 1,0.5,0");
  DriveOptions& arguments = RunsOnActor(command, SetField);
  command.Required("FIELD", Text(arguments.field),
                   "[JOINT:]COMPONENT.NAME, as `actor show` has it");
  command.Required("VALUE", Text(arguments.value), "true or false, a number, X,Y,..., or text");
}

void AddApplyClip(Command program) {
  Command command =
      program.Subcommand("apply-clip", "Write one moment of a clip to an actor, without playing it",
                         "posectl apply-clip demo 1 wave --time 0.5");
  DriveOptions& arguments = RunsOnActor(command, ApplyClip);
  command.Required("CLIP", Text(arguments.clip), "One of those that `asset show` lists");
  command.Optional("--time SECONDS", Number(arguments.start, 0, kMaxSeconds),
                   "The moment (default: 0)");
}

}  // namespace

void AddDriveCommands(Command program) {
  AddSpawn(program);
  Command despawn = program.Subcommand("despawn", "Remove an actor", "posectl despawn demo 1");
  RunsOnActor(despawn, Despawn);
  AddPlace(program);
  AddPlay(program);
  AddStop(program);
  AddRootMotion(program);
  AddSetField(program);
  AddApplyClip(program);
}

}  // namespace posed::cli

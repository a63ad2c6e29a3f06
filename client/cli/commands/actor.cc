#include "client/cli/commands/actor_arguments.h"
#include "client/cli/commands/commands.h"
#include "client/cli/fields.h"
#include "client/cli/output/asset_view.h"
#include "client/cli/output/event_text.h"
#include "client/cli/output/matching_view.h"
#include "client/cli/output/message_json.h"
#include "client/cli/output/stack_view.h"
#include "client/cli/output/table.h"
#include "client/cli/output/units.h"
#include "client/cli/remote.h"
#include "engine/core/text.h"
#include "engine/core/trig.h"

namespace posed::cli {
namespace {

struct ActorOptions : ActorArguments {
  v1::Space space = v1::SPACE_MODEL;
};

// The heading of the actor's +Z, in degrees.
double Yaw(const v1::Placement& placement) {
  const v1::Quat& q = placement.rotation();
  return Degrees(
      Atan2(2 * (q.x() * q.z() + q.w() * q.y()), 1 - 2 * (q.x() * q.x() + q.y() * q.y())));
}

Table ActorTable() { return {">ID", ">GENERATION", "ASSET", ">X", ">Y", ">Z", ">YAW", ">SCALE"}; }

void AddActor(Table& table, const v1::Actor& actor) {
  const v1::Placement& placement = actor.placement();
  const v1::Vec3& at = placement.position();
  table.Add({std::to_string(actor.id()), std::to_string(actor.generation()), actor.asset(),
             Fixed(at.x(), 3), Fixed(at.y(), 3), Fixed(at.z(), 3), Fixed(Yaw(placement), 1),
             fmt::format("{:g}", placement.has_scale() ? placement.scale() : 1)});
}

Status ListActors(const Context& context, const ActorOptions& arguments) {
  v1::ListActorsRequest request;
  request.set_world(arguments.world);
  const v1::ListActorsResponse reply = POSED_TRY(Answer(Connect(context).ListActors(request)));
  if (context.json) {
    Print(ToJson(reply));
    return {};
  }
  Table table = ActorTable();
  for (const v1::Actor& actor : reply.actors()) AddActor(table, actor);
  Print(table);
  return {};
}

std::string LoopName(v1::Loop loop) {
  return loop == v1::LOOP_ONCE ? "once" : loop == v1::LOOP_PING_PONG ? "ping_pong" : "repeat";
}

std::string StateOf(const v1::Playback& playback) {
  if (playback.stopping()) return "stopping";
  if (playback.target_weight() != playback.weight()) {
    return "fading to " + Fixed(playback.target_weight(), 3);
  }
  return playback.finished() ? "finished" : "playing";
}

void PrintMixer(const v1::MixerState& mixer) {
  fmt::print("\nMixer at speed {:g}, {}with {}\n", mixer.speed(),
             mixer.synchronized() ? "synchronized, " : "",
             Counted(mixer.playbacks_size(), "playback"));
  if (mixer.playbacks().empty()) return;
  Table table{">HANDLE", "CLIP", ">TIME", ">PASS", "LOOP", ">SPEED", ">WEIGHT", "STATE"};
  for (const v1::Playback& playback : mixer.playbacks()) {
    table.Add({std::to_string(playback.handle()), playback.clip(),
               Fixed(playback.position().time(), 3), std::to_string(playback.position().passes()),
               LoopName(playback.loop()), fmt::format("{:g}", playback.speed()),
               Fixed(playback.weight(), 3), StateOf(playback)});
  }
  Print(table);
}

void PrintRootMotion(const v1::RootMotion& motion) {
  if (motion.mode() != v1::ROOT_MOTION_MODE_REPORTED &&
      motion.mode() != v1::ROOT_MOTION_MODE_APPLIED) {
    fmt::print("\nRoot motion is off\n");
    return;
  }
  fmt::print("\nRoot motion is {}\n  last tick    {}\n  since spawn  {}\n",
             motion.mode() == v1::ROOT_MOTION_MODE_APPLIED ? "applied" : "reported",
             ToText(motion.delta()), ToText(motion.total()));
}

void PrintWindows(const v1::ActorState& state) {
  Table table{"OPEN WINDOW", "CLIP", ">HANDLE"};
  for (const v1::OpenWindow& window : state.open_windows()) {
    table.Add({ToText(window.payload()), window.clip(), std::to_string(window.handle())});
  }
  fmt::print("\n{}", table.Text());
}

void PrintFields(const v1::ActorState& state, const Skeleton& skeleton) {
  Table table{"FIELD", "TYPE", "VALUE"};
  for (const v1::FieldValue& entry : state.fields()) {
    if (entry.field() >= skeleton.fields().size()) continue;
    table.Add({FieldLabel(skeleton, entry.field()),
               std::string(Name(skeleton.fields()[entry.field()].type())), ToText(entry.value())});
  }
  fmt::print("\n{}", table.Text());
}

Status ShowActor(const Context& context, const ActorOptions& arguments) {
  const client::Client client = Connect(context);
  const v1::GetActorResponse reply = POSED_TRY(GetActor(client, arguments.world, arguments.actor));
  if (context.json) {
    Print(ToJson(reply));
    return {};
  }
  Table table = ActorTable();
  AddActor(table, reply.actor());
  fmt::print("Tick {}\n{}", reply.tick(), table.Text());
  const v1::ActorState& state = reply.state();
  PrintStack(state);
  if (!state.base().playing() || !state.mixer().playbacks().empty()) PrintMixer(state.mixer());
  PrintMatching(state.matching());
  PrintProceduralSteps(state);
  PrintRootMotion(state.root_motion());
  if (!state.open_windows().empty()) PrintWindows(state);
  if (!state.fields().empty()) PrintFields(state, *POSED_TRY(GetSkeleton(client, reply.actor())));
  return {};
}

Status ShowPose(const Context& context, const ActorOptions& arguments) {
  const client::Client client = Connect(context);
  const v1::GetPoseResponse reply =
      POSED_TRY(GetPose(client, arguments.world, arguments.actor, arguments.space));
  const v1::Skeleton skeleton =
      POSED_TRY(GetAsset(client, reply.actor().asset(), reply.actor().asset_version())).skeleton();
  if (context.json) {
    Print(ToJson(reply).Set("joints", JointsJson(skeleton)));
    return {};
  }
  std::vector<client::Matrix> matrices;
  for (int joint = 0; joint < skeleton.joints_size(); ++joint) {
    const auto matrix = client::JointMatrix(reply.pose(), arguments.space, joint);
    if (!matrix) return Invalid("the daemon sent a pose that lacks joint {}", joint);
    matrices.push_back(*matrix);
  }
  fmt::print("Tick {}\n", reply.tick());
  const std::vector<float> curves(reply.pose().curves().begin(), reply.pose().curves().end());
  PrintPose(skeleton, matrices, curves);
  return {};
}

}  // namespace

void AddActorCommands(Command program) {
  Command actor = program.Subcommand("actor", "List actors, and show what one is playing",
                                     "posectl actor list demo\nposectl actor show demo 1");
  Command list = actor.Subcommand("list", "List a world's actors");
  list.Required("WORLD", Name(list.Runs(ListActors).world), "The world");
  Command show = actor.Subcommand("show", "The same as `posectl explain`");
  RunsOnActor(show, ShowActor);

  Command explain = program.Subcommand(
      "explain", "Show an actor's states, parameters, clips, weights, IK and fields",
      "posectl explain demo 1");
  RunsOnActor(explain, ShowActor);

  Command pose =
      program.Subcommand("pose", "Print an actor's pose",
                         "posectl pose demo 1\nposectl pose demo 1 --space world --json");
  pose.Optional("--space SPACE",
                Choice(RunsOnActor(pose, ShowPose).space, {{"local", v1::SPACE_LOCAL},
                                                           {"model", v1::SPACE_MODEL},
                                                           {"world", v1::SPACE_WORLD},
                                                           {"skinning", v1::SPACE_SKINNING}}),
                "local, model, world or skinning (default: model)");
}

}  // namespace posed::cli

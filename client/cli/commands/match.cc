// The commands that start, steer and stop an actor's motion matching.

#include "client/cli/commands/actor_arguments.h"
#include "client/cli/commands/commands.h"
#include "engine/core/time.h"

namespace posed::cli {
namespace {

constexpr double kMaxCoordinate = 1e6;

struct MatchOptions : ActorArguments {
  std::string motion_set;
  std::optional<double> fade;
  std::vector<double> velocity;
  std::vector<double> facing;
  std::vector<double> actual;
  std::vector<std::string> clips;
  std::vector<std::string> tags;
  std::vector<std::string> without_tags;
  bool enabled = false;
};

std::optional<client::Vector> IfGiven(const std::vector<double>& numbers) {
  if (numbers.empty()) return std::nullopt;
  return client::Vector{numbers[0], numbers[1], numbers[2]};
}

Status Start(const Context& context, const MatchOptions& arguments) {
  client::Batch batch;
  v1::StartMatching& start = batch.StartMatching(arguments.actor, arguments.motion_set);
  if (arguments.fade) start.set_fade(*arguments.fade);
  return Send(context, arguments, std::move(batch), "Started matching on");
}

Status Stop(const Context& context, const MatchOptions& arguments) {
  client::Batch batch;
  v1::StopMatching& stop = batch.StopMatching(arguments.actor);
  if (arguments.fade) stop.set_fade(*arguments.fade);
  return Send(context, arguments, std::move(batch), "Stopped matching on");
}

Status SetIntent(const Context& context, const MatchOptions& arguments) {
  client::Batch batch;
  batch.SetIntent(arguments.actor, {IfGiven(arguments.velocity).value_or(client::Vector{}),
                                    IfGiven(arguments.facing), IfGiven(arguments.actual)});
  return Send(context, arguments, std::move(batch), "Set the intent of");
}

Status SetFilter(const Context& context, const MatchOptions& arguments) {
  client::Batch batch;
  v1::SetMatchFilter& filter = batch.SetMatchFilter(arguments.actor);
  filter.set_motion_set(arguments.motion_set);
  filter.mutable_clips()->Add(arguments.clips.begin(), arguments.clips.end());
  filter.mutable_tags()->Add(arguments.tags.begin(), arguments.tags.end());
  filter.mutable_without_tags()->Add(arguments.without_tags.begin(), arguments.without_tags.end());
  return Send(context, arguments, std::move(batch), "Set the filter of");
}

Status LockFeet(const Context& context, const MatchOptions& arguments) {
  client::Batch batch;
  batch.SetFootLocking(arguments.actor, arguments.enabled);
  return Send(context, arguments, std::move(batch), "Set the foot locking of");
}

void AddVector(Command& command, const std::string& flag, std::vector<double>& out,
               const std::string& help) {
  command.Optional(flag + " X,Y,Z", List(Number(out, -kMaxCoordinate, kMaxCoordinate)), help);
  command.Rule([&out] { return out.empty() || out.size() == 3; }, flag + " takes 3 numbers");
}

void AddFade(Command& command, MatchOptions& arguments) {
  command.Optional("--fade SECONDS", Number(arguments.fade, 0, kMaxSeconds), "(default: 0.15)");
}

void AddSet(Command& command, MatchOptions& arguments) {
  command.Optional("--motion-set NAME", Name(arguments.motion_set),
                   "The motion set (default: the last that it played, or the first)");
}

Reader Names(std::vector<std::string>& out) {
  return List([&out](std::string_view text) { return Name(out.emplace_back())(text); });
}

}  // namespace

void AddMatchCommands(Command program) {
  Command match = program.Subcommand("match", "Start, steer and stop an actor's motion matching");

  Command start =
      match.Subcommand("start", "Make motion matching the base", "posectl match start demo 1");
  MatchOptions& starting = RunsOnActor(start, Start);
  AddSet(start, starting);
  AddFade(start, starting);

  Command stop =
      match.Subcommand("stop", "Return to what the base played", "posectl match stop demo 1");
  AddFade(stop, RunsOnActor(stop, Stop));

  Command intent =
      match.Subcommand("intent", "Say how an actor should move. With no flags, it stops",
                       "posectl match intent demo 1 --velocity 0.6,0,0 --facing 0,0,1");
  MatchOptions& intending = RunsOnActor(intent, SetIntent);
  AddVector(intent, "--velocity", intending.velocity, "Metres a second, in world space");
  AddVector(intent, "--facing", intending.facing, "(default: the way of travel)");
  AddVector(intent, "--actual-velocity", intending.actual, "How the game really moves it");

  Command filter = match.Subcommand("filter", "Limit the search. With no flags, free it",
                                    "posectl match filter demo 1 --tags walk");
  MatchOptions& filtering = RunsOnActor(filter, SetFilter);
  filter.Optional("--clips A,B,...", Names(filtering.clips), "Any of these names or patterns");
  filter.Optional("--tags A,B,...", Names(filtering.tags), "Clips with all of these");
  filter.Optional("--without-tags A,B,...", Names(filtering.without_tags),
                  "And with none of these");
  AddSet(filter, filtering);

  Command lock = match.Subcommand("lock-feet", "Hold planted feet still, or let them go",
                                  "posectl match lock-feet demo 1 on");
  lock.Required("STATE",
                Choice(RunsOnActor(lock, LockFeet).enabled, {{"on", true}, {"off", false}}),
                "on or off");
}

}  // namespace posed::cli

#include "client/cli/commands/commands.h"
#include "client/cli/local_recording.h"
#include "client/cli/output/hit_view.h"
#include "client/cli/output/message_json.h"
#include "client/cli/remote.h"
#include "proto/convert/queries.h"

namespace posed::cli {
namespace {

constexpr double kFarthest = 1e12;

struct ShotOptions {
  std::string world;
  std::optional<std::string> recording;
  std::vector<double> from, to, direction;
  std::optional<double> tick;
  std::optional<double> max_distance;
  double radius = 0;
  uint32_t stream_rate = 0;
  std::vector<uint64_t> ignore;
  uint64_t target = 0;
};

v1::Query MakeQuery(const ShotOptions& arguments) {
  v1::Query query;
  const auto write = [](const std::vector<double>& from, v1::Vec3& to) {
    to.set_x(from[0]);
    to.set_y(from[1]);
    to.set_z(from[2]);
  };
  std::vector<double> direction = arguments.direction;
  for (size_t i = 0; i < arguments.to.size(); ++i) {
    direction.push_back(arguments.to[i] - arguments.from[i]);
  }
  v1::RayQuery& ray = *query.mutable_ray();
  write(arguments.from, *ray.mutable_origin());
  write(direction, *ray.mutable_direction());
  ray.set_radius(arguments.radius);
  if (arguments.max_distance) ray.set_max_distance(*arguments.max_distance);
  if (arguments.tick) query.set_tick(*arguments.tick);
  query.set_stream_rate(arguments.stream_rate);
  for (const uint64_t id : arguments.ignore) query.mutable_filter()->add_ignore_actors(id);
  query.mutable_explain()->set_target(arguments.target);
  return query;
}

Status Shoot(const Context& context, const ShotOptions& arguments) {
  v1::RewindRequest request;
  request.set_world(arguments.world);
  *request.add_queries() = MakeQuery(arguments);
  v1::RewindResponse reply;
  if (arguments.recording) {
    const History history = POSED_TRY(HistoryUpTo(*arguments.recording, arguments.tick));
    convert::AnswerAll(history, request.queries(), *reply.mutable_answers());
  } else {
    reply = POSED_TRY(Answer(Connect(context).Rewind(request)));
  }
  if (reply.answers_size() != 1) return Invalid("the daemon did not answer the query");
  const v1::QueryResult& result = reply.answers(0);
  if (result.code() != 0) return Failure(Error{.message = result.message()});
  if (context.json) {
    Print(ToJson(result));
  } else {
    PrintShot(result);
  }
  return {};
}

}  // namespace

void AddShotCommand(Command program) {
  Command shot = program.Subcommand(
      "shot", "Say what a shot hit, or by how much it missed, and how its target was posed",
      "posectl shot arena --from 0,1.6,-5 --to 0,1.6,0 --tick 100.5 --ignore 7\n"
      "posectl shot --recording match.posed --from 0,1.6,-5 --direction 0,0,1 --tick 100.5");
  ShotOptions& a = shot.Runs(Shoot);
  const auto vector = [](std::vector<double>& out) {
    return List(Number(out, -kFarthest, kFarthest));
  };
  shot.Optional("WORLD", Name(a.world), "The world");
  shot.Optional("--recording FILE", Text(a.recording), "Or a recording, which needs no daemon");
  shot.Required("--from X,Y,Z", vector(a.from), "Where the shot starts");
  shot.Optional("--to X,Y,Z", vector(a.to), "A point that it is aimed at, and goes on past");
  shot.Optional("--direction X,Y,Z", vector(a.direction), "Or the way that it goes");
  shot.Optional("--tick TICK", Number(a.tick, 0, 1e15),
                "It may have a fraction (default: the last)");
  shot.Optional("--max-distance METRES", Number(a.max_distance, 0, kFarthest), "(default: no end)");
  shot.Optional("--radius METRES", Number(a.radius, 0, kFarthest), "Makes it a swept sphere");
  shot.Optional("--stream-rate HZ", Whole(a.stream_rate, 0, 1000),
                "That of the shooter's stream (default: every tick)");
  shot.Optional("--ignore ID...", List(ActorNumber(a.ignore)), "An actor that it cannot hit");
  shot.Optional("--target ID", ActorNumber(a.target),
                "The actor to explain (default: the one hit, or else the nearest)");
  shot.Rule([&a] { return a.world.empty() == a.recording.has_value(); },
            "give either WORLD or --recording");
  shot.Rule([&a] { return a.to.empty() != a.direction.empty(); },
            "give either --to or --direction");
  shot.Rule([&a] { return a.from.size() == 3 && a.to.size() + a.direction.size() == 3; },
            "--from, --to and --direction take three numbers, as in 1,1.6,-2.5");
}

}  // namespace posed::cli

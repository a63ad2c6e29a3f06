#include "client/cli/course/course.h"

#include <cmath>

#include "client/cli/commands/commands.h"
#include "client/cli/course/plot.h"
#include "client/cli/interrupt.h"
#include "client/cli/output/json.h"
#include "client/cli/output/progress.h"
#include "client/cli/output/table.h"
#include "client/cli/output/units.h"
#include "client/cli/remote.h"
#include "client/cli/replace_file.h"
#include "client/cli/sandbox.h"
#include "proto/convert/types.h"

namespace posed::cli {
namespace {

constexpr uint64_t kActor = 1;
constexpr uint32_t kTickRate = 60;
constexpr double kStep = 1.0 / kTickRate;

struct CourseOptions {
  std::string asset;
  std::string motion_set;
  Paces paces;
  bool unlocked = false;
  std::optional<std::string> plot;
  bool force = false;
};

client::Vector ToVector(DVec3 vector) { return {vector.x, vector.y, vector.z}; }

Status Send(const client::Client& client, const std::string& world, client::Batch batch) {
  return CheckOutcomes(POSED_TRY(Answer(client.Apply(world, std::move(batch)))));
}

// Returns the state that the actor starts in.
Result<v1::MatchingState> Spawn(const client::Client& client, const std::string& world,
                                const CourseOptions& arguments) {
  client::Batch batch;
  v1::Spawn& spawn = batch.Spawn(kActor, arguments.asset);
  spawn.set_bare(true);
  spawn.set_root_motion(v1::ROOT_MOTION_MODE_APPLIED);
  batch.StartMatching(kActor, arguments.motion_set).set_fade(0);
  batch.SetFootLocking(kActor, false);
  POSED_TRY(Send(client, world, std::move(batch)));

  const std::string set =
      POSED_TRY(GetActor(client, world, kActor)).state().matching().motion_set();
  const v1::GetAssetResponse asset = POSED_TRY(GetAsset(client, arguments.asset));
  for (const v1::MotionSetInfo& info : asset.graph().motion_sets()) {
    if (info.name() != set || !info.can_lock_feet() || arguments.unlocked) continue;
    client::Batch lock;
    lock.SetFootLocking(kActor, true);
    POSED_TRY(Send(client, world, std::move(lock)));
  }
  return POSED_TRY(GetActor(client, world, kActor)).state().matching();
}

CourseReading Read(const v1::GetActorResponse& reply) {
  const v1::Placement& placement = reply.actor().placement();
  CourseReading reading{.position = convert::Read(placement.position()),
                        .facing = DVec3(convert::Read(placement.rotation()) * kAxisZ)};
  for (const v1::FootState& foot : reply.state().matching().feet()) {
    reading.feet.push_back({foot.planted(), foot.clip_slide(), {}});
    for (const v1::Vec3& joint : foot.positions()) {
      reading.feet.back().joints.push_back(convert::Read(joint));
    }
  }
  return reading;
}

Result<std::vector<CourseReading>> Drive(const client::Client& client, const std::string& world,
                                         std::span<const Leg> legs) {
  std::vector<CourseReading> readings;
  Progress progress;
  v1::StepRequest step;
  step.set_world(world);
  uint64_t switches = 0;
  for (size_t leg = 0; leg < legs.size(); ++leg) {
    progress.Show(legs[leg].name, leg, legs.size());
    client::Batch batch;
    batch.SetIntent(kActor, {ToVector(legs[leg].velocity), ToVector(legs[leg].facing)});
    POSED_TRY(Send(client, world, std::move(batch)));
    for (int tick = 1; tick <= std::lround(legs[leg].seconds * kTickRate); ++tick) {
      if (Interrupted()) return Fail(ErrorCode::kAborted, "interrupted");
      POSED_TRY(Answer(client.Step(step)));
      const v1::GetActorResponse reply = POSED_TRY(GetActor(client, world, kActor));
      CourseReading& reading = readings.emplace_back(Read(reply));
      reading.leg = leg;
      reading.time_in_leg = tick * kStep;
      const uint64_t count = reply.state().matching().switches();
      reading.switched = count > std::exchange(switches, count);
    }
  }
  return readings;
}

Json WithErrors(Json object, const Errors& errors) {
  return object.Set("speed_error", errors.speed)
      .Set("velocity_error", errors.velocity)
      .Set("facing_error_degrees", errors.facing);
}

Json CourseJson(const v1::MatchingState& start, std::span<const Leg> legs,
                const CourseScore& score) {
  Json list = Json::Array();
  for (size_t i = 0; i < legs.size(); ++i) {
    list.Append(WithErrors(Json::Object({{"name", legs[i].name},
                                         {"seconds", legs[i].seconds},
                                         {"speed", glm::length(legs[i].velocity)}}),
                           score.legs[i]));
  }
  return WithErrors(Json::Object({{"motion_set", start.motion_set()},
                                  {"frames", start.frame_count()},
                                  {"foot_locking", start.foot_locking()},
                                  {"foot_slide", score.foot_slide},
                                  {"clip_foot_slide", score.clip_foot_slide},
                                  {"switches", score.switches},
                                  {"jolt_at_switches", score.jolt_at_switches},
                                  {"jolt_elsewhere", score.jolt_elsewhere},
                                  {"final_drift", score.final_drift},
                                  {"legs", list}}),
                    score.overall);
}

void PrintScore(const v1::MatchingState& start, std::span<const Leg> legs,
                const CourseScore& score) {
  Table table{"LEG", ">SECONDS", ">SPEED", ">SPEED ERROR", ">VELOCITY ERROR", ">FACING ERROR"};
  const auto add = [&](std::vector<std::string> row, const Errors& errors) {
    row.insert(row.end(),
               {Fixed(errors.speed, 2), Fixed(errors.velocity, 2), Fixed(errors.facing, 1)});
    table.Add(std::move(row));
  };
  for (size_t i = 0; i < legs.size(); ++i) {
    add({legs[i].name, Short(legs[i].seconds), Fixed(glm::length(legs[i].velocity), 2)},
        score.legs[i]);
  }
  add({"all", "", ""}, score.overall);
  Print(table);
  fmt::print("\nErrors are means in m/s and degrees, from {} s into each leg.\n",
             Short(Errors::kGrace));
  if (score.foot_slide && score.clip_foot_slide) {
    fmt::print("Planted feet slide {} m/s {} locking, and {} m/s in the clips themselves.\n",
               Fixed(*score.foot_slide, 3), start.foot_locking() ? "with" : "without",
               Fixed(*score.clip_foot_slide, 3));
  }
  fmt::print(
      "The root's velocity changes by at most {} m/s on the {} ticks with a switch, and {} on "
      "the others.\nIn the last {} s the actor moves {} m.\n",
      Fixed(score.jolt_at_switches, 2), score.switches, Fixed(score.jolt_elsewhere, 2),
      Short(CourseScore::kRestSeconds), Short(score.final_drift));
}

Status RunCourse(const Context& context, const CourseOptions& arguments) {
  CatchInterrupts();
  const client::Client client = Connect(context);
  Sandbox sandbox(client, "course");
  v1::CreateWorldRequest create;
  create.set_tick_rate(kTickRate);
  create.set_stepped(true);
  POSED_TRY(sandbox.CreateWorld(create));
  const v1::MatchingState start = POSED_TRY(Spawn(client, sandbox.name(), arguments));

  const std::vector<Leg> legs = MakeCourse(arguments.paces);
  const std::vector<CourseReading> readings = POSED_TRY(Drive(client, sandbox.name(), legs));
  if (arguments.plot) {
    POSED_TRY(ReplaceFile(*arguments.plot, PlotCourse(legs, readings, kStep), arguments.force));
  }
  const CourseScore score = Judge(legs, readings, kStep);
  if (context.json) {
    Print(CourseJson(start, legs, score));
  } else {
    PrintScore(start, legs, score);
  }
  return {};
}

}  // namespace

void AddCourseCommand(Command program) {
  Command command = program.Subcommand(
      "course", "Drive a matching actor over a fixed course, and report how well it follows",
      "posectl course mannequin --plot course.svg\nposectl course hero --run 4.5 --json");
  CourseOptions& arguments = command.Runs(RunCourse);
  command.Required("ASSET", Name(arguments.asset), "An asset on the daemon that has a motion set");
  command.Optional("--motion-set NAME", Name(arguments.motion_set),
                   "The motion set (default: the first)");
  command.Optional("--walk M/S", Number(arguments.paces.walk, 0, 1e4), "(default: 1.3)");
  command.Optional("--run M/S", Number(arguments.paces.run, 0, 1e4), "(default: 3)");
  command.Optional("--side-step M/S", Number(arguments.paces.side_step, 0, 1e4), "(default: 0.6)");
  command.Switch("--no-lock", arguments.unlocked, "Do not lock the feet");
  command.Optional("--plot FILE", Text(arguments.plot), "Write the paths there, as SVG");
  command.Switch("--force", arguments.force, "Replace FILE even if it is read-only");
}

}  // namespace posed::cli

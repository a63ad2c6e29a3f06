#include "proto/convert/matching.h"

#include "engine/pose/evaluator.h"
#include "proto/convert/types.h"

namespace posed::convert {
namespace {

void WriteIntent(const matching::Intent::Wish& in, v1::SetIntent& out) {
  Write(in.velocity, *out.mutable_velocity());
  if (in.facing) Write(*in.facing, *out.mutable_facing());
  if (in.actual_velocity) Write(*in.actual_velocity, *out.mutable_actual_velocity());
}

void WriteFilter(const MatchFilter& in, v1::SetMatchFilter& out) {
  out.mutable_clips()->Add(in.clips.begin(), in.clips.end());
  out.mutable_tags()->Add(in.tags.begin(), in.tags.end());
  out.mutable_without_tags()->Add(in.without_tags.begin(), in.without_tags.end());
}

void WriteTrajectory(const Matching& in, const Placement& placement, v1::MatchingState& out) {
  for (const Time ahead : in.set->database->future_times()) {
    Placement there = placement;
    there.Move(in.matcher.intent().Predict(ToSeconds(ahead), placement, in.set->tuning));
    v1::TrajectoryPoint& point = *out.add_trajectory();
    point.set_time(ToSeconds(ahead));
    Write(there.position, *point.mutable_position());
    Write(DVec3(there.rotation * kAxisZ), *point.mutable_facing());
  }
}

void WriteFeet(const Actor& actor, const Matching& in, v1::MatchingState& out) {
  if (in.set->feet.empty()) return;
  RecipeBook book;
  actor.Emit(book);
  const Pose pose = Evaluate(book[0]);
  const matching::Database& database = *in.set->database;
  for (int index = 0; index < std::ssize(in.set->feet); ++index) {
    v1::FootState& foot = *out.add_feet();
    foot.set_name(in.set->feet[index].name);
    foot.set_planted(database.Planted(in.matcher.frame(), index));
    foot.set_locked(actor.foot_locks() != nullptr && actor.foot_locks()->holds(index));
    foot.set_clip_slide(database.Slide(in.matcher.frame(), index));
    for (const int joint : database.feet()[index]) {
      Write(actor.view().placement.Point(pose.model[joint].origin), *foot.add_positions());
    }
  }
}

}  // namespace

command::SetIntent Read(const v1::SetIntent& in) {
  return {Read(in.velocity()), If(in.has_facing(), Read(in.facing())),
          If(in.has_actual_velocity(), Read(in.actual_velocity()))};
}

command::SetTrajectory Read(const v1::SetTrajectory& in) {
  command::SetTrajectory trajectory;
  for (const v1::TrajectoryPoint& point : in.points()) {
    trajectory.points.push_back(
        {point.time(), Read(point.position()), If(point.has_facing(), Read(point.facing()))});
  }
  return trajectory;
}

command::SetMatchFilter Read(const v1::SetMatchFilter& in) {
  return {{in.clips().begin(), in.clips().end()},
          {in.tags().begin(), in.tags().end()},
          {in.without_tags().begin(), in.without_tags().end()},
          in.motion_set()};
}

void Write(const Actor& in, v1::MatchingState& out) {
  const Matching& matching = *in.stack().matching();
  const matching::Matcher& matcher = matching.matcher;
  out.set_searches(matcher.searches());
  out.set_switches(matcher.switches());
  WriteIntent(matcher.intent().wish(), *out.mutable_intent());
  out.set_follows_trajectory(matcher.intent().follows_path());
  out.set_foot_locking(matching.LocksFeet());
  if (!in.stack().matches()) return;

  const matching::Database& database = *matching.set->database;
  const Playhead& playhead = in.stack().slots()[Stack::kBase].fader.current()->clip()->playhead;
  out.set_active(true);
  out.set_motion_set(matching.set->name);
  out.set_clip(playhead.animation().name());
  out.set_time(ToSeconds(playhead.time()));
  out.set_frame_count(database.frame_count());
  out.set_cost(matcher.last_search().cost);
  for (size_t index = 0; index < database.groups().size(); ++index) {
    v1::CostPart& part = *out.add_cost_parts();
    part.set_feature(database.groups()[index].name);
    part.set_cost(matcher.last_search().parts[index]);
  }
  out.set_resting(matcher.stride().resting());
  WriteFilter(matching.FilterOf(matching.set->name), *out.mutable_filter());
  WriteTrajectory(matching, in.view().placement, out);
  WriteFeet(in, matching, out);
}

void Write(const MotionSet& in, v1::MotionSetInfo& out) {
  const matching::Database& database = *in.database;
  out.set_name(in.name);
  out.set_clip_count(static_cast<uint32_t>(database.clips().size()));
  out.set_frame_count(database.frame_count());
  out.set_bytes(database.bytes() + in.mirror_bytes);
  out.mutable_tags()->Add(in.tags.begin(), in.tags.end());
  for (const matching::Database::Group& group : database.groups()) out.add_features(group.name);
  out.set_can_lock_feet(in.can_lock_feet());
}

}  // namespace posed::convert

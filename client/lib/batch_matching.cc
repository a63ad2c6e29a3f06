// The commands for motion matching.

#include <utility>

#include "posed/client/batch.h"

namespace posed::client {

v1::StartMatching& Batch::StartMatching(uint64_t actor, std::string motion_set) {
  v1::StartMatching& start = *Add(actor).mutable_start_matching();
  start.set_motion_set(std::move(motion_set));
  return start;
}

v1::StopMatching& Batch::StopMatching(uint64_t actor) {
  return *Add(actor).mutable_stop_matching();
}

void Batch::SetIntent(uint64_t actor, const Intent& intent) {
  v1::SetIntent& set = *Add(actor).mutable_set_intent();
  Write(intent.velocity, *set.mutable_velocity());
  if (intent.facing) Write(*intent.facing, *set.mutable_facing());
  if (intent.actual_velocity) Write(*intent.actual_velocity, *set.mutable_actual_velocity());
}

void Batch::SetTrajectory(uint64_t actor, std::span<const Waypoint> points) {
  v1::SetTrajectory& set = *Add(actor).mutable_set_trajectory();
  for (const auto& [time, position, facing] : points) {
    v1::TrajectoryPoint& point = *set.add_points();
    point.set_time(time);
    Write(position, *point.mutable_position());
    if (facing) Write(*facing, *point.mutable_facing());
  }
}

v1::SetMatchFilter& Batch::SetMatchFilter(uint64_t actor) {
  return *Add(actor).mutable_set_match_filter();
}

void Batch::SetFootLocking(uint64_t actor, bool enabled) {
  Add(actor).mutable_set_foot_locking()->set_enabled(enabled);
}

}  // namespace posed::client

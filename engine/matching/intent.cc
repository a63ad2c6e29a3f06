#include "engine/matching/intent.h"

#include <algorithm>
#include <utility>

#include "engine/core/spring.h"

namespace posed::matching {
namespace {

// Squared. Ending a spring here keeps it from ever reaching subnormal numbers.
constexpr double kNegligible = 1e-24;

// A path is summarized over this long.
constexpr Time kOutlook = kSecond;

// Zero for a direction that has none along the ground.
double YawOf(DVec3 direction, const Placement& placement) {
  const DVec3 own = placement.Inward(direction);
  const double level = own.x * own.x + own.z * own.z;
  return level > 1e-6 * own.y * own.y ? Atan2(own.x, own.z) : 0;
}

DVec3 Level(DVec3 vector) { return {vector.x, 0, vector.z}; }

}  // namespace

void Intent::Set(const Wish& wish) {
  wish_ = wish;
  path_.clear();
  if (wish.actual_velocity) Launch(*wish.actual_velocity);
}

void Intent::Follow(std::vector<Waypoint> path) {
  wish_ = {};
  path_ = std::move(path);
  path_time_ = Time::zero();
}

void Intent::Launch(DVec3 velocity) {
  velocity_ = wish_.actual_velocity.value_or(velocity);
  acceleration_ = DVec3(0);
}

void Intent::Advance(Time step, const Tuning& tuning) {
  if (follows_path()) {
    Launch((OnPath(step).position - OnPath({}).position) / ToSeconds(step));
    path_time_ += step;
    return;
  }
  if (wish_.actual_velocity) return;
  const DVec3 lag = velocity_ - wish_.velocity;
  if (glm::dot(lag, lag) + glm::dot(acceleration_, acceleration_) < kNegligible) {
    return Launch(wish_.velocity);
  }
  const Spring spring(tuning.velocity_half_life, ToSeconds(step));
  velocity_ = wish_.velocity + spring.Place(lag, acceleration_);
  acceleration_ = spring.Velocity(lag, acceleration_);
}

Motion Intent::Predict(double seconds, const Placement& placement, const Tuning& tuning) const {
  DVec3 travel;
  DVec3 facing = wish_.facing.value_or(wish_.velocity);
  if (follows_path()) {
    const Waypoint point = OnPath(FromSeconds(seconds));
    travel = point.position - placement.position;
    facing = point.facing;
  } else {
    travel =
        wish_.velocity * seconds +
        Spring(tuning.velocity_half_life, seconds).Area(velocity_ - wish_.velocity, acceleration_);
  }
  const double yaw = YawOf(facing, placement);
  return {Level(placement.Inward(travel)),
          yaw - Spring(tuning.facing_half_life, seconds).Place(yaw, 0.0)};
}

Intent::Gist Intent::Summarize(const Placement& placement) const {
  Gist gist{wish_.velocity, wish_.actual_velocity.value_or(wish_.velocity),
            wish_.facing.value_or(wish_.velocity)};
  if (follows_path()) {
    const Waypoint point = OnPath(kOutlook);
    gist.velocity = gist.actual_velocity =
        (point.position - placement.position) / ToSeconds(kOutlook);
    gist.facing = point.facing;
  }
  gist.facing = DQuat(placement.rotation) * Turned(kAxisZ, YawOf(gist.facing, placement));
  return gist;
}

Intent::Waypoint Intent::OnPath(Time ahead) const {
  const Time time = path_time_ + ahead;
  const auto next = std::ranges::upper_bound(path_, time, {}, &Waypoint::time);
  if (next == path_.end()) return path_.back();
  const Waypoint& last = *(next - 1);
  const double part = ToSeconds(time - last.time) / ToSeconds(next->time - last.time);
  Waypoint point{time, last.position + (next->position - last.position) * part, next->facing};
  if (next->turns_gradually) {
    const double turn =
        Atan2(glm::cross(last.facing, next->facing).y, glm::dot(Level(last.facing), next->facing));
    point.facing = Turned(next->facing, (part - 1) * turn);
  }
  return point;
}

void Intent::Hash(Hasher& hasher) const {
  hasher.Add(wish_.velocity).Add(wish_.actual_velocity.has_value());
  hasher.Add(wish_.facing.value_or(DVec3(0))).Add(velocity_).Add(acceleration_);
  for (const auto& [time, position, facing, gradually] : path_) {
    hasher.Add(time).Add(position).Add(facing).Add(gradually);
  }
  hasher.Add(path_time_);
}

}  // namespace posed::matching

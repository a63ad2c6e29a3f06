#include "engine/matching/stride.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/core/spring.h"

namespace posed::matching {
namespace {

// An actor comes to rest once neither its intent nor its clip would move it further than this share
// of its size, or turn it more than this. It takes twice as much to wake it.
constexpr double kStillDistance = 0.05;
constexpr double kStillTurn = Radians(3);
constexpr double kSway = 3;  // Someone who stands may turn so many times further.

constexpr double kTurnSeconds = 0.3;  // To make up what is left of a turn.
constexpr double kEaseSeconds = 0.1;  // For steering and pace to take a new value.

// Distances under this share of the rig's size say little about pace.
constexpr double kShortStride = 0.05;

// A spring with a half-life of this share of the settle time is the one that a Gap settles by.
constexpr double kHalfLifeShare = 0.21;

// With no steering, a facing that no clip turns to must not keep it astir.
bool Content(const Motion& wanted, double slack, float rig_size, const Tuning& tuning) {
  return glm::length(wanted.translation) < slack * kStillDistance * rig_size &&
         (std::abs(wanted.yaw) < slack * kStillTurn || tuning.turn_rate == 0);
}

}  // namespace

void Stride::Begin(const Motion& rate) {
  *this = {};
  rate_ = {rate.translation, rate.yaw};
  cut_ = true;
}

bool Stride::Stays(const Motion& wanted, float rig_size, const Tuning& tuning) const {
  // With no steering only a clip can turn it, so it has to look for one.
  return resting_ && Content(wanted, 2, rig_size, tuning) && std::abs(wanted.yaw) < 2 * kStillTurn;
}

void Stride::Aim(const Outlook& near, const Outlook& far, float rig_size, const Tuning& tuning) {
  const auto& [wanted, coming] = far;
  const bool still = glm::length(coming.translation) < kStillDistance * rig_size &&
                     std::abs(coming.yaw) < kSway * kStillTurn;
  const bool rests =
      Stays(wanted, rig_size, tuning) || (still && Content(wanted, 1, rig_size, tuning));
  cut_ |= rests != std::exchange(resting_, rests);

  turn_left_ = rests ? 0 : std::remainder(wanted.yaw - coming.yaw, 2 * kPi);
  const double floor = (kShortStride * rig_size) * (kShortStride * rig_size);
  const double best = (glm::dot(near.wanted.translation, near.coming.translation) + floor) /
                      (glm::dot(near.coming.translation, near.coming.translation) + floor);
  pace_goal_ = std::clamp(std::isnan(best) ? 1 : best, 1 - tuning.pace, 1 + tuning.pace);
}

Motion Stride::Advance(const Motion& played, Time step, double speed, const Tuning& tuning) {
  const double seconds = ToSeconds(step);
  const double ease = std::min(1.0, seconds / kEaseSeconds);
  pace_ += (pace_goal_ - pace_) * ease;

  Rate rate(0);
  if (resting_) {
    turn_rate_ = 0;
  } else {
    const double goal = turn_left_ / std::max(kTurnSeconds, seconds);
    const double most = tuning.turn_rate * speed;
    turn_rate_ += (std::clamp(goal, -most, most) - turn_rate_) * ease;
    turn_left_ -= turn_rate_ * seconds;
    rate = {played.translation / seconds, played.yaw / seconds + turn_rate_};
  }

  // The gap keeps its own velocity, or cuts in quick succession would hold it open.
  if (std::exchange(cut_, false)) {
    gap_ = rate_ - rate;
    since_cut_ = Time::zero();
  }
  since_cut_ = std::min(since_cut_ + step, tuning.settle_time);
  if (since_cut_ < tuning.settle_time) {
    const Spring spring(kHalfLifeShare * ToSeconds(tuning.settle_time), seconds);
    const Rate from = gap_;
    gap_ = spring.Place(from, gap_velocity_);
    gap_velocity_ = spring.Velocity(from, gap_velocity_);
  } else {
    gap_ = gap_velocity_ = Rate(0);
  }
  rate_ = rate + gap_;
  return {DVec3(rate_), rate_.w};
}

void Stride::Hash(Hasher& hasher) const {
  hasher.Add(rate_).Add(gap_).Add(gap_velocity_).Add(since_cut_).Add(turn_left_).Add(turn_rate_);
  hasher.Add(pace_goal_).Add(pace_).Add(cut_).Add(resting_);
}

}  // namespace posed::matching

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

Motion Scaled(const Motion& motion, double factor) {
  return {motion.translation * factor, motion.yaw * factor};
}

Motion Sum(const Motion& a, const Motion& b) {
  return {a.translation + b.translation, a.yaw + b.yaw};
}

}  // namespace

void Stride::Begin(const Motion& rate) {
  *this = {};
  rate_ = rate;
  cut_ = true;
}

void Stride::Aim(const Outlook& near, const Outlook& far, float rig_size, const Tuning& tuning) {
  const auto& [wanted, coming] = far;
  const double slack = resting_ ? 2 : 1;
  const double distance = kStillDistance * rig_size * slack;
  const double turn = kStillTurn * slack;
  const bool still = glm::length(coming.translation) < distance && std::abs(coming.yaw) < kSway * turn;
  // With no steering, a facing that no clip turns to must not keep it astir.
  const bool content = glm::length(wanted.translation) < distance &&
                       (std::abs(wanted.yaw) < turn || (tuning.turn_rate == 0 && still));
  const bool rests = content && (resting_ || still);
  cut_ |= rests != std::exchange(resting_, rests);

  turn_left_ = rests ? 0 : std::remainder(wanted.yaw - coming.yaw, 2 * kPi);
  const double floor = (kShortStride * rig_size) * (kShortStride * rig_size);
  const double best = (glm::dot(near.wanted.translation, near.coming.translation) + floor) /
                      (glm::dot(near.coming.translation, near.coming.translation) + floor);
  pace_goal_ = std::clamp(best, 1 - tuning.pace, 1 + tuning.pace);
}

Motion Stride::Advance(const Motion& played, Time step, const Tuning& tuning) {
  const double seconds = ToSeconds(step);
  const double ease = std::min(1.0, seconds / kEaseSeconds);
  pace_ += (pace_goal_ - pace_) * ease;

  Motion rate;
  if (resting_) {
    turn_rate_ = 0;
  } else {
    const double goal = turn_left_ / std::max(kTurnSeconds, seconds);
    turn_rate_ += (std::clamp(goal, -tuning.turn_rate, tuning.turn_rate) - turn_rate_) * ease;
    turn_left_ -= turn_rate_ * seconds;
    rate = Scaled(played, 1 / seconds);
    rate.yaw += turn_rate_;
  }

  if (std::exchange(cut_, false)) {
    gap_ = Sum(rate_, Scaled(rate, -1));
    since_cut_ = Time::zero();
  }
  if (since_cut_ + step < tuning.settle_time) {
    since_cut_ += step;
    const Spring spring(kHalfLifeShare * ToSeconds(tuning.settle_time), ToSeconds(since_cut_));
    rate = Sum(rate, Scaled(gap_, spring.Place(1.0, 0.0)));
  }
  rate_ = rate;
  return Scaled(rate, seconds);
}

void Stride::Hash(Hasher& hasher) const {
  hasher.Add(rate_).Add(gap_).Add(since_cut_).Add(turn_left_).Add(turn_rate_);
  hasher.Add(pace_goal_).Add(pace_).Add(cut_).Add(resting_);
}

}  // namespace posed::matching

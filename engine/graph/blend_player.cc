#include "engine/graph/blend_player.h"

#include <algorithm>
#include <cmath>

#include <glm/common.hpp>

namespace posed {
namespace {

// Time constants after which 6 millionths of a change are left.
constexpr float kEasingSpan = 12;

constexpr double kWeightThatSetsThePace = 0.1;

// Of equals, the first.
int Heaviest(const BlendShares& shares) {
  const auto* first = shares.weights.data();
  return static_cast<int>(std::max_element(first, first + shares.count) - first);
}

}  // namespace

BlendPlayer::BlendPlayer(std::shared_ptr<const BlendSpace> space, Handle handle,
                         const ParameterSet& parameters, double phase)
    : space_(std::move(space)),
      goal_(ValueOf(parameters)),
      shares_(space_->map.At(goal_)),
      handle_(handle) {
  SetPhase(phase);
}

void BlendPlayer::HeadFor(Vec2 goal) {
  goal_ = goal;
  easing_left_ = kEasingSpan * static_cast<float>(ToSeconds(space_->smoothing));
  if (easing_left_ == 0) SetShares(space_->map.At(goal));
}

BlendShares BlendPlayer::Eased(Time step) const {
  const double seconds = ToSeconds(step);
  const BlendShares goal = space_->map.At(goal_);
  if (seconds >= easing_left_) return goal;
  // 1 - exp(-step / smoothing), by Padé's approximation.
  const double share = std::min(1.0, seconds / (ToSeconds(space_->smoothing) + seconds / 2));
  return space_->map.At(glm::mix(shares_.value, goal.value, static_cast<float>(share)));
}

void BlendPlayer::SetShares(const BlendShares& shares) {
  shares_ = shares;
  rate_ = 0;
}

void BlendPlayer::SetPhase(double phase) {
  const std::vector<double>& knots = space_->knots;
  uint8_t segment = 0;
  while (segment + 2U < knots.size() && knots[segment + 1] <= phase) ++segment;
  place_ = {0, (phase - knots[segment]) / (knots[segment + 1] - knots[segment]), segment};
  rate_ = 0;
}

inline Moment BlendPlayer::MomentOf(int sample, const Place& place) const {
  const double* times = &space_->samples[sample].times[place.segment];
  const double flicks = times[0] + place.fraction * (times[1] - times[0]);
  const Time nearest(static_cast<int64_t>(flicks + 0.5));  // NOLINT: it is never negative.
  return AnimationOf(sample).timeline().Advance({place.pass, {}}, nearest, Loop::kRepeat);
}

Moment BlendPlayer::MomentOf(int sample) const { return MomentOf(sample, place_); }

// The mean by weight among the clips that move, so that a clip alone plays at its own pace. Clips
// with no sync markers soon give up their say to those with: a long idle must not drag out a walk.
double BlendPlayer::FlicksBetween(size_t first_knot, size_t last_knot) const {
  std::array<double, 2> sums{};  // Of the unmarked and of the marked.
  std::array<double, 2> totals{};
  for (int i = 0; i < shares_.count; ++i) {
    const BlendSpace::Sample& sample = space_->samples[shares_.samples[i]];
    if (sample.times.back() == sample.times.front()) continue;
    const double flicks = (sample.times[last_knot] - sample.times[first_knot]) / sample.speed;
    sums[sample.marked ? 1 : 0] += shares_.weights[i] * flicks;
    totals[sample.marked ? 1 : 0] += shares_.weights[i];
  }
  const double say = std::max(0.0, 1 - totals[1] / kWeightThatSetsThePace);
  const double total = say * totals[0] + totals[1];
  if (total > 0) return (say * sums[0] + sums[1]) / total;
  return (space_->knots[last_knot] - space_->knots[first_knot]) *
         static_cast<double>(kSecond.count());
}

// Segment by segment, since each has a pace of its own.
void BlendPlayer::MovePhase(double flicks) {
  const bool forwards = flicks > 0;
  const auto last = static_cast<uint8_t>(space_->knots.size() - 2);
  auto& [pass, fraction, segment] = place_;
  while (flicks != 0) {
    const double length = FlicksBetween(segment, segment + 1);
    const double to_edge = ((forwards ? 1 : 0) - fraction) * length;
    if (std::abs(flicks) <= std::abs(to_edge)) {
      rate_ = 1 / length;
      fraction = std::clamp(fraction + flicks * rate_, 0.0, 1.0);
      return;
    }
    flicks -= to_edge;
    rate_ = 0;
    fraction = forwards ? 0 : 1;
    if (segment != (forwards ? last : 0)) {
      forwards ? ++segment : --segment;
      continue;
    }
    const double period = PassFlicks();
    const double left = std::fmod(flicks, period);  // Exact, so the same everywhere.
    pass += std::llround((flicks - left) / period) + (forwards ? 1 : -1);
    flicks = left;
    segment = forwards ? 0 : last;
  }
}

void BlendPlayer::Advance(Time step, Speed speed, Presence presence, Effects& effects) {
  if (easing_left_ > 0) {
    SetShares(Eased(step));
    easing_left_ = std::max(0.0F, easing_left_ - static_cast<float>(ToSeconds(step)));
  }
  const int heaviest = Heaviest(shares_);
  const float lead = presence.weight * shares_.weights[heaviest];
  const bool heard = presence.heard && Weight(lead) != Weight();
  if (!heard || shares_.samples[heaviest] != leader_) Silence(lead, effects.events);
  leader_ = shares_.samples[heaviest];

  const Place from = place_;
  const double flicks = static_cast<double>(step.count()) * speed.factor();
  const double next = from.fraction + flicks * rate_;
  if (rate_ > 0 && next >= 0 && next <= 1) {
    place_.fraction = next;
  } else {
    MovePhase(flicks);
  }

  if (heard) {
    cursor_.Play({MomentOf(leader_, from), MomentOf(leader_, place_), speed.backwards(), fresh_},
                 Leader(lead, effects.events));
  }
  fresh_ &= flicks == 0 && !heard;
  for (int i = 0; i < shares_.count; ++i) {
    const int sample = shares_.samples[i];
    if (!effects.Concern(AnimationOf(sample))) continue;
    const float weight = presence.weight * shares_.weights[i];
    if (Weight(weight) == Weight()) continue;
    effects.Add(AnimationOf(sample), MomentOf(sample, from), MomentOf(sample), Loop::kRepeat,
                weight);
  }
}

Speaker BlendPlayer::Leader(float weight, Events& events) const {
  return {AnimationOf(leader_), Loop::kRepeat, handle_, weight, events};
}

void BlendPlayer::Seek(double phase, float weight, Events& events) {
  const Time before = MomentOf(leader_).offset;
  SetPhase(phase);
  cursor_.Jump(before, MomentOf(leader_).offset, Leader(weight, events));
}

void BlendPlayer::Silence(float weight, Events& events) {
  if (cursor_.heard()) cursor_.Silence(MomentOf(leader_).offset, Leader(weight, events));
}

void BlendPlayer::Emit(float weight, Speed speed, const Emission& emission) const {
  emission.book.KeepAlive(space_);
  emission.glance == Glance::kNow ? EmitNow(weight, emission) : EmitGlance(weight, speed, emission);
}

inline void BlendPlayer::EmitNow(float weight, const Emission& emission) const {
  for (int i = 0; i < shares_.count; ++i) {
    const int sample = shares_.samples[i];
    emission.Add(AnimationOf(sample), MomentOf(sample, place_).offset, weight * shares_.weights[i]);
  }
}

void BlendPlayer::EmitGlance(float weight, Speed speed, const Emission& emission) const {
  if (emission.glance == Glance::kLater) {
    BlendPlayer later = *this;
    if (easing_left_ > 0) later.SetShares(Eased(emission.later));
    later.MovePhase(static_cast<double>(emission.later.count()) * speed.factor());
    return later.EmitNow(weight, emission);
  }
  const bool eases = emission.glance == Glance::kTo && easing_left_ > 0;
  const BlendShares shares = eases ? Eased(emission.ahead) : shares_;
  const double shared = FlicksBetween(place_.segment, place_.segment + 1);
  for (int i = 0; i < shares.count; ++i) {
    const int index = shares.samples[i];
    const BlendSpace::Sample& sample = space_->samples[index];
    const double own = sample.times[place_.segment + 1] - sample.times[place_.segment];
    const Time time = emission.Place(MomentOf(index).offset, sample.animation->timeline().period(),
                                     shared > 0 ? speed.factor() * own / shared : 0);
    emission.Add(*sample.animation, time, weight * shares.weights[i]);
  }
}

void BlendPlayer::Hash(Hasher& hasher) const {
  hasher.Add(space_->id)
      .Add(place_.pass)
      .Add(place_.fraction)
      .Add(place_.segment)
      .Add(goal_)
      .Add(shares_.value)
      .Add(easing_left_);
  hasher.Add(handle_).Add(leader_).Add(fresh_);
  for (int i = 0; i < shares_.count; ++i) hasher.Add(AnimationOf(shares_.samples[i]).hash());
  cursor_.Hash(hasher);
}

}  // namespace posed

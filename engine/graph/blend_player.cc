#include "engine/graph/blend_player.h"

#include <algorithm>
#include <cmath>

#include <glm/common.hpp>

namespace posed {
namespace {

// Time constants after which 6 millionths of a change are left.
constexpr float kEasingSpan = 12;

constexpr double kWeightThatSetsThePace = 0.1;

Vec2 ValueOf(const BlendSpace& space, const ParameterSet& parameters) {
  const auto [x, y] = space.parameters;
  return {parameters[x], y == kNoParameter ? 0 : parameters[y]};
}

bool IsSinglePose(const BlendSpace::Sample& sample) {
  return sample.times.back() == sample.times.front();
}

// Of equals, the first.
int Heaviest(const BlendShares& shares) {
  const auto* first = shares.weights.data();
  return static_cast<int>(std::max_element(first, first + shares.count) - first);
}

}  // namespace

BlendPlayer::BlendPlayer(std::shared_ptr<const BlendSpace> space, Handle handle,
                         const ParameterSet& parameters, double phase)
    : space_(std::move(space)),
      phase_(phase),
      goal_(ValueOf(*space_, parameters)),
      shares_(space_->map.At(goal_)),
      handle_(handle),
      single_pose_(std::ranges::all_of(space_->samples, IsSinglePose)) {}

void BlendPlayer::Steer(const ParameterSet& parameters) {
  const Vec2 goal = ValueOf(*space_, parameters);
  if (goal == goal_) return;
  goal_ = goal;
  easing_left_ = kEasingSpan * static_cast<float>(ToSeconds(space_->smoothing));
  if (easing_left_ == 0) shares_ = space_->map.At(goal);
}

BlendShares BlendPlayer::Eased(Time step) const {
  const double seconds = ToSeconds(step);
  const BlendShares goal = space_->map.At(goal_);
  if (seconds >= easing_left_) return goal;
  // 1 - exp(-step / smoothing), by Padé's approximation.
  const double share = std::min(1.0, seconds / (ToSeconds(space_->smoothing) + seconds / 2));
  return space_->map.At(glm::mix(shares_.value, goal.value, static_cast<float>(share)));
}

size_t BlendPlayer::SegmentOf(double phase) const {
  size_t segment = 0;
  while (segment + 2 < space_->knots.size() && space_->knots[segment + 1] <= phase) ++segment;
  return segment;
}

Moment BlendPlayer::MomentOf(int sample, int64_t pass, double phase) const {
  const size_t segment = SegmentOf(phase);
  const double* knots = &space_->knots[segment];
  const double* times = &space_->samples[sample].times[segment];
  const double flicks =
      times[0] + (phase - knots[0]) / (knots[1] - knots[0]) * (times[1] - times[0]);
  const Time nearest(static_cast<int64_t>(flicks + 0.5));  // NOLINT: it is never negative.
  return AnimationOf(sample).timeline().Advance({pass, {}}, nearest, Loop::kRepeat);
}

// The mean by weight among the clips that move, so that a clip alone plays at its own pace. Clips
// with no sync markers soon give up their say to those with: a long idle must not drag out a walk.
double BlendPlayer::FlicksBetween(size_t first_knot, size_t last_knot) const {
  std::array<double, 2> sums{};  // Of the unmarked and of the marked.
  std::array<double, 2> totals{};
  for (int i = 0; i < shares_.count; ++i) {
    const BlendSpace::Sample& sample = space_->samples[shares_.samples[i]];
    if (IsSinglePose(sample)) continue;
    const double flicks = (sample.times[last_knot] - sample.times[first_knot]) / sample.speed;
    sums[sample.marked ? 1 : 0] += shares_.weights[i] * flicks;
    totals[sample.marked ? 1 : 0] += shares_.weights[i];
  }
  const double say = std::max(0.0, 1 - totals[1] / kWeightThatSetsThePace);
  const double total = say * totals[0] + totals[1];
  return total > 0 ? (say * sums[0] + sums[1]) / total : 0;
}

void BlendPlayer::MovePhase(double flicks) {
  const std::vector<double>& knots = space_->knots;
  const bool forwards = flicks > 0;
  const size_t last = knots.size() - 2;
  for (size_t segment = SegmentOf(phase_); flicks != 0;) {
    const double pace = FlicksBetween(segment, segment + 1) / (knots[segment + 1] - knots[segment]);
    if (pace == 0 && PassFlicks() == 0) return;
    const double edge = knots[forwards ? segment + 1 : segment];
    const double to_edge = (edge - phase_) * pace;
    if (std::abs(flicks) <= std::abs(to_edge)) {
      phase_ = std::clamp(phase_ + flicks / pace, knots[segment], knots[segment + 1]);
      return;
    }
    flicks -= to_edge;
    phase_ = edge;
    if (segment != (forwards ? last : 0)) {
      segment = forwards ? segment + 1 : segment - 1;
      continue;
    }
    const double period = PassFlicks();
    const double left = std::fmod(flicks, period);  // Exact, so the same everywhere.
    pass_ += std::llround((flicks - left) / period) + (forwards ? 1 : -1);
    flicks = left;
    phase_ = forwards ? 0 : 1;
    segment = forwards ? 0 : last;
  }
}

void BlendPlayer::Advance(Time step, Speed speed, Presence presence, Effects& effects) {
  if (easing_left_ > 0) {
    shares_ = Eased(step);
    easing_left_ = std::max(0.0F, easing_left_ - static_cast<float>(ToSeconds(step)));
  }
  const int heaviest = Heaviest(shares_);
  const float lead = presence.weight * shares_.weights[heaviest];
  const bool heard = presence.heard && Weight(lead) != Weight();
  if (!heard || shares_.samples[heaviest] != leader_) Silence(lead, effects.events);
  leader_ = shares_.samples[heaviest];

  const int64_t pass = pass_;
  const double phase = phase_;
  MovePhase(static_cast<double>(step.count()) * speed.factor());

  for (int i = 0; i < shares_.count; ++i) {
    const int sample = shares_.samples[i];
    const Animation& animation = AnimationOf(sample);
    const float weight = presence.weight * shares_.weights[i];
    const bool speaks = heard && i == heaviest;
    if (Weight(weight) == Weight() || !(speaks || effects.Concern(animation))) continue;
    const Passage passage{MomentOf(sample, pass, phase), MomentOf(sample), speed.backwards(),
                          fresh_};
    if (speaks) cursor_.Play(passage, Leader(weight, effects.events));
    effects.Add(animation, passage.from, passage.to, Loop::kRepeat, weight);
  }
  fresh_ &= pass == pass_ && phase == phase_ && !cursor_.heard();
}

Speaker BlendPlayer::Leader(float weight, Events& events) const {
  return {AnimationOf(leader_), Loop::kRepeat, handle_, weight, events};
}

void BlendPlayer::Seek(double phase, float weight, Events& events) {
  const Time before = MomentOf(leader_).offset;
  pass_ = 0;
  phase_ = phase;
  cursor_.Jump(before, MomentOf(leader_).offset, Leader(weight, events));
}

void BlendPlayer::Silence(float weight, Events& events) {
  if (cursor_.heard()) cursor_.Silence(MomentOf(leader_).offset, Leader(weight, events));
}

void BlendPlayer::Emit(float weight, Speed speed, const Emission& emission) const {
  emission.book.KeepAlive(space_);
  const bool eases = emission.glance == Glance::kTo && easing_left_ > 0;
  const BlendShares shares = eases ? Eased(emission.ahead()) : shares_;
  for (int i = 0; i < shares.count; ++i) {
    const BlendSpace::Sample& sample = space_->samples[shares.samples[i]];
    Time time = MomentOf(shares.samples[i]).offset;
    if (emission.glance != Glance::kNow) {
      const size_t segment = SegmentOf(phase_);
      const double shared = FlicksBetween(segment, segment + 1);
      const double own = sample.times[segment + 1] - sample.times[segment];
      time = emission.Place(time, sample.animation->timeline().period(),
                            shared > 0 ? speed.factor() * own / shared : 0);
    }
    emission.Add(*sample.animation, time, weight * shares.weights[i]);
  }
}

void BlendPlayer::ListWindows(std::vector<WindowPlace>& out) const {
  if (!cursor_.heard() || AnimationOf(leader_).events().windows().empty()) return;
  out.push_back(
      {space_->samples[leader_].animation, MomentOf(leader_).offset, handle_, cursor_.backwards()});
}

void BlendPlayer::Hash(Hasher& hasher) const {
  hasher.Add(space_->id).Add(pass_).Add(phase_).Add(goal_).Add(shares_.value).Add(easing_left_);
  hasher.Add(handle_).Add(leader_).Add(fresh_);
  for (int i = 0; i < shares_.count; ++i) hasher.Add(AnimationOf(shares_.samples[i]).hash());
  cursor_.Hash(hasher);
}

}  // namespace posed

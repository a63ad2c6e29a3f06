#pragma once

#include <memory>
#include <vector>

#include "engine/core/stored.h"
#include "engine/graph/blend_space.h"
#include "engine/graph/parameter_set.h"
#include "engine/graph/playhead.h"

namespace posed {

// A place in a blend space: a value, which gives the weights, and a phase, which gives every clip's
// time. It keeps nothing for each clip, so it is as small for 64 of them as for 2.
class BlendPlayer {
 public:
  BlendPlayer() = default;  // See POSED_STORED.
  BlendPlayer(std::shared_ptr<const BlendSpace> space, Handle handle,
              const ParameterSet& parameters, double phase = 0);

  const BlendSpace& space() const { return *space_; }
  const std::shared_ptr<const BlendSpace>& shared_space() const { return space_; }
  Handle handle() const { return handle_; }
  const BlendShares& shares() const { return shares_; }
  double phase() const {
    const double* knots = &space_->knots[place_.segment];
    return knots[0] + place_.fraction * (knots[1] - knots[0]);
  }
  double passes() const { return static_cast<double>(place_.pass) + phase(); }

  // Seconds in a pass at the present weights. One if every clip that counts is a single pose.
  double Period() const { return PassFlicks() / static_cast<double>(kSecond.count()); }

  // Where the sample with that index is.
  Moment MomentOf(int sample) const;

  // Heads for the value that the parameters give, and is there at once if the space has no
  // smoothing.
  void Steer(const ParameterSet& parameters) {
    if (const Vec2 goal = ValueOf(parameters); goal != goal_) HeadFor(goal);
  }

  // Only the heaviest clip fires events.
  void Advance(Time step, Speed speed, Presence presence, Effects& effects);

  void Seek(double phase, float weight, Events& events);
  void Silence(float weight, Events& events);

  void Emit(float weight, Speed speed, const Emission& emission) const;

  void ListWindows(std::vector<WindowPlace>& out) const {
    if (!cursor_.heard() || AnimationOf(leader_).events().windows().empty()) return;
    out.push_back({space_->samples[leader_].animation, MomentOf(leader_).offset, handle_,
                   cursor_.backwards()});
  }

  void Hash(Hasher& hasher) const;

 private:
  struct Place {
    int64_t pass = 0;
    double fraction = 0;  // Of the segment.
    uint8_t segment = 0;
  };

  const Animation& AnimationOf(int sample) const { return *space_->samples[sample].animation; }
  Moment MomentOf(int sample, const Place& place) const;
  Vec2 ValueOf(const ParameterSet& parameters) const {
    const auto [x, y] = space_->parameters;
    return {parameters[x], y == kNoParameter ? 0 : parameters[y]};
  }
  void HeadFor(Vec2 goal);
  void SetShares(const BlendShares& shares);
  void SetPhase(double phase);
  double FlicksBetween(size_t first_knot, size_t last_knot) const;
  double PassFlicks() const { return FlicksBetween(0, space_->knots.size() - 1); }
  BlendShares Eased(Time step) const;
  void MovePhase(double flicks);
  void EmitNow(float weight, const Emission& emission) const;
  void EmitGlance(float weight, Speed speed, const Emission& emission) const;
  Speaker Leader(float weight, Events& events) const;

  std::shared_ptr<const BlendSpace> space_;
  Place place_;
  double rate_ = 0;  // Of the segment in a flick, at these weights. Zero until it is known.
  Vec2 goal_{0};     // As the parameters gave it.
  BlendShares shares_;
  float easing_left_ = 0;  // Seconds until the value is taken to be at its goal.
  Handle handle_ = Handle::kNone;
  uint8_t leader_ = 0;  // The sample that `cursor_` is in.
  bool fresh_ = true;   // As in Playhead.
  EventCursor cursor_;

  POSED_STORED(space_, place_, rate_, goal_, shares_, easing_left_, handle_, leader_, fresh_,
               cursor_);
};

}  // namespace posed

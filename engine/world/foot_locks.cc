#include "engine/world/foot_locks.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <glm/gtc/quaternion.hpp>

#include "engine/pose/evaluator.h"

namespace posed {
namespace {

// In rig sizes. A foot that would be further than this from its animation is dragged along.
constexpr double kLeash = 0.15;
constexpr double kDeepestSink = 0.03;  // Any more looks like a crouch.
// A foot that is let go is back once it is this near, and as slow in a second.
constexpr double kHome = 1e-5;

constexpr double kWidestTwist = Radians(40);
constexpr double kReleaseHalfLife = 0.08;

// Moves `places` to where `joints` are once they are twisted about `pivot`, and returns the
// shortest of their moves over the ground.
DVec3 Follow(std::span<const int> joints, std::span<const Affine> model, Vec3 pivot, Quat twist,
             const Placement& placement, std::span<DVec3> places) {
  const DVec3 up(placement.rotation * kAxisY);
  DVec3 shortest(std::numeric_limits<double>::infinity());
  for (size_t i = 0; i < joints.size(); ++i) {
    const DVec3 now = placement.Point(pivot + twist * (model[joints[i]].origin - pivot));
    DVec3 move = now - std::exchange(places[i], now);
    move -= up * glm::dot(move, up);
    if (glm::dot(move, move) < glm::dot(shortest, shortest)) shortest = move;
  }
  return shortest;
}

// The part of a small turn that is about `up`, in radians.
double TwistBetween(Quat from, Quat to, Vec3 up) {
  const Quat turn = to * glm::conjugate(from);
  return std::copysign(2.0, turn.w) * glm::dot(Vec3(turn.x, turn.y, turn.z), up);
}

// How far the top of a leg has to come down for its end to get to `target`.
double Shortfall(const Chain& leg, std::span<const Affine> model, Vec3 target) {
  const DVec3 top(model[leg.upper].origin);
  const DVec3 knee(model[leg.mid].origin);
  const double length =
      glm::distance(top, knee) + glm::distance(knee, DVec3(model[leg.end].origin));
  const DVec3 span = top - DVec3(target);
  return span.y - std::sqrt(std::max(0.0, length * length - span.x * span.x - span.z * span.z));
}

// The nearest joint above all the legs, or -1.
int JointAboveLegs(const Skeleton& skeleton, const MotionSet& set) {
  const auto first =
      std::ranges::find_if(set.feet, [](const auto& f) { return f.chain.has_value(); });
  int joint = first == set.feet.end() ? -1 : skeleton.parents()[first->chain->upper];
  for (const MotionSet::Foot& foot : set.feet) {
    while (foot.chain && joint >= 0 && !skeleton.Descends(foot.chain->upper, joint)) {
      joint = skeleton.parents()[joint];
    }
  }
  return joint;
}

}  // namespace

void FootLocks::Advance(Time step, const Matching* matching, const Recipe& body,
                        const Placement& placement) {
  // Another set has other feet, so the last one's go back first.
  const auto is_another = [&] { return !set_ || matching->set->fingerprint != set_->fingerprint; };
  if (matching != nullptr && is_another() && !active()) {
    set_ = matching->set;
    feet_.assign(set_->feet.size(), {});
  }
  if (matching != nullptr && is_another()) matching = nullptr;

  thread_local Evaluator evaluator;
  thread_local std::vector<Affine> model;
  model.resize(body.skeleton->joint_count());
  evaluator.Evaluate(body, {.model = model});

  const matching::Database& database = *set_->database;
  const Spring release(kReleaseHalfLife, ToSeconds(step));
  sink_ *= Exp(-ToSeconds(step) / kReleaseHalfLife);
  for (int index = 0; index < std::ssize(feet_); ++index) {
    const std::optional<Chain>& chain = set_->feet[index].chain;
    if (!chain) continue;
    const bool planted = matching != nullptr && database.Planted(matching->matcher.frame(), index);
    Hold(index, planted, model, placement, release);
    const Foot& foot = feet_[index];
    if (foot.held) sink_ = std::max(sink_, Shortfall(*chain, model, foot.target));
  }
  sink_ = std::min(sink_, kDeepestSink * database.rig_size());
  if (sink_ < kHome * database.rig_size()) sink_ = 0;
}

void FootLocks::Hold(int index, bool planted, std::span<const Affine> model,
                     const Placement& placement, const Spring& release) {
  Foot& foot = feet_[index];
  const Affine& end = model[set_->feet[index].chain->end];
  const std::span<const int> joints = set_->database->feet()[index];
  const double size = double{set_->database->rig_size()} * placement.scale;
  const Quat rotation = Decompose(end).rotation;
  const Quat before = std::exchange(foot.animated, placement.rotation * rotation);

  foot.held = planted && !foot.places.empty();
  if (foot.held) {
    const double turn = TwistBetween(before, foot.animated, placement.rotation * kAxisY);
    foot.offset.w = std::clamp(foot.offset.w - turn, -kWidestTwist, kWidestTwist);
    foot.velocity = glm::dvec4(0);
  } else {
    const glm::dvec4 from = foot.offset;
    foot.offset = release.Place(from, foot.velocity);
    foot.velocity = release.Velocity(from, foot.velocity);
    const glm::dvec4 unit(size, size, size, 1);
    if (glm::length(foot.offset / unit) + glm::length(foot.velocity / unit) < kHome) {
      foot.offset = foot.velocity = glm::dvec4(0);
    }
  }

  const Quat twist = AxisAngle(kAxisY, foot.offset.w);
  foot.places.resize(joints.size());
  const DVec3 slide = Follow(joints, model, end.origin, twist, placement, foot.places);
  foot.held = foot.held && glm::length(slide) < kLeash * size;  // A longer move is a teleport.
  if (foot.held) {
    const DVec3 away = DVec3(foot.offset) - slide;
    foot.offset = {away / std::max(1.0, glm::length(away) / (kLeash * size)), foot.offset.w};
  }
  foot.target = end.origin + Vec3(placement.Inward(DVec3(foot.offset)));
  foot.rotation = twist * rotation;
}

void FootLocks::Forget() {
  for (Foot& foot : feet_) {
    foot.places.clear();
    foot.held = false;
  }
}

void FootLocks::Emit(const Skeleton& skeleton, RecipeBook& book) const {
  const int hips = sink_ > 0 ? JointAboveLegs(skeleton, *set_) : -1;
  if (hips >= 0) book.Adjust(Offset{hips, kAxisY * static_cast<float>(-sink_)});
  for (size_t index = 0; index < feet_.size(); ++index) {
    const Foot& foot = feet_[index];
    const std::optional<Chain>& chain = set_->feet[index].chain;
    if (!chain || (!foot.moved() && hips < 0)) continue;
    book.Adjust(Reach{*chain, foot.target});
    book.Adjust(Orient{chain->end, foot.rotation});
  }
}

bool FootLocks::active() const { return sink_ > 0 || std::ranges::any_of(feet_, &Foot::moved); }

size_t FootLocks::bytes() const {
  size_t bytes = sizeof(*this) + feet_.capacity() * sizeof(Foot);
  for (const Foot& foot : feet_) bytes += foot.places.capacity() * sizeof(DVec3);
  return bytes;
}

void FootLocks::Hash(Hasher& hasher) const {
  hasher.Add(sink_);
  for (const Foot& foot : feet_) {
    hasher.AddAll(foot.places)
        .Add(foot.animated)
        .Add(foot.offset)
        .Add(foot.velocity)
        .Add(foot.held);
  }
}

}  // namespace posed

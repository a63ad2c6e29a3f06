// Position-based dynamics, with one pass down each chain in a sub-step: Müller, Kim and Chentanez's
// "dynamic follow the leader". A bone's length is restored by moving only its child, which is
// exact, and the parent takes the reaction as speed, which is what gives a chain its weight.
// It damps a little by itself, the more so the longer the sub-step.

#include "engine/world/cloth.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <glm/gtc/quaternion.hpp>

#include "engine/world/cloth_joints.h"

namespace posed {
namespace {

constexpr Time kLongestSubStep = kSecond / 60;
constexpr int64_t kMostSubSteps = 60;  // A tick of over a second is felt as one second.

// What Garment's stiffness and damping stand for.
constexpr double kSpring = 400;
constexpr double kDamper = 20;

// A joint's mass over its parent's. At 1, the tension in a long chain would never settle.
constexpr double kMassRatio = 0.8;

// For a garment of up to a metre, and in proportion for a longer one.
constexpr double kFastestSwing = 30;     // Metres a second, relative to the mount.
constexpr double kFastestAnimation = 5;  // Likewise. Anything faster is a pop.
constexpr double kStrongestWeave = 100;  // Metres a second squared, from a neighbouring chain.

// Getting out of one capsule may lead into another.
constexpr int kCollisionPasses = 3;

double LengthSquared(DVec3 vector) { return glm::dot(vector, vector); }

// `vector` with that length, or else `fallback` if it has no direction.
DVec3 WithLength(DVec3 vector, double length, DVec3 fallback) {
  const double squared = LengthSquared(vector);
  return squared > 1e-200 ? vector * (length / std::sqrt(squared)) : fallback;
}

DVec3 NearestOnSegment(DVec3 from, DVec3 to, DVec3 point) {
  const DVec3 axis = to - from;
  const double along = glm::dot(point - from, axis);
  if (along <= 0) return from;
  const double squared = LengthSquared(axis);
  return along >= squared ? to : from + axis * (along / squared);
}

// `bone` turned the least that makes it reach `height` along the unit vector `normal`, or as high
// as it can.
DVec3 RaisedTo(DVec3 bone, double length, DVec3 normal, double height) {
  height = std::clamp(height, -length, length);
  const double across = std::sqrt((length - height) * (length + height));
  const DVec3 level = bone - normal * glm::dot(bone, normal);
  const bool upright = LengthSquared(level) <= 1e-20 * length * length;
  return normal * height + (upright ? Perpendicular(normal) : glm::normalize(level)) * across;
}

}  // namespace

// In the mount's space.
struct Cloth::SubStep {
  double seconds = 0;
  double share = 1;         // How much of what is left of the tick it covers.
  glm::dmat3 turn_back{1};  // Undoes the mount's turn, for whatever is not fixed to it.
  DVec3 acceleration{0};    // Gravity's, the air's on a joint at rest, and less the mount's.
  double spring = 0;        // A second squared.
  double damper = 0;        // A second.
  double drag = 0;          // A second.
  double size = 1;          // What a metre in the limits above comes to.
};

Cloth::Cloth(const Garment& garment)
    : rows_(garment.chains.front().size()),
      positions_(garment.chains.size() * rows_, DVec3(0)),
      particles_(positions_.size()),
      obstacles_(garment.capsules.size()) {
  joints_.reserve(positions_.size());
  for (const std::vector<int>& chain : garment.chains) {
    for (const int joint : chain) joints_.push_back({.joint = joint});
  }
}

void Cloth::Advance(const Garment& garment, const Body& body, Vec3 wind, Time step) {
  const ClothMount before = mount_;
  const int first = joints_.front().joint;
  const int top = body.skeleton.parents()[first];
  mount_.Place(body.placement, top == kNoJoint ? Affine{} : body.model[top],
               body.model[first].origin);
  const double scale = body.placement.scale;
  const double size = std::max(1.0, SetGoals(garment, body) * scale);
  const bool starting = !started_ || !IsSound();
  if (starting) Start();

  step = std::max(step, Time(0));
  CarryThroughPops(kFastestAnimation * size / scale * ToSeconds(step));
  if (step > Time(0)) {
    const ClothMount::Ride ride =
        starting ? ClothMount::Ride{} : mount_.RideFrom(before, ToSeconds(step), size);
    const Time felt = std::min(step, kLongestSubStep * kMostSubSteps);
    const int64_t count = (felt + kLongestSubStep - Time(1)) / kLongestSubStep;
    const float fraction = 1 / static_cast<float>(count);
    const DQuat turn = count == 1
                           ? ride.turn
                           : glm::normalize(DQuat(Slerp(kNoRotation, Quat(ride.turn), fraction)));

    SubStep sub{.seconds = ToSeconds(felt) / static_cast<double>(count),
                .turn_back = glm::mat3_cast(glm::conjugate(turn)),
                .spring = kSpring * garment.stiffness / std::max(1.0 - garment.stiffness, 1e-9),
                .drag = garment.drag,
                .size = size / scale};
    // With this much damping a spring is integrated implicitly, and is stable however stiff.
    sub.damper = std::max(kDamper * garment.damping, sub.spring * sub.seconds);

    DQuat from_world = ride.turn * glm::conjugate(mount_.to_world());
    DVec3 air = DVec3(wind) - ride.velocity;
    for (int64_t left = count; left > 0; --left) {
      from_world = glm::conjugate(turn) * from_world;
      air -= ride.acceleration * (ToSeconds(step) / static_cast<double>(count));
      sub.acceleration =
          from_world * (DVec3(garment.gravity) + air * sub.drag - ride.acceleration) / scale;
      sub.share = 1 / static_cast<double>(left);
      Fly(sub);
      KeepSpacing(sub, garment.closed);
      KeepLengths(sub);
    }
  }

  for (size_t i = 0; i < joints_.size(); i += rows_) {
    LayAlong(body.skeleton, body.model, std::span(positions_).subspan(i, rows_), mount_.to_model(),
             std::span(joints_).subspan(i, rows_));
  }
}

double Cloth::SetGoals(const Garment& garment, const Body& body) {
  const glm::dmat3 from_model = glm::mat3_cast(glm::conjugate(mount_.to_model()));
  const auto on_mount = [&](DVec3 point) { return from_model * (point - mount_.origin()); };

  for (size_t i = 0; i < obstacles_.size(); ++i) {
    const Capsule& capsule = body.capsules[garment.capsules[i]];
    obstacles_[i].final_from = on_mount(TransformPoint(body.model[capsule.joint], capsule.from));
    obstacles_[i].final_to = on_mount(TransformPoint(body.model[capsule.joint], capsule.to));
    obstacles_[i].radius = double{capsule.radius} + garment.thickness;
  }
  double longest = 0;
  for (size_t top = 0; top < particles_.size(); top += rows_) {
    double length = 0;
    for (size_t i = top; i < top + rows_; ++i) {
      Particle& particle = particles_[i];
      particle.final_goal = on_mount(body.model[joints_[i].joint].origin);
      if (i > top) particle.bone = glm::distance(particle.final_goal, particles_[i - 1].final_goal);
      length += particle.bone;
    }
    longest = std::max(longest, length);
  }
  return longest;
}

// A pose that overflowed must not spoil the ticks after it.
bool Cloth::IsSound() const {
  DVec3 sum(0);
  for (const DVec3& position : positions_) sum += position;
  for (const Obstacle& obstacle : obstacles_) sum += obstacle.from + obstacle.to;
  return std::isfinite(sum.x + sum.y + sum.z);
}

void Cloth::Start() {
  started_ = true;
  for (size_t i = 0; i < particles_.size(); ++i) {
    particles_[i].velocity = DVec3(0);
    positions_[i] = particles_[i].goal = particles_[i].final_goal;
  }
  for (Obstacle& obstacle : obstacles_) {
    obstacle.from = obstacle.final_from;
    obstacle.to = obstacle.final_to;
  }
}

// The mount takes care of pops above the garment. One within it, such as a change of scale, moves
// the chain to its new top and lengths, with its bones pointing as they did.
void Cloth::CarryThroughPops(double farthest) {
  const auto popped = [&](const Particle& particle) {
    return LengthSquared(particle.final_goal - particle.goal) > farthest * farthest;
  };
  for (size_t top = 0; top < particles_.size(); top += rows_) {
    const std::span chain = std::span(particles_).subspan(top, rows_);
    if (std::ranges::none_of(chain, popped)) continue;
    for (Particle& particle : chain) particle.goal = particle.final_goal;
    DVec3 old_parent = std::exchange(positions_[top], chain.front().goal);
    for (size_t i = top + 1; i < top + rows_; ++i) {
      const DVec3 bone = WithLength(positions_[i] - old_parent, particles_[i].bone,
                                    particles_[i].goal - particles_[i - 1].goal);
      old_parent = std::exchange(positions_[i], positions_[i - 1] + bone);
    }
  }
}

// Moves the goals and the obstacles on, and every joint as if no bone held it.
void Cloth::Fly(const SubStep& step) {
  for (Obstacle& obstacle : obstacles_) {
    obstacle.from = glm::mix(obstacle.from, obstacle.final_from, step.share);
    obstacle.to = glm::mix(obstacle.to, obstacle.final_to, step.share);
  }
  const double kept = 1 / (1 + (step.drag + step.damper) * step.seconds);
  for (size_t top = 0; top < particles_.size(); top += rows_) {
    Particle& anchor = particles_[top];
    positions_[top] = anchor.goal = glm::mix(anchor.goal, anchor.final_goal, step.share);
    for (size_t i = top + 1; i < top + rows_; ++i) {
      Particle& particle = particles_[i];
      const DVec3 left_behind = step.turn_back * positions_[i];
      const DVec3 stretch = particle.goal - positions_[i];
      const DVec3 animated = (particle.final_goal - particle.goal) * step.share;
      // The damper draws it to the speed of one that turns with the mount and moves as animated.
      const DVec3 gained = (step.acceleration + stretch * step.spring) * step.seconds +
                           (positions_[i] - left_behind + animated) * step.damper;
      const DVec3 velocity = AtMost(particle.velocity, kFastestSwing * step.size);
      particle.velocity = (step.turn_back * velocity + gained) * kept;
      particle.goal = glm::mix(particle.goal, particle.final_goal, step.share);
      positions_[i] = left_behind + particle.velocity * step.seconds;
    }
  }
}

void Cloth::KeepSpacing(const SubStep& step, bool closed) {
  const size_t count = particles_.size();
  const size_t ties = closed && count > 2 * rows_ ? count : count - rows_;
  const double most = kStrongestWeave * step.size * step.seconds * step.seconds;
  const double rate = 1 / step.seconds;
  for (size_t top = 0; top < ties; top += rows_) {
    const size_t next_top = top + rows_ < count ? top + rows_ : 0;
    for (size_t row = 1; row < rows_; ++row) {
      const size_t a = top + row;
      const size_t b = next_top + row;
      const DVec3 gap = positions_[b] - positions_[a];
      const double wanted = LengthSquared(particles_[b].goal - particles_[a].goal);
      const double both = wanted + LengthSquared(gap);
      if (both == 0) continue;
      // Half the error in their distance, to first order, which saves two square roots.
      const DVec3 pull = AtMost(gap * (0.5 - wanted / both), most);
      positions_[a] += pull;
      positions_[b] -= pull;
      particles_[a].velocity += pull * rate;
      particles_[b].velocity -= pull * rate;
    }
  }
}

void Cloth::KeepLengths(const SubStep& step) {
  const double rate = 1 / step.seconds;
  // Across the chains first, so that the processor need not wait for one square root to go on.
  for (size_t row = 1; row < rows_; ++row) {
    for (size_t i = row; i < particles_.size(); i += rows_) {
      Particle& particle = particles_[i];
      Particle& parent = particles_[i - 1];
      const DVec3 flown = positions_[i] + parent.shove;
      const DVec3 held = positions_[i - 1] + WithLength(flown - positions_[i - 1], particle.bone,
                                                        particle.goal - parent.goal);
      const DVec3 tug = (held - flown) * rate;
      particle.velocity += tug;
      if (row > 1) parent.velocity -= tug * kMassRatio;

      positions_[i] = OutsideObstacles(positions_[i - 1], held, particle.bone);
      particle.shove = parent.shove;
      // A capsule stops a joint, but never throws it, however deep it finds it.
      const DVec3 push = positions_[i] - held;
      if (const double squared = LengthSquared(push); squared > 0) {
        const double stop = std::clamp(-glm::dot(particle.velocity, push) / squared, 0.0, rate);
        particle.velocity += push * stop;
        particle.shove += push * (1 - stop * step.seconds);
      }
    }
  }
}

// A capsule lies wholly behind any plane that touches it. So a joint that swings about its parent
// on to that plane is outside, and its bone is as long as before.
DVec3 Cloth::OutsideObstacles(DVec3 parent, DVec3 position, double bone) const {
  bool moved = true;
  for (int pass = 0; moved && pass < kCollisionPasses; ++pass) {
    moved = false;
    for (const Obstacle& obstacle : obstacles_) {
      const DVec3 centre = NearestOnSegment(obstacle.from, obstacle.to, position);
      const double squared = LengthSquared(position - centre);
      if (!(squared < obstacle.radius * obstacle.radius * (1 - 1e-9))) continue;
      const DVec3 axis = obstacle.to - obstacle.from;
      const DVec3 normal = squared > 1e-18 * obstacle.radius * obstacle.radius
                               ? (position - centre) / std::sqrt(squared)
                               : Perpendicular(LengthSquared(axis) > 0 ? axis : DVec3(kAxisY));
      position = parent + RaisedTo(position - parent, bone, normal,
                                   obstacle.radius - glm::dot(parent - centre, normal));
      moved = true;
    }
  }
  return position;
}

size_t Cloth::heap_bytes() const {
  return positions_.capacity() * sizeof(DVec3) + particles_.capacity() * sizeof(Particle) +
         obstacles_.capacity() * sizeof(Obstacle) + joints_.capacity() * sizeof(SetLocal);
}

void Cloth::Hash(Hasher& hasher) const {
  hasher.Add(started_).AddAll(positions_).AddAll(particles_).AddAll(obstacles_);
  mount_.Hash(hasher);
}

}  // namespace posed

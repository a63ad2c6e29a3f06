#include "engine/world/foot_locks.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "engine/core/spring.h"
#include "engine/pose/evaluator.h"

namespace posed {
namespace {

// In rig sizes. A foot that would be further than this from its animation is dragged along.
constexpr double kLeash = 0.15;
// A foot that is let go is back once it is this near, and as slow in a second.
constexpr double kHome = 1e-5;

constexpr double kReleaseHalfLife = 0.08;

// Moves `places` to where `joints` are now, and returns the shortest of their moves over the
// ground.
DVec3 Follow(std::span<const int> joints, std::span<const Affine> model, const Placement& placement,
             std::span<DVec3> places) {
  const DVec3 up(placement.rotation * kAxisY);
  DVec3 shortest(std::numeric_limits<double>::infinity());
  for (size_t i = 0; i < joints.size(); ++i) {
    const DVec3 now = placement.Point(model[joints[i]].origin);
    DVec3 move = now - std::exchange(places[i], now);
    move -= up * glm::dot(move, up);
    if (glm::dot(move, move) < glm::dot(shortest, shortest)) shortest = move;
  }
  return shortest;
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
  const double size = double{database.rig_size()} * placement.scale;
  const double seconds = ToSeconds(step);
  const Spring spring(kReleaseHalfLife, seconds);
  for (int index = 0; index < std::ssize(feet_); ++index) {
    const std::optional<Chain>& chain = set_->feet[index].chain;
    if (!chain) continue;
    Foot& foot = feet_[index];
    const std::span<const int> joints = database.feet()[index];
    const bool tracked = !foot.places.empty();
    foot.places.resize(joints.size());
    const DVec3 slide = Follow(joints, model, placement, foot.places);

    // A longer move in one tick is a teleport.
    foot.held = matching != nullptr && database.Planted(matching->matcher.frame(), index) &&
                tracked && glm::length(slide) < kLeash * size;
    if (foot.held) {
      foot.offset -= slide;
      const double length = glm::length(foot.offset);
      if (length > kLeash * size) foot.offset *= kLeash * size / length;
      foot.velocity = DVec3(0);
    } else {
      const DVec3 from = foot.offset;
      foot.offset = spring.Place(from, foot.velocity);
      foot.velocity = spring.Velocity(from, foot.velocity);
      if (glm::length(foot.offset) + glm::length(foot.velocity) < kHome * size) {
        foot.offset = foot.velocity = DVec3(0);
      }
    }
    foot.target = model[chain->end].origin + Vec3(placement.Inward(foot.offset));
    foot.rotation = Decompose(model[chain->end]).rotation;
  }
}

void FootLocks::Forget() {
  for (Foot& foot : feet_) {
    foot.places.clear();
    foot.held = false;
  }
}

void FootLocks::Emit(RecipeBook& book) const {
  for (size_t index = 0; index < feet_.size(); ++index) {
    const Foot& foot = feet_[index];
    if (foot.offset == DVec3(0)) continue;
    const Chain& chain = *set_->feet[index].chain;
    book.Adjust(Reach{chain, foot.target});
    book.Adjust(Orient{chain.end, foot.rotation});
  }
}

bool FootLocks::active() const {
  return std::ranges::any_of(feet_, [](const Foot& foot) { return foot.offset != DVec3(0); });
}

size_t FootLocks::bytes() const {
  size_t bytes = sizeof(*this) + feet_.capacity() * sizeof(Foot);
  for (const Foot& foot : feet_) bytes += foot.places.capacity() * sizeof(DVec3);
  return bytes;
}

void FootLocks::Hash(Hasher& hasher) const {
  for (const Foot& foot : feet_) {
    hasher.AddAll(foot.places).Add(foot.offset).Add(foot.velocity).Add(foot.held);
  }
}

}  // namespace posed

#include "engine/world/posture.h"

#include <algorithm>
#include <utility>

#include <glm/gtc/quaternion.hpp>

#include "engine/asset/limits.h"
#include "engine/graph/arguments.h"

namespace posed {
namespace {

// Sorts parents before their children, and does not depend on the order of commands.
std::pair<int, int> Rank(const Skeleton& skeleton, int joint) {
  int depth = 0;
  for (int above = joint; above != kNoJoint; above = skeleton.parents()[above]) ++depth;
  return {depth, joint};
}

// Replaces the entry of `list` that has the same key, or adds this one in its place, or with `keep`
// false removes it.
template <typename T, typename Key>
Status Put(std::vector<T>& list, const T& entry, bool keep, Key key) {
  const auto place = std::ranges::lower_bound(list, key(entry), {}, key);
  if (place != list.end() && key(*place) == key(entry)) {
    keep ? void(*place = entry) : void(list.erase(place));
  } else if (keep) {
    POSED_TRY(CheckCount(list.size() + 1, "joints", Posture::kMaxAdjustedJoints));
    list.insert(place, entry);
  }
  return {};
}

auto ByJoint(const Skeleton& skeleton) {
  return [&skeleton](const auto& entry) { return Rank(skeleton, entry.joint); };
}

Result<DVec3> ToPoint(DVec3 point) { return ToVector("a point", point, Placement::kFarthest); }

// From world space to an actor's model space.
class ModelSpace {
 public:
  explicit ModelSpace(const Placement& placement)
      : origin_(placement.position),
        back_(glm::conjugate(placement.rotation)),
        shrink_(1.0 / placement.scale) {}

  Vec3 Direction(DVec3 direction) const {
    constexpr double kLongest = limits::kMagnitude;
    direction *= shrink_;
    const double squared = glm::dot(direction, direction);
    if (squared > kLongest * kLongest) direction *= kLongest / std::sqrt(squared);
    return back_ * Vec3(direction);
  }
  Vec3 Point(DVec3 point) const { return Direction(point - origin_); }
  Quat Rotation(Quat rotation) const { return back_ * rotation; }
  Quat Turn(Quat turn) const { return back_ * turn * glm::conjugate(back_); }

 private:
  DVec3 origin_;
  Quat back_;
  double shrink_;
};

template <typename T>
size_t HeapBytes(const std::vector<T>& list) {
  return list.capacity() * sizeof(T);
}

}  // namespace

Result<Outcome> Posture::Apply(const command::SetJointOffset& set, const Character& character) {
  const Skeleton& skeleton = character.skeleton();
  const JointOffset offset{POSED_TRY(skeleton.Find(set.joint)),
                           POSED_TRY(ToVector("the offset", set.offset, limits::kMagnitude))};
  return ToOutcome(Put(offsets_, offset, offset.by != DVec3(0), ByJoint(skeleton)));
}

Result<Outcome> Posture::Apply(const command::SetJointRotation& set, const Character& character) {
  const Skeleton& skeleton = character.skeleton();
  const int joint = POSED_TRY(skeleton.Find(set.joint));
  POSED_TRY(CheckRange("the weight", set.weight, 0, 1));
  const Quat given = set.weight > 0 ? POSED_TRY(ToRotation(set.rotation)) : kNoRotation;
  const JointRotation rotation{joint, given, set.weight, Slerp(kNoRotation, given, set.weight)};
  return ToOutcome(Put(rotations_, rotation, set.weight > 0, ByJoint(skeleton)));
}

Result<Outcome> Posture::Apply(const command::AddIkChain& add, const Character& character) {
  const Chain chain =
      POSED_TRY(posed::FindChain(character.skeleton(), add.upper, add.mid, add.end));
  const Catalogue<NamedChain>& declared = character.graph().chains;
  for (int i = 0; i < declared.size(); ++i) {
    if (declared[i].chain == chain) return Outcome{DeclaredHandle(i)};
  }
  const size_t index = std::ranges::find(registered_, chain) - registered_.begin();
  if (index == registered_.size()) {
    POSED_TRY(CheckCount(declared.size() + index + 1, "IK chains", Graph::kMaxChains));
    registered_.push_back(chain);
  }
  return Outcome{RegisteredHandle(index)};
}

Result<Posture::Goal> Posture::FindChain(const std::variant<std::string, Handle>& chain,
                                         const Graph& graph) const {
  if (const auto* name = std::get_if<std::string>(&chain)) {
    const int index = POSED_TRY(graph.chains.Find("IK chain", *name));
    return Goal{DeclaredHandle(index), graph.chains[index].chain};
  }
  const Handle handle = std::get<Handle>(chain);
  for (int i = 0; i < graph.chains.size(); ++i) {
    if (DeclaredHandle(i) == handle) return Goal{handle, graph.chains[i].chain};
  }
  for (size_t i = 0; i < registered_.size(); ++i) {
    if (RegisteredHandle(i) == handle) return Goal{handle, registered_[i]};
  }
  return NotFound("no IK chain has the handle {}", static_cast<uint32_t>(handle));
}

Result<Outcome> Posture::Apply(const command::SetIk& set, const Character& character) {
  Goal goal = POSED_TRY(FindChain(set.chain, character.graph()));
  POSED_TRY(CheckRange("the weight", set.weight, 0, 1));
  POSED_TRY(CheckRange("the rotation's weight", set.rotation_weight, 0, 1));
  goal.pole = POSED_TRY(IfGiven(set.pole, ToPoint));
  if (set.target) {
    goal.target = POSED_TRY(ToPoint(*set.target));
    goal.weight = set.weight;
  }
  if (set.rotation) {
    goal.rotation = POSED_TRY(ToRotation(*set.rotation));
    goal.rotation_weight = set.rotation_weight;
  }
  return ToOutcome(
      Put(goals_, goal, goal.weight > 0 || goal.rotation_weight > 0, [&](const Goal& each) {
        return std::pair(Rank(character.skeleton(), each.chain.upper), each.handle);
      }));
}

Result<Outcome> Posture::Apply(const command::SetPoseOverride& set, const Character& character) {
  const Skeleton& skeleton = character.skeleton();
  POSED_TRY(CheckCount(set.joints.size(), "joints in a pose override", Pin::kMaxRun));
  POSED_TRY(CheckRange("the weight", set.weight, 0, 1));
  const Time fade = POSED_TRY(ToFadeTime(set.fade));
  if (set.joints.empty()) return Invalid("a pose override needs at least one joint");
  std::vector<PinnedJoint> pinned;
  pinned.reserve(set.joints.size());
  for (const auto& [name, position, rotation] : set.joints) {
    const int joint = POSED_TRY(skeleton.Find(name));
    if (std::ranges::count(pinned, joint, &PinnedJoint::joint) > 0) {
      return Invalid("joint {} is in the pose override twice", Quoted(name));
    }
    pinned.push_back({joint, POSED_TRY(ToRotation(rotation)), POSED_TRY(ToPoint(position))});
  }
  std::ranges::sort(pinned, {}, ByJoint(skeleton));
  pinned_ = std::move(pinned);
  FadeOverride(set.weight, fade);
  return Outcome{};
}

Result<Outcome> Posture::Apply(const command::ClearPoseOverride& clear,
                               const Character& /*character*/) {
  FadeOverride(0, POSED_TRY(ToFadeTime(clear.fade)));
  return Outcome{};
}

void Posture::FadeOverride(float weight, Time fade) {
  override_weight_.HeadFor(weight, fade);
  ik_gain_.HeadFor(weight > 0 ? 0 : 1, fade);
  Advance({});
}

void Posture::Advance(Time step) {
  override_weight_.Advance(step);
  ik_gain_.Advance(step);
  if (override_weight_.arrived() && override_weight_.target() == 0) pinned_.clear();
}

void Posture::Emit(const Placement& placement, RecipeBook& book) const {
  const ModelSpace model(placement);
  for (const auto& [joint, by] : offsets_) book.Adjust(Offset{joint, model.Direction(by)});
  for (const JointRotation& each : rotations_) book.Adjust(Turn{each.joint, model.Turn(each.by)});
  const float gain = ik_gain_.value();
  for (const Goal& goal : goals_) {
    if (gain * goal.weight > 0) {
      book.Adjust(Reach{goal.chain, model.Point(goal.target), gain * goal.weight,
                        goal.pole.has_value(), goal.pole ? model.Point(*goal.pole) : Vec3(0)});
    }
    if (gain * goal.rotation_weight > 0) {
      book.Adjust(
          Orient{goal.chain.end, model.Rotation(goal.rotation), gain * goal.rotation_weight});
    }
  }
  const float weight = override_weight();
  if (weight == 0) return;
  for (const auto& [joint, rotation, position] : pinned_) {
    book.Adjust(Pin{joint, model.Point(position), model.Rotation(rotation), weight});
  }
}

size_t Posture::bytes() const {
  return sizeof(*this) + HeapBytes(offsets_) + HeapBytes(rotations_) + HeapBytes(goals_) +
         HeapBytes(pinned_) + HeapBytes(registered_);
}

void Posture::Hash(Hasher& hasher) const {
  for (const JointOffset& each : offsets_) hasher.Add(each.joint).Add(each.by);
  for (const Goal& goal : goals_) {
    hasher.Add(goal.handle).Add(goal.weight).Add(goal.rotation_weight).Add(goal.rotation);
    hasher.Add(goal.target);
    if (goal.pole) hasher.Add(*goal.pole);
  }
  for (const PinnedJoint& each : pinned_)
    hasher.Add(each.joint).Add(each.rotation).Add(each.position);
  hasher.AddAll(rotations_).AddAll(registered_);
  override_weight_.Hash(hasher);
  ik_gain_.Hash(hasher);
}

}  // namespace posed

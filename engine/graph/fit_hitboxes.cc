#include "engine/graph/fit_hitboxes.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>

#include "engine/graph/body_parts.h"

namespace posed {
namespace {

using enum BodyPart;

// A person's hip joints are this far apart, as a part of the way along the bones from toe to wrist.
constexpr double kHumanGirth = 0.078;

// Rigs of people put their hip joints up to 1.7 times as far apart as that, whatever their build.
// Only a figure that is well past it is taken to be stout.
double Stoutness(double hips_over_human) {
  const double measured = std::clamp(hips_over_human, 1.0, 2.5);
  const double person = std::min(measured, 1.1);
  return person + (measured - person) * std::clamp((measured - 1.7) / 0.3, 0.0, 1.0);
}

bool IsLimb(BodyPart part) { return part == kArm || part == kLeg; }
bool IsFlesh(BodyPart part) { return part >= kTorso && part != kFinger; }

DVec3 DirectionOr(DVec3 vector, DVec3 otherwise) {
  const double length = glm::length(vector);
  return length > 1e-9 ? vector / length : otherwise;
}

// It works in model space. Radii are parts of the girth, which is about the distance between the
// hip joints, so they follow the rig's unit and its build.
class Fitter {
 public:
  Fitter(const Skeleton& skeleton, std::span<const Garment> garments)
      : skeleton_(&skeleton), nodes_(skeleton.joints().size()) {
    ReadNames(garments);
    MendRoles();
    MeasureBody();
  }

  std::vector<Hitbox> Fit() const {
    std::vector<Hitbox> hitboxes;
    for (int joint = 0; joint < skeleton_->joint_count(); ++joint) {
      const std::optional<shape::Capsule> capsule = FitOne(joint);
      if (!capsule || !(capsule->radius > 0)) continue;
      const Affine inverse = Inverse(skeleton_->rest_model()[joint]);
      const auto local = [&](DVec3 p) { return TransformDirection(inverse, p - At(joint)); };
      if (!IsFinite(local(capsule->from)) || !IsFinite(local(capsule->to))) continue;
      const std::string& name = skeleton_->joints()[joint].name;
      const bool unique = !name.empty() && skeleton_->FindUniqueName(name).has_value();
      hitboxes.push_back({unique ? name : "joint~" + std::to_string(joint), joint,
                          shape::Capsule{local(capsule->from), local(capsule->to),
                                         capsule->radius / UnitOf(*skeleton_, joint)},
                          TagsOf(joint)});
    }
    return KeepLargest(std::move(hitboxes));
  }

 private:
  struct Node {
    BodyPart part = kUnknown;
    std::string_view side;
    bool in_body = false;  // It or a joint above it is a known part.
    std::vector<int> children;
  };

  DVec3 At(int joint) const { return skeleton_->rest_model()[joint].origin; }
  int Parent(int joint) const { return skeleton_->parents()[joint]; }
  BodyPart PartOf(int joint) const { return joint == kNoJoint ? kRoot : nodes_[joint].part; }

  // A glTF scene also has nodes for meshes and props. Those outside every skin are no bones.
  void ReadNames(std::span<const Garment> garments) {
    std::vector<bool> bone(nodes_.size(), skeleton_->skins().empty());
    for (const Skin& skin : skeleton_->skins()) {
      for (const int joint : skin.joints) bone[joint] = true;
    }
    for (const int joint : skeleton_->order()) {
      const auto [part, side] = GuessRole(skeleton_->joints()[joint].name);
      nodes_[joint].part = bone[joint] || part == kEnd ? part : kRoot;
      nodes_[joint].side = side;
      if (Parent(joint) != kNoJoint) nodes_[Parent(joint)].children.push_back(joint);
    }
    for (const Garment& garment : garments) {
      for (const std::vector<int>& chain : garment.chains) {
        // The first joint of a chain does not swing, and may be a part of the body.
        for (const int joint : chain) {
          if (joint != chain.front() || !IsFlesh(PartOf(joint))) nodes_[joint].part = kHelper;
        }
      }
    }
  }

  // Where a name misleads, a joint's place in the tree decides.
  void MendRoles() {
    const bool has_head = std::ranges::count(nodes_, kHead, &Node::part) > 0;
    for (const int joint : skeleton_->order()) {
      Node& node = nodes_[joint];
      const BodyPart above = PartOf(Parent(joint));
      const bool below_body = Parent(joint) != kNoJoint && nodes_[Parent(joint)].in_body;
      const auto has_child = [&](BodyPart part) {
        return std::ranges::any_of(node.children, [&](int child) { return PartOf(child) == part; });
      };
      if (above == kHelper && !IsFlesh(node.part)) node.part = kHelper;
      if (above == kFinger || (above == kHand && node.part == kUnknown)) node.part = kFinger;
      if (above == kHead && node.part != kEnd) node.part = kHelper;
      // Some rigs name a bone for the joint that it starts at: collar, shoulder, elbow; hip, knee.
      if (node.part == kShoulder && above == kShoulder) node.part = kArm;
      if (node.part == kTorso && !node.side.empty() && has_child(kLeg)) {
        const int leg = Next(joint, kLeg).value_or(joint);
        node.part = Next(leg, kLeg) ? kRoot : kLeg;
        if (above == kTorso && nodes_[Parent(joint)].side == node.side) {
          nodes_[Parent(joint)].part = kRoot;
        }
      }
      if (node.part == kNeck && above == kTorso && has_child(kNeck) &&
          At(joint) == At(Parent(joint))) {
        node.part = kTorso;  // CMU's first neck bone is the upper chest.
      }
      if (node.part == kNeck && above == kNeck && !has_head && !has_child(kNeck)) node.part = kHead;
      if (node.side.empty() && (IsLimb(above) || above == kHand)) {
        node.side = nodes_[Parent(joint)].side;
      }
      node.in_body = below_body || IsFlesh(node.part);
    }
    has_body_ = std::ranges::count_if(nodes_, [](const Node& n) { return IsLimb(n.part); }) >= 2;
  }

  void MeasureBody() {
    // The longest way through the bones, which does not depend on the rest pose.
    std::vector<double> below(nodes_.size());
    double span = 0;
    for (const int joint : std::views::reverse(skeleton_->order())) {
      const int parent = Parent(joint);
      // A leg may hang from a joint that has no flesh of its own.
      if (!Counts(joint) && below[joint] == 0) continue;
      if (parent == kNoJoint || !(Counts(parent) || nodes_[parent].in_body)) continue;
      const double way = below[joint] + glm::distance(At(joint), At(parent));
      span = std::max(span, below[parent] + way);
      below[parent] = std::max(below[parent], way);
    }
    std::vector<DVec3> hips;
    for (const int joint : skeleton_->order()) {
      const BodyPart part = PartOf(joint);
      if (part == kLeg && PartOf(Parent(joint)) != kLeg) hips.push_back(At(joint));
      if ((part == kNeck || part == kHead) && !collar_) {
        collar_ = At(joint);
        up_ = Onward(joint);
      }
    }
    const double human = kHumanGirth * span;
    if (hips.size() >= 2 && human > 0) {
      stoutness_ = Stoutness(glm::distance(hips[0], hips[1]) / human);
    }
    girth_ = human * stoutness_;
  }

  bool Counts(int joint) const {
    const Node& node = nodes_[joint];
    return IsFlesh(node.part) || (node.part == kUnknown && (node.in_body || !has_body_));
  }

  // Its farthest child of that part.
  std::optional<int> Next(int joint, BodyPart part) const {
    std::optional<int> found;
    for (const int child : nodes_[joint].children) {
      if (PartOf(child) != part) continue;
      if (!found || glm::distance(At(child), At(joint)) > glm::distance(At(*found), At(joint))) {
        found = child;
      }
    }
    return found;
  }

  // Where its bone ends: at a child of the first of these parts that it has.
  std::optional<DVec3> Tip(int joint, std::initializer_list<BodyPart> parts) const {
    for (const BodyPart part : parts) {
      if (const auto child = Next(joint, part)) return At(*child);
    }
    return std::nullopt;
  }

  // The way that the last bone before it of any length points.
  DVec3 Onward(int joint) const {
    int above = Parent(joint);
    while (above != kNoJoint && At(above) == At(joint)) above = Parent(above);
    return above == kNoJoint ? up_ : DirectionOr(At(joint) - At(above), up_);
  }

  std::optional<shape::Capsule> FitOne(int joint) const {
    if (!Counts(joint)) return std::nullopt;
    const DVec3 from = At(joint);
    // A snake is all short bones.
    const double shortest = (has_body_ ? 0.05 : 0.001) * girth_;
    const auto bone = [&](std::optional<DVec3> to, double part) -> std::optional<shape::Capsule> {
      if (!to || glm::distance(from, *to) < shortest) return std::nullopt;
      return shape::Capsule{from, *to, part * girth_};
    };
    const bool lower = PartOf(Parent(joint)) == PartOf(joint);
    // A limb's last bone may have nothing to end at, and is then as long as the one before.
    const DVec3 repeated = lower ? 2.0 * from - At(Parent(joint)) : from;
    switch (PartOf(joint)) {
      case kTorso:
        return FitTorso(joint);
      case kHead:
        return FitHead(joint);
      case kNeck:
        return bone(Tip(joint, {kNeck, kHead}), 0.3);
      case kShoulder:
        return bone(Tip(joint, {kArm}), 0.33);
      case kArm:
        return bone(Tip(joint, {kArm, kHand, kFinger, kEnd}).value_or(repeated),
                    lower ? 0.25 : 0.3);
      case kHand:
        return bone(
            Tip(joint, {kHand}).value_or(from + Onward(joint) * (0.6 * girth_ / stoutness_)), 0.25);
      case kLeg:
        return bone(Tip(joint, {kLeg, kFoot, kEnd}).value_or(repeated), lower ? 0.34 : 0.45);
      case kFoot: {
        const DVec3 toe = Tip(joint, {kToe, kEnd}).value_or(from + DVec3(0, -0.2, 0.7) * girth_);
        return bone(toe, 0.26);
      }
      case kUnknown: {
        const auto tip = Tip(joint, {kUnknown, kTorso, kNeck, kHead, kEnd});
        return bone(tip, tip ? std::clamp(0.25 * glm::distance(from, *tip) / girth_, 0.2, 1.0) : 0);
      }
      default:
        return std::nullopt;
    }
  }

  // It stops short of the neck, or its round end would shield the head.
  std::optional<shape::Capsule> FitTorso(int joint) const {
    const double radius = 0.8 * girth_;
    const auto lowered = [&](DVec3 point) {
      if (!collar_) return point;
      return point - up_ * std::max(0.0, glm::dot(point - *collar_, up_) + 0.9 * radius);
    };
    const DVec3 to = Tip(joint, {kTorso, kNeck, kHead}).value_or(At(joint));
    return shape::Capsule{lowered(At(joint)), lowered(to), radius};
  }

  // A skeleton seldom says how large its head is, but stout figures are drawn with large ones.
  std::optional<shape::Capsule> FitHead(int joint) const {
    double radius = 0.6 * girth_ * stoutness_;
    DVec3 middle = At(joint) + Onward(joint) * (0.8 * radius);
    if (const auto top = Tip(joint, {kEnd}); top && glm::distance(*top, At(joint)) > radius) {
      middle = (*top + At(joint)) / 2.0;
      radius = std::max(radius, glm::distance(*top, middle));
    }
    return shape::Capsule{middle, middle, radius};
  }

  std::vector<std::string> TagsOf(int joint) const {
    const auto [part, side] = std::pair(PartOf(joint), nodes_[joint].side);
    std::vector<std::string> tags = {part == kHead                         ? "head"
                                     : part == kNeck                       ? "neck"
                                     : part == kTorso || part == kShoulder ? "torso"
                                     : part == kArm || part == kHand       ? "arm"
                                     : part == kLeg || part == kFoot       ? "leg"
                                                                           : "body"};
    if (part == kHand) tags.emplace_back("hand");
    if (part == kFoot) tags.emplace_back("foot");
    if (!side.empty()) tags.emplace_back(side);
    std::ranges::sort(tags);
    return tags;
  }

  std::vector<Hitbox> KeepLargest(std::vector<Hitbox> hitboxes) const {
    if (hitboxes.size() <= HitboxSet::kMaxHitboxes) return hitboxes;
    std::ranges::sort(hitboxes, {}, [&](const Hitbox& hitbox) {
      return std::pair(-hitbox.Extent() * UnitOf(*skeleton_, hitbox.joint), hitbox.joint);
    });
    hitboxes.resize(HitboxSet::kMaxHitboxes);
    std::ranges::sort(hitboxes, {}, &Hitbox::joint);
    return hitboxes;
  }

  const Skeleton* skeleton_;
  std::vector<Node> nodes_;
  bool has_body_ = false;
  double girth_ = 0;
  double stoutness_ = 1;  // Its girth over that of a person of its size.
  DVec3 up_{0, 1, 0};     // Along the top of the spine, which a rest pose may bend.
  std::optional<DVec3> collar_;
};

}  // namespace

std::vector<Hitbox> FitHitboxes(const Skeleton& skeleton, std::span<const Garment> garments) {
  return Fitter(skeleton, garments).Fit();
}

}  // namespace posed

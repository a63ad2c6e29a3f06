#include "engine/matching/mirror.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <glm/gtc/quaternion.hpp>

#include "engine/asset/actor_binding.h"
#include "engine/core/text.h"

namespace posed::matching {
namespace {

// Under this, the image of a rest value is the rest value, and needs no track.
constexpr float kSame = 1e-5F;

Status CheckReference(const Skeleton& skeleton, std::span<const Transform> reference) {
  if (std::ssize(reference) != skeleton.joint_count()) {
    return Invalid("the reference pose has {} joints, and the skeleton has {}", reference.size(),
                   skeleton.joint_count());
  }
  for (int joint = 0; joint < skeleton.joint_count(); ++joint) {
    const Vec3 scale = reference[joint].scale;
    if (IsFinite(ToAffine(reference[joint])) && std::min({scale.x, scale.y, scale.z}) > 0) continue;
    return Invalid("in the reference pose, {} must be finite and have a positive scale",
                   Quoted(skeleton.path(joint)));
  }
  return {};
}

Track RestTrack(const Skeleton& skeleton, int joint, Channel channel) {
  const Transform& rest = skeleton.joints()[joint].rest;
  Track track = MakeTrack(TargetOf(skeleton, joint), channel);
  if (channel == Channel::kRotation) {
    AppendKey(track, 0, rest.rotation);
  } else {
    AppendKey(track, 0, channel == Channel::kScale ? rest.scale : rest.translation);
  }
  return track;
}

bool SameStart(const Track& a, const Track& b) {
  if (a.channel != Channel::kRotation) {
    return glm::length(SampleVector(a, 0) - SampleVector(b, 0)) < kSame;
  }
  const Quat turn = SampleRotation(a, 0) * glm::conjugate(SampleRotation(b, 0));
  return glm::length(Vec3(turn.x, turn.y, turn.z)) < kSame;
}

// Exact for an even scale, and for a turn that only swaps axes.
Vec3 ScaleAlong(const Affine& axes, Vec3 scale) {
  return {glm::dot(axes.x * axes.x, scale), glm::dot(axes.y * axes.y, scale),
          glm::dot(axes.z * axes.z, scale)};
}

void SwapTexts(const MirrorSettings::Pairs& pairs, std::span<ClipEvent> events) {
  for (ClipEvent& event : events) {
    auto* text = std::get_if<std::string>(&event.payload);
    if (text == nullptr) continue;
    const auto pair = std::ranges::find_if(
        pairs, [&](const auto& texts) { return texts.first == *text || texts.second == *text; });
    if (pair != pairs.end()) *text = pair->first == *text ? pair->second : pair->first;
  }
}

}  // namespace

Result<Mirror> Mirror::Create(const Skeleton& skeleton, const MirrorSettings& settings) {
  Mirror mirror;
  mirror.skeleton_ = skeleton.shared_from_this();
  mirror.events_ = settings.events;
  const float length = glm::length(settings.lateral);
  if (!(length > 0 && std::isfinite(length))) {
    return Invalid("the lateral axis must be finite and not zero");
  }
  mirror.lateral_ = settings.lateral / length;
  mirror.reference_ = settings.reference;
  if (settings.reference.empty()) {
    for (const Joint& joint : skeleton.joints()) mirror.reference_.push_back(joint.rest);
  }
  POSED_TRY(CheckReference(skeleton, mirror.reference_));
  POSED_TRY(Within("mirror pairs", mirror.PairJoints(settings.joints)));
  mirror.FindCorrections();
  mirror.AlignLimbs();
  return mirror;
}

Status Mirror::PairJoints(const MirrorSettings::Pairs& pairs) {
  const Skeleton& skeleton = *skeleton_;
  partners_.resize(skeleton.joint_count());
  std::iota(partners_.begin(), partners_.end(), 0);
  for (const auto& [one, other] : pairs) {
    const int a = POSED_TRY(skeleton.Find(one));
    const int b = POSED_TRY(skeleton.Find(other));
    if (partners_[a] != a || partners_[b] != b) {
      return Invalid("{} is in two pairs", Quoted(partners_[a] != a ? one : other));
    }
    std::swap(partners_[a], partners_[b]);
  }
  for (const int joint : skeleton.order()) {
    const int parent = skeleton.parents()[joint];
    const int partner = partners_[joint];
    if (skeleton.parents()[partner] == (parent == kNoJoint ? kNoJoint : partners_[parent]))
      continue;
    if (joint == partner) {
      return Invalid("{} is in no pair, but its parent is; pair it too",
                     Quoted(skeleton.path(joint)));
    }
    return Invalid("{} and {} are a pair, so their parents must be a pair or the same joint",
                   Quoted(skeleton.path(joint)), Quoted(skeleton.path(partner)));
  }
  return {};
}

void Mirror::FindCorrections() {
  std::vector<Quat> model(partners_.size());
  for (const int joint : skeleton_->order()) {
    const int parent = skeleton_->parents()[joint];
    model[joint] =
        Normalize((parent == kNoJoint ? kNoRotation : model[parent]) * reference_[joint].rotation);
  }
  for (size_t joint = 0; joint < model.size(); ++joint) {
    corrections_.push_back(glm::conjugate(Reflected(model[partners_[joint]])) * model[joint]);
  }
}

// Nobody stands quite symmetrically. Where a limb's bone leads to one joint, its direction is known
// without the reference, which then decides only its twist.
void Mirror::AlignLimbs() {
  const std::span<const int> parents = skeleton_->parents();
  std::vector<int> children(parents.size());
  for (const int parent : parents) {
    if (parent != kNoJoint) ++children[parent];
  }
  for (size_t tip = 0; tip < parents.size(); ++tip) {
    const int joint = parents[tip];
    if (joint == kNoJoint || partners_[joint] == joint || children[joint] != 1) continue;
    const Vec3 from = corrections_[joint] * reference_[tip].translation;
    const Vec3 to = Reflected(reference_[partners_[tip]].translation);
    if (!(glm::dot(from, to) > 0)) continue;
    const Quat arc(glm::length(from) * glm::length(to) + glm::dot(from, to), glm::cross(from, to));
    corrections_[joint] = Normalize(arc) * corrections_[joint];
  }
}

Vec3 Mirror::Reflected(Vec3 vector) const {
  return vector - lateral_ * (2 * glm::dot(vector, lateral_));
}

Quat Mirror::Reflected(Quat rotation) const {
  return {rotation.w, -Reflected(Vec3(rotation.x, rotation.y, rotation.z))};
}

Quat Mirror::ParentCorrection(int joint) const {
  const int parent = skeleton_->parents()[joint];
  return parent == kNoJoint ? kNoRotation : corrections_[parent];
}

// Since the partners' parents are partners, the parents' own motion cancels. What is left is linear
// and the same at all times, so it serves keys and tangents of every interpolation.
Track Mirror::Image(int joint, Track track) const {
  track.target = TargetOf(*skeleton_, joint);
  const Quat to_parent = glm::conjugate(ParentCorrection(joint));
  const Affine axes = ToAffine({.rotation = corrections_[joint]});
  const Vec3 shift = reference_[joint].translation -
                     to_parent * Reflected(reference_[partners_[joint]].translation);
  for (size_t i = 0; i < track.values.size() / track.width; ++i) {
    float* numbers = &track.values[i * track.width];
    Vec3 v(numbers[0], numbers[1], numbers[2]);
    if (track.channel == Channel::kRotation) {
      const Quat image = to_parent * Reflected(Quat(numbers[3], v)) * corrections_[joint];
      v = {image.x, image.y, image.z};
      numbers[3] = image.w;
    } else if (track.channel == Channel::kScale) {
      v = ScaleAlong(axes, v);
    } else {
      const bool tangent = track.interpolation == Interpolation::kCubic && i % 3 != 1;
      v = to_parent * Reflected(v) + (tangent ? Vec3(0) : shift);
    }
    for (int axis = 0; axis < 3; ++axis) numbers[axis] = v[axis];
  }
  return track;
}

// What a clip leaves alone is at rest, and the rest pose need not be symmetric.
void Mirror::AddRestImages(const std::vector<bool>& driven, Channel channel, Clip& clip) const {
  for (int joint = 0; joint < skeleton_->joint_count(); ++joint) {
    if (driven[partners_[joint]]) continue;
    Track image = Image(joint, RestTrack(*skeleton_, partners_[joint], channel));
    if (!SameStart(image, RestTrack(*skeleton_, joint, channel))) {
      clip.tracks.push_back(std::move(image));
    }
  }
}

Result<Clip> Mirror::Reflect(const Clip& clip) const {
  POSED_TRY(Validate(clip));
  const std::string place = "clip " + Quoted(clip.name);
  const Binding binding =
      POSED_TRY(Within(place, BindToActor(*skeleton_, std::make_shared<const Clip>(clip))));
  if (clip.additive) return Invalid("{} is additive; mirror the clip it was made from", place);
  if (!binding.writes(kToOwnTransform).empty()) {
    return Invalid("{} moves the actor itself, and only joints can be mirrored", place);
  }

  Clip image = clip;
  SwapTexts(events_, image.events);
  std::erase_if(image.tracks, [](const Track& track) {
    return track.channel != Channel::kCurves && track.channel != Channel::kField;
  });
  // The new tracks name the skeleton's own joints, which a map would send astray.
  if (!image.map.empty() && !image.tracks.empty()) {
    return Invalid("{} has a map as well as curves or fields, and cannot be mirrored", place);
  }
  image.map.clear();
  for (const Channel channel : {Channel::kTranslation, Channel::kRotation, Channel::kScale}) {
    std::vector<bool> driven(partners_.size());
    for (const Binding::Write& write : binding.writes(kToPose)) {
      if (write.channel != channel) continue;
      driven[write.slot] = true;
      image.tracks.push_back(Image(partners_[write.slot], *write.track));
    }
    AddRestImages(driven, channel, image);
  }
  return image;
}

}  // namespace posed::matching

#include "engine/asset/root_extraction.h"

#include <algorithm>
#include <cmath>

#include <glm/ext/vector_double4.hpp>
#include <glm/gtc/quaternion.hpp>

#include "engine/asset/knots.h"
#include "engine/core/trig.h"

namespace posed {
namespace {

// Taking a turning root out of a moving joint is not linear between keys. At this rate the
// difference is far under the baking bound.
constexpr double kRootKeysPerSecond = 120;

struct Source {
  int joint;
  bool projected;
};

// Such as "root" for "Root", and "hips" for "mixamorig:Hips".
std::string LastWord(std::string_view name) {
  std::string word(name.substr(name.find_last_of(":-_ .|") + 1));
  for (char& c : word) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return word;
}

std::optional<Source> GuessSource(const Skeleton& skeleton) {
  std::optional<Source> root;
  for (const int joint : skeleton.order()) {
    const std::string word = LastWord(skeleton.joints()[joint].name);
    if (word == "root" && !root) root = Source{joint, false};
    if (word == "hips" || word == "hip" || word == "pelvis") {
      return root && skeleton.Descends(joint, root->joint) ? root : Source{joint, true};
    }
  }
  return root;
}

Result<std::optional<Source>> FindSource(const Skeleton& skeleton, const Clip& clip) {
  const RootMotionSource& given = clip.root_motion;
  if (given.kind == RootMotionSource::Kind::kNone || clip.additive) return std::nullopt;
  if (given.kind == RootMotionSource::Kind::kAuto) return GuessSource(skeleton);
  return Source{POSED_TRY(Within("its root motion", skeleton.Find(given.joint))),
                given.kind == RootMotionSource::Kind::kProjected};
}

// The source joint at one time.
struct Snapshot {
  Affine parent;
  Transform local;

  Affine model() const { return parent * ToAffine(local); }
};

// The joints from a top one down to the source.
class Chain {
 public:
  Chain(const Skeleton& skeleton, const PoseTracks& tracks, int joint)
      : skeleton_(skeleton), tracks_(tracks) {
    for (; joint != kNoJoint; joint = skeleton.parents()[joint]) joints_.push_back(joint);
    std::ranges::reverse(joints_);
  }

  std::vector<const Track*> tracks() const {
    std::vector<const Track*> all;
    for (const int joint : joints_) {
      const auto [translation, rotation, scale] = tracks_.joints[joint];
      all.insert(all.end(), {translation, rotation, scale});
    }
    std::erase(all, nullptr);
    return all;
  }

  RootChannels driven() const {
    RootChannels driven;
    for (const int joint : joints_) {
      const auto [translation, rotation, scale] = tracks_.joints[joint];
      const bool carries = joint != joints_.back() && (rotation != nullptr || scale != nullptr);
      driven.translation |= translation != nullptr || carries;
      driven.yaw |= rotation != nullptr;
    }
    return driven;
  }

  Snapshot At(double seconds) const {
    Snapshot at;
    for (const int joint : joints_) {
      at = {at.model(), skeleton_.joints()[joint].rest};
      const auto [translation, rotation, scale] = tracks_.joints[joint];
      if (translation != nullptr) at.local.translation = SampleVector(*translation, seconds);
      if (rotation != nullptr) at.local.rotation = SampleRotation(*rotation, seconds);
      if (scale != nullptr) at.local.scale = SampleVector(*scale, seconds);
    }
    return at;
  }

 private:
  const Skeleton& skeleton_;
  const PoseTracks& tracks_;
  std::vector<int> joints_;
};

// Nothing where the joint is tipped so far that its heading means little, as in a somersault.
std::optional<double> Heading(const Affine& model, Quat rest, const std::optional<Vec3>& forward) {
  if (forward) {
    const DVec3 ahead = TransformDirection(model, *forward);
    if (!(ahead.x * ahead.x + ahead.z * ahead.z > 0.1 * glm::dot(ahead, ahead)))
      return std::nullopt;
    return Atan2(ahead.x, ahead.z);
  }
  const Quat turn = Decompose(model).rotation * glm::conjugate(rest);
  if (!(turn.y * turn.y + turn.w * turn.w > 0.1F)) return std::nullopt;
  return 2 * Atan2(turn.y, turn.w);
}

// A moving average over `width` seconds. It narrows towards the ends, so that they stay where they
// are and a loop's travel is kept.
void Smooth(std::span<const double> times, double width, std::vector<Motion>& keys) {
  using Four = glm::dvec4;
  std::vector<Four> values;
  std::vector<Four> areas;
  for (size_t i = 0; i < keys.size(); ++i) {
    values.emplace_back(keys[i].translation, keys[i].yaw);
    areas.push_back(i == 0 ? Four(0)
                           : areas.back() +
                                 (values[i - 1] + values[i]) * ((times[i] - times[i - 1]) / 2));
  }
  const auto area_until = [&](double time) {
    const size_t i = std::upper_bound(times.begin() + 1, times.end() - 1, time) - times.begin() - 1;
    const double part = time - times[i];
    return areas[i] +
           (values[i] + (values[i + 1] - values[i]) * (part / (times[i + 1] - times[i]) / 2)) *
               part;
  };
  for (size_t i = 0; i < keys.size(); ++i) {
    const double half = std::min({width / 2, times[i], times.back() - times[i]});
    if (half < 1e-4) continue;
    const Four mean = (area_until(times[i] + half) - area_until(times[i] - half)) / (2 * half);
    keys[i] = {DVec3(mean), mean.w};
  }
}

Result<std::vector<Motion>> FollowJoint(std::span<const Snapshot> snapshots, const Affine& rest,
                                        const RootMotionSource& settings, bool projected) {
  const Quat rest_rotation = Decompose(rest).rotation;
  std::vector<Motion> keys;
  double yaw = 0;
  for (const Snapshot& snapshot : snapshots) {
    const Affine model = snapshot.model();
    if (!IsFinite(model)) return Invalid("its scales take the root joint beyond any number");
    const double heading = Heading(model, rest_rotation, settings.forward).value_or(yaw);
    yaw += std::remainder(heading - yaw, 2 * kPi);
    keys.push_back(
        {{model.origin.x, projected ? 0 : model.origin.y - rest.origin.y, model.origin.z}, yaw});
  }
  return keys;
}

// The joint's local transform once `root` has been undone in model space.
Transform Undo(const Snapshot& at, const Motion& root) {
  const Affine to_parent = Inverse(at.parent);
  const Vec3 origin(Between(root, {DVec3(at.model().origin)}).translation);
  const Vec3 up = to_parent.y / glm::length(to_parent.y);
  const bool mirrored = glm::dot(glm::cross(at.parent.x, at.parent.y), at.parent.z) < 0;
  return {TransformPoint(to_parent, origin),
          AxisAngle(up, mirrored ? root.yaw : -root.yaw) * at.local.rotation};
}

}  // namespace

Result<std::optional<RootExtraction>> ExtractRoot(const Skeleton& skeleton, const Clip& clip,
                                                  const PoseTracks& tracks) {
  const std::optional<Source> source = POSED_TRY(FindSource(skeleton, clip));
  if (!source) return std::nullopt;
  const Chain chain(skeleton, tracks, source->joint);
  RootChannels driven = chain.driven();
  if (!driven.translation && !driven.yaw) return std::nullopt;
  driven.yaw |= clip.root_motion.forward.has_value();  // The rest pose may face another way.

  std::vector<double> times =
      Subdivide(KeyTimes(chain.tracks(), clip.duration), kRootKeysPerSecond);
  std::vector<Snapshot> snapshots;
  snapshots.reserve(times.size());
  for (const double seconds : times) snapshots.push_back(chain.At(seconds));
  std::vector<Motion> keys = POSED_TRY(FollowJoint(snapshots, skeleton.rest_model()[source->joint],
                                                   clip.root_motion, source->projected));
  // Twice, so that the speed is smooth too.
  for (int pass = 0; source->projected && pass < 2; ++pass) {
    Smooth(times, clip.root_motion.smoothing, keys);
  }

  const Target target = TargetOf(skeleton, source->joint);
  RootExtraction::Remainder remainder{source->joint, MakeTrack(target, Channel::kTranslation),
                                      MakeTrack(target, Channel::kRotation)};
  for (size_t i = 0; i < times.size(); ++i) {
    const Transform left = Undo(snapshots[i], keys[i]);
    if (driven.translation) AppendKey(remainder.translation, times[i], left.translation);
    if (driven.yaw) AppendKey(remainder.rotation, times[i], left.rotation);
  }

  RootExtraction extraction{RootTrack(std::move(times), std::move(keys)), driven, std::nullopt};
  const Motion start = extraction.track.At({});
  if (extraction.track.moves() || glm::length(start.translation) + std::abs(start.yaw) > 1e-5) {
    POSED_TRY(Within("without its root motion", Validate(remainder.translation)));
    POSED_TRY(Within("without its root motion", Validate(remainder.rotation)));
    extraction.remainder = std::move(remainder);
  }
  return extraction;
}

}  // namespace posed

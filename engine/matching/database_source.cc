#include "engine/matching/database_source.h"

#include <algorithm>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/matching/limits.h"

namespace posed::matching {
namespace {

using Kind = FeatureGroup::Kind;

// People and files round a clip's duration.
constexpr double kEndSlack = 1e-3;

bool MovesJoint(const Track& track) {
  return track.channel != Channel::kCurves && track.channel != Channel::kField;
}

Status CheckGroup(const FeatureGroup& group) {
  if (!(group.weight >= 0 && group.weight <= limits::kMatchWeight)) {
    return Invalid("its weight is {}, and must be from 0 to {}", group.weight,
                   limits::kMatchWeight);
  }
  if (group.kind == Kind::kPositions || group.kind == Kind::kVelocities) {
    if (group.joints.empty()) return Invalid("it needs a joint");
    return {};
  }
  if (!group.joints.empty()) return Invalid("it is about the root's future, and takes no joints");
  return {};
}

Status CheckTimes(const DatabaseSource& set) {
  if (!(set.rate >= 1 && set.rate <= limits::kMatchRate)) {
    return Invalid("the rate is {}, and must be from 1 to {} frames a second", set.rate,
                   limits::kMatchRate);
  }
  if (!(set.tail >= 0 && set.tail <= limits::kClipSeconds)) {
    return Invalid("the tail is {} s, and must be from 0 to {}", set.tail, limits::kClipSeconds);
  }
  if (set.future_times.empty()) return Invalid("the motion set needs a future time");
  POSED_TRY(CheckCount(set.future_times.size(), "future times", limits::kMatchFeatures / 2));
  double previous = 0;
  for (const double time : set.future_times) {
    if (!(time > previous && time <= limits::kMatchFutureSeconds)) {
      return Invalid("the future time {} s must be after {} s, and at most {} s", time, previous,
                     limits::kMatchFutureSeconds);
    }
    previous = time;
  }
  return {};
}

Status CheckContacts(const ContactSettings& contacts) {
  POSED_TRY(CheckCount(contacts.feet.size(), "feet", limits::kMatchFeet));
  for (const std::vector<std::string>& foot : contacts.feet) {
    if (foot.empty()) return Invalid("a foot needs a joint");
    POSED_TRY(CheckCount(foot.size(), "joints in a foot", limits::kMatchFootJoints));
  }
  if (!(contacts.speed > 0 && contacts.height > 0)) {
    return Invalid("a contact's speed and height are {} and {}, and must be above 0",
                   contacts.speed, contacts.height);
  }
  if (!(contacts.speed_share >= 0 && contacts.speed_share < 1)) {
    return Invalid("a contact's share of the root's speed is {}, and must be from 0 to under 1",
                   contacts.speed_share);
  }
  return {};
}

}  // namespace

std::vector<FeatureGroup> DefaultFeatures(const std::vector<std::string>& feet,
                                          const std::string& hips) {
  return {{Kind::kPositions, feet, 0.75F, "foot_positions"},
          {Kind::kVelocities, feet, 1, "foot_velocities"},
          {Kind::kVelocities, {hips}, 1, "hip_velocity"},
          {Kind::kFuturePositions, {}, 3, "future_positions"},
          {Kind::kFutureFacings, {}, 1.5F, "future_facings"}};
}

Status Validate(const MotionClip& clip, const Skeleton& skeleton) {
  const Animation& animation = *clip.animation;
  const Skeleton& own = *animation.binding().destinations()[kToPose].skeleton;
  if (own.hash() != skeleton.hash()) {
    return Invalid("it is bound to another skeleton, {}; bind it to {}", Quoted(own.name()),
                   Quoted(skeleton.name()));
  }
  const std::vector<Track>& tracks = animation.source().tracks;
  const auto astray = std::ranges::count_if(animation.unbound(), [&](const Binding::Dropped& each) {
    return MovesJoint(tracks[each.track]);
  });
  if (const auto all = std::ranges::count_if(tracks, MovesJoint); 2 * astray > all) {
    return Invalid(
        "it was made on another skeleton: {} of its {} joint tracks find no joint of {}; "
        "give it a 'map'",
        astray, all, Quoted(skeleton.name()));
  }
  if (animation.additive()) return Invalid("it is additive, and matching needs whole poses");
  const double duration = ToSeconds(animation.timeline().period());
  const double end = clip.end.value_or(duration);
  if (!(clip.begin >= 0 && clip.begin <= end && end <= duration + kEndSlack)) {
    return Fail(ErrorCode::kOutOfRange, "{:g} to {:g} s is not a range within its {:g} s",
                clip.begin, end, duration);
  }
  return {};
}

Status Validate(const DatabaseSource& set, const Skeleton& skeleton) {
  if (set.clips.empty()) return Invalid("the motion set has no clips");
  if (set.features.empty()) return Invalid("the motion set has no features");
  POSED_TRY(CheckCount(set.clips.size(), "clips in a motion set", limits::kMatchClips));
  POSED_TRY(CheckTimes(set));
  for (const MotionClip& clip : set.clips) {
    POSED_TRY(Within("clip " + Quoted(clip.animation->name()), Validate(clip, skeleton)));
  }
  for (size_t i = 0; i < set.features.size(); ++i) {
    POSED_TRY(Within(fmt::format("feature group {}", i), CheckGroup(set.features[i])));
  }
  return CheckContacts(set.contacts);
}

}  // namespace posed::matching

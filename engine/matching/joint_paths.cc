#include "engine/matching/joint_paths.h"

#include <algorithm>
#include <utility>

namespace posed::matching {
namespace {

// A frame's contact is what most frames this near to it say.
constexpr Time kVote = kSecond / 25;

// The joints at one time, in the animation's model space.
struct Snapshot {
  Time time;
  Motion root;
  std::vector<DVec3> places;
};

class Camera {
 public:
  Camera(const Skeleton& skeleton, const Stretch& stretch, std::span<const int> joints)
      : skeleton_(skeleton),
        stretch_(stretch),
        joints_(joints),
        curves_(skeleton.curve_count()),
        model_(skeleton.joint_count()) {
    for (const Joint& joint : skeleton.joints()) local_.push_back(joint.rest);
  }

  // `frame` may be one outside the stretch.
  Snapshot At(int frame) {
    const Time inside = stretch_.Inside(stretch_.TimeOf(frame));
    stretch_.animation()->binding().Evaluate(ToSeconds(inside), kToPose, {local_, curves_});
    skeleton_.ToModel(local_, model_);

    Snapshot shot{stretch_.loops() ? stretch_.TimeOf(frame) : inside};
    shot.root = stretch_.RootAt(shot.time);
    const Motion passes = shot.root * Inverse(stretch_.RootAt(inside));
    for (const int joint : joints_) {
      shot.places.push_back((passes * Motion{DVec3(model_[joint].origin)}).translation);
    }
    return shot;
  }

 private:
  const Skeleton& skeleton_;
  const Stretch& stretch_;
  std::span<const int> joints_;
  std::vector<Transform> local_;
  std::vector<float> curves_;
  std::vector<Affine> model_;
};

}  // namespace

JointPaths::JointPaths(const Skeleton& skeleton, const Stretch& stretch,
                       std::span<const int> joints)
    : paths_(skeleton.joint_count()) {
  Camera camera(skeleton, stretch, joints);
  Snapshot before = camera.At(-1);
  Snapshot now = camera.At(0);
  for (int frame = 0; frame < stretch.frame_count(); ++frame) {
    Snapshot after = camera.At(frame + 1);
    const double per_second =
        after.time > before.time ? 1 / ToSeconds(after.time - before.time) : 0;
    for (size_t i = 0; i < joints.size(); ++i) {
      paths_[joints[i]].push_back(
          {Between(now.root, {now.places[i]}).translation,
           Turned((after.places[i] - before.places[i]) * per_second, -now.root.yaw)});
    }
    before = std::exchange(now, std::move(after));
  }
}

std::vector<bool> FindContacts(const Stretch& stretch, const JointPaths& paths,
                               std::span<const int> foot, const ContactSettings& settings) {
  const int count = stretch.frame_count();
  const Time step = stretch.TimeOf(1) - stretch.TimeOf(0);
  std::vector<DVec3> roots;
  roots.reserve(count + 1);
  for (int frame = 0; frame <= count; ++frame) {
    roots.push_back(stretch.RootAt(stretch.TimeOf(frame)).translation);
  }

  std::vector<bool> still(count);
  for (const int joint : foot) {
    const std::span<const JointPaths::Sample> path = paths.of(joint);
    // The root itself may leave the ground.
    const auto height = [&](int frame) { return roots[frame].y + path[frame].position.y; };
    double lowest = height(0);
    for (int frame = 1; frame < count; ++frame) lowest = std::min(lowest, height(frame));
    for (int frame = 0; frame < count; ++frame) {
      const double pace = glm::distance(roots[frame], roots[frame + 1]) / ToSeconds(step);
      const double slow = std::max<double>(settings.speed, settings.speed_share * pace);
      if (height(frame) < lowest + settings.height && glm::length(path[frame].velocity) < slow) {
        still[frame] = true;
      }
    }
  }

  const auto reach = static_cast<int>(kVote / step);
  std::vector<bool> planted(count);
  for (int frame = 0; frame < count; ++frame) {
    int votes = 0;
    for (int near = frame - reach; near <= frame + reach; ++near) {
      votes += still[stretch.NearestFrame(stretch.TimeOf(near))] ? 1 : 0;
    }
    planted[frame] = votes > reach;
  }
  return planted;
}

}  // namespace posed::matching

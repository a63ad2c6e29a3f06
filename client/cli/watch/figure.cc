#include "client/cli/watch/figure.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>

#include <glm/geometric.hpp>

#include "engine/core/trig.h"
#include "posed/client/pose.h"

namespace posed::cli {
namespace {

// The camera stands ahead of the character, to its right and a little above.
constexpr double kCameraYaw = Radians(55);
constexpr double kCameraPitch = Radians(8);

// Few rigs have a joint at the top of the head, so its size is guessed from the bone below it.
constexpr double kHeadOverNeck = 2.25;

// Riggers put prefixes on these, and capitals as they please.
bool IsNamed(const v1::Joint& joint, std::string_view part) {
  const std::string_view name = joint.name();
  return name.size() >= part.size() &&
         std::ranges::equal(name.substr(name.size() - part.size()), part, {},
                            [](unsigned char c) { return std::tolower(c); });
}

class Tree {
 public:
  explicit Tree(const v1::Skeleton& skeleton)
      : skeleton_(skeleton), children_(skeleton.joints_size()), sizes_(skeleton.joints_size(), 1) {
    for (int index = 0; index < skeleton.joints_size(); ++index) {
      const v1::Joint& joint = skeleton.joints(index);
      const bool root = !joint.has_parent() || joint.parent() >= children_.size();
      (root ? roots_ : children_[joint.parent()]).push_back(index);
    }
    for (const int root : roots_) Measure(root);
  }

  const std::vector<int>& roots() const { return roots_; }
  const std::vector<int>& children(int joint) const { return children_[joint]; }

  // The hips, or else the first joint where limbs part. What lies above is on the ground, at the
  // origin or a handle for IK, and lines to it would only confuse.
  std::optional<int> FindBody() const {
    std::optional<int> fork;
    for (const std::vector<int>* next = &roots_; !next->empty();) {
      const int joint = std::ranges::max(*next, {}, [&](int child) { return sizes_[child]; });
      const v1::Joint& message = skeleton_.joints(joint);
      if (IsNamed(message, "hips") || IsNamed(message, "pelvis")) return joint;
      next = &children_[joint];
      const auto limbs = std::ranges::count_if(*next, [&](int child) { return sizes_[child] > 1; });
      if (!fork && limbs > 1) fork = joint;
    }
    return fork;
  }

 private:
  int Measure(int joint) {
    for (const int child : children_[joint]) sizes_[joint] += Measure(child);
    return sizes_[joint];
  }

  const v1::Skeleton& skeleton_;
  std::vector<int> roots_;
  std::vector<std::vector<int>> children_;
  std::vector<int> sizes_;  // Of each joint's subtree.
};

}  // namespace

Figure::Figure(const v1::Skeleton& skeleton)
    : joint_count_(skeleton.joints_size()),
      bottom_(std::numeric_limits<double>::infinity()),
      top_(-bottom_) {
  // What has no body, such as a chain or a few props, is drawn whole.
  const Tree tree(skeleton);
  const std::optional<int> body = tree.FindBody();
  for (const int top : body ? std::vector{*body} : tree.roots()) bones_.push_back({top, top});
  if (!bones_.empty()) body_ = bones_.front().to;

  for (size_t next = 0; next < bones_.size(); ++next) {
    const Bone bone = bones_[next];
    if (!neck_ && bone.from != bone.to && IsNamed(skeleton.joints(bone.to), "head")) {
      neck_ = bone;
    } else {
      for (const int child : tree.children(bone.to)) bones_.push_back({bone.to, child});
    }
  }
}

std::vector<Point> Figure::Project(const v1::Pose& pose) const {
  const auto body = client::JointMatrix(pose, v1::SPACE_MODEL, body_);
  if (!body || pose.model_size() != joint_count_ * client::kMatrixNumbers) return {};
  const Point yaw(Cos(kCameraYaw), Sin(kCameraYaw));
  const Point pitch(Cos(kCameraPitch), Sin(kCameraPitch));
  std::vector<Point> points;
  for (int joint = 0; joint < joint_count_; ++joint) {
    const auto [x, y, z] = client::JointMatrix(pose, v1::SPACE_MODEL, joint)->origin;
    const Point ground(x - body->origin[0], z - body->origin[2]);
    const double nearness = ground.y * yaw.x - ground.x * yaw.y;
    points.emplace_back(glm::dot(ground, yaw), y * pitch.x - nearness * pitch.y);
  }
  if (neck_) {
    points.push_back(points[neck_->to] + kHeadOverNeck * (points[neck_->to] - points[neck_->from]));
  }
  return points;
}

void Figure::Include(const v1::Pose& pose) {
  const std::vector<Point> points = Project(pose);
  if (points.empty()) return;
  const auto include = [&](const Bone& bone) {
    for (const Point& point : {points[bone.from], points[bone.to]}) {
      reach_ = std::max(reach_, std::abs(point.x));
      bottom_ = std::min(bottom_, point.y);
      top_ = std::max(top_, point.y);
    }
  };
  std::ranges::for_each(bones_, include);
  if (neck_) include({neck_->to, joint_count_});
}

void Figure::Draw(const v1::Pose& pose, Canvas& canvas) const {
  std::vector<Point> points = Project(pose);
  if (points.empty()) return;

  constexpr double kSmallestView = 1e-6;  // A lone joint has no size.
  const Point room = canvas.size() - 2.0;
  const double scale = std::min(room.x / std::max(2 * reach_, kSmallestView),
                                room.y / std::max(top_ - bottom_, kSmallestView));
  const Point foot(canvas.size().x / 2, canvas.size().y - 1);
  for (Point& point : points) point = foot + scale * Point(point.x, bottom_ - point.y);

  for (const Bone& bone : bones_) canvas.Line(points[bone.from], points[bone.to]);
  if (neck_) {
    const Point chin = points[neck_->to];
    const Point crown = points.back();
    canvas.Circle((chin + crown) / 2.0, glm::distance(chin, crown) / 2);
  }
}

}  // namespace posed::cli

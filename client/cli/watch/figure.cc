#include "client/cli/watch/figure.h"

#include <algorithm>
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

class Tree {
 public:
  explicit Tree(const v1::Skeleton& skeleton)
      : children_(skeleton.joints_size()), sizes_(skeleton.joints_size(), 1) {
    for (int index = 0; index < skeleton.joints_size(); ++index) {
      const v1::Joint& joint = skeleton.joints(index);
      const bool root = !joint.has_parent() || joint.parent() >= children_.size();
      (root ? roots_ : children_[joint.parent()]).push_back(index);
    }
    for (const int root : roots_) Measure(root);
  }

  const std::vector<int>& roots() const { return roots_; }
  const std::vector<int>& children(int joint) const { return children_[joint]; }

  // From a root to the first joint where limbs part: the hips of a humanoid. Those above it stay on
  // the ground or at the origin, and lines to them would only confuse. A skeleton with no limbs
  // gives its largest root alone.
  std::vector<int> PathToBody() const {
    std::vector<int> path;
    for (const std::vector<int>* next = &roots_; !next->empty(); next = &children_[path.back()]) {
      path.push_back(std::ranges::max(*next, {}, [&](int joint) { return sizes_[joint]; }));
      const auto is_limb = [&](int joint) { return sizes_[joint] > 1; };
      if (std::ranges::count_if(children_[path.back()], is_limb) > 1) return path;
    }
    path.resize(std::min<size_t>(path.size(), 1));
    return path;
  }

 private:
  int Measure(int joint) {
    for (const int child : children_[joint]) sizes_[joint] += Measure(child);
    return sizes_[joint];
  }

  std::vector<int> roots_;
  std::vector<std::vector<int>> children_;
  std::vector<int> sizes_;  // Of each joint's subtree.
};

bool IsHead(std::string_view name) { return name.ends_with("head") || name.ends_with("Head"); }

}  // namespace

Figure::Figure(const v1::Skeleton& skeleton)
    : joint_count_(skeleton.joints_size()),
      bottom_(std::numeric_limits<double>::infinity()),
      top_(-bottom_) {
  const Tree tree(skeleton);
  std::vector<int> hidden = tree.PathToBody();
  if (hidden.empty()) return;
  body_ = hidden.back();
  hidden.pop_back();

  for (const int root : tree.roots()) {
    if (tree.children(root).empty() && hidden.empty()) bones_.push_back({root, root});
  }
  for (int joint = 0; joint < joint_count_; ++joint) {
    const std::vector<int>& children = tree.children(joint);
    if (!head_ && IsHead(skeleton.joints(joint).name()) && children.size() == 1) {
      head_ = {joint, children.front()};
    } else if (std::ranges::find(hidden, joint) == hidden.end()) {
      for (const int child : children) bones_.push_back({joint, child});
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
  if (head_) include(*head_);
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
  if (head_) {
    const Point chin = points[head_->from];
    const Point crown = points[head_->to];
    canvas.Circle((chin + crown) / 2.0, glm::distance(chin, crown) / 2);
  }
}

}  // namespace posed::cli

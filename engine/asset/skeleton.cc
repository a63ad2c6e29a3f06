#include "engine/asset/skeleton.h"

#include <algorithm>
#include <cmath>

#include <glm/common.hpp>

#include "engine/asset/limits.h"
#include "engine/core/hash.h"
#include "engine/core/text.h"

namespace posed {
static_assert(kActorNode == kNoJoint, "the actor is the parent of the root joints");

namespace {

// Exporters write 0.99999994 for 1. This much moves nothing by more than a hundredth of the
// baking bound, and a rig without scale is cheaper to evaluate.
constexpr float kScaleNoise = 2e-6F;

// Every joint keeps its path, so long names on a deep chain would take memory by the square.
constexpr size_t kMaxPathBytes = 16'384;

bool InRange(float value) { return std::abs(value) <= limits::kMagnitude; }
bool InRange(Vec3 v) { return InRange(v.x) && InRange(v.y) && InRange(v.z); }

Status CheckLabel(std::string_view name) {
  if (name.size() <= limits::kLabelBytes) return {};
  return OverLimit("the name {} is longer than the limit of {} bytes", Quoted(name),
                   limits::kLabelBytes);
}

Status CheckAndClean(Joint& joint, int joint_count) {
  POSED_TRY(CheckLabel(joint.name));
  if (joint.parent < kNoJoint || joint.parent >= joint_count) {
    return Invalid("its parent {} does not exist", joint.parent);
  }
  Transform& rest = joint.rest;
  if (!InRange(rest.translation) || !InRange(rest.scale) || !IsFinite(rest.rotation)) {
    return Invalid("its rest pose holds NaN or a number beyond {:g}", limits::kMagnitude);
  }
  if (joint.inverse_bind && !IsFinite(*joint.inverse_bind)) {
    return Invalid("its inverse bind matrix holds NaN or infinity");
  }
  // Leaving a unit quaternion alone makes a skeleton survive a round trip through its definition.
  if (std::abs(glm::dot(rest.rotation, rest.rotation) - 1) > 1e-6F) {
    rest.rotation = Normalize(rest.rotation);
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(rest.scale[axis] - 1) <= kScaleNoise) rest.scale[axis] = 1;
  }
  return {};
}

Status CheckAndClean(Field& field, int joint_count) {
  if (field.node < kActorNode || field.node >= joint_count) {
    return Invalid("joint {} does not exist", field.node);
  }
  if (field.component.empty() || field.name.empty()) return Invalid("a name is missing");
  POSED_TRY(CheckLabel(field.component));
  POSED_TRY(CheckLabel(field.name));
  if (field.component_id == 0) field.component_id = HashComponent(field.component);
  if (field.component_id == kTransformComponent) {
    return Invalid("the id {} is the transform's, which every node has", kTransformComponent);
  }
  return Validate(field.initial);
}

Status CheckSkin(const Skin& skin, int joint_count) {
  if (skin.joints.size() != skin.inverse_binds.size()) {
    return Invalid("it has {} joints but {} inverse bind matrices", skin.joints.size(),
                   skin.inverse_binds.size());
  }
  for (size_t i = 0; i < skin.joints.size(); ++i) {
    if (skin.joints[i] < 0 || skin.joints[i] >= joint_count) {
      return Invalid("joint {} does not exist", skin.joints[i]);
    }
    if (!IsFinite(skin.inverse_binds[i])) {
      return Invalid("inverse bind matrix {} holds NaN or infinity", i);
    }
  }
  return {};
}

}  // namespace

Result<std::shared_ptr<const Skeleton>> Skeleton::Create(SkeletonDefinition definition) {
  if (definition.joints.empty()) return Invalid("a skeleton needs at least one joint");
  POSED_TRY(CheckCount(definition.joints.size(), "joints", limits::kJoints));
  POSED_TRY(CheckLabel(definition.name));
  const auto count = static_cast<int>(definition.joints.size());
  for (int i = 0; i < count; ++i) {
    Joint& joint = definition.joints[i];
    POSED_TRY(
        Within(fmt::format("joint {} {}", i, Quoted(joint.name)), CheckAndClean(joint, count)));
  }
  for (const Skin& skin : definition.skins) {
    POSED_TRY(Within("skin " + Quoted(skin.name), CheckSkin(skin, count)));
  }

  std::shared_ptr<Skeleton> skeleton(new Skeleton(std::move(definition)));
  POSED_TRY(skeleton->SortJoints());
  POSED_TRY(skeleton->IndexCurves());
  POSED_TRY(skeleton->IndexFields());
  POSED_TRY(skeleton->ComputeRestPose());
  skeleton->LayOutRestPose();
  skeleton->NameJoints();
  skeleton->ComputeHash();
  return skeleton;
}

Status Skeleton::SortJoints() {
  for (const Joint& joint : joints()) parents_.push_back(joint.parent);
  std::vector<int> depths(parents_.size());
  for (int joint = 0; joint < joint_count(); ++joint) {
    int above = joint;
    size_t path_bytes = 0;
    for (; parents_[above] != kNoJoint; above = parents_[above]) {
      path_bytes += joints()[above].name.size() + 1;
      if (++depths[joint] > joint_count()) {
        return Invalid("joint {} {} is its own ancestor: the parents form a cycle", above,
                       Quoted(joints()[above].name));
      }
    }
    if (depths[joint] >= limits::kJointDepth) {
      return OverLimit("joint {} {} is nested deeper than the limit of {}", joint,
                       Quoted(joints()[joint].name), limits::kJointDepth);
    }
    if (path_bytes > kMaxPathBytes) {
      return OverLimit("joint {} {}: its path is longer than the limit of {} bytes", joint,
                       Quoted(joints()[joint].name), kMaxPathBytes);
    }
    order_.push_back(joint);
  }
  // Level by level, so that neighbours in the order seldom wait for each other's results.
  std::ranges::stable_sort(order_, {}, [&](int joint) { return depths[joint]; });
  return {};
}

Status Skeleton::IndexCurves() {
  POSED_TRY(CheckCount(curves().size(), "curves", limits::kCurves));
  curve_ranges_.resize(parents_.size());
  for (int i = 0; i < curve_count(); ++i) {
    const Curve& curve = curves()[i];
    POSED_TRY(CheckLabel(curve.name));
    if (curve.joint < 0 || curve.joint >= joint_count()) {
      return Invalid("curve {}: joint {} does not exist", Quoted(curve.name), curve.joint);
    }
    if (!InRange(curve.rest)) {
      return Invalid("curve {}: its rest value is NaN or too large", Quoted(curve.name));
    }
    CurveRange& range = curve_ranges_[curve.joint];
    if (range.count == 0) range.first = i;
    if (range.first + range.count++ != i) {
      return Invalid("curve {}: list the curves of one joint together", Quoted(curve.name));
    }
  }
  return {};
}

Status Skeleton::IndexFields() {
  POSED_TRY(CheckCount(fields().size(), "fields", limits::kFields));
  std::map<std::string_view, ComponentId> ids;
  std::map<ComponentId, std::string_view> names;
  for (Field& field : definition_.fields) {
    const std::string place =
        fmt::format("field {} of component {}", Quoted(field.name), Quoted(field.component));
    POSED_TRY(Within(place, CheckAndClean(field, joint_count())));
    const ComponentId id = field.component_id;
    if (ids.emplace(field.component, id).first->second != id ||
        names.emplace(id, field.component).first->second != field.component) {
      return Invalid("{}: a component must have one name and one id on every node", place);
    }
    const auto index = static_cast<int>(field_indices_.size());
    if (!field_indices_.try_emplace({field.node, id, field.name}, index).second) {
      return Invalid("{} is declared twice on one node", place);
    }
  }
  return {};
}

Status Skeleton::ComputeRestPose() {
  std::vector<Transform> rest;
  for (const Joint& joint : joints()) rest.push_back(joint.rest);
  rest_model_.resize(rest.size());
  ToModel(rest, rest_model_);
  for (int i = 0; i < joint_count(); ++i) {
    const Affine& model = rest_model_[i];
    if (!InRange(model.x) || !InRange(model.y) || !InRange(model.z) || !InRange(model.origin)) {
      return Invalid("joint {} {}: the scales above it take it beyond {:g}", i,
                     Quoted(joints()[i].name), limits::kMagnitude);
    }
    inverse_binds_.push_back(joints()[i].inverse_bind.value_or(Inverse(model)));
  }
  return {};
}

void Skeleton::LayOutRestPose() {
  layout_ = PoseLayout(joint_count(), curve_count());
  rest_rows_.resize(layout_.rows());
  no_change_rows_.resize(layout_.rows());
  for (int i = 0; i < layout_.groups() * kRowLanes; ++i) {
    const Transform rest = i < joint_count() ? joints()[i].rest : Transform{};
    layout_.Set(rest_rows_, i, rest);
    layout_.Set(no_change_rows_, i, {.scale = Vec3(0)});
    rest_is_scaled_ |= rest.scale != Vec3(1);
  }
  for (int i = 0; i < curve_count(); ++i) layout_.SetCurve(rest_rows_, i, curves()[i].rest);
}

void Skeleton::NameJoints() {
  paths_.resize(parents_.size());
  path_hashes_.resize(parents_.size());
  by_hash_.emplace(PathHash::kRoot, kActorNode);
  for (const int joint : order_) {
    const std::string& name = joints()[joint].name;
    std::string& path = paths_[joint];
    path = parents_[joint] == kNoJoint ? name : paths_[parents_[joint]] + "/" + name;
    if (name.empty() || path == ".") path += fmt::format("~{}", joint);
    while (by_path_.contains(path)) path += fmt::format("~{}", joint);
    by_path_.emplace(path, joint);
    path_hashes_[joint] = Extend(path_hash(parents_[joint]), name);
    if (path_hashes_[joint] != PathHash::kNone) by_hash_.emplace(path_hashes_[joint], joint);
    if (!name.empty()) by_name_.emplace(name, joint);
  }
}

void Skeleton::ComputeHash() {
  Hasher hasher;
  for (const Joint& joint : joints()) hasher.AddText(joint.name).Add(joint.parent).Add(joint.rest);
  for (const Curve& curve : curves()) hasher.AddText(curve.name).Add(curve.joint).Add(curve.rest);
  for (const Skin& skin : skins()) hasher.AddAll(skin.joints).AddAll(skin.inverse_binds);
  for (const Field& field : fields()) {
    hasher.Add(field.node).AddText(field.component).AddText(field.name).Add(field.component_id);
    field.initial.Hash(hasher.Add(field.editable).Add(field.stepped));
  }
  hash_ = hasher.AddAll(inverse_binds_).value();
}

std::optional<int> Skeleton::FindPath(std::string_view path) const {
  const auto found = by_path_.find(path);
  return found == by_path_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<int> Skeleton::FindUniqueName(std::string_view name) const {
  return by_name_.count(name) == 1 ? std::optional(by_name_.find(name)->second) : std::nullopt;
}

Result<int> Skeleton::Find(std::string_view path_or_name) const {
  if (const auto joint = FindPath(path_or_name)) return *joint;
  if (const auto joint = FindUniqueName(path_or_name)) return *joint;
  if (auto [first, end] = by_name_.equal_range(path_or_name); first != end) {
    return Invalid("the joint name {} is ambiguous: use a path, such as {} or {}",
                   Quoted(path_or_name), Quoted(path(first->second)),
                   Quoted(path(std::next(first)->second)));
  }
  std::vector<std::string_view> known;
  for (const Joint& joint : joints()) known.emplace_back(joint.name);
  known.insert(known.end(), paths_.begin(), paths_.end());
  return NotFound("there is no joint {}{}", Quoted(path_or_name), Suggestion(path_or_name, known));
}

Result<int> Skeleton::FindNode(std::string_view path_or_name) const {
  if (path_or_name.empty() || path_or_name == node_path(kActorNode)) return kActorNode;
  return Find(path_or_name);
}

std::string_view Skeleton::node_path(int node) const {
  return node == kActorNode ? std::string_view(".") : paths_[node];
}

std::optional<int> Skeleton::Resolve(PathHash hash) const {
  return by_hash_.count(hash) == 1 ? std::optional(by_hash_.find(hash)->second) : std::nullopt;
}

std::optional<int> Skeleton::FindField(int node, ComponentId component,
                                       std::string_view name) const {
  const auto found = field_indices_.find({node, component, name});
  return found == field_indices_.end() ? std::nullopt : std::optional(found->second);
}

Result<int> Skeleton::FindField(int node, std::string_view component, std::string_view name) const {
  std::vector<std::string_view> components;
  std::vector<std::string_view> names;
  for (const Field& field : fields()) {
    if (field.node != node) continue;
    components.emplace_back(field.component);
    if (field.component != component && std::to_string(field.component_id) != component) continue;
    if (field.name == name) return static_cast<int>(&field - fields().data());
    names.emplace_back(field.name);
  }
  if (names.empty()) {
    return NotFound("node {} declares no component {}{}", Quoted(node_path(node)),
                    Quoted(component), Suggestion(component, components));
  }
  return NotFound("component {} declares no field {}{}", Quoted(component), Quoted(name),
                  Suggestion(name, names));
}

bool Skeleton::Descends(int joint, int ancestor) const {
  for (int above = parents_[joint]; above != kNoJoint; above = parents_[above]) {
    if (above == ancestor) return true;
  }
  return false;
}

void Skeleton::ToModel(std::span<const Transform> local, std::span<Affine> model) const {
  for (const int joint : order_) {
    const Affine matrix = ToAffine(local[joint]);
    model[joint] = parents_[joint] == kNoJoint ? matrix : model[parents_[joint]] * matrix;
  }
}

float RigSize(std::span<const Affine> model) {
  Vec3 low = model.front().origin;
  Vec3 high = low;
  for (const Affine& joint : model) {
    low = glm::min(low, joint.origin);
    high = glm::max(high, joint.origin);
  }
  const Vec3 sides = high - low;
  return std::max({1.0F, sides.x, sides.y, sides.z});
}

}  // namespace posed

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "engine/asset/field.h"
#include "engine/asset/pose_layout.h"
#include "engine/core/math.h"
#include "engine/core/result.h"

namespace posed {

inline constexpr int kNoJoint = -1;

struct Joint {
  std::string name;  // The file's own: it may be empty or repeated.
  int parent = kNoJoint;
  Transform rest{};
  std::optional<Affine> inverse_bind{};  // By default, the inverse of the rest pose in model space.
  std::optional<int> node{};             // Its index among the nodes of a glTF file.
};

// A float that blends and streams with the pose. The curves of one joint are neighbours, and are
// its morph weights in order.
struct Curve {
  std::string name;
  int joint = 0;
  float rest = 0;
};

// The joints that one mesh is bound to, in the order that its vertices number them.
struct Skin {
  std::string name;
  std::vector<int> joints;
  std::vector<Affine> inverse_binds;
};

struct SkeletonDefinition {
  std::string name;
  std::vector<Joint> joints;  // In any order, with any number of roots.
  std::vector<Curve> curves{};
  std::vector<Skin> skins{};
  std::vector<Field> fields{};
};

// A checked, immutable hierarchy. Joints keep the indices that their definition gave them.
class Skeleton : public std::enable_shared_from_this<Skeleton> {
 public:
  struct CurveRange {
    int first = 0;
    int count = 0;
  };

  // Normalizes rotations, and takes exporters' rounding noise out of scales.
  static Result<std::shared_ptr<const Skeleton>> Create(SkeletonDefinition definition);

  const SkeletonDefinition& definition() const { return definition_; }
  const std::string& name() const { return definition_.name; }
  std::span<const Joint> joints() const { return definition_.joints; }
  std::span<const Curve> curves() const { return definition_.curves; }
  std::span<const Skin> skins() const { return definition_.skins; }
  std::span<const Field> fields() const { return definition_.fields; }
  int joint_count() const { return static_cast<int>(parents_.size()); }
  int curve_count() const { return static_cast<int>(definition_.curves.size()); }

  std::span<const int> parents() const { return parents_; }
  std::span<const Affine> inverse_binds() const { return inverse_binds_; }
  CurveRange curves_of(int joint) const { return curve_ranges_[joint]; }

  // Every joint, each after its parent.
  std::span<const int> order() const { return order_; }

  // The rest pose in model space.
  std::span<const Affine> rest_model() const { return rest_model_; }

  // The rest pose as the kernels read it. Lanes past the last joint hold the identity.
  const PoseLayout& layout() const { return layout_; }
  std::span<const Row> rest_rows() const { return rest_rows_; }
  // The same for the additive pose that changes nothing.
  std::span<const Row> no_change_rows() const { return no_change_rows_; }
  bool rest_is_scaled() const { return rest_is_scaled_; }

  // The names from a root down to `joint`, joined by '/'. No two are alike: an unnamed joint, or
  // one named like an earlier sibling, ends in "~" and its index.
  const std::string& path(int joint) const { return paths_[joint]; }

  // Equal for skeletons that can share baked clips.
  uint64_t hash() const { return hash_; }

  // By path, or else by name. A name that several joints share is an error.
  Result<int> Find(std::string_view path_or_name) const;
  std::optional<int> FindPath(std::string_view path) const;
  std::optional<int> FindUniqueName(std::string_view name) const;

  // A node is a joint or kActorNode, whose path is ".".
  Result<int> FindNode(std::string_view path_or_name) const;
  std::string_view node_path(int node) const;
  PathHash path_hash(int node) const {
    return node == kActorNode ? PathHash::kRoot : path_hashes_[node];
  }

  // The node with this hash, unless there is none or there are several.
  std::optional<int> Resolve(PathHash hash) const;

  // An index into fields(). `component` is a name, or an id in decimal.
  Result<int> FindField(int node, std::string_view component, std::string_view name) const;
  std::optional<int> FindField(int node, ComponentId component, std::string_view name) const;

  // Whether `ancestor` lies above `joint`.
  bool Descends(int joint, int ancestor) const;

  // The plain way from local to model space, for tools and loading. Ticks use the evaluator.
  void ToModel(std::span<const Transform> local, std::span<Affine> model) const;

 private:
  explicit Skeleton(SkeletonDefinition definition) : definition_(std::move(definition)) {}

  Status SortJoints();
  Status IndexCurves();
  Status IndexFields();
  Status ComputeRestPose();
  void LayOutRestPose();
  void NameJoints();
  void ComputeHash();

  SkeletonDefinition definition_;
  std::vector<int> parents_;
  std::vector<int> order_;
  std::vector<CurveRange> curve_ranges_;
  std::vector<Affine> rest_model_;
  std::vector<Affine> inverse_binds_;
  PoseLayout layout_;
  std::vector<Row> rest_rows_;
  std::vector<Row> no_change_rows_;
  bool rest_is_scaled_ = false;
  std::vector<std::string> paths_;
  std::map<std::string_view, int> by_path_;
  std::multimap<std::string_view, int> by_name_;
  std::vector<PathHash> path_hashes_;
  std::multimap<PathHash, int> by_hash_;
  std::map<std::tuple<int, ComponentId, std::string_view>, int> field_indices_;
  uint64_t hash_ = 0;
};

// The longest side of the box around a pose's joints, and at least one unit. Error bounds are
// fractions of it.
float RigSize(std::span<const Affine> model);

}  // namespace posed

#include "engine/asset/appearance.h"

#include <algorithm>
#include <map>

#include "engine/asset/limits.h"
#include "engine/asset/mesh.h"
#include "engine/core/text.h"

namespace posed {
namespace {

// Each mesh has its own copy of the matrices that it uses, which a small file could multiply.
constexpr size_t kMaxDrawnJoints = size_t{1} << 20;

void AppendVectors(std::span<const Vec3> vectors, std::vector<float>& out) {
  for (const Vec3& vector : vectors) out.insert(out.end(), {vector.x, vector.y, vector.z});
}

void AddDrawnJoint(int joint, const Affine& bind, DrawnMesh& drawn) {
  drawn.joints.push_back(joint);
  AppendVectors(std::array{bind.x, bind.y, bind.z, bind.origin}, drawn.inverse_binds);
}

void AddDrawnWeights(const Mesh& mesh, const SkinWeights& weights, DrawnMesh& drawn) {
  const Skin& skin = mesh.skeleton().skins()[weights.skin];
  const std::span all(weights.influences);
  const size_t each = all.size() / mesh.positions().size();
  std::map<int, uint32_t> places;  // From the skin's list to the mesh's own.
  for (size_t first = 0; first < all.size(); first += each) {
    std::array<Influence, DrawnMesh::kInfluences> heaviest{};
    std::ranges::partial_sort_copy(all.subspan(first, each), heaviest, std::greater(),
                                   &Influence::weight, &Influence::weight);
    float total = 0;
    for (const Influence& influence : heaviest) total += influence.weight;
    for (const auto [joint, weight] : heaviest) {
      if (weight > 0 && places.try_emplace(joint, places.size()).second) {
        AddDrawnJoint(skin.joints[joint], skin.inverse_binds[joint], drawn);
      }
      drawn.influences.push_back(weight > 0 ? places[joint] : 0);
      drawn.weights.push_back(weight / total);
    }
  }
}

DrawnMesh MakeDrawnMesh(const Mesh& mesh) {
  DrawnMesh drawn{mesh.name(), mesh.color()};
  AppendVectors(mesh.positions(), drawn.positions);
  AppendVectors(mesh.normals(), drawn.normals);
  for (const Triangle& triangle : mesh.triangles()) {
    drawn.triangles.insert(drawn.triangles.end(), triangle.begin(), triangle.end());
  }
  if (const auto* attachment = std::get_if<Attachment>(&mesh.rigging())) {
    AddDrawnJoint(attachment->joint, attachment->offset, drawn);
  } else {
    AddDrawnWeights(mesh, std::get<SkinWeights>(mesh.rigging()), drawn);
  }
  return drawn;
}

bool IsDrawable(const DrawnMesh& mesh, int joint_count) {
  const size_t vertices = mesh.positions.size() / 3;
  const bool rigid = mesh.weights.empty();
  const auto all_below = [](std::span<const uint32_t> indices, size_t count) {
    return std::ranges::all_of(indices, [=](uint32_t index) { return index < count; });
  };
  const auto is_joint = [=](int joint) {
    return joint >= (rigid ? kNoJoint : 0) && joint < joint_count;
  };
  return mesh.positions.size() % 3 == 0 && !mesh.triangles.empty() &&
         mesh.triangles.size() % 3 == 0 && all_below(mesh.triangles, vertices) &&
         (mesh.normals.empty() || mesh.normals.size() == mesh.positions.size()) &&
         mesh.joints.size() <= limits::kJoints && std::ranges::all_of(mesh.joints, is_joint) &&
         mesh.inverse_binds.size() == 12 * mesh.joints.size() &&
         (rigid ? mesh.joints.size() == 1
                : mesh.weights.size() == DrawnMesh::kInfluences * vertices) &&
         mesh.influences.size() == mesh.weights.size() &&
         all_below(mesh.influences, mesh.joints.size());
}

}  // namespace

Result<Appearance> MakeAppearance(std::span<const std::shared_ptr<const Mesh>> meshes) {
  Appearance appearance;
  size_t joints = 0;
  for (const auto& mesh : meshes) {
    const size_t count = appearance.meshes.emplace_back(MakeDrawnMesh(*mesh)).joints.size();
    joints += count;
    POSED_TRY(Within("mesh " + Quoted(mesh->name()), CheckCount(count, "joints", limits::kJoints)));
    POSED_TRY(CheckCount(joints, "joints, counted for each mesh that uses them,", kMaxDrawnJoints));
  }
  return appearance;
}

Status CheckAppearance(const Appearance& appearance, const Skeleton& skeleton) {
  for (const DrawnMesh& mesh : appearance.meshes) {
    if (IsDrawable(mesh, skeleton.joint_count())) continue;
    return Invalid("the arrays of mesh {} do not fit each other, or its skeleton",
                   Quoted(mesh.name));
  }
  return {};
}

}  // namespace posed

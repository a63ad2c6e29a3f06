#include "engine/pose/skinning.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

namespace posed {
namespace {

void Morph(const Mesh& mesh, std::span<const float> curves, const VertexOutput& output) {
  std::ranges::copy(mesh.positions(), output.positions.begin());
  if (!output.normals.empty()) std::ranges::copy(mesh.normals(), output.normals.begin());
  for (const MorphTarget& morph : mesh.morphs()) {
    AddMorph(morph, curves[morph.curve], output.positions, output.normals);
  }
}

Affine Mean(std::span<const Influence> influences, std::span<const Affine> palette) {
  Affine mean{Vec3(0), Vec3(0), Vec3(0), Vec3(0)};
  for (const auto [joint, weight] : influences) {
    if (weight == 0) continue;
    const Affine& m = palette[joint];
    mean = {mean.x + m.x * weight, mean.y + m.y * weight, mean.z + m.z * weight,
            mean.origin + m.origin * weight};
  }
  return mean;
}

std::optional<Vec3> Direction(DVec3 vector) {
  const double length = glm::length(vector);
  if (!(length > 0 && std::isfinite(length))) return std::nullopt;
  return Vec3(vector / length);
}

// Returns whether `m` mirrors.
bool MoveVertex(const Affine& m, size_t vertex, const VertexOutput& output) {
  output.positions[vertex] = TransformPoint(m, output.positions[vertex]);
  // The cofactors are the inverse transpose times the determinant, and exist where it does not.
  const Affine cofactors{glm::cross(m.y, m.z), glm::cross(m.z, m.x), glm::cross(m.x, m.y)};
  const bool mirrors = glm::dot(m.x, cofactors.x) < 0;
  if (!output.normals.empty()) {
    Vec3& normal = output.normals[vertex];
    // What is scaled to a line or a point faces nowhere, so any unit vector will do.
    normal = Direction(TransformDirection(cofactors, mirrors ? -normal : normal)).value_or(kAxisY);
  }
  return mirrors;
}

}  // namespace

Winding SkinMesh(const Mesh& mesh, std::span<const Affine> model, std::span<const float> curves,
                 const VertexOutput& output) {
  const size_t vertices = mesh.positions().size();
  Morph(mesh, curves, output);

  size_t mirrored = 0;
  if (const auto* weights = std::get_if<SkinWeights>(&mesh.rigging())) {
    const Skin& skin = mesh.skeleton().skins()[weights->skin];
    std::vector<Affine> palette(skin.joints.size());
    for (size_t i = 0; i < palette.size(); ++i) {
      palette[i] = model[skin.joints[i]] * skin.inverse_binds[i];
    }
    const std::span influences(weights->influences);
    const size_t each = influences.size() / vertices;
    for (size_t i = 0; i < vertices; ++i) {
      mirrored += MoveVertex(Mean(influences.subspan(i * each, each), palette), i, output);
    }
  } else {
    const auto& [joint, offset] = std::get<Attachment>(mesh.rigging());
    const Affine matrix = joint == kNoJoint ? offset : model[joint] * offset;
    for (size_t i = 0; i < vertices; ++i) mirrored += MoveVertex(matrix, i, output);
  }
  return 2 * mirrored > vertices ? Winding::kClockwise : Winding::kCounterclockwise;
}

}  // namespace posed

#include "engine/asset/mesh.h"

#include <cmath>

#include <glm/common.hpp>
#include <glm/vector_relational.hpp>

#include "engine/asset/limits.h"
#include "engine/core/text.h"

namespace posed {
namespace {

Status CheckVectors(std::span<const Vec3> vectors, std::string_view kind, size_t vertices) {
  if (!vectors.empty() && vectors.size() != vertices) {
    return Invalid("it has {} {}s for {} vertices", vectors.size(), kind, vertices);
  }
  for (size_t i = 0; i < vectors.size(); ++i) {
    if (glm::all(glm::lessThanEqual(glm::abs(vectors[i]), Vec3(limits::kMagnitude)))) continue;
    return Invalid("the {} of vertex {} holds NaN or a number beyond {:g}", kind, i,
                   limits::kMagnitude);
  }
  return {};
}

Status CheckTriangles(std::span<const Triangle> triangles, size_t vertices) {
  for (size_t i = 0; i < triangles.size(); ++i) {
    for (const uint32_t vertex : triangles[i]) {
      if (vertex < vertices) continue;
      return Invalid("triangle {} uses vertex {}, but there are {}", i, vertex, vertices);
    }
  }
  return {};
}

Status CheckMorph(const MorphTarget& morph, const MeshDefinition& mesh, const Skeleton& skeleton) {
  if (morph.curve < 0 || morph.curve >= skeleton.curve_count()) {
    return Invalid("its curve {} does not exist", morph.curve);
  }
  if (mesh.normals.empty() && !morph.normals.empty()) {
    return Invalid("it moves normals, but the mesh has none");
  }
  POSED_TRY(CheckVectors(morph.positions, "position", mesh.positions.size()));
  return CheckVectors(morph.normals, "normal", mesh.positions.size());
}

Status CheckAndClean(std::span<Influence> vertex, const Skin& skin) {
  double total = 0;
  for (const Influence& influence : vertex) {
    if (!(influence.weight >= 0 && std::isfinite(influence.weight))) {
      return Invalid("it has a weight of {}, and none may be below 0", influence.weight);
    }
    total += influence.weight;
  }
  if (total == 0) total = vertex.front().weight = 1;
  for (Influence& influence : vertex) {
    // Exporters pad with any joint at all.
    if (influence.weight == 0) influence.joint = 0;
    if (influence.joint < 0 || influence.joint >= std::ssize(skin.joints)) {
      return Invalid("it uses joint {} of skin {}, which has {}", influence.joint,
                     Quoted(skin.name), skin.joints.size());
    }
    influence.weight = static_cast<float>(influence.weight / total);
  }
  return {};
}

Status CheckAndClean(SkinWeights& weights, size_t vertices, const Skeleton& skeleton) {
  if (weights.skin < 0 || weights.skin >= std::ssize(skeleton.skins())) {
    return Invalid("its skin {} does not exist", weights.skin);
  }
  const std::span all(weights.influences);
  if (all.empty() || all.size() % vertices != 0) {
    return Invalid("its {} influences do not divide among {} vertices", all.size(), vertices);
  }
  const size_t each = all.size() / vertices;
  for (size_t i = 0; i < vertices; ++i) {
    Status status = CheckAndClean(all.subspan(i * each, each), skeleton.skins()[weights.skin]);
    if (!status) return Within(fmt::format("vertex {}", i), std::move(status));
  }
  return {};
}

Status CheckAttachment(const Attachment& attachment, const Skeleton& skeleton) {
  if (attachment.joint < kNoJoint || attachment.joint >= skeleton.joint_count()) {
    return Invalid("its joint {} does not exist", attachment.joint);
  }
  if (!IsFinite(attachment.offset)) return Invalid("its offset holds NaN or infinity");
  return {};
}

}  // namespace

void AddMorph(const MorphTarget& morph, float weight, std::span<Vec3> positions,
              std::span<Vec3> normals) {
  if (weight == 0) return;
  for (size_t i = 0; i < morph.positions.size(); ++i) positions[i] += morph.positions[i] * weight;
  if (normals.empty()) return;
  for (size_t i = 0; i < morph.normals.size(); ++i) normals[i] += morph.normals[i] * weight;
}

Result<std::shared_ptr<const Mesh>> Mesh::Create(std::shared_ptr<const Skeleton> skeleton,
                                                 MeshDefinition definition) {
  const size_t vertices = definition.positions.size();
  if (vertices == 0) return Invalid("a mesh needs at least one vertex");
  POSED_TRY(CheckVectors(definition.positions, "position", vertices));
  POSED_TRY(CheckVectors(definition.normals, "normal", vertices));
  POSED_TRY(CheckTriangles(definition.triangles, vertices));
  for (size_t i = 0; i < definition.morphs.size(); ++i) {
    POSED_TRY(Within(fmt::format("morph target {}", i),
                     CheckMorph(definition.morphs[i], definition, *skeleton)));
  }
  if (auto* weights = std::get_if<SkinWeights>(&definition.rigging)) {
    POSED_TRY(CheckAndClean(*weights, vertices, *skeleton));
  } else {
    POSED_TRY(CheckAttachment(std::get<Attachment>(definition.rigging), *skeleton));
  }
  return std::shared_ptr<const Mesh>(new Mesh(std::move(skeleton), std::move(definition)));
}

}  // namespace posed

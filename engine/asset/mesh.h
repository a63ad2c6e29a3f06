#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "engine/asset/skeleton.h"

namespace posed {

// Three vertices, counterclockwise as seen from outside.
using Triangle = std::array<uint32_t, 3>;

// Every vertex moves with one joint, as a helmet does. With kNoJoint it stands still.
struct Attachment {
  int joint = kNoJoint;
  Affine offset{};  // From the mesh's space to the joint's.
};

struct Influence {
  int joint = 0;  // Its place in the skin's list, and not in the skeleton.
  float weight = 0;

  bool operator==(const Influence&) const = default;
};

// Each vertex moves with a weighted mean of a skin's joints.
struct SkinWeights {
  int skin = 0;                         // Among the skeleton's.
  std::vector<Influence> influences{};  // Vertex by vertex, and equally many for each.
};

// What a curve adds to the vertices at a value of 1. Each list is empty, or has one for each.
struct MorphTarget {
  int curve = 0;
  std::vector<Vec3> positions{};
  std::vector<Vec3> normals{};
};

// Adds `weight` times the target to the vertices. `normals` may be empty.
void AddMorph(const MorphTarget& morph, float weight, std::span<Vec3> positions,
              std::span<Vec3> normals);

struct MeshDefinition {
  std::string name;
  std::vector<Vec3> positions{};
  std::vector<Vec3> normals{};  // None, or one for each position.
  std::vector<Triangle> triangles{};
  std::variant<Attachment, SkinWeights> rigging{};
  std::vector<MorphTarget> morphs{};
  std::array<float, 4> color{1, 1, 1, 1};  // Linear red, green, blue and alpha, from 0 to 1.
};

// Checked, immutable triangles on a skeleton, which any number of actors and threads can share.
class Mesh {
 public:
  // Scales each vertex's weights to a sum of 1. If all are zero, the first joint takes the vertex.
  static Result<std::shared_ptr<const Mesh>> Create(std::shared_ptr<const Skeleton> skeleton,
                                                    MeshDefinition definition);

  const Skeleton& skeleton() const { return *skeleton_; }
  const std::string& name() const { return definition_.name; }
  std::span<const Vec3> positions() const { return definition_.positions; }
  std::span<const Vec3> normals() const { return definition_.normals; }
  std::span<const Triangle> triangles() const { return definition_.triangles; }
  const std::variant<Attachment, SkinWeights>& rigging() const { return definition_.rigging; }
  std::span<const MorphTarget> morphs() const { return definition_.morphs; }
  const std::array<float, 4>& color() const { return definition_.color; }

 private:
  Mesh(std::shared_ptr<const Skeleton> skeleton, MeshDefinition definition)
      : skeleton_(std::move(skeleton)), definition_(std::move(definition)) {}

  std::shared_ptr<const Skeleton> skeleton_;
  MeshDefinition definition_;
};

}  // namespace posed

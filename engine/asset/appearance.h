// What a renderer needs of an asset's meshes. Nothing in a simulation depends on it.

#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/asset/skeleton.h"

namespace posed {

class Mesh;

// A mesh in the flat arrays that a GPU takes. It is stored, so new members go at the end.
struct DrawnMesh {
  static constexpr size_t kInfluences = 4;

  std::string name;
  std::array<float, 4> color{};
  // Only the joints that move it, with 12 numbers for each. A rigid mesh has one, or kNoJoint.
  std::vector<int> joints{};
  std::vector<float> inverse_binds{};
  std::vector<float> positions{};
  std::vector<float> normals{};  // There may be none.
  // kInfluences for each vertex, as places in `joints`. A rigid mesh has none.
  std::vector<uint32_t> influences{};
  std::vector<float> weights{};
  std::vector<uint32_t> triangles{};
};

struct Appearance {
  std::vector<DrawnMesh> meshes;
};

// Keeps each vertex's heaviest joints, and leaves out morph targets.
Result<Appearance> MakeAppearance(std::span<const std::shared_ptr<const Mesh>> meshes);

// For one that was read from a file: its arrays agree, and every index is in range.
Status CheckAppearance(const Appearance& appearance, const Skeleton& skeleton);

}  // namespace posed

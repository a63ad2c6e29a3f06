#pragma once

#include <span>

#include "engine/asset/mesh.h"

namespace posed {

// Where posed vertices are to go.
struct VertexOutput {
  std::span<Vec3> positions;  // One for each of the mesh's.
  std::span<Vec3> normals{};  // The same, or empty. They come out at unit length.
};

// How a posed mesh's triangles run, as seen from outside. A pose that mirrors them reverses it.
enum class Winding { kCounterclockwise, kClockwise };

// Adds the morph targets, and then moves each vertex by the weighted mean of its joints' matrices.
// `model` and `curves` are a pose of the mesh's skeleton, and the vertices come out in the space of
// `model`. Returns the winding at most of the vertices.
Winding SkinMesh(const Mesh& mesh, std::span<const Affine> model, std::span<const float> curves,
                 const VertexOutput& output);

}  // namespace posed

#pragma once

#include <string_view>
#include <vector>

#include "engine/asset/mesh.h"
#include "engine/format/gltf_accessor.h"

namespace posed::gltf {

// Reads the primitives of one document's meshes, and holds their sum against the limits. Any number
// of nodes can use a primitive, so the file's size is no bound. Its arguments must outlive it.
class PrimitiveReader {
 public:
  PrimitiveReader(const Document& document, Buffers& buffers, Warnings& warnings)
      : document_(&document), buffers_(&buffers), warnings_(&warnings) {}

  // Vertices, triangles, and morph targets that have no curves yet. A primitive that is no surface
  // gives no triangles, and a warning.
  Result<MeshDefinition> ReadSurface(const Json& primitive);

  // Four for each vertex from each pair of JOINTS_n and WEIGHTS_n, of which there may be none.
  Result<std::vector<Influence>> ReadInfluences(const Json& primitive, size_t vertices);

 private:
  struct Allowance {
    std::string_view things;
    size_t limit;
    size_t spent = 0;

    Status Spend(size_t count, const Json& user);
  };

  Result<std::vector<float>> ReadAttribute(const Json& index, size_t width, size_t count);
  Result<std::vector<Vec3>> ReadVectors(const Json& index, size_t vertices);
  Result<std::vector<Triangle>> ReadTriangles(const Json& primitive, size_t mode, size_t vertices);

  const Document* document_;
  Buffers* buffers_;
  Warnings* warnings_;
  Allowance parts_{"primitives and morph targets", size_t{1} << 16};
  Allowance vertices_{"vertices", size_t{4} << 20};  // Indices pass through floats: at most 2^24.
  Allowance triangles_{"triangles", size_t{8} << 20};
  Allowance numbers_{"numbers in meshes", size_t{128} << 20};
};

}  // namespace posed::gltf

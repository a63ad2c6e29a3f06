#pragma once

#include <vector>

#include "engine/format/mesh_import.h"
#include "engine/pose/skinning.h"

namespace posed::test {

struct Vertices {
  std::vector<Vec3> positions;
  std::vector<Vec3> normals;
  Winding winding = Winding::kCounterclockwise;

  bool operator==(const Vertices&) const = default;
};

inline Vertices Skinned(const Mesh& mesh, std::span<const Affine> model,
                        std::span<const float> curves = {}) {
  Vertices out{std::vector<Vec3>(mesh.positions().size()),
               std::vector<Vec3>(mesh.normals().size())};
  out.winding = SkinMesh(mesh, model, curves, {out.positions, out.normals});
  return out;
}

inline Vertices AtRest(const Mesh& mesh) {
  std::vector<float> curves;
  for (const Curve& curve : mesh.skeleton().curves()) curves.push_back(curve.rest);
  return Skinned(mesh, mesh.skeleton().rest_model(), curves);
}

}  // namespace posed::test

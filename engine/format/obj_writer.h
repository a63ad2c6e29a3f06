#pragma once

#include <span>
#include <string>
#include <string_view>

#include "engine/asset/mesh.h"

namespace posed {

// Gathers objects into the text of one Wavefront OBJ file.
class ObjWriter {
 public:
  // `normals` is empty, or has one for each position. The name keeps only what MakeName allows,
  // since OBJ cannot quote. Refuses a position that is not finite, and then adds nothing.
  Status Add(std::string_view name, std::span<const Vec3> positions, std::span<const Vec3> normals,
             std::span<const Triangle> triangles);

  const std::string& text() const { return text_; }

 private:
  std::string text_;
  // Faces count each kind from 1, through the whole file.
  size_t next_position_ = 1;
  size_t next_normal_ = 1;
};

}  // namespace posed

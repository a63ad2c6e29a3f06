#include "engine/format/obj_writer.h"

#include <algorithm>
#include <iterator>

#include "engine/core/text.h"

namespace posed {

Status ObjWriter::Add(std::string_view name, std::span<const Vec3> positions,
                      std::span<const Vec3> normals, std::span<const Triangle> triangles) {
  if (!std::ranges::all_of(positions, [](Vec3 p) { return IsFinite(p); })) {
    return Invalid("mesh {}: its scales take a vertex to infinity", Quoted(name));
  }
  const auto out = std::back_inserter(text_);
  fmt::format_to(out, "o {}\n", MakeName(name));
  for (const Vec3 p : positions) fmt::format_to(out, "v {} {} {}\n", p.x, p.y, p.z);
  for (const Vec3 n : normals) fmt::format_to(out, "vn {} {} {}\n", n.x, n.y, n.z);
  for (const Triangle& triangle : triangles) {
    text_ += 'f';
    for (const uint32_t vertex : triangle) {
      fmt::format_to(out, " {}", next_position_ + vertex);
      if (!normals.empty()) fmt::format_to(out, "//{}", next_normal_ + vertex);
    }
    text_ += '\n';
  }
  next_position_ += positions.size();
  next_normal_ += normals.size();
  return {};
}

}  // namespace posed

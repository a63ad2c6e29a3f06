#include "engine/format/gltf_primitive.h"

#include <algorithm>
#include <cmath>

namespace posed::gltf {
namespace {

// A primitive's modes. Those below are points and lines.
constexpr size_t kTriangles = 4;
constexpr size_t kStrip = 5;
constexpr size_t kFan = 6;

constexpr size_t kSetSize = 4;  // The influences on a vertex in one JOINTS_n.
constexpr size_t kMaxSets = 16;
constexpr size_t kJointCodes = 65'536;  // JOINTS_n has at most 16 bits.

bool IsIndex(float number, size_t count) {
  return number >= 0 && number < static_cast<float>(count) && number == std::floor(number);
}

// Where in the list of indices a triangle has its corners.
std::array<size_t, 3> CornersOf(size_t triangle, size_t mode) {
  if (mode == kFan) return {triangle + 1, triangle + 2, 0};
  if (mode == kStrip) return {triangle, triangle + 1 + triangle % 2, triangle + 2 - triangle % 2};
  return {3 * triangle, 3 * triangle + 1, 3 * triangle + 2};
}

Json AttributeOfSet(const Json& primitive, std::string_view kind, size_t set) {
  return primitive["attributes"][fmt::format("{}_{}", kind, set)];
}

}  // namespace

Status PrimitiveReader::Allowance::Spend(size_t count, const Json& user) {
  spent += count;
  if (spent <= limit) return {};
  return OverLimit("{}: it takes the file past the limit of {} {}", user.place(), limit, things);
}

Result<std::vector<float>> PrimitiveReader::ReadAttribute(const Json& index, size_t width,
                                                          size_t count) {
  const Accessor accessor = POSED_TRY(FindAccessor(*document_, index));
  if (accessor.width != width || accessor.count != count) {
    return index.Refuse("{} has {} elements of {} numbers, but {} of {} are needed",
                        accessor.json.place(), accessor.count, accessor.width, count, width);
  }
  POSED_TRY(numbers_.Spend(accessor.numbers(), index));
  return Within(index.place(), ReadFloats(accessor, *buffers_));
}

Result<std::vector<Vec3>> PrimitiveReader::ReadVectors(const Json& index, size_t vertices) {
  if (!index.present()) return std::vector<Vec3>();
  const std::vector<float> numbers = POSED_TRY(ReadAttribute(index, 3, vertices));
  std::vector<Vec3> vectors(vertices);
  for (size_t i = 0; i < vertices; ++i) {
    vectors[i] = {numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]};
  }
  return vectors;
}

Result<std::vector<Triangle>> PrimitiveReader::ReadTriangles(const Json& primitive, size_t mode,
                                                             size_t vertices) {
  const Json json = primitive["indices"];
  const size_t corners =
      json.present() ? POSED_TRY(FindAccessor(*document_, json)).count : vertices;
  const size_t count = mode == kTriangles ? corners / 3 : std::max(corners, size_t{2}) - 2;
  POSED_TRY(triangles_.Spend(count, primitive));
  if (mode == kTriangles && corners % 3 != 0) {
    warnings_->Add(primitive.place(), "its last triangle lacks a corner; it is dropped");
  }

  std::vector<float> indices;
  if (json.present()) indices = POSED_TRY(ReadAttribute(json, 1, corners));
  for (size_t i = 0; i < indices.size(); ++i) {
    if (IsIndex(indices[i], vertices)) continue;
    return json.Refuse("element {} is {}, but the primitive has {} vertices", i, indices[i],
                       vertices);
  }
  const auto vertex = [&](size_t corner) {
    return indices.empty() ? static_cast<uint32_t>(corner) : static_cast<uint32_t>(indices[corner]);
  };

  std::vector<Triangle> triangles;
  triangles.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    const auto [a, b, c] = CornersOf(i, mode);
    const Triangle triangle{vertex(a), vertex(b), vertex(c)};
    // Strips are joined by triangles that repeat a vertex.
    if (triangle[0] != triangle[1] && triangle[1] != triangle[2] && triangle[2] != triangle[0]) {
      triangles.push_back(triangle);
    }
  }
  return triangles;
}

Result<MeshDefinition> PrimitiveReader::ReadSurface(const Json& primitive) {
  const Json targets = primitive["targets"];
  const size_t target_count = POSED_TRY(targets.Count());
  POSED_TRY(parts_.Spend(1 + target_count, primitive));
  const size_t mode = POSED_TRY(primitive["mode"].Whole(kTriangles));
  if (mode > kFan) return primitive["mode"].Refuse("{} is not a mode: they are 0 to 6", mode);

  MeshDefinition mesh;
  const Json attributes = primitive["attributes"];
  if (mode < kTriangles || !attributes["POSITION"].present()) {
    warnings_->Add(primitive.place(), "it has {}; it is skipped",
                   mode < kTriangles ? "points or lines" : "no positions");
    return mesh;
  }
  const Accessor positions = POSED_TRY(FindAccessor(*document_, attributes["POSITION"]));
  // A file may hold the plain vertices too, for readers such as this one.
  if (primitive["extensions"]["KHR_draco_mesh_compression"].present() &&
      !positions.json["bufferView"].present()) {
    return primitive.Refuse("Draco compression is not read: export it plain or with meshopt");
  }
  const size_t vertices = positions.count;
  POSED_TRY(vertices_.Spend(vertices, primitive));
  mesh.triangles = POSED_TRY(ReadTriangles(primitive, mode, vertices));
  mesh.positions = POSED_TRY(ReadVectors(attributes["POSITION"], vertices));
  mesh.normals = POSED_TRY(ReadVectors(attributes["NORMAL"], vertices));
  mesh.morphs.resize(target_count);
  for (size_t i = 0; i < target_count; ++i) {
    MorphTarget& morph = mesh.morphs[i];
    morph.positions = POSED_TRY(ReadVectors(targets[i]["POSITION"], vertices));
    if (!mesh.normals.empty())
      morph.normals = POSED_TRY(ReadVectors(targets[i]["NORMAL"], vertices));
  }
  return mesh;
}

Result<std::vector<Influence>> PrimitiveReader::ReadInfluences(const Json& primitive,
                                                               size_t vertices) {
  size_t sets = 0;
  while (AttributeOfSet(primitive, "JOINTS", sets).present()) {
    if (++sets <= kMaxSets) continue;
    return OverLimit("{}: its vertices pass the limit of {} influences each", primitive.place(),
                     kMaxSets * kSetSize);
  }
  if (sets == 0) warnings_->Add(primitive.place(), "it has a skin but no joints; it is rigid");

  // The sets are read before they are interleaved, so that a limit stops the larger allocation.
  std::vector<std::vector<float>> joints(sets), weights(sets);
  for (size_t set = 0; set < sets; ++set) {
    const Json json = AttributeOfSet(primitive, "JOINTS", set);
    joints[set] = POSED_TRY(ReadAttribute(json, kSetSize, vertices));
    const auto bad =
        std::ranges::find_if(joints[set], [](float joint) { return !IsIndex(joint, kJointCodes); });
    if (bad != joints[set].end()) return json.Refuse("{} is not a joint's index", *bad);
    weights[set] =
        POSED_TRY(ReadAttribute(AttributeOfSet(primitive, "WEIGHTS", set), kSetSize, vertices));
  }

  std::vector<Influence> influences;
  influences.reserve(vertices * sets * kSetSize);
  for (size_t vertex = 0; vertex < vertices; ++vertex) {
    for (size_t set = 0; set < sets; ++set) {
      for (size_t i = vertex * kSetSize; i < (vertex + 1) * kSetSize; ++i) {
        influences.push_back({static_cast<int>(joints[set][i]), weights[set][i]});
      }
    }
  }
  return influences;
}

}  // namespace posed::gltf

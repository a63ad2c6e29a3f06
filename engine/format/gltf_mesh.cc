#include "engine/format/gltf_mesh.h"

#include <algorithm>

#include "engine/format/gltf_primitive.h"
#include "engine/format/gltf_skeleton.h"
#include "engine/format/labels.h"

namespace posed::gltf {
namespace {

Result<std::string> NameOf(const Json& node, size_t index, const Json& mesh) {
  std::string_view name = POSED_TRY(node["name"].Text(""));
  if (name.empty()) name = POSED_TRY(mesh["name"].Text(""));
  return name.empty() ? fmt::format("node{}", index) : format::FitLabel(name);
}

// The targets become those of the curves on the node's joint.
Status TieMorphs(const Json& primitive, Skeleton::CurveRange curves, MeshDefinition& mesh) {
  if (std::ssize(mesh.morphs) > curves.count) {
    return primitive.Refuse("it has {} morph targets, but its node has weights for {}",
                            mesh.morphs.size(), curves.count);
  }
  for (int i = 0; i < std::ssize(mesh.morphs); ++i) mesh.morphs[i].curve = curves.first + i;
  return {};
}

// A node that is no joint has no curves, so its targets are added once and for all.
Status FixMorphs(const Json& weights, MeshDefinition& mesh) {
  for (size_t i = 0; i < mesh.morphs.size(); ++i) {
    if (!weights[i].present()) break;
    AddMorph(mesh.morphs[i], POSED_TRY(weights[i].Number()), mesh.positions, mesh.normals);
  }
  mesh.morphs.clear();
  return {};
}

Result<std::array<float, 4>> ReadBaseColor(const Document& document, const Json& primitive) {
  std::array<float, 4> color{1, 1, 1, 1};
  if (!primitive["material"].present()) return color;
  const Json material = POSED_TRY(document.Follow(primitive["material"], "materials"));
  POSED_TRY(material["pbrMetallicRoughness"]["baseColorFactor"].Numbers(color));
  for (float& part : color) part = std::clamp(part, 0.0F, 1.0F);
  return color;
}

// In the file's own unit and axes. It has no triangles if the primitive is skipped.
Result<MeshDefinition> ReadOnNode(PrimitiveReader& reader, const Json& primitive,
                                  std::optional<int> skin, const Attachment& attachment) {
  MeshDefinition mesh = POSED_TRY(reader.ReadSurface(primitive));
  mesh.rigging = attachment;
  if (mesh.triangles.empty() || !skin) return mesh;
  // By the specification, a skinned mesh takes no notice of where its node is.
  SkinWeights weights{*skin};
  weights.influences = POSED_TRY(reader.ReadInfluences(primitive, mesh.positions.size()));
  if (!weights.influences.empty()) mesh.rigging = std::move(weights);
  return mesh;
}

}  // namespace

Result<std::vector<std::shared_ptr<const Mesh>>> ReadMeshes(
    const FileSet& set, const std::string& path, const std::shared_ptr<const Skeleton>& skeleton,
    const Basis& basis, Warnings& warnings) {
  Warnings repeated;  // Reading the skeleton gave these already.
  const Document document = POSED_TRY(ParseDocument(set.files.at(path), repeated));
  Buffers buffers = POSED_TRY(Buffers::Open(document, set, path, repeated));
  const std::vector<Attachment> attachments = POSED_TRY(AttachNodes(document, *skeleton, warnings));
  PrimitiveReader reader(document, buffers, warnings);

  std::vector<std::shared_ptr<const Mesh>> meshes;
  for (size_t index = 0; index < attachments.size(); ++index) {
    const Json node = document.root["nodes"][index];
    if (!node["mesh"].present()) continue;
    const Json json = POSED_TRY(document.Follow(node["mesh"], "meshes"));
    const std::string name = POSED_TRY(NameOf(node, index, json));
    const int joint = attachments[index].joint;
    const bool is_joint =
        joint != kNoJoint && skeleton->joints()[joint].node == static_cast<int>(index);
    std::optional<int> skin;
    if (node["skin"].present()) {
      skin = static_cast<int>(POSED_TRY(node["skin"].Index(skeleton->skins().size(), "skins")));
    }

    for (size_t i = 0, count = POSED_TRY(json["primitives"].Count()); i < count; ++i) {
      const Json primitive = json["primitives"][i];
      MeshDefinition mesh = POSED_TRY(ReadOnNode(reader, primitive, skin, attachments[index]));
      if (mesh.triangles.empty()) continue;
      mesh.name = count == 1 ? name : fmt::format("{}.{}", name, i);
      if (const auto color = ReadBaseColor(document, primitive)) {
        mesh.color = *color;
      } else {
        warnings.Add(primitive.place(), "its material cannot be read, so it is white: {}",
                     color.error().message);
      }
      POSED_TRY(is_joint ? TieMorphs(primitive, skeleton->curves_of(joint), mesh)
                         : FixMorphs((node["weights"].present() ? node : json)["weights"], mesh));
      Convert(mesh, basis);
      meshes.push_back(
          POSED_TRY(Within(primitive.place(), Mesh::Create(skeleton, std::move(mesh)))));
    }
  }
  return meshes;
}

}  // namespace posed::gltf

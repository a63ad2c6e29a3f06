#include "engine/asset/basis.h"

#include <glm/common.hpp>

#include "engine/asset/limits.h"
#include "engine/asset/mesh.h"

namespace posed {
namespace {

// The axes only trade places and signs, so nothing but the scale rounds.
class Converter {
 public:
  explicit Converter(const Basis& from) : from_(from), left_(glm::cross(from.up, from.forward)) {}

  Vec3 Direction(Vec3 v) const {
    return {glm::dot(left_, v), glm::dot(from_.up, v), glm::dot(from_.forward, v)};
  }

  Vec3 Length(Vec3 v) const { return Vec3(DVec3(Direction(v)) * from_.scale); }

  Vec3 Scale(Vec3 v) const {
    return {glm::dot(glm::abs(left_), v), glm::dot(glm::abs(from_.up), v),
            glm::dot(glm::abs(from_.forward), v)};
  }

  Transform operator()(const Transform& transform) const {
    const Quat q = transform.rotation;
    return {Length(transform.translation), Quat(q.w, Direction({q.x, q.y, q.z})),
            Scale(transform.scale)};
  }

  Affine operator()(const Affine& m) const {
    return {Direction(TransformDirection(m, left_)), Direction(TransformDirection(m, from_.up)),
            Direction(TransformDirection(m, from_.forward)), Length(m.origin)};
  }

 private:
  Basis from_;
  Vec3 left_;
};

}  // namespace

Status CheckScale(double scale) {
  if (scale >= 1 / limits::kMagnitude && scale <= limits::kMagnitude) return {};
  return Invalid("the scale is {}, and must be {:g} to {:g}", scale, 1 / limits::kMagnitude,
                 limits::kMagnitude);
}

Result<std::shared_ptr<const Skeleton>> Convert(const Skeleton& skeleton, const Basis& from) {
  const Converter convert(from);
  SkeletonDefinition definition = skeleton.definition();
  if (from == Basis{}) return Skeleton::Create(std::move(definition));
  for (Joint& joint : definition.joints) {
    joint.rest = convert(joint.rest);
    if (joint.inverse_bind) joint.inverse_bind = convert(*joint.inverse_bind);
  }
  for (Skin& skin : definition.skins) {
    for (Affine& inverse_bind : skin.inverse_binds) inverse_bind = convert(inverse_bind);
  }
  return Skeleton::Create(std::move(definition));
}

void Convert(Clip& clip, const Basis& from) {
  if (from == Basis{}) return;
  const Converter convert(from);
  for (Track& track : clip.tracks) {
    if (track.channel == Channel::kCurves || track.channel == Channel::kField) continue;
    // The change is linear, so tangents go the way of values. A rotation's w stays.
    for (size_t i = 0; i < track.values.size(); i += track.width) {
      Vec3 v(track.values[i], track.values[i + 1], track.values[i + 2]);
      v = track.channel == Channel::kTranslation ? convert.Length(v)
          : track.channel == Channel::kRotation  ? convert.Direction(v)
                                                 : convert.Scale(v);
      for (int axis = 0; axis < 3; ++axis) track.values[i + axis] = v[axis];
    }
  }
}

void Convert(MeshDefinition& mesh, const Basis& from) {
  if (from == Basis{}) return;
  const Converter convert(from);
  const auto convert_vertices = [&](auto& vertices) {
    for (Vec3& position : vertices.positions) position = convert.Length(position);
    for (Vec3& normal : vertices.normals) normal = convert.Direction(normal);
  };
  convert_vertices(mesh);
  for (MorphTarget& morph : mesh.morphs) convert_vertices(morph);
  if (auto* attachment = std::get_if<Attachment>(&mesh.rigging)) {
    attachment->offset = convert(attachment->offset);
  }
}

}  // namespace posed

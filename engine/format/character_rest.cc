#include "engine/format/character_rest.h"

#include <vector>

#include "engine/asset/actor_binding.h"
#include "engine/core/text.h"
#include "engine/core/trig.h"
#include "engine/format/character_plan.h"
#include "engine/format/character_settings.h"

namespace posed::character {
namespace {

Result<const Clip*> FindPosedClip(const Yaml& rest, const File& file) {
  if (rest.is_map() && rest["clip"].present()) {
    const std::string_view name = POSED_TRY(rest["clip"].Text());
    if (const Clip* clip = FindClip(file, name)) return clip;
    return NotFound("{}: {} has no clip {}", rest["clip"].place(), Quoted(file.path), Quoted(name));
  }
  if (file.clips.size() == 1) return &file.clips.front();
  return rest.Refuse("{} has {} clips, so 'rest' must be {{clip: NAME, at: TIME}}",
                     Quoted(file.path), file.clips.size());
}

// Overwrites what the named moment drives.
Status ReadPose(const Yaml& rest, const Rig& rig, std::span<Transform> local) {
  if (rest.is_map()) POSED_TRY(rest.CheckKeys({"clip", "at"}));
  auto clip = std::make_shared<Clip>(*POSED_TRY(FindPosedClip(rest, *rig.file)));
  if (clip->additive) return rest.Refuse("clip {} is additive", Quoted(clip->name));
  Convert(*clip, rig.basis);
  const Yaml at = rest.is_map() ? rest["at"] : rest;
  const double seconds = at.present() ? POSED_TRY(ReadTime(at, *clip)) : 0;
  std::vector<float> curves(rig.skeleton->curve_count());
  POSED_TRY(Within(rest.place(), BindToActor(*rig.skeleton, clip)))
      .Evaluate(seconds, kToPose, {local, curves});
  return {};
}

// The yaw of a direction, or of a body whose left and right are at two joints.
Result<double> ReadFacing(const Yaml& facing, const Skeleton& skeleton,
                          std::span<const Transform> local) {
  if (!facing.present()) return 0;
  Vec3 ahead;
  if (facing.is_map()) {
    POSED_TRY(facing.CheckKeys({"left", "right"}));
    const int left = POSED_TRY(ReadJoint(facing["left"], skeleton));
    const int right = POSED_TRY(ReadJoint(facing["right"], skeleton));
    std::vector<Affine> model(local.size());
    skeleton.ToModel(local, model);
    ahead = glm::cross(model[left].origin - model[right].origin, kAxisY);
  } else {
    ahead = POSED_TRY(ReadDirection(facing));
  }
  if (!(ahead.x * ahead.x + ahead.z * ahead.z > 0)) {
    return facing.Refuse("'facing' gives no direction along the ground");
  }
  return Atan2(ahead.x, ahead.z);
}

}  // namespace

Result<std::shared_ptr<const Skeleton>> ReadRest(const Yaml& entry, const Rig& rig) {
  const Skeleton& skeleton = *rig.skeleton;
  std::vector<Transform> local;
  for (const Joint& joint : skeleton.joints()) local.push_back(joint.rest);
  if (entry["rest"].present()) POSED_TRY(ReadPose(entry["rest"], rig, local));

  const Quat turn = AxisAngle(kAxisY, -POSED_TRY(ReadFacing(entry["facing"], skeleton, local)));
  const Vec3 footing = local[skeleton.order().front()].translation * Vec3(1, 0, 1);
  SkeletonDefinition definition = skeleton.definition();
  for (size_t i = 0; i < local.size(); ++i) {
    Transform& rest = definition.joints[i].rest = local[i];
    if (definition.joints[i].parent != kNoJoint) continue;
    rest.translation = turn * (rest.translation - footing);
    rest.rotation = turn * rest.rotation;
  }
  return Within(entry.place(), Skeleton::Create(std::move(definition)));
}

}  // namespace posed::character

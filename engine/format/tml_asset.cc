#include "engine/format/tml_asset.h"

#include <map>

#include "engine/core/text.h"
#include "engine/format/tml.h"
#include "engine/format/warnings.h"

namespace posed::tml {
namespace {

// Their ids count down from the transform's. One is retired.
constexpr std::string_view kBuiltIns[] = {"transform",
                                          "camera",
                                          "mesh_source",
                                          "point_light",
                                          "spot_light",
                                          "directional_light",
                                          "instanced_mesh_source",
                                          "particle_emitter",
                                          "post_processing",
                                          "text_3d",
                                          "audio_source",
                                          "grass_interaction",
                                          "",
                                          "terrain_follower",
                                          "keyframe_animation_source",
                                          "material_instance"};

}  // namespace

std::string ComponentName(ComponentId id) {
  const ComponentId index = kTransformComponent - id;
  const bool built_in = index < std::size(kBuiltIns) && !kBuiltIns[index].empty();
  return built_in ? std::string(kBuiltIns[index]) : std::to_string(id);
}

ComponentId DefaultComponentId(std::string_view name) {
  for (ComponentId index = 1; index < std::size(kBuiltIns); ++index) {
    if (!name.empty() && name == kBuiltIns[index]) return kTransformComponent - index;
  }
  return HashComponent(name);
}

Result<SourceAsset> Read(std::string_view path, std::string_view bytes) {
  SourceAsset asset;
  Clip& clip = asset.clips.emplace_back(POSED_TRY(ReadTml(path, bytes, asset.warnings)));
  clip.skeleton = clip.name;

  SkeletonDefinition definition{.name = clip.name, .joints = {}};
  std::map<PathHash, int> nodes = {{PathHash::kRoot, kActorNode}};
  format::Warnings warnings;
  for (Track& track : clip.tracks) {
    Target& target = track.target;
    target.path = ToString(target);
    const auto [node, fresh] = nodes.try_emplace(target.hash, definition.joints.size());
    if (fresh) definition.joints.push_back({target.path});
    if (node->second != kActorNode) target.name = target.path;
    if (track.channel != Channel::kField) continue;
    if (track.field.component == kTransformComponent) {
      warnings.Add("", "a transform has no {} called {}; the track drives nothing",
                   Name(track.field_type), Quoted(track.field.name));
      continue;
    }
    definition.fields.push_back(
        {.node = node->second,
         .component = ComponentName(track.field.component),
         .name = track.field.name,
         .initial = track.times.empty() ? Value(track.field_type) : KeyValue(track, 0),
         .component_id = track.field.component});
  }
  if (definition.joints.empty()) definition.joints.push_back({clip.name});
  asset.skeleton = POSED_TRY(Within(Printable(path), Skeleton::Create(std::move(definition))));
  warnings.AppendTo(asset.warnings);
  return asset;
}

}  // namespace posed::tml

#include "engine/asset/property.h"

#include <algorithm>
#include <charconv>

#include "engine/asset/target_matching.h"
#include "engine/core/text.h"

namespace posed {
namespace {

bool IsCalled(const Target& target, std::string_view text) {
  return !text.empty() &&
         (text == target.path || text == target.name || ParseHash(text) == target.hash);
}

Result<int> FindNodeOrHash(const Skeleton& skeleton, std::string_view text) {
  const std::optional<PathHash> hash = ParseHash(text);
  Result<int> node = skeleton.FindNode(text);
  if (node || !hash) return node;
  return ResolveHash(skeleton, *hash);
}

bool Drives(const Routes& routes, const Track& track, const Property& property) {
  const Field* field = property.field;
  return track.channel == property.channel &&
         (field == nullptr ||
          (track.field.component == field->component_id && track.field.name == field->name)) &&
         routes.Reaches(track.target, property.node);
}

bool IsCalled(const Track& track, const PropertyName& name) {
  if (track.channel != name.channel || !IsCalled(track.target, name.node)) return false;
  return track.channel != Channel::kField ||
         (track.field.name == name.field &&
          (std::to_string(track.field.component) == name.component ||
           track.field.component == HashComponent(name.component)));
}

}  // namespace

std::optional<PathHash> ParseHash(std::string_view text) {
  if (text.size() != 18 || !text.starts_with("0x")) return std::nullopt;
  uint64_t hash = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data() + 2, end, hash, 16).ptr != end) return std::nullopt;
  return PathHash{hash};
}

Result<int> ResolveHash(const Skeleton& skeleton, PathHash hash) {
  if (const std::optional<int> node = skeleton.Resolve(hash)) return *node;
  int count = 0;
  for (int joint = 0; joint < skeleton.joint_count(); ++joint) {
    if (hash != PathHash::kNone && skeleton.path_hash(joint) == hash) ++count;
  }
  const auto number = static_cast<uint64_t>(hash);
  if (count == 0) return NotFound("no node has the path hash 0x{:016x}", number);
  return NotFound("{} nodes share the path hash 0x{:016x}; name one by its path", count, number);
}

Result<Property> FindProperty(const Skeleton& skeleton, const PropertyName& name) {
  Property property{POSED_TRY(FindNodeOrHash(skeleton, name.node)), name.channel};
  if (name.channel == Channel::kField) {
    const int field = POSED_TRY(skeleton.FindField(property.node, name.component, name.field));
    property.field = &skeleton.fields()[field];
  }
  if (name.channel == Channel::kCurves &&
      (property.node == kActorNode || skeleton.curves_of(property.node).count == 0)) {
    return NotFound("node {} has no curves", Quoted(skeleton.node_path(property.node)));
  }
  return property;
}

Track MakeTrack(const Skeleton& skeleton, const Property& property) {
  Target target = TargetOf(skeleton, property.node);
  if (const Field* field = property.field) {
    return MakeFieldTrack(std::move(target), {field->component_id, field->name}, field->type());
  }
  if (property.channel != Channel::kCurves) return MakeTrack(std::move(target), property.channel);
  return MakeTrack(std::move(target), Channel::kCurves, skeleton.curves_of(property.node).count);
}

Result<Routes> Routes::Of(const Skeleton& skeleton, const Clip& clip, const Target* extra) {
  const std::vector<Mapping> mappings = POSED_TRY(MatchTargets(skeleton, clip, extra));
  Routes routes(skeleton);
  for (const Mapping& mapping : mappings) {
    routes.nodes_.emplace(ToString(mapping.target), mapping.element);
  }
  return routes;
}

std::vector<int> Routes::NodesOf(const Target& target) const {
  std::vector<int> nodes;
  for (auto [it, end] = nodes_.equal_range(ToString(target)); it != end; ++it) {
    nodes.push_back(it->second);
  }
  return nodes;
}

bool Routes::Reaches(const Target& target, int node) const {
  return std::ranges::count(NodesOf(target), node) > 0;
}

const Field* Routes::FieldOf(const Track& track) const {
  if (track.channel != Channel::kField) return nullptr;
  for (const int node : NodesOf(track.target)) {
    const auto index = skeleton_->FindField(node, track.field.component, track.field.name);
    const Field* field = index ? &skeleton_->fields()[*index] : nullptr;
    if (field != nullptr && Compatible(field->type(), track.field_type)) return field;
  }
  return nullptr;
}

Result<std::optional<size_t>> FindTrack(const Clip& clip, const Skeleton& skeleton,
                                        const PropertyName& name) {
  const Result<Property> property = FindProperty(skeleton, name);
  const Routes routes = POSED_TRY(Routes::Of(skeleton, clip));
  for (size_t index = 0; index < clip.tracks.size(); ++index) {
    const Track& track = clip.tracks[index];
    if (property ? Drives(routes, track, *property) : IsCalled(track, name)) return index;
  }
  if (!property) return Failure(property.error());
  return std::nullopt;
}

}  // namespace posed

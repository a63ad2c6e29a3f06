#include "engine/format/export.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <new>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "engine/asset/target_matching.h"
#include "engine/core/text.h"
#include "engine/format/bvh_writer.h"
#include "engine/format/detect.h"
#include "engine/format/gltf_writer.h"
#include "engine/format/tml.h"

namespace posed {
namespace {

using format::Kind;
using format::Warnings;

// A joint that is named for a TML hash stands for the node with that hash, so this is the actor.
constexpr std::string_view kActorJoint = "0xcbf29ce484222325";

Result<std::vector<Clip>> ChooseClips(const SourceAsset& asset, const ExportOptions& options,
                                      Kind kind) {
  std::vector<std::string_view> names;
  std::vector<std::string> quoted;
  for (const Clip& clip : asset.clips) {
    if (clip.name == options.clip) return std::vector{clip};
    names.push_back(clip.name);
    quoted.push_back(Quoted(clip.name));
  }
  if (names.empty() && (options.clip || kind == Kind::kTml))
    return NotFound("there are no clips to write");
  if (options.clip) {
    const std::string suggestion = Suggestion(*options.clip, names);
    return NotFound(
        "there is no clip {}{}", Quoted(*options.clip),
        suggestion.empty() ? fmt::format(" among {}", fmt::join(quoted, ", ")) : suggestion);
  }
  if (kind != Kind::kGltf && names.size() > 1) {
    return Invalid("it can hold one clip, so --clip must choose one of {}",
                   fmt::join(quoted, ", "));
  }
  return asset.clips;
}

// Gives the track a number for each of `curves`. Those that it did not drive stay at rest.
void FitCurves(Track& track, std::span<const Curve> curves, int first, bool additive) {
  std::vector<float> values;
  for (size_t row = 0; row < track.values.size() / track.width; ++row) {
    const bool tangent = track.interpolation == Interpolation::kCubic && row % 3 != 1;
    for (int own = -first; const Curve& curve : curves) {
      const float still = tangent || additive ? 0 : curve.rest;
      values.push_back(own >= 0 && own < track.width ? track.values[row * track.width + own]
                                                     : still);
      ++own;
    }
  }
  track.values = std::move(values);
  track.width = static_cast<int>(curves.size());
}

// A copy of the track that is aimed at its node, if the node has a place for it.
std::optional<Track> Aim(const Skeleton& skeleton, const Mapping& to, bool additive, Track track) {
  if (track.channel == Channel::kCurves) {
    if (to.element == kActorNode) return std::nullopt;
    const auto [first, count] = skeleton.curves_of(to.element);
    if (count == 0) return std::nullopt;
    FitCurves(track, skeleton.curves().subspan(first, count), to.first_curve, additive);
  }
  track.target = TargetOf(skeleton, to.element);
  const std::optional<int> field =
      skeleton.FindField(to.element, track.field.component, track.field.name);
  if (field && skeleton.fields()[*field].stepped && track.interpolation != Interpolation::kCubic) {
    track.interpolation = Interpolation::kStep;
  }
  return track;
}

// Sends each track where playing it would. Only TML can hold one that has no keys or no node.
Status Retarget(const Skeleton& skeleton, Kind kind, Clip& clip, Warnings& warnings) {
  const std::vector<Mapping> matched = POSED_TRY(MatchTargets(skeleton, clip));
  std::multimap<std::string, const Mapping*> mappings;
  for (const Mapping& mapping : matched) mappings.emplace(ToString(mapping.target), &mapping);

  std::set<std::tuple<std::string, Channel, FieldKey>> driven;
  const auto keep = [&](Track track) {
    if (driven.emplace(ToString(track.target), track.channel, track.field).second) {
      clip.tracks.push_back(std::move(track));
    } else {
      warnings.Add(Describe(track), "two tracks drive it; the second is left out");
    }
  };
  for (Track& track : std::exchange(clip.tracks, {})) {
    if (track.times.empty() && kind != Kind::kTml) continue;
    bool placed = false;
    for (auto [it, end] = mappings.equal_range(ToString(track.target)); it != end; ++it) {
      std::optional<Track> aimed = Aim(skeleton, *it->second, clip.additive, track);
      placed |= aimed.has_value();
      if (aimed) keep(*std::move(aimed));
    }
    if (placed) continue;
    if (kind == Kind::kTml) {
      keep(std::move(track));
    } else {
      warnings.Add(Describe(track), "the skeleton has no place for it; the track is left out");
    }
  }
  return {};
}

bool MovesActor(const Track& track) {
  return track.target.path == "." && track.channel != Channel::kField;
}

// glTF and BVH have no actor, so a new joint above the others takes its tracks.
Result<std::shared_ptr<const Skeleton>> AddActorJoint(const Skeleton& skeleton,
                                                      std::span<Clip> clips) {
  SkeletonDefinition definition = skeleton.definition();
  const int actor = skeleton.joint_count();
  for (Joint& joint : definition.joints) {
    if (joint.parent == kNoJoint) joint.parent = actor;
  }
  definition.joints.push_back({std::string(kActorJoint)});
  std::shared_ptr<const Skeleton> topped = POSED_TRY(Skeleton::Create(std::move(definition)));
  for (Clip& clip : clips) {
    for (Track& track : clip.tracks) {
      track.target =
          TargetOf(*topped, MovesActor(track) ? actor : *skeleton.FindNode(track.target.path));
    }
  }
  return topped;
}

// Undoes the naming of joints for their hashes.
void RestoreHashes(const Skeleton& skeleton, Clip& clip) {
  std::vector<PathHash> hashes(skeleton.joints().size());
  for (const int index : skeleton.order()) {
    const Joint& joint = skeleton.joints()[index];
    const std::string_view name = joint.name;
    uint64_t named = 0;
    const bool is_hash = name.size() == kActorJoint.size() && name.starts_with("0x") &&
                         std::from_chars(name.begin() + 2, name.end(), named, 16).ptr == name.end();
    hashes[index] =
        is_hash ? PathHash{named}
                : Extend(joint.parent == kNoJoint ? PathHash::kRoot : hashes[joint.parent], name);
  }
  for (Track& track : clip.tracks) {
    if (const std::optional<int> joint = skeleton.FindPath(track.target.path)) {
      track.target.hash = hashes[*joint];
    }
  }
}

void WarnOfLosses(const Skeleton& skeleton, std::span<const Clip> clips, Kind kind,
                  Warnings& warnings) {
  if (skeleton.joints().front().node)
    warnings.Add("", "meshes, materials and images are not copied");
  const auto own_hash = [](const Joint& joint) { return joint.name.starts_with("0x"); };
  if (kind == Kind::kTml && skeleton.joint_count() > 1 &&
      !std::ranges::all_of(skeleton.joints(), own_hash)) {
    warnings.Add("",
                 "TML holds no skeleton: joints' names become hashes, and the rest pose is lost");
  }
  if (kind == Kind::kBvh && !(skeleton.skins().empty() && skeleton.curves().empty())) {
    warnings.Add("", "BVH has no skins or curves; the skeleton's are left out");
  }
  std::vector<bool> driven(skeleton.fields().size());
  for (const Clip& clip : clips) {
    if (clip.loop || clip.root_motion != RootMotionSource{}) {
      warnings.Add("clip " + Quoted(clip.name),
                   "its settings for looping and root motion are not stored");
    }
    for (const Track& track : clip.tracks) {
      const Result<int> node =
          track.channel == Channel::kField ? skeleton.FindNode(track.target.path) : kActorNode;
      if (const auto field = skeleton.FindField(node.value_or(kActorNode), track.field.component,
                                                track.field.name)) {
        driven[*field] = true;
      }
    }
  }
  if (const auto idle = std::ranges::count(driven, false); idle > 0) {
    warnings.Add("", "fields that no track drives are left out: {} in all", idle);
  }
}

Result<ExportedFile> ExportOrThrow(const SourceAsset& asset, std::string_view file_name,
                                   const ExportOptions& options) {
  const std::string name = Lowercase(file_name);
  const bool glb = name.ends_with(".glb");
  const std::optional<Kind> kind = format::KindByExtension(name);
  if (kind != Kind::kGltf && kind != Kind::kBvh && kind != Kind::kTml) {
    return Invalid("the name must end in .gltf, .glb, .bvh or .anim, which gives the format");
  }
  ExportedFile file;
  Warnings warnings;
  std::shared_ptr<const Skeleton> skeleton = asset.skeleton;
  std::vector<Clip> clips = POSED_TRY(ChooseClips(asset, options, *kind));
  bool moves_actor = false;
  for (Clip& clip : clips) {
    POSED_TRY(Validate(clip));
    POSED_TRY(Retarget(*skeleton, *kind, clip, warnings));
    moves_actor |= std::ranges::any_of(clip.tracks, MovesActor);
    file.clips.push_back(clip.name);
  }
  WarnOfLosses(*skeleton, clips, *kind, warnings);
  if (moves_actor && kind != Kind::kTml) {
    skeleton = POSED_TRY(AddActorJoint(*skeleton, clips));
    warnings.Add("", "the actor's own motion goes on a new root joint, {}", Quoted(kActorJoint));
  }

  if (kind == Kind::kTml) {
    RestoreHashes(*skeleton, clips.front());
    file.bytes = POSED_TRY(WriteTml(clips.front(), file.warnings));
  } else if (kind == Kind::kBvh) {
    if (clips.empty()) clips.push_back({.name = "rest", .duration = 0});
    file.bytes = POSED_TRY(bvh::Write(*skeleton, clips.front(), warnings));
  } else {
    file.bytes = POSED_TRY(gltf::Write(
        *skeleton, clips, glb ? gltf::Container::kGlb : gltf::Container::kText, warnings));
  }
  warnings.AppendTo(file.warnings);
  return file;
}

}  // namespace

Result<std::string> ExportTml(const Skeleton& skeleton, Clip clip,
                              std::vector<std::string>& warnings) {
  Warnings of_aiming;
  POSED_TRY(Retarget(skeleton, Kind::kTml, clip, of_aiming));
  of_aiming.AppendTo(warnings);
  RestoreHashes(skeleton, clip);
  return WriteTml(clip, warnings);
}

Result<ExportedFile> Export(const SourceAsset& asset, std::string_view file_name,
                            const ExportOptions& options) {
  const std::string place = Printable(file_name);
  try {
    ExportedFile file = POSED_TRY(Within(place, ExportOrThrow(asset, file_name, options)));
    for (std::string& warning : file.warnings) warning.insert(0, place + ": ");
    return file;
  } catch (const std::bad_alloc&) {
    return OverLimit("{}: there is not enough memory to write it", place);
  }
}

}  // namespace posed

#include "engine/asset/actor_binding.h"

#include <map>
#include <set>

#include "engine/core/text.h"

namespace posed {
namespace {

PathHash HashOfPath(std::string_view path) {
  PathHash hash = PathHash::kRoot;
  for (size_t start = 0; path != "." && start <= path.size();) {
    const size_t end = std::min(path.find('/', start), path.size());
    hash = Extend(hash, path.substr(start, end - start));
    start = end + 1;
  }
  return hash;
}

std::string HashKey(PathHash hash) { return ToString(Target{.hash = hash}); }

// Pairs a clip's targets with a skeleton's nodes.
class Matcher {
 public:
  Matcher(const Skeleton& skeleton, const Clip& clip) : skeleton_(skeleton) {
    for (const Track& track : clip.tracks) {
      const Target& target = track.target;
      if (!by_path_.emplace(ToString(target), &target).second) continue;
      targets_.push_back(&target);
      if (target.hash != PathHash::kNone) by_hash_.emplace(HashKey(target.hash), &target);
      if (!target.name.empty()) by_name_.emplace(target.name, &target);
    }
  }

  // An entry for a target that this clip lacks does nothing, so that one map serves many clips.
  Status Follow(const MapEntry& entry) {
    const int node = POSED_TRY(Within("its map", skeleton_.FindNode(entry.to)));
    for (const Target* target : Named(entry.from)) {
      Pair(*target, node, entry.first_curve);
      filled_by_map_.insert(node);
    }
    return {};
  }

  std::vector<Mapping> Finish() {
    for (const Target* target : targets_) {
      if (matched_.contains(target)) continue;
      std::optional<int> node = skeleton_.FindPath(target->path);
      if (!node) node = skeleton_.Resolve(target->hash);
      if (node && !filled_by_map_.contains(*node)) Pair(*target, *node, 0);
    }
    for (const Target* target : targets_) {
      if (matched_.contains(target) || by_name_.count(target->name) != 1) continue;
      const std::optional<int> node = skeleton_.FindUniqueName(target->name);
      if (node && !filled_.contains(*node)) Pair(*target, *node, 0);
    }
    return std::move(mappings_);
  }

 private:
  using Index = std::multimap<std::string, const Target*>;

  std::vector<const Target*> Named(const std::string& from) const {
    if (const auto found = by_path_.find(from); found != by_path_.end()) return {found->second};
    std::vector<const Target*> targets;
    const auto gather = [&](const Index& index, const std::string& key) {
      if (!targets.empty()) return;
      for (auto [it, end] = index.equal_range(key); it != end; ++it) targets.push_back(it->second);
    };
    gather(by_name_, from);
    gather(by_hash_, from);
    gather(by_hash_, HashKey(HashOfPath(from)));
    return targets;
  }

  void Pair(const Target& target, int node, int first_curve) {
    mappings_.push_back({target, node, first_curve});
    matched_.insert(&target);
    filled_.insert(node);
  }

  const Skeleton& skeleton_;
  std::vector<const Target*> targets_;
  std::map<std::string, const Target*> by_path_;
  Index by_hash_;
  Index by_name_;
  std::set<const Target*> matched_;
  std::set<int> filled_;
  std::set<int> filled_by_map_;
  std::vector<Mapping> mappings_;
};

}  // namespace

Result<Binding> BindToActor(const Skeleton& skeleton, std::shared_ptr<const Clip> clip) {
  Matcher matcher(skeleton, *clip);
  for (const MapEntry& entry : clip->map) POSED_TRY(matcher.Follow(entry));

  const auto shared = skeleton.shared_from_this();
  std::vector<Destination> destinations = {
      {Destination::Kind::kPose, shared},
      {Destination::Kind::kOwnTransform, shared},
      {Destination::Kind::kComponents, shared, matcher.Finish()}};
  for (const Mapping& mapping : destinations[kToComponents].mappings) {
    destinations[mapping.element == kActorNode ? kToOwnTransform : kToPose].mappings.push_back(
        mapping);
  }
  return Binding::Compile(std::move(clip), std::move(destinations));
}

PoseTracks TracksOfPose(const Binding& binding) {
  const Skeleton& skeleton = *binding.destinations()[kToPose].skeleton;
  PoseTracks tracks;
  tracks.joints.resize(skeleton.joint_count());
  tracks.curves.resize(skeleton.curve_count());
  for (const auto& [track, channel, slot, count] : binding.writes(kToPose)) {
    if (channel == Channel::kTranslation) tracks.joints[slot].translation = track;
    if (channel == Channel::kRotation) tracks.joints[slot].rotation = track;
    if (channel == Channel::kScale) tracks.joints[slot].scale = track;
    for (int i = 0; channel == Channel::kCurves && i < count; ++i)
      tracks.curves[slot + i] = {track, i};
  }
  return tracks;
}

}  // namespace posed

#include "engine/format/character_maps.h"

#include <charconv>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/character_rig.h"

namespace posed::character {
namespace {

// TML knows its targets by hash alone. A key gives the hash itself, or the path that makes it.
PathHash HashOf(std::string_view key) {
  if (uint64_t bits = 0; key.starts_with("0x")) {
    const char* last = std::to_address(key.end());
    const auto [end, error] = std::from_chars(std::to_address(key.begin() + 2), last, bits, 16);
    if (error == std::errc() && end == last) return PathHash{bits};
  }
  PathHash hash = PathHash::kRoot;
  while (!key.empty() && key != ".") {
    const std::string_view name = key.substr(0, key.find('/'));
    hash = Extend(hash, name);
    key.remove_prefix(std::min(key.size(), name.size() + 1));
  }
  return hash;
}

}  // namespace

Result<JointMap> JointMap::Read(const Yaml& map, const Skeleton& skeleton) {
  POSED_TRY(map.CheckKeys({"strip_prefix", "joints"}));
  JointMap read(skeleton);
  read.prefix_ = map["strip_prefix"];
  POSED_TRY(read.prefix_.Text(""));
  for (const Yaml& entry : POSED_TRY(map["joints"].Map())) {
    Rule rule{entry};
    std::set<std::pair<int, int>> seen;
    if (!entry.present()) return entry.Mismatch("a joint's name or path");
    for (const Yaml& to : entry.OneOrMany()) {
      const Destination destination = POSED_TRY(read.ReadDestination(to));
      if (!seen.emplace(destination.node, destination.first_curve).second) {
        return to.Refuse("{} is sent there twice", Quoted(entry.key()));
      }
      rule.destinations.push_back(destination);
    }
    if (rule.destinations.empty()) return entry.Mismatch("a joint's name or path");
    read.by_key_.emplace(entry.key(), read.rules_.size());
    read.by_hash_.emplace(HashOf(entry.key()), read.rules_.size());
    read.rules_.push_back(std::move(rule));
  }
  return read;
}

Result<JointMap::Destination> JointMap::ReadDestination(const Yaml& to) const {
  if (!to.is_map()) return Destination{POSED_TRY(ReadNode(to, *skeleton_)), 0};
  POSED_TRY(to.CheckKeys({"to", "first_curve"}));
  const int node = POSED_TRY(ReadNode(to["to"], *skeleton_));
  const int64_t first = POSED_TRY(to["first_curve"].Integer(0));
  const int curves = node == kActorNode ? 0 : skeleton_->curves_of(node).count;
  if (first < 0 || (first > 0 && first >= curves)) {
    return to["first_curve"].Refuse("there is no curve {}: {} has {}, numbered from 0", first,
                                    Quoted(skeleton_->node_path(node)), curves);
  }
  return Destination{node, static_cast<int>(first)};
}

std::string_view JointMap::Strip(std::string_view name) const {
  const std::string_view prefix = *prefix_.Text("");
  return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

// The most exact rule wins, but all that fit count as matched.
const JointMap::Rule* JointMap::Match(const Target& target) {
  const Rule* best = nullptr;
  const auto consider = [&](const auto& index, const auto& key) {
    const auto found = index.find(key);
    if (found == index.end()) return;
    rules_[found->second].matched = true;
    if (best == nullptr) best = &rules_[found->second];
  };
  if (!target.path.empty()) consider(by_key_, target.path);
  if (target.hash != PathHash::kNone) consider(by_hash_, target.hash);
  if (!target.name.empty()) {
    consider(by_key_, target.name);
    consider(by_key_, Strip(target.name));
  }
  prefix_matched_ |= Strip(target.name) != target.name;
  return best;
}

std::vector<MapEntry> JointMap::Apply(const Clip& clip, const File& file) {
  // A joint that no clip moves may be named too.
  if (files_.insert(&file).second && file.skeleton) {
    for (int i = 0; i < file.skeleton->joint_count(); ++i) Match(TargetOf(*file.skeleton, i));
  }
  std::vector<MapEntry> entries;
  std::set<std::string> seen;
  for (const Track& track : clip.tracks) {
    const std::string from = ToString(track.target);
    if (!seen.insert(from).second) continue;
    if (entries.size() > limits::kTracks) break;  // Validate refuses it.
    const std::string_view bare = Strip(track.target.name);
    if (const Rule* rule = Match(track.target)) {
      for (const auto [node, first_curve] : rule->destinations) {
        entries.push_back({from, std::string(skeleton_->node_path(node)), first_curve});
      }
    } else if (const auto joint = skeleton_->FindUniqueName(bare);
               joint && bare != track.target.name) {
      entries.push_back({from, skeleton_->path(*joint)});
    }
  }
  return entries;
}

Status JointMap::CheckSources() const {
  if (files_.empty()) return {};
  std::vector<std::string_view> names;
  std::vector<std::string_view> prefixes;
  for (const File* file : files_) {
    if (!file->skeleton) continue;
    for (const Joint& joint : file->skeleton->joints()) {
      names.push_back(Strip(joint.name));
      prefixes.push_back(
          std::string_view(joint.name).substr(0, joint.name.find_first_of(":_|") + 1));
    }
  }
  const std::string where =
      files_.size() == 1 ? Quoted((*files_.begin())->path) : "the files that use this map";
  if (const std::string_view prefix = *prefix_.Text(""); !prefix.empty() && !prefix_matched_) {
    return NotFound("{}: no joint in {} starts with {}{}", prefix_.place(), where, Quoted(prefix),
                    Suggestion(prefix, prefixes));
  }
  for (const Rule& rule : rules_) {
    if (rule.matched) continue;
    return NotFound("{}: there is no joint {} in {}{}", rule.entry.place(),
                    Quoted(rule.entry.key()), where, Suggestion(Strip(rule.entry.key()), names));
  }
  return {};
}

}  // namespace posed::character

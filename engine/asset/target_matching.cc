#include "engine/asset/target_matching.h"

#include <map>
#include <set>
#include <tuple>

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
  explicit Matcher(const Skeleton& skeleton) : skeleton_(skeleton) {}

  void Add(const Target& target) {
    if (!by_path_.emplace(ToString(target), &target).second) return;
    targets_.push_back(&target);
    if (target.hash != PathHash::kNone) by_hash_.emplace(HashKey(target.hash), &target);
    if (!target.name.empty()) by_name_.emplace(target.name, &target);
  }

  // An entry for a target that this clip lacks does nothing, so that one map serves many clips.
  Status Follow(const MapEntry& entry) {
    const int node = POSED_TRY(Within("its map", skeleton_.FindNode(entry.to)));
    for (const Target* target : Named(entry.from)) {
      if (!followed_.emplace(target, node, entry.first_curve).second) {
        return Invalid("{} is mapped to {} twice", Quoted(entry.from), Quoted(entry.to));
      }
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
  std::set<std::tuple<const Target*, int, int>> followed_;
  std::set<int> filled_;
  std::set<int> filled_by_map_;
  std::vector<Mapping> mappings_;
};

}  // namespace

Result<std::vector<Mapping>> MatchTargets(const Skeleton& skeleton, const Clip& clip,
                                          const Target* one_more) {
  Matcher matcher(skeleton);
  for (const Track& track : clip.tracks) matcher.Add(track.target);
  if (one_more != nullptr) matcher.Add(*one_more);
  for (const MapEntry& entry : clip.map) POSED_TRY(matcher.Follow(entry));
  return matcher.Finish();
}

}  // namespace posed

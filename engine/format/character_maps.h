// Joint maps, which let a clip that was made on one rig drive a differently named one.

#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/format/character_files.h"

namespace posed::character {

// One map. It remembers the files that it was applied to, so that it can tell a misspelt name from
// one that only some of them have.
class JointMap {
 public:
  // `skeleton` is the character's, and must outlive the map.
  static Result<JointMap> Read(const Yaml& map, const Skeleton& skeleton);

  // For Clip::map: the entries that concern the tracks of one of `file`'s clips.
  std::vector<MapEntry> Apply(const Clip& clip, const File& file);

  // Refuses a name or a prefix that none of those files has.
  Status CheckSources() const;

 private:
  struct Destination {
    int node;
    int first_curve;
  };

  struct Rule {
    Yaml entry;
    std::vector<Destination> destinations{};
    bool matched = false;
  };

  explicit JointMap(const Skeleton& skeleton) : skeleton_(&skeleton) {}

  Result<Destination> ReadDestination(const Yaml& to) const;
  std::string_view Strip(std::string_view name) const;
  const Rule* Match(const Target& target);

  const Skeleton* skeleton_;
  Yaml prefix_;
  bool prefix_matched_ = false;
  std::vector<Rule> rules_;
  std::map<std::string, size_t, std::less<>> by_key_;
  std::map<PathHash, size_t> by_hash_;
  std::set<const File*> files_;
};

}  // namespace posed::character

// How an editor names what a track animates, and finds the track that animates it.

#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/asset/clip.h"
#include "engine/asset/skeleton.h"

namespace posed {

struct PropertyName {
  std::string node;  // A path, a unique name, or a hash as "0x" and 16 digits.
  Channel channel = Channel::kField;
  std::string component{};  // For kField: its name, or its id in decimal.
  std::string field{};
};

// Something that a character has. It points into the skeleton.
struct Property {
  int node = kActorNode;
  Channel channel = Channel::kTranslation;
  const Field* field = nullptr;  // For kField.
};

// The values of a joint's curves, in order.
using CurveValues = std::vector<float>;

// What any property, and so any key, can hold.
using PropertyValue = std::variant<Value, CurveValues>;

// "0x" and 16 digits.
std::optional<PathHash> ParseHash(std::string_view text);

// As Skeleton::Resolve, but it says why not.
Result<int> ResolveHash(const Skeleton& skeleton, PathHash hash);

Result<Property> FindProperty(const Skeleton& skeleton, const PropertyName& name);

// A linear track with no keys, and the property's type.
Track MakeTrack(const Skeleton& skeleton, const Property& property);

// Where a binding sends each of a clip's targets, whether or not its tracks have keys yet.
class Routes {
 public:
  // With `extra`, as if the clip had that target too. It fails for a map that cannot be followed.
  static Result<Routes> Of(const Skeleton& skeleton, const Clip& clip,
                           const Target* extra = nullptr);

  std::vector<int> NodesOf(const Target& target) const;
  bool Reaches(const Target& target, int node) const;

  // The declaration of the field that a track is meant for, or null.
  const Field* FieldOf(const Track& track) const;

 private:
  explicit Routes(const Skeleton& skeleton) : skeleton_(&skeleton) {}

  const Skeleton* skeleton_;
  std::multimap<std::string, int> nodes_;  // By the target's ToString.
};

// The track that drives a property, however either of them names the node. Where the character has
// no such property, the track that the clip itself calls so. Nothing if the clip has no track for
// it, and an error if neither knows the name.
Result<std::optional<size_t>> FindTrack(const Clip& clip, const Skeleton& skeleton,
                                        const PropertyName& name);

}  // namespace posed

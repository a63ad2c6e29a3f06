#include "server/stream/interest.h"

#include <algorithm>

#include "engine/asset/limits.h"
#include "engine/graph/arguments.h"
#include "engine/world/world.h"

namespace posed {
namespace {

template <typename T>
void SortOut(std::vector<T>& list) {
  std::ranges::sort(list);
  list.erase(std::unique(list.begin(), list.end()), list.end());
}

}  // namespace

Result<Interest> Checked(Interest interest) {
  POSED_TRY(CheckCount(interest.actors.size(), "actors in an interest", World::kMaxActors));
  POSED_TRY(CheckCount(interest.tags.size(), "tags in an interest", Interest::kMaxTags));
  POSED_TRY(CheckCount(interest.joints.size(), "joints in an interest", limits::kJoints));
  for (const std::string& tag : interest.tags) POSED_TRY(Actor::CheckTags({&tag, 1}));
  if (const std::optional<Area>& area = interest.area) {
    POSED_TRY(ToVector("the area's centre", area->center, Placement::kFarthest));
    POSED_TRY(CheckRange("the area's radius", area->radius, 0, Placement::kFarthest));
    POSED_TRY(CheckRange("the area's hysteresis", area->hysteresis, 0, Placement::kFarthest));
  }
  SortOut(interest.actors);
  SortOut(interest.tags);
  SortOut(interest.joints);
  if (interest.rate >= World::kMaxTickRate) interest.rate = 0;
  return interest;
}

}  // namespace posed

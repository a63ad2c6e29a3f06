#include "engine/graph/motion_set.h"

#include <algorithm>

#include "engine/core/text.h"
#include "engine/core/wildcard.h"

namespace posed {
namespace {

Result<matching::Tags> FindTags(const MotionSet& set, std::span<const std::string> names) {
  matching::Tags tags = 0;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(set.tags, name);
    if (found == set.tags.end()) {
      const std::vector<std::string_view> known(set.tags.begin(), set.tags.end());
      return NotFound("motion set {} has no tag {}{}", Quoted(set.name), Quoted(name),
                      Suggestion(name, known));
    }
    tags |= matching::Tags{1} << (found - set.tags.begin());
  }
  return tags;
}

Status AddClips(const MotionSet& set, std::string_view pattern, matching::ClipSet& clips) {
  bool any = false;
  for (int index = 0; const matching::Stretch& clip : set.database->clips()) {
    if (MatchesPattern(pattern, clip.animation()->name())) {
      clips.Add(index);
      any = true;
    }
    ++index;
  }
  if (any) return {};
  std::vector<std::string_view> known;
  for (const matching::Stretch& clip : set.database->clips()) {
    known.emplace_back(clip.animation()->name());
  }
  return NotFound("motion set {} has no clip {}{}", Quoted(set.name), Quoted(pattern),
                  Suggestion(pattern, known));
}

}  // namespace

Result<matching::Constraint> MotionSet::Resolve(const MatchFilter& filter) const {
  matching::Constraint constraint;
  constraint.required = POSED_TRY(FindTags(*this, filter.tags));
  constraint.forbidden = POSED_TRY(FindTags(*this, filter.without_tags));
  if (!filter.clips.empty()) constraint.clips.emplace();
  for (const std::string& pattern : filter.clips) {
    POSED_TRY(AddClips(*this, pattern, *constraint.clips));
  }
  if (!database->index().CanMeet(constraint)) {
    return Invalid("no clip of motion set {} passes the whole filter", Quoted(name));
  }
  return constraint;
}

bool MotionSet::can_lock_feet() const {
  return std::ranges::any_of(feet, [](const Foot& foot) { return foot.chain.has_value(); });
}

}  // namespace posed

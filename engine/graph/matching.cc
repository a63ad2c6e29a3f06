#include "engine/graph/matching.h"

#include <algorithm>

#include "engine/core/overloaded.h"

namespace posed {

const MatchFilter& Matching::FilterOf(std::string_view name) const {
  static const MatchFilter kNone;
  const auto found = std::ranges::find(filters, name, &SetFilter::set);
  return found != filters.end() ? found->filter : kNone;
}

size_t Matching::bytes() const {
  return sizeof(*this) + matcher.heap_bytes() + filters.capacity() * sizeof(SetFilter);
}

void Matching::Hash(Hasher& hasher) const {
  matcher.Hash(hasher);
  hasher.Add(set ? set->fingerprint : 0).Add(locks_feet.has_value()).Add(LocksFeet());
  for (const auto& [name, filter] : filters) {
    hasher.AddText(name);
    for (const auto* words : {&filter.clips, &filter.tags, &filter.without_tags}) {
      hasher.Add(words->size());
      for (const std::string& word : *words) hasher.AddText(word);
    }
  }
  hasher.Add(interrupted.by).Add(interrupted.machine).Add(interrupted.leaf).Add(interrupted.phase);
  hasher.Add(interrupted.state.loop).Add(interrupted.state.speed);
  std::visit(
      Overloaded{[&](const std::shared_ptr<const Animation>& clip) { hasher.Add(clip->hash()); },
                 [&](const std::shared_ptr<const BlendSpace>& space) { hasher.Add(space->id); },
                 [](const auto& /*nothing*/) {}},
      interrupted.state.source);
}

}  // namespace posed

#include "client/cli/output/matching_view.h"

#include <fmt/format.h>

#include "client/cli/output/event_text.h"
#include "client/cli/output/table.h"
#include "client/cli/output/units.h"
#include "engine/core/text.h"

namespace posed::cli {
namespace {

std::string IntentText(const v1::MatchingState& state) {
  if (state.follows_trajectory()) return "a trajectory";
  const v1::SetIntent& intent = state.intent();
  return Listed(
      {"velocity " + ToText(intent.velocity()),
       intent.has_facing() ? "facing " + ToText(intent.facing()) : "",
       intent.has_actual_velocity() ? "actual velocity " + ToText(intent.actual_velocity()) : ""});
}

std::string FilterText(const v1::SetMatchFilter& filter) {
  const auto part = [](std::string_view title, const auto& names) {
    return names.empty() ? "" : Printable(fmt::format("{} {}", title, fmt::join(names, " ")));
  };
  return Listed({part("clips", filter.clips()), part("tags", filter.tags()),
                 part("without tags", filter.without_tags())});
}

}  // namespace

void PrintMatching(const v1::MatchingState& state) {
  if (!state.active()) return;
  fmt::print("\nMatching {} ({}){}\n  searches: {}, switches: {}\n  intent: {}\n",
             Quoted(state.motion_set()), Counted(state.frame_count(), "frame"),
             state.resting() ? ", at rest" : "", state.searches(), state.switches(),
             IntentText(state));
  if (const std::string filter = FilterText(state.filter()); !filter.empty()) {
    fmt::print("  filter: {}\n", filter);
  }
  Table costs{"FEATURE", ">COST"};
  for (const v1::CostPart& part : state.cost_parts())
    costs.Add({part.feature(), Fixed(part.cost(), 3)});
  costs.Add({"all", Fixed(state.cost(), 3)});
  PrintSection(costs);

  Table feet{"FOOT", "STATE"};
  for (const v1::FootState& foot : state.feet()) {
    feet.Add({foot.name(), foot.locked() ? "locked" : foot.planted() ? "planted" : "moving"});
  }
  PrintSection(feet);
}

}  // namespace posed::cli

// Commands that steer motion matching. Each holds whether or not the actor is matching yet.

#include <algorithm>

#include "engine/graph/arguments.h"
#include "engine/graph/stack.h"

namespace posed {
namespace {

constexpr double kMaxTrajectorySeconds = 3600;
constexpr size_t kMaxFilterWords = 256;
constexpr size_t kMaxFilterBytes = 16'384;

Result<DVec3> ToVelocity(DVec3 velocity) {
  return ToVector("a velocity", velocity, limits::kMatchSpeed);
}

Result<DVec3> ToFacing(DVec3 facing) {
  POSED_TRY(ToVector("a facing", facing, Placement::kFarthest));
  if (!(glm::length(facing) > 1e-9)) return Invalid("a facing must be a direction, and is zero");
  return glm::normalize(facing);
}

Result<std::vector<matching::Intent::Waypoint>> ToPath(const command::SetTrajectory& trajectory,
                                                       const Placement& placement) {
  const auto& points = trajectory.points;
  if (points.empty()) return Invalid("a trajectory needs at least one point");
  POSED_TRY(CheckCount(points.size(), "points in a trajectory", limits::kMatchWaypoints));
  std::vector<matching::Intent::Waypoint> path;
  path.reserve(points.size() + 1);
  path.push_back({{}, placement.position, DVec3(placement.rotation * kAxisZ)});
  for (const auto& [seconds, position, facing] : points) {
    POSED_TRY(CheckRange("a point's time", seconds, 0, kMaxTrajectorySeconds));
    const matching::Intent::Waypoint last = path.back();
    matching::Intent::Waypoint next{FromSeconds(seconds), position, last.facing,
                                    facing.has_value()};
    POSED_TRY(ToVector("a point", position, Placement::kFarthest));
    if (next.time <= last.time) {
      if (&seconds != &points.front().time) {
        return Invalid("the times of a trajectory must increase, and {} s follows {} s", seconds,
                       ToSeconds(last.time));
      }
      path.pop_back();
    } else if (const Result<DVec3> ahead = ToFacing(position - last.position)) {
      next.facing = *ahead;
    }
    if (facing) next.facing = POSED_TRY(ToFacing(*facing));
    path.push_back(next);
  }
  return path;
}

Status CheckSize(const command::SetMatchFilter& filter) {
  size_t count = 0;
  size_t bytes = 0;
  for (const auto* words : {&filter.clips, &filter.tags, &filter.without_tags}) {
    count += words->size();
    for (const std::string& word : *words) bytes += word.size();
  }
  POSED_TRY(CheckCount(count, "names in a filter", kMaxFilterWords));
  return CheckCount(bytes, "bytes in a filter", kMaxFilterBytes);
}

}  // namespace

Result<std::shared_ptr<const MotionSet>> Stack::FindMotionSet(const Graph& graph,
                                                              std::string_view name) const {
  if (graph.motion_sets.size() == 0) return NotFound("this character has no motion set");
  if (name.empty())
    name = matching_ && matching_->set ? matching_->set->name : graph.motion_sets[0]->name;
  return graph.motion_sets[POSED_TRY(graph.motion_sets.Find("motion set", name))];
}

Result<Outcome> Stack::Apply(const command::SetIntent& set, const Context& context) {
  POSED_TRY(FindMotionSet(context.graph(), {}));
  matching::Intent::Wish wish;
  wish.velocity = POSED_TRY(ToVelocity(set.velocity));
  wish.actual_velocity = POSED_TRY(IfGiven(set.actual_velocity, ToVelocity));
  wish.facing = POSED_TRY(IfGiven(set.facing, ToFacing));
  matching_.Open().matcher.Wish(wish);
  return Outcome{};
}

Result<Outcome> Stack::Apply(const command::SetTrajectory& set, const Context& context) {
  POSED_TRY(FindMotionSet(context.graph(), {}));
  auto path = POSED_TRY(ToPath(set, context.placement));
  matching_.Open().matcher.Follow(std::move(path));
  return Outcome{};
}

Result<Outcome> Stack::Apply(const command::SetMatchFilter& set, const Context& context) {
  POSED_TRY(CheckSize(set));
  auto target = POSED_TRY(FindMotionSet(context.graph(), set.motion_set));
  // What is playing may be an older version of it.
  const bool playing = matches() && matching_->set->name == target->name;
  if (playing) target = matching_->set;
  MatchFilter filter{set.clips, set.tags, set.without_tags};
  matching::Constraint constraint = POSED_TRY(target->Resolve(filter));

  Matching& matching = matching_.Open();
  if (playing) matching.matcher.Constrain(std::move(constraint));
  std::erase_if(matching.filters,
                [&](const Matching::SetFilter& old) { return old.set == target->name; });
  matching.filters.push_back({target->name, std::move(filter)});
  return Outcome{};
}

Result<Outcome> Stack::Apply(const command::SetFootLocking& set, const Context& context) {
  POSED_TRY(FindMotionSet(context.graph(), {}));
  if (set.enabled && std::ranges::none_of(context.graph().motion_sets, &MotionSet::can_lock_feet)) {
    return Fail(ErrorCode::kWrongState,
                "no motion set of this character has a foot with a 'chain'");
  }
  matching_.Open().locks_feet = set.enabled;
  return Outcome{};
}

}  // namespace posed

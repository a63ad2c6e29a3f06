#include "engine/world/query.h"

#include <algorithm>
#include <cmath>

#include "engine/core/overloaded.h"
#include "engine/core/text.h"
#include "engine/world/hit_tests.h"

namespace posed {
namespace {

constexpr double kFarthest = Placement::kFarthest;

double Largest(DVec3 v) { return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)}); }

Status CheckPoint(DVec3 point, std::string_view what) {
  for (int i = 0; i < 3; ++i) {
    if (std::abs(point[i]) <= kFarthest) continue;
    return Invalid("{} has a coordinate of {}, which is not within ±{:g}", what, point[i],
                   kFarthest);
  }
  return {};
}

Status CheckSize(double size, std::string_view what) {
  if (size >= 0 && size <= kFarthest) return {};
  return Invalid("{} is {}, and must be from 0 to {:g}", what, size, kFarthest);
}

Status CheckTick(std::optional<double> tick, std::string_view what) {
  if (!tick || std::isfinite(*tick)) return {};
  return Invalid("{} is {}, and must be a finite number", what, *tick);
}

Status Check(const shape::Capsule& capsule) {
  POSED_TRY(CheckPoint(capsule.from, "the shape"));
  POSED_TRY(CheckPoint(capsule.to, "the shape"));
  return CheckSize(capsule.radius, "the radius");
}

Result<Shape> Checked(Shape shape) {
  auto* box = std::get_if<shape::Box>(&shape);
  if (box == nullptr) {
    POSED_TRY(Check(std::get<shape::Capsule>(shape)));
    return shape;
  }
  POSED_TRY(CheckPoint(box->center, "the box"));
  for (int i = 0; i < 3; ++i) POSED_TRY(CheckSize(2 * box->half[i], "a side of the box"));
  const double length = glm::length(box->rotation);
  if (!(length > 1e-30 && std::isfinite(length))) {
    return Invalid("the box's rotation must be finite, and not all zeros");
  }
  box->rotation /= length;
  return shape;
}

Result<query::Ray> Checked(query::Ray ray) {
  POSED_TRY(CheckPoint(ray.origin, "the ray's origin"));
  POSED_TRY(CheckSize(ray.radius, "the ray's radius"));
  if (ray.max_distance && !(*ray.max_distance >= 0)) {
    return Invalid("the ray's max_distance is {}, and must be 0 or more", *ray.max_distance);
  }
  // Twice, so that no length is too large or too small to square.
  ray.direction = glm::normalize(ray.direction / Largest(ray.direction));
  if (!std::isfinite(glm::length(ray.direction))) {
    return Invalid("the ray's direction must be finite, and not all zeros");
  }
  return ray;
}

Result<query::Filter> Sorted(const Query& query) {
  query::Filter filter = query.filter;
  POSED_TRY(CheckCount(filter.ignore.size(), "actors to ignore", query::kMaxListed));
  if (const auto* sweep = std::get_if<query::Sweep>(&query.what)) {
    filter.ignore.push_back(sweep->actor);
  }
  std::ranges::sort(filter.ignore);
  for (auto* tags : {&filter.actor_tags, &filter.without_actor_tags, &filter.hitbox_tags,
                     &filter.without_hitbox_tags}) {
    POSED_TRY(CheckCount(tags->size(), "tags in a list of the filter", query::kMaxListed));
    std::ranges::sort(*tags);
  }
  return filter;
}

Result<double> StartOf(const query::Sweep& sweep, const Inquiry& inquiry) {
  POSED_TRY(Check(sweep.blade));
  POSED_TRY(CheckTick(sweep.from_tick, "the sweep's from_tick"));
  const double from = sweep.from_tick.value_or(std::max(inquiry.tick - 1, 0.0));
  POSED_TRY(Stage::At(inquiry.archive, inquiry.tick, inquiry.stream_rate));
  if (from > inquiry.tick) {
    return Invalid("the sweep starts at tick {}, after it ends at {}", from, inquiry.tick);
  }
  if (inquiry.tick - from > query::kMaxSweepTicks) {
    return OverLimit("the sweep takes {} ticks, more than the limit of {}", inquiry.tick - from,
                     query::kMaxSweepTicks);
  }
  return from;
}

// Leaves the figure posed.
Result<Answer> BeginReading(const Inquiry& inquiry, ActorId id) {
  const Stage stage = POSED_TRY(Stage::At(inquiry.archive, inquiry.tick, inquiry.stream_rate));
  const Sighting sighting = POSED_TRY(stage.Find(id));
  POSED_TRY(inquiry.figure.Load(stage, sighting, inquiry.budget));
  inquiry.figure.MoveTo(stage.FractionOf(inquiry.tick));
  return Answer{.tick = inquiry.tick, .actor = inquiry.figure.Who()};
}

Result<WorldTransform> Locate(const Figure& figure, std::string_view name) {
  const Character& character = *figure.member().character;
  const Catalogue<Socket>& sockets = character.graph().sockets;
  const auto socket = std::ranges::find(sockets, name, &Socket::name);
  if (socket != sockets.end()) return figure.Locate(socket->joint, socket->offset);
  const Result<int> joint = character.skeleton().Find(name);
  if (joint) return figure.Locate(*joint, {});
  if (joint.error().code != ErrorCode::kNotFound) return Failure(joint.error());
  return NotFound("{}, and no such joint", sockets.Find("socket", name).error().message);
}

Result<Answer> ReadSockets(const Inquiry& inquiry, const query::ReadSockets& read) {
  POSED_TRY(CheckCount(read.names.size(), "sockets", query::kMaxListed));
  Answer answer = POSED_TRY(BeginReading(inquiry, read.actor));
  for (const std::string& name : read.names) {
    const WorldTransform transform = POSED_TRY(Locate(inquiry.figure, name));
    answer.sockets.push_back({name, transform});
  }
  if (!read.names.empty()) return answer;
  for (const Socket& socket : inquiry.figure.member().character->graph().sockets) {
    answer.sockets.push_back({socket.name, inquiry.figure.Locate(socket.joint, socket.offset)});
  }
  return answer;
}

}  // namespace

Result<Answer> Ask(const History& history, const Query& query, QueryBudget& budget) {
  POSED_TRY(CheckTick(query.tick, "the tick"));
  if (query.stream_rate > query::kMaxStreamRate) {
    return Invalid("a stream rate of {} is more than {}", query.stream_rate, query::kMaxStreamRate);
  }
  thread_local Figure figure;
  const query::Filter filter = POSED_TRY(Sorted(query));
  const Archive& archive = history.archive();
  const Inquiry inquiry{archive,
                        query.tick.value_or(static_cast<double>(archive.latest())),
                        query.stream_rate,
                        filter,
                        query.mode,
                        query.explain,
                        budget,
                        figure};
  const Overloaded answer{
      [&](const query::Ray& ray) -> Result<Answer> {
        return TestRay(inquiry, POSED_TRY(Checked(ray)));
      },
      [&](const query::Overlap& overlap) -> Result<Answer> {
        return TestOverlap(inquiry, POSED_TRY(Checked(overlap.shape)));
      },
      [&](const query::Sweep& sweep) -> Result<Answer> {
        return TestSweep(inquiry, sweep, POSED_TRY(StartOf(sweep, inquiry)));
      },
      [&](const query::ReadPose& read) {
        Result<Answer> reading = BeginReading(inquiry, read.actor);
        if (reading) reading->pose = figure.pose();
        return reading;
      },
      [&](const query::ReadSockets& read) { return ReadSockets(inquiry, read); },
      [&](const query::ReadHitboxes& read) {
        Result<Answer> reading = BeginReading(inquiry, read.actor);
        if (!reading) return reading;
        const std::span<const PlacedHitbox> placed = figure.PlaceHitboxes();
        reading->hitboxes.assign(placed.begin(), placed.end());
        return reading;
      },
  };
  return std::visit(answer, query.what);
}

Result<Answer> Ask(const History& history, const Query& query) {
  QueryBudget budget;
  return Ask(history, query, budget);
}

}  // namespace posed

#include "engine/world/hit_tests.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace posed {
namespace {

// Longer than any way between two points that a query or an actor may have.
constexpr double kEndless = 8 * Placement::kFarthest;

// A ray is followed a stretch at a time. These many are two cells long, and then they double.
constexpr int kShortStretches = 24;

// What it costs to find how two solids lie, at the worst: two boxes.
constexpr int64_t kContactWork = 16;
constexpr int64_t kBoxContactWork = 400;

struct Candidate {
  double rank = 0;  // Nothing of it can come before this.
  Sighting sighting;
};

// The lowest rank first.
class Queue {
 public:
  void Push(const Candidate& candidate) {
    heap_.push_back(candidate);
    std::ranges::push_heap(heap_, std::ranges::greater(), &Candidate::rank);
  }

  std::optional<Sighting> PopUpTo(double rank) {
    if (heap_.empty() || heap_.front().rank > rank) return std::nullopt;
    std::ranges::pop_heap(heap_, std::ranges::greater(), &Candidate::rank);
    const Sighting first = heap_.back().sighting;
    heap_.pop_back();
    return first;
  }

 private:
  std::vector<Candidate> heap_;
};

int64_t ContactWork(const Shape& probe, const Shape& solid) {
  const bool boxes = std::holds_alternative<shape::Box>(probe) && probe.index() == solid.index();
  return boxes ? kBoxContactWork : kContactWork;
}

Result<std::span<const PlacedHitbox>> PlaceHitboxes(const Inquiry& inquiry, const Stage& stage,
                                                    const Sighting& sighting) {
  POSED_TRY(inquiry.figure.Load(stage, sighting, inquiry.budget));
  inquiry.figure.MoveTo(stage.FractionOf(inquiry.tick));
  return inquiry.figure.PlaceHitboxes(inquiry.filter);
}

Result<std::optional<Sighting>> NearestMiss(const Inquiry& inquiry, const Stage& stage,
                                            const Shape& probe) {
  Queue queue;
  Search search(stage, inquiry.filter, inquiry.budget);
  for (const Sighting& sighting : POSED_TRY(search.Everybody())) {
    const Ball bound = sighting.BoundAt(stage.FractionOf(inquiry.tick));
    queue.Push({Closest(bound.center, probe).distance - bound.radius, sighting});
  }
  std::optional<Sighting> nearest;
  double least = INFINITY;
  while (const std::optional<Sighting> next = queue.PopUpTo(least)) {
    for (const PlacedHitbox& placed : POSED_TRY(PlaceHitboxes(inquiry, stage, *next))) {
      POSED_TRY(Spend(inquiry.budget, ContactWork(probe, placed.shape)));
      const double distance = Closest(probe, placed.shape).distance;
      if (distance >= least) continue;
      least = distance;
      nearest = next;
    }
  }
  return nearest;
}

Result<Answer> Conclude(const Inquiry& inquiry, const Stage& stage, const Shape& probe,
                        HitList& hits) {
  Answer answer = hits.Finish();
  if (!inquiry.explain) return answer;
  std::optional<Sighting> target;
  if (*inquiry.explain != ActorId{}) {
    target = POSED_TRY(stage.Find(*inquiry.explain));
  } else if (!answer.hits.empty()) {
    target = POSED_TRY(stage.Find(answer.hits.front().actor));
  } else {
    target = POSED_TRY(NearestMiss(inquiry, stage, probe));
  }
  if (target) answer.explanation = POSED_TRY(Explain(inquiry, stage, *target, inquiry.tick, probe));
  return answer;
}

// The part of the ray that is inside the box. It ends before it starts if there is none.
std::pair<double, double> PartIn(const query::Ray& ray, double length, DVec3 low, DVec3 high) {
  std::pair<double, double> inside{0, length};
  for (int i = 0; i < 3; ++i) {
    const double from = low[i] - ray.radius - ray.origin[i];
    const double to = high[i] + ray.radius - ray.origin[i];
    if (!(from <= to) || (ray.direction[i] == 0 && (from > 0 || to < 0))) return {1, 0};
    if (ray.direction[i] == 0) continue;
    inside.first = std::max(inside.first, std::min(from / ray.direction[i], to / ray.direction[i]));
    inside.second =
        std::min(inside.second, std::max(from / ray.direction[i], to / ray.direction[i]));
  }
  return inside;
}

}  // namespace

void HitList::Add(double rank, const Member& actor, const Hitbox& hitbox, const Contact& contact,
                  double distance, double tick) {
  if (rank > cutoff()) return;
  least_rank_ = std::min(least_rank_, rank);
  hits_.push_back({rank,
                   {actor.id, actor.generation, &hitbox, contact.point, contact.normal, distance,
                    tick, tick / inquiry_->archive.tick_rate()}});
}

Answer HitList::Finish() {
  const auto order = [](const Ranked& each) {
    return std::tuple(each.rank, each.hit.actor, each.hit.hitbox);
  };
  const auto target = [&](const Ranked& each) {
    const bool by_hitbox = inquiry_->mode == query::Mode::kAll;
    return std::tuple(each.hit.actor, each.hit.generation, by_hitbox ? each.hit.hitbox : nullptr);
  };
  std::ranges::sort(hits_, {},
                    [&](const Ranked& each) { return std::pair(target(each), order(each)); });
  hits_.erase(std::ranges::unique(hits_, {}, target).begin(), hits_.end());
  std::ranges::sort(hits_, {}, order);
  const bool first_only = inquiry_->mode == query::Mode::kFirst;
  const size_t kept = std::min(hits_.size(), first_only ? 1 : query::kMaxHits);
  Answer answer{.tick = inquiry_->tick, .hits_omitted = first_only ? 0 : hits_.size() - kept};
  for (size_t i = 0; i < kept; ++i) answer.hits.push_back(hits_[i].hit);
  return answer;
}

Result<Answer> TestRay(const Inquiry& inquiry, const query::Ray& ray) {
  const Stage stage = POSED_TRY(Stage::At(inquiry.archive, inquiry.tick, inquiry.stream_rate));
  const double fraction = stage.FractionOf(inquiry.tick);
  const double length = std::min(ray.max_distance.value_or(kEndless), kEndless);
  const auto at = [&](double distance) { return ray.origin + ray.direction * distance; };
  const Ball ball{ray.origin, ray.radius};
  const Shape probe = shape::Capsule{ray.origin, at(length), ray.radius};

  HitList hits(inquiry);
  Queue queue;
  Search search(stage, inquiry.filter, inquiry.budget);
  auto [reached, end] = PartIn(ray, length, search.low(), search.high());
  double stretch = 2 * search.cell_size();
  for (int round = 1; reached < hits.cutoff() || round == 1; ++round) {
    const double next = std::min(reached + stretch, end);
    if (round >= kShortStretches) stretch *= 2;
    for (const Sighting& sighting :
         POSED_TRY(search.Near(probe, glm::min(at(reached), at(next)) - ray.radius,
                               glm::max(at(reached), at(next)) + ray.radius))) {
      const std::optional<double> entry = Cast(ball, ray.direction, sighting.BoundAt(fraction));
      if (entry && *entry <= length) queue.Push({*entry, sighting});
    }
    // Whoever the ray enters before here is in the queue by now.
    reached = next >= end || search.exhausted() ? INFINITY : next;
    while (const auto sighting = queue.PopUpTo(std::min(reached, hits.cutoff()))) {
      for (const auto& [hitbox, shape] : POSED_TRY(PlaceHitboxes(inquiry, stage, *sighting))) {
        const std::optional<double> distance = Cast(ball, ray.direction, shape);
        if (!distance || *distance > length) continue;
        hits.Add(*distance, *sighting->member, *hitbox, Closest(at(*distance), shape), *distance,
                 inquiry.tick);
      }
    }
  }
  return Conclude(inquiry, stage, probe, hits);
}

Result<Answer> TestOverlap(const Inquiry& inquiry, const Shape& probe) {
  const Stage stage = POSED_TRY(Stage::At(inquiry.archive, inquiry.tick, inquiry.stream_rate));
  HitList hits(inquiry);
  Search search(stage, inquiry.filter, inquiry.budget);
  for (const Sighting& sighting : POSED_TRY(search.Near(probe))) {
    const Ball bound = sighting.BoundAt(stage.FractionOf(inquiry.tick));
    if (Closest(bound.center, probe).distance > bound.radius) continue;
    for (const auto& [hitbox, shape] : POSED_TRY(PlaceHitboxes(inquiry, stage, sighting))) {
      const std::optional<Contact> contact = Touching(probe, shape);
      if (!contact) continue;
      POSED_TRY(Spend(inquiry.budget, ContactWork(probe, shape)));
      hits.Add(contact->distance, *sighting.member, *hitbox, *contact, contact->distance,
               inquiry.tick);
    }
  }
  return Conclude(inquiry, stage, probe, hits);
}

}  // namespace posed

// A weapon's sweep. Each stretch between two ticks is cut into steps, at whose ends holder and
// targets are posed. Within a step, blade and hitbox move straight, and are advanced by no more
// than the gap between them, so that even a blade with no radius cannot pass through.

#include <algorithm>
#include <cmath>

#include <glm/gtc/quaternion.hpp>

#include "engine/graph/hitbox.h"
#include "engine/world/hit_tests.h"

namespace posed {
namespace {

// A blade turns by about this many radians in a step, so its tip strays from its arc by 0.03% of
// its length.
constexpr double kStepTurn = 0.05;
constexpr int kFewestSteps = 4;
constexpr int kMostSteps = 64;

constexpr double kTouch = 1e-5;              // Metres.
constexpr double kLeastAdvance = 1.0 / 512;  // Of a step, for a blade that slides along a surface.
constexpr int64_t kSampleWork = 8;

struct Mount {
  int joint = 0;
  Transform offset{};
};

Result<Mount> FindMount(const Character& character, const query::Sweep& sweep) {
  if (!sweep.on_socket) return Mount{POSED_TRY(character.skeleton().Find(sweep.mount))};
  const Catalogue<Socket>& sockets = character.graph().sockets;
  const Socket& socket = sockets[POSED_TRY(sockets.Find("socket", sweep.mount))];
  return Mount{socket.joint, socket.offset};
}

// The part of a sweep that lies within one stage.
struct Leg {
  Stage stage;
  double from_tick = 0;
  double to_tick = 0;
  std::vector<Shape> blades{};  // At the ends of its steps. At least two.

  double TickAt(double step) const {
    return from_tick + (to_tick - from_tick) * step / static_cast<double>(blades.size() - 1);
  }

  Ball BladeBound() const {
    Ball bound{BallAround(blades[blades.size() / 2]).center};
    for (const Shape& blade : blades) {
      const Ball each = BallAround(blade);
      bound.radius = std::max(bound.radius, glm::distance(each.center, bound.center) + each.radius);
    }
    return bound;
  }

  // No hitbox of the actor comes nearer than this to the ball.
  double Clearance(const Sighting& actor, const Ball& ball) const {
    const shape::Capsule path{actor.BoundAt(stage.FractionOf(from_tick)).center,
                              actor.BoundAt(stage.FractionOf(to_tick)).center, actor.radius};
    return Closest(ball.center, path).distance - ball.radius;
  }
};

class Sweeper {
 public:
  Sweeper(const Inquiry& inquiry, const query::Sweep& sweep)
      : inquiry_(&inquiry), figure_(&inquiry.figure), sweep_(&sweep), hits_(inquiry) {}

  Result<Answer> Run(double from_tick) {
    POSED_TRY(Plan(from_tick));
    for (const Leg& leg : legs_) {
      if (leg.from_tick > hits_.cutoff()) break;
      const Ball bound = leg.BladeBound();
      Search search(leg.stage, inquiry_->filter, inquiry_->budget);
      for (const Sighting& target :
           POSED_TRY(search.Near(shape::Capsule{bound.center, bound.center, bound.radius}))) {
        if (leg.Clearance(target, bound) <= kTouch) POSED_TRY(Strike(leg, target));
      }
    }
    Answer answer = hits_.Finish();
    if (inquiry_->explain) POSED_TRY(AddExplanation(answer));
    return answer;
  }

 private:
  struct Approach {
    double distance = INFINITY;
    const Leg* leg = nullptr;
    Sighting target{};
    double step = 0;
  };

  Result<Stage> StageAt(double tick, bool onward) const {
    return Stage::At(inquiry_->archive, tick, inquiry_->stream_rate, onward);
  }

  Status Plan(double from_tick) {
    const Stage last = POSED_TRY(StageAt(inquiry_->tick, false));
    const Member& holder = *POSED_TRY(last.Find(sweep_->actor)).member;
    mount_ = POSED_TRY(FindMount(*holder.character, *sweep_));
    for (double tick = from_tick;;) {
      const Stage stage = POSED_TRY(StageAt(tick, tick < inquiry_->tick));
      const bool moves = stage.later_tick() != stage.earlier_tick();
      const auto later = static_cast<double>(stage.later_tick());
      Leg leg{stage, tick, moves ? std::min(later, inquiry_->tick) : tick};
      // An earlier actor with its id did not hold this blade.
      if (const Result<Sighting> seen = stage.Find(holder.id);
          seen && seen->member->generation == holder.generation) {
        POSED_TRY(PlaceBlades(*seen, leg));
        legs_.push_back(std::move(leg));
      }
      // A sweep that ends on a tick has one more leg, of no length, for whoever arrives there.
      if (!moves || later > inquiry_->tick) return {};
      tick = later;
    }
  }

  shape::Capsule BladeAt(const Leg& leg, double tick) const {
    figure_->MoveTo(leg.stage.FractionOf(tick));
    const WorldTransform mount = figure_->Locate(mount_.joint, mount_.offset);
    const double scale = figure_->placement().scale;
    const auto place = [&](DVec3 point) {
      return mount.position + DQuat(mount.rotation) * point * scale;
    };
    return {place(sweep_->blade.from), place(sweep_->blade.to), sweep_->blade.radius * scale};
  }

  Status PlaceBlades(const Sighting& holder, Leg& leg) const {
    POSED_TRY(figure_->Load(leg.stage, holder, inquiry_->budget));
    const auto rotation_at = [&](double part) {
      figure_->MoveTo(leg.stage.FractionOf(leg.from_tick + (leg.to_tick - leg.from_tick) * part));
      return DQuat(figure_->Locate(mount_.joint, mount_.offset).rotation);
    };
    // Twice the chord between two rotations is about their angle.
    const auto turn = [](const DQuat& a, const DQuat& b) {
      return 2 * std::min(glm::length(a - b), glm::length(a + b));
    };
    const DQuat middle = rotation_at(0.5);
    const double wanted = (turn(rotation_at(0), middle) + turn(middle, rotation_at(1))) / kStepTurn;
    int steps =
        wanted < kMostSteps ? std::max(static_cast<int>(wanted) + 1, kFewestSteps) : kMostSteps;
    if (leg.from_tick == leg.to_tick) steps = 1;
    POSED_TRY(Spend(inquiry_->budget, figure_->work() * (steps + 4)));
    leg.blades.resize(steps + 1);
    for (int step = 0; step <= steps; ++step) leg.blades[step] = BladeAt(leg, leg.TickAt(step));
    return {};
  }

  Result<std::span<const PlacedHitbox>> HitboxesAt(const Leg& leg, size_t step) const {
    POSED_TRY(Spend(inquiry_->budget, 2 * figure_->work()));
    figure_->MoveTo(leg.stage.FractionOf(leg.TickAt(static_cast<double>(step))));
    return figure_->PlaceHitboxes();
  }

  Status Strike(const Leg& leg, const Sighting& target) {
    POSED_TRY(figure_->Load(leg.stage, target, inquiry_->budget));
    std::vector<PlacedHitbox> before;
    std::vector<bool> struck(target.member->character->hitboxes().all.size());
    for (size_t step = 0; step < leg.blades.size(); ++step) {
      const std::span<const PlacedHitbox> after = POSED_TRY(HitboxesAt(leg, step));
      for (size_t i = 0; i < before.size(); ++i) {
        if (struck[i] || !Admits(inquiry_->filter, *after[i].hitbox)) continue;
        if (!HasSubstance(before[i].shape) || !HasSubstance(after[i].shape)) continue;
        struck[i] = POSED_TRY(Advance(leg, step - 1, *target.member, before[i].shape, after[i]));
      }
      if (leg.TickAt(static_cast<double>(step)) > hits_.cutoff()) break;
      before.assign(after.begin(), after.end());
    }
    return {};
  }

  // Whether they touch during the step.
  Result<bool> Advance(const Leg& leg, size_t step, const Member& target, const Shape& from,
                       const PlacedHitbox& to) {
    const Shape& first = leg.blades[step];
    const Shape& last = leg.blades[step + 1];
    const Ball around = BallAround(from);
    const DVec3 drift = BallAround(to.shape).center - around.center;
    const double speed = Travel(first, last, drift) + Travel(from, to.shape, drift);
    if (!(Closest(around.center, first).distance - around.radius <= speed + kTouch)) return false;
    for (double part = 0;;) {
      POSED_TRY(Spend(inquiry_->budget, kSampleWork));
      const Shape blade = Between(first, last, part);
      const Contact contact = Closest(blade, Between(from, to.shape, part));
      if (contact.distance <= kTouch) {
        const auto& segment = std::get<shape::Capsule>(blade);
        const double tick = leg.TickAt(static_cast<double>(step) + part);
        hits_.Add(tick, target, *to.hitbox, contact,
                  glm::distance(segment.from, NearestOn(segment, contact.point)), tick);
        return true;
      }
      if (!(contact.distance - kTouch <= speed * (1 - part))) return false;
      part = std::min(1.0, part + std::max(contact.distance / speed, kLeastAdvance));
    }
  }

  Status NoteApproach(const Leg& leg, const Sighting& target, bool filtered,
                      Approach& nearest) const {
    POSED_TRY(figure_->Load(leg.stage, target, inquiry_->budget));
    for (size_t step = 0; step < leg.blades.size(); ++step) {
      for (const auto& [hitbox, shape] : POSED_TRY(HitboxesAt(leg, step))) {
        if (!HasSubstance(shape) || (filtered && !Admits(inquiry_->filter, *hitbox))) continue;
        POSED_TRY(Spend(inquiry_->budget, kSampleWork));
        const double distance = Closest(leg.blades[step], shape).distance;
        if (distance < nearest.distance)
          nearest = {distance, &leg, target, static_cast<double>(step)};
      }
    }
    return {};
  }

  Result<Approach> NearestMiss() const {
    Approach nearest;
    for (const Leg& leg : legs_) {
      const Ball bound = leg.BladeBound();
      Search search(leg.stage, inquiry_->filter, inquiry_->budget);
      std::vector<std::pair<double, const Sighting*>> targets;
      for (const Sighting& target : POSED_TRY(search.Everybody())) {
        const double clearance = leg.Clearance(target, bound);
        if (clearance < nearest.distance) targets.emplace_back(clearance, &target);
      }
      std::ranges::sort(targets);
      for (const auto& [clearance, target] : targets) {
        if (clearance < nearest.distance) POSED_TRY(NoteApproach(leg, *target, true, nearest));
      }
    }
    return nearest;
  }

  Result<Approach> ApproachTo(ActorId id, const Answer& answer) const {
    const auto hit = std::ranges::find(answer.hits, id, &Hit::actor);
    Approach nearest;
    for (const Leg& leg : legs_) {
      const Result<Sighting> target = leg.stage.Find(id);
      if (!target) continue;
      if (hit == answer.hits.end()) {
        POSED_TRY(NoteApproach(leg, *target, false, nearest));
      } else if (leg.from_tick <= hit->tick && target->member->generation == hit->generation) {
        const double length = leg.to_tick - leg.from_tick;
        const double part = length > 0 ? std::min(1.0, (hit->tick - leg.from_tick) / length) : 0;
        nearest = {0, &leg, *target, part * static_cast<double>(leg.blades.size() - 1)};
      }
    }
    if (nearest.leg != nullptr) return nearest;
    return NotFound("there was no actor {} with hitboxes during the sweep", Number(id));
  }

  Status AddExplanation(Answer& answer) const {
    ActorId id = inquiry_->explain.value_or(ActorId{});
    if (id == ActorId{} && !answer.hits.empty()) id = answer.hits.front().actor;
    const Approach at = POSED_TRY(id != ActorId{} ? ApproachTo(id, answer) : NearestMiss());
    if (at.leg == nullptr) return {};
    const size_t step = std::min(static_cast<size_t>(at.step), at.leg->blades.size() - 2);
    const Shape blade = Between(at.leg->blades[step], at.leg->blades[step + 1],
                                at.step - static_cast<double>(step));
    answer.explanation =
        POSED_TRY(Explain(*inquiry_, at.leg->stage, at.target, at.leg->TickAt(at.step), blade));
    return {};
  }

  const Inquiry* inquiry_;
  Figure* figure_;
  const query::Sweep* sweep_;
  Mount mount_;
  std::vector<Leg> legs_;
  HitList hits_;
};

}  // namespace

Result<Answer> TestSweep(const Inquiry& inquiry, const query::Sweep& sweep, double from_tick) {
  return Sweeper(inquiry, sweep).Run(from_tick);
}

}  // namespace posed

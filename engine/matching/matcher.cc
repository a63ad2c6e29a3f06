#include "engine/matching/matcher.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace posed::matching {
namespace {

// A change of intent that cannot wait: in rig sizes a second, and as the cosine of a turn.
constexpr double kSharpVelocity = 0.25;
constexpr double kSharpTurn = 0.94;

// A frame of the same clip that is so little ahead is the same motion, and hopping there would only
// stutter. Hopping back would keep an actor for ever about to start or to stop.
constexpr Time kJustAhead = kSecond / 5;
constexpr Time kJustBehind = kSecond;

// Slower than this, the future is too far away to predict.
constexpr double kSlowest = 0.01;

// In rig sizes a second. Asking for more would drown the pose's part of a cost in rounding.
constexpr double kFastest = 100;

// Multiples of the golden ratio's fraction are as evenly spread as numbers can be, however many of
// them are taken.
Time Stagger(uint64_t turn, Time interval) {
  const double part = static_cast<double>(turn * 0x9e37'79b9'7f4a'7c15 >> 11) * 0x1p-53;
  return Time(static_cast<int64_t>(part * static_cast<double>(interval.count())));
}

Time Times(Time time, double factor) {
  return Time(std::llround(static_cast<double>(time.count()) * factor));
}

}  // namespace

void Matcher::Wish(const Intent::Wish& wish) {
  intent_.Set(wish);
  intent_changed_ = true;
}

void Matcher::Follow(std::vector<Intent::Waypoint> path) {
  intent_.Follow(std::move(path));
  intent_changed_ = true;
}

void Matcher::Constrain(Constraint constraint) { constraint_ = std::move(constraint); }

void Matcher::Begin(std::shared_ptr<const Database> database, const Tuning& tuning,
                    Constraint constraint, const Database::ForeignPose* pose,
                    const Placement& placement, uint64_t turn) {
  database_ = std::move(database);
  tuning_ = tuning;
  constraint_ = std::move(constraint);
  last_.future.assign(database_->future_times().size(), {});
  last_.parts.assign(database_->groups().size(), 0);
  last_.cost = 0;
  last_.from = -1;
  last_.bound = kNoBound;
  until_turn_ = Stagger(turn, tuning.interval);
  place_ = database_->PlaceOf(database_->stillest_frame());
  awaits_first_tick_ = pose == nullptr;

  const Vec3 velocity = pose != nullptr ? pose->root_velocity : Vec3(0);
  intent_.Launch(placement.Direction(velocity));
  stride_.Begin({velocity});
  if (pose == nullptr) return;
  Predict(1, placement);
  const Database::Query query = database_->MakeQuery(*pose, last_.future);
  if (const auto best = database_->index().Search(query.point, constraint_)) {
    place_ = database_->PlaceOf(best->frame);
  }
  Conclude(query);
}

Matcher::Cue Matcher::Advance(Time time, Time step, double speed, const Placement& placement) {
  place_.time = time;
  Cue cue;
  if (Decide(step, speed, placement)) cue.cut_to = place_.time;
  cue.speed = clip().begin() < clip().end() ? speed * stride_.pace() : 0;

  const Time travel = Times(step, cue.speed);
  const Motion played = Between(clip().RootAt(place_.time), clip().RootAt(place_.time + travel));
  // Only a whole clip goes round by itself. Any other is cut to where this step brings it round.
  const bool wraps = clip().loops() && !clip().whole() && place_.time + travel > clip().end();
  place_.time = clip().Inside(place_.time + travel);
  if (wraps) {
    cue.cut_to = std::max(Time::zero(), place_.time - travel);
    cue.speed = ToSeconds(place_.time - *cue.cut_to) / ToSeconds(step);
  }
  if (cue.cut_to) stride_.Cut();
  intent_.Advance(step, tuning_);
  cue.root_rate = stride_.Advance(played, step, speed, tuning_);
  return cue;
}

// Returns whether it has switched.
bool Matcher::Decide(Time step, double speed, const Placement& placement) {
  until_turn_ -= step;
  const bool in_turn = until_turn_ < Time::zero();
  if (in_turn) until_turn_ = (until_turn_ % tuning_.interval + tuning_.interval) % tuning_.interval;
  if (std::exchange(awaits_first_tick_, false)) searched_for_ = intent_.Summarize(placement);
  const bool sharp = std::exchange(intent_changed_, false) && IntentChangedSharply(placement);

  const bool filtered_out = !constraint_.Allows({place_.clip, clip().tags()});
  // A clip that would not last until the next turn is left now, so that a crowd which plays the
  // same clip does not all search as it ends.
  const bool must_leave = filtered_out || RunsOut(in_turn ? until_turn_ + 2 * step : step, speed);
  if (filtered_out) stride_.Wake();
  if (!must_leave && !((in_turn || sharp) && speed > 0)) return false;
  Predict(speed, placement);
  return SearchFromHere(must_leave);
}

bool Matcher::IntentChangedSharply(const Placement& placement) const {
  const Intent::Gist now = intent_.Summarize(placement);
  const double sharp = kSharpVelocity * database_->rig_size() * placement.scale;
  return glm::distance(now.velocity, searched_for_.velocity) > sharp ||
         glm::distance(now.actual_velocity, searched_for_.actual_velocity) > sharp ||
         glm::dot(now.facing, searched_for_.facing) < kSharpTurn;
}

bool Matcher::RunsOut(Time within, double speed) const {
  return !clip().loops() && clip().begin() < clip().end() &&
         place_.time + Times(within, speed * stride_.pace()) > clip().end();
}

// Clips that play faster reach each of their future times sooner.
void Matcher::Predict(double speed, const Placement& placement) {
  std::ranges::transform(database_->future_times(), last_.future.begin(), [&](Time ahead) {
    Motion wanted =
        intent_.Predict(ToSeconds(ahead) / std::max(speed, kSlowest), placement, tuning_);
    const double farthest = kFastest * database_->rig_size() * ToSeconds(ahead);
    wanted.translation /= std::max(1.0, glm::length(wanted.translation) / farthest);
    return wanted;
  });
  searched_for_ = intent_.Summarize(placement);
}

bool Matcher::SearchFromHere(bool must_leave) {
  const Index& index = database_->index();
  last_.from = frame();
  const Database::Query query = database_->MakeQuery(last_.from, last_.future);
  last_.bound = must_leave ? kNoBound : index.Cost(query.point, last_.from) - tuning_.margin;
  bool switches = false;
  if (const auto best = index.Search(query.point, constraint_, last_.bound)) {
    Place found = database_->PlaceOf(best->frame);
    // Many takes begin or end with a moment's standing, and one at rest would flit among those.
    const Place still = database_->PlaceOf(database_->stillest_frame());
    const bool settles = stride_.Stays(last_.future.back(), database_->rig_size(), tuning_) &&
                         constraint_.Allows({still.clip, database_->clips()[still.clip].tags()});
    if (settles) found = still;
    switches =
        must_leave || !(PlaysOn(found) || (settles && found.clip == place_.clip && clip().loops()));
    if (switches) place_ = found;
  }
  switches_ += switches ? 1 : 0;
  Conclude(query);
  return switches;
}

bool Matcher::PlaysOn(const Place& found) const {
  if (database_->clips()[found.clip].take() != clip().take()) return false;
  // The same moment of the mirror image is another matter: it may turn the other way.
  const Time latest =
      found.clip == place_.clip ? place_.time + kJustAhead : place_.time - tuning_.interval / 2;
  return found.time >= place_.time - kJustBehind && found.time <= latest;
}

void Matcher::Conclude(const Database::Query& query) {
  ++searches_;
  last_.cost = database_->index().Cost(query.point, frame());
  database_->SplitCost(query, frame(), last_.parts);
  const Motion here = clip().RootAt(place_.time);
  const auto outlook = [&](size_t index) -> Stride::Outlook {
    return {last_.future[index],
            Between(here, clip().RootAt(place_.time + database_->future_times()[index]))};
  };
  stride_.Aim(outlook(0), outlook(last_.future.size() - 1), database_->rig_size(), tuning_);
}

size_t Matcher::heap_bytes() const {
  return intent_.heap_bytes() + last_.future.capacity() * sizeof(Motion) +
         last_.parts.capacity() * sizeof(float);
}

void Matcher::Hash(Hasher& hasher) const {
  intent_.Hash(hasher);
  stride_.Hash(hasher);
  hasher.Add(searched_for_).Add(place_.clip).Add(place_.time).Add(until_turn_).Add(last_.cost);
  hasher.Add(searches_).Add(switches_).Add(intent_changed_).Add(awaits_first_tick_);
}

}  // namespace posed::matching

// A checksum shows that a checkpoint is as it was written, but not that Posed wrote it.

#include "engine/graph/motion_set.h"
#include "engine/record/checkpoint.h"

namespace posed::record {
namespace {

template <typename T>
bool Between(T value, std::type_identity_t<T> low, std::type_identity_t<T> high) {
  return value >= low && value <= high;
}

template <typename List>
bool Indexes(int64_t index, const List& list) {
  return index >= 0 && index < std::ssize(list);
}

// Each leaves room for what is added to it, and is far past what a world can reach.
constexpr Time kLongestSpan = 24 * 3600 * kSecond;  // Of a fade, a clip or a path.
constexpr Time kOldestAge = Time::max() / 2;
constexpr int64_t kMostPasses = int64_t{1} << 61;

bool IsSpan(Time time) { return Between(time, {}, kLongestSpan); }
bool IsPass(int64_t pass) { return Between(pass, -kMostPasses, kMostPasses); }

// Whether each piece of an actor fits its character.
class Fit {
 public:
  explicit Fit(const Character& character)
      : skeleton_(character.skeleton()), graph_(character.graph()) {}

  bool operator()(const ActorView& view) const {
    return view.id != ActorId{} && view.character != nullptr && Actor::CheckTags(view.Tags()) &&
           Between(view.placement.scale, Placement::kMinScale, Placement::kMaxScale);
  }

  bool operator()(const Posture& posture) const {
    const auto on_a_joint = [this](const auto& each) { return IsJoint(each.joint); };
    const auto& [offsets, rotations, goals, pinned, registered, weight, gain] =
        Stored::Members(posture);
    return std::ranges::all_of(offsets, on_a_joint) && std::ranges::all_of(rotations, on_a_joint) &&
           std::ranges::all_of(pinned, on_a_joint) && pinned.size() <= Pin::kMaxRun &&
           std::ranges::all_of(goals, *this, &Posture::Goal::chain) && All(registered) &&
           (*this)(weight) && (*this)(gain);
  }

  bool operator()(const Chain& chain) const {
    return IsJoint(chain.upper) && IsJoint(chain.mid) && IsJoint(chain.end) &&
           skeleton_.Descends(chain.mid, chain.upper) && skeleton_.Descends(chain.end, chain.mid);
  }

  bool operator()(const FootLocks& locks) const {
    const auto& [set, feet, sink] = Stored::Members(locks);
    return set ? feet.size() == set->feet.size() : feet.empty() && sink == 0;
  }

  bool operator()(const Outfit& outfit) const {
    const auto& [worn, simulated] = Stored::Members(outfit);
    if (worn.empty()) return !simulated;
    if (std::ssize(worn) != graph_.garments.size()) return false;
    for (int i = 0; i < graph_.garments.size(); ++i) {
      if (worn[i].cloth && ShapeOf(*worn[i].cloth) != ShapeOf(Cloth(graph_.garments[i]))) {
        return false;
      }
    }
    return true;
  }

  bool operator()(std::span<const FieldState> fields) const {
    return std::ranges::equal(fields, skeleton_.fields(), [](const auto& state, const auto& field) {
      return Compatible(state.value.type(), field.type());
    });
  }

  bool operator()(const Stack& stack) const {
    const auto& [mixer, slots, parameters, matching, armed, settle_time, driven, inertializes] =
        Stored::Members(stack);
    const auto& [values, triggered] = Stored::Members(parameters);
    const bool has_set = stack.matching() != nullptr && stack.matching()->set;
    return mixer.playbacks().size() <= Mixer::kMaxPlaybacks && All(mixer.playbacks()) &&
           (*this)(mixer.speed()) && IsSpan(armed) && IsSpan(settle_time) && IsSpan(driven.time) &&
           (mixer.held() == nullptr ||
            std::ssize(mixer.held()->rows) == skeleton_.layout().rows()) &&
           std::ssize(values) == graph_.parameters.size() &&
           std::ranges::all_of(values, [](double value) { return std::abs(value) < 1e18; }) &&
           (stack.slots().empty() ||
            std::ssize(stack.slots()) == Stack::kFirstLayer + graph_.layers.size()) &&
           All(stack.slots()) && (stack.matching() == nullptr || (*this)(*stack.matching())) &&
           (has_set || !stack.matches());
  }

  bool operator()(const Playback& playback) const {
    return (*this)(playback.playhead) && (*this)(playback.weight) && (*this)(playback.speed);
  }

  bool operator()(Speed speed) const { return Between(speed.factor(), -Speed::kMax, Speed::kMax); }

  bool operator()(const Playhead& playhead) const {
    const auto [pass, offset] = playhead.moment();
    return playhead.shared_animation() && IsPass(pass) && Between(offset, {}, playhead.period());
  }

  bool operator()(const Ramp& ramp) const {
    const auto& [from, to, left, duration] = Stored::Members(ramp);
    return std::abs(from) <= 2 * Weight::kMax && std::abs(to) <= 2 * Weight::kMax &&
           IsSpan(duration) && Between(left, {}, duration);
  }

  bool operator()(const Slot& slot) const {
    if (!(*this)(slot.fader) || !(*this)(slot.settling) || !(*this)(slot.weight)) return false;
    const Voice* current = slot.fader.current();
    const bool has_shot = slot.shot == Slot::Shot::kPlaying || slot.shot == Slot::Shot::kDriven;
    if (has_shot && (current == nullptr || current->clip() == nullptr)) return false;
    if (slot.shot_machine >= 0 &&
        (current == nullptr || !IsState(slot.shot_machine, slot.shot_state))) {
      return false;
    }
    const auto& [time, passes, crossing, machine, state] = Stored::Members(slot.machine);
    if (!IsSpan(slot.shot_fade_out) || !Between(time, {}, kOldestAge)) return false;
    if (machine < 0) return true;
    return IsState(machine, state) &&
           (crossing.transition < 0 ||
            (Indexes(crossing.transition, graph_.machines[machine].transitions) &&
             IsState(machine, crossing.from)));
  }

  bool operator()(const Fader& fader) const {
    const auto& [voices, left, duration, easing, has_current, has_whole, has_additive, shifts,
                 sync] = Stored::Members(fader);
    return voices.size() <= Fader::kMaxVoices && All(voices) && IsSpan(duration) &&
           Between(left, {}, duration) &&
           voices.size() >= (sync                                       ? 2
                             : has_current || has_whole || has_additive ? 1
                                                                        : 0);
  }

  bool operator()(const Voice& voice) const {
    const auto& [player, speed, weight] = Stored::Members(voice);
    return Between(weight, 0, 2) && (*this)(speed) &&
           (voice.clip() != nullptr ? (*this)(voice.clip()->playhead) : (*this)(*voice.blend()));
  }

  bool operator()(const BlendPlayer& player) const {
    const auto& [space, place, rate, goal, shares, easing, handle, leader, fresh, cursor] =
        Stored::Members(player);
    if (!space || !Between<int>(shares.count, 1, BlendShares::kMax)) return false;
    for (int i = 0; i < shares.count; ++i) {
      if (!Indexes(shares.samples[i], space->samples) || !Between(shares.weights[i], 0, 2)) {
        return false;
      }
    }
    return IsPass(place.pass) && Indexes(place.segment + 1, space->knots) &&
           Between(place.fraction, 0, 1) && Indexes(leader, space->samples) &&
           IsFinite(Vec3(goal, easing)) && IsFinite(Vec3(shares.value, 0));
  }

  bool operator()(const Settling& settling) const {
    const auto& [gap, elapsed, duration, gain, extent] = Stored::Members(settling);
    if (!IsSpan(duration) || !Between(elapsed, {}, duration)) return false;
    return !gap || (duration > Time::zero() && std::ranges::all_of(gap->parts(), [&](auto& part) {
                      return Between(part.block, 0, skeleton_.layout().blocks() - 1);
                    }));
  }

  bool operator()(const Matching& matching) const {
    const Matching::Interrupted& was = matching.interrupted;
    const auto is_there = [](const auto& source) {
      if constexpr (requires { source.get(); }) return source != nullptr;
      return true;
    };
    if (!std::visit(is_there, was.state.source) || !was.state.speed_parameters.empty() ||
        !(*this)(was.state.speed) || !(*this)(matching.matcher) || !Between(was.phase, -1, 2) ||
        (was.machine >= 0 && !IsState(was.machine, was.leaf))) {
      return false;
    }
    if (!matching.set) return true;
    const matching::Database& database = *matching.set->database;
    const matching::Matcher::Search& last = matching.matcher.last_search();
    const auto members = Stored::Members(matching.matcher);
    return std::get<0>(members).get() == &database &&
           Indexes(matching.matcher.place().clip, database.clips()) &&
           last.future.size() == database.future_times().size() &&
           last.parts.size() == database.groups().size();
  }

  // What it needs whether or not it has a database.
  bool operator()(const matching::Matcher& matcher) const {
    const auto members = Stored::Members(matcher);
    const Time until_turn = std::get<8>(members);
    return (*this)(std::get<const matching::Tuning&>(members)) && (*this)(matcher.intent()) &&
           (*this)(matcher.stride()) && IsSpan(matcher.place().time) && IsSpan(until_turn);
  }

  bool operator()(const matching::Tuning& tuning) const {
    return tuning.interval > Time::zero() && IsSpan(tuning.interval) &&
           IsSpan(tuning.settle_time) && tuning.velocity_half_life > 0 &&
           tuning.facing_half_life > 0 && tuning.turn_rate >= 0 && Between(tuning.pace, 0, 1);
  }

  bool operator()(const matching::Intent& intent) const {
    const auto& [wish, velocity, acceleration, path, path_time] = Stored::Members(intent);
    const auto time = &matching::Intent::Waypoint::time;
    return Between(path_time, {}, kOldestAge) &&
           (path.empty() ||
            (path.front().time == Time::zero() && IsSpan(path.back().time) &&
             std::ranges::adjacent_find(path, std::greater_equal(), time) == path.end()));
  }

  bool operator()(const matching::Stride& stride) const {
    const auto& [rate, gap, gap_velocity, since_cut, turn_left, turn_rate, pace_goal, pace, cut,
                 resting] = Stored::Members(stride);
    return IsSpan(since_cut) && Between(pace_goal, 0, 2) && Between(pace, 0, 2);
  }

 private:
  template <typename List>
  bool All(const List& list) const {
    return std::ranges::all_of(list, *this);
  }

  bool IsJoint(int joint) const { return Indexes(joint, skeleton_.joints()); }
  bool IsState(int machine, int state) const {
    return Indexes(machine, graph_.machines) && Indexes(state, graph_.machines[machine].states);
  }

  static std::vector<size_t> ShapeOf(const Cloth& cloth) {
    const auto& [rows, started, mount, positions, particles, obstacles, joints] =
        Stored::Members(cloth);
    std::vector<size_t> shape{rows, positions.size(), particles.size(), obstacles.size()};
    for (const SetLocal& each : joints) shape.push_back(each.joint);
    return shape;
  }

  const Skeleton& skeleton_;
  const Graph& graph_;
};

bool IsSound(const Actor& actor) {
  if (!actor.shared_character()) return false;
  const Fit fits(actor.character());
  return fits(actor.view()) && (actor.posture() == nullptr || fits(*actor.posture())) &&
         (actor.foot_locks() == nullptr || fits(*actor.foot_locks())) && fits(actor.outfit()) &&
         fits(actor.fields()) && fits(actor.stack());
}

bool IsSound(const Event& event) {
  if (!event.words) return false;
  if (event.kind > EventKind::kWindowClosed && !event.of_state()) return true;
  return Indexes(event.index, event.words->payloads) &&
         (!event.of_state() ||
          std::holds_alternative<std::string>(event.words->payloads[event.index]));
}

}  // namespace

Status CheckState(const WorldState& state) {
  constexpr uint64_t kLastTick = uint64_t{1} << 62;
  constexpr uint64_t kLongestSeconds = Time::max() / kSecond / 2;
  const auto is_late = [&](const auto& pending) { return pending.first <= state.tick; };
  if (!Between(state.tick_rate, 1, World::kMaxTickRate) || state.next_sequence == 0 ||
      state.next_sequence > kLastTick || Number(state.tick) / state.tick_rate > kLongestSeconds ||
      state.actors.size() > World::kMaxActors ||
      std::ranges::any_of(state.pending.by_tick(), is_late)) {
    return Invalid("its counters are out of range");
  }
  for (const WorldEvent& event : state.waiting_events) {
    if (!IsSound(event.what)) return Invalid("an event does not fit its clip");
  }
  for (const auto& [id, actor] : state.actors) {
    if (!IsSound(actor)) return Invalid("actor {} does not fit its asset", Number(id));
  }
  return {};
}

}  // namespace posed::record

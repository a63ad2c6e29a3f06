#include "posed/client/interpolator.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <utility>

#include "client/lib/failure.h"
#include "client/lib/rig.h"
#include "engine/wire/stream_decoder.h"

namespace posed::client {
namespace {

constexpr size_t kMaxKeys = 256;
constexpr double kNever = std::numeric_limits<double>::infinity();

// One update of an actor.
struct Key {
  uint64_t serial = 0;  // No two keys share one.
  double time = 0;
  double left = kNever;  // When the actor left, if this was its last update before.
  uint64_t generation = 0;
  std::shared_ptr<const Rig> rig;
  wire::ActorState state;
};

bool Continues(const Key& a, const Key& b) {
  return a.left == kNever && a.generation == b.generation &&
         a.state.teleports == b.state.teleports &&
         a.rig->schema->skeleton().hash() == b.rig->schema->skeleton().hash();
}

template <typename Number>
Number Lerp(Number a, Number b, Number fraction) {
  return a + (b - a) * fraction;
}

template <typename Number>
std::array<Number, 3> Lerp(const std::array<Number, 3>& a, const std::array<Number, 3>& b,
                           Number fraction) {
  return {Lerp(a[0], b[0], fraction), Lerp(a[1], b[1], fraction), Lerp(a[2], b[2], fraction)};
}

using Rotation = std::array<float, 4>;

Rotation Turn(const Rotation& a, const Rotation& b, float fraction) {
  return std::bit_cast<Rotation>(Nlerp(std::bit_cast<Quat>(a), std::bit_cast<Quat>(b), fraction));
}

void Blend(const ActorPose& a, const ActorPose& b, float fraction, ActorPose& out) {
  out.local.resize(a.local.size());
  for (size_t i = 0; i < out.local.size(); ++i) {
    out.local[i] = {Lerp(a.local[i].translation, b.local[i].translation, fraction),
                    Turn(a.local[i].rotation, b.local[i].rotation, fraction),
                    Lerp(a.local[i].scale, b.local[i].scale, fraction)};
  }
  out.curves.resize(a.curves.size());
  for (size_t i = 0; i < out.curves.size(); ++i) {
    out.curves[i] = Lerp(a.curves[i], b.curves[i], fraction);
  }
}

// One actor's keys, of which there is at least one.
class Track {
 public:
  // A key from `horizon` or before is needed only if it is the last such.
  Key& Append(double time, double horizon) {
    if (!keys_.empty() && keys_.back()->time >= time) return *keys_.back();
    // Leaving and entering at once, as in a reconnect, is no absence.
    if (!keys_.empty() && keys_.back()->left >= time) keys_.back()->left = kNever;
    std::unique_ptr<Key> key;  // An old one has its memory already.
    while (keys_.size() == kMaxKeys || (keys_.size() > 1 && keys_[1]->time <= horizon)) {
      key = std::move(keys_.front());
      keys_.erase(keys_.begin());
    }
    return *keys_.emplace_back(key ? std::move(key) : std::make_unique<Key>());
  }

  Key& last() const { return *keys_.back(); }

  // The last key at or before `time`, or else the first; and the one after, to move towards.
  std::pair<const Key*, const Key*> Around(double time) const {
    const auto next =
        std::ranges::upper_bound(keys_, time, {}, [](const auto& key) { return key->time; });
    if (next == keys_.begin()) return {next->get(), nullptr};
    const Key& key = **std::prev(next);
    const bool moves = next != keys_.end() && time > key.time && Continues(key, **next);
    return {&key, moves ? next->get() : nullptr};
  }

  // Leaves their local poses in from() and to(). A renderer asks for one pair several times, and
  // then for a pair that starts where that one ended.
  Result<void> Prepare(const Key& a, const Key& b) {
    if (to_.serial == a.serial) std::swap(from_, to_);
    const Result<void> first = from_.Make(a);
    return first ? to_.Make(b) : first;
  }
  const ActorPose& from() const { return from_.pose; }
  const ActorPose& to() const { return to_.pose; }

 private:
  struct Made {
    uint64_t serial = 0;
    ActorPose pose;

    Result<void> Make(const Key& key) {
      if (serial == key.serial) return {};
      Result<void> read = key.rig->ReadPose(key.state, Detail::kLocal, pose);
      serial = read ? key.serial : 0;
      return read;
    }
  };

  std::vector<std::unique_ptr<Key>> keys_;
  Made from_;
  Made to_;
};

}  // namespace

struct Interpolator::Tracks {
  double history = 0;
  uint64_t serial = 0;
  double next_sweep = 0;
  std::map<uint64_t, Track> by_actor;
};

Interpolator::Interpolator(double history) : tracks_(std::make_unique<Tracks>()) {
  tracks_->history = std::max(0.0, history);
}
Interpolator::Interpolator(Interpolator&& other) noexcept = default;
Interpolator& Interpolator::operator=(Interpolator&& other) noexcept = default;
Interpolator::~Interpolator() = default;

void Interpolator::Add(const SubscriptionFrame& frame) {
  auto& [history, serial, next_sweep, by_actor] = *tracks_;
  if (frame.new_world) {
    by_actor.clear();
    next_sweep = 0;
  }
  const double horizon = frame.time - history;
  for (const ActorChange& change : frame.changes) {
    if (!change.actor) {
      const auto found = by_actor.find(change.id);
      if (found != by_actor.end()) found->second.last().left = frame.time;
      continue;
    }
    Key& key = by_actor[change.id].Append(frame.time, horizon);
    key.serial = ++serial;
    key.time = frame.time;
    key.left = kNever;
    key.generation = change.generation;
    if (key.rig.get() != change.actor->rig_) key.rig = change.actor->rig_->shared_from_this();
    key.state = static_cast<const wire::StreamActor*>(change.actor->record_)->state;
  }
  if (frame.time < next_sweep) return;
  next_sweep = frame.time + std::min(history, 1.0);
  std::erase_if(by_actor, [&](const auto& entry) { return entry.second.last().left < horizon; });
}

std::vector<uint64_t> Interpolator::ActorsAt(double time) const {
  std::vector<uint64_t> ids;
  for (const auto& [id, track] : tracks_->by_actor) {
    const double left = track.Around(time).first->left;
    if (left == kNever || time < left) ids.push_back(id);
  }
  return ids;
}

Result<void> Interpolator::Sample(uint64_t actor, double time, ActorPose& pose, Detail detail) {
  const auto found = tracks_->by_actor.find(actor);
  if (found == tracks_->by_actor.end()) {
    return Fail(ErrorCode::kNotFound, "actor {} is not in view", actor);
  }
  Track& track = found->second;
  const auto [from, to] = track.Around(time);
  if (from->left != kNever && !(time < from->left)) {
    return Fail(ErrorCode::kNotFound, "actor {} left the view at {} s", actor, from->left);
  }
  pose.generation = from->generation;
  if (to == nullptr) return from->rig->ReadPose(from->state, detail, pose);

  const double fraction = (time - from->time) / (to->time - from->time);
  const auto narrow = static_cast<float>(fraction);
  const ActorPlacement a = from->rig->PlacementOf(from->state);
  const ActorPlacement b = to->rig->PlacementOf(to->state);
  pose.skeleton = from->rig->skeleton;
  pose.placement = {Lerp(a.position, b.position, fraction), Turn(a.rotation, b.rotation, narrow),
                    Lerp(a.scale, b.scale, narrow)};
  if (detail == Detail::kPlacement) {
    pose.local.clear();
    pose.curves.clear();
  } else if (track.Prepare(*from, *to)) {
    Blend(track.from(), track.to(), narrow, pose);
  } else {
    // The earlier pose is held while the later waits for a pack.
    const ActorPlacement placement = pose.placement;
    Result<void> held = from->rig->ReadPose(from->state, detail, pose);
    pose.placement = placement;
    return held;
  }
  from->rig->Derive(detail, pose);
  return {};
}

}  // namespace posed::client

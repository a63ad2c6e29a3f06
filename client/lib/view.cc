#include "client/lib/view.h"

#include <utility>

#include "client/lib/failure.h"
#include "client/lib/pack_store.h"
#include "client/lib/rig.h"

namespace posed::client {
namespace {

ActorChange::Kind KindOf(wire::Change::Kind kind) {
  switch (kind) {
    case wire::Change::Kind::kEntered:
      return ActorChange::Kind::kEntered;
    case wire::Change::Kind::kUpdated:
      return ActorChange::Kind::kUpdated;
    case wire::Change::Kind::kDespawned:
      return ActorChange::Kind::kDespawned;
    case wire::Change::Kind::kOutOfInterest:
      break;
  }
  return ActorChange::Kind::kOutOfInterest;
}

}  // namespace

View::View(std::shared_ptr<PackStore> packs, std::optional<v1::EventCursor> cursor)
    : packs_(std::move(packs)), cursor_(std::move(cursor)) {}

Result<const SubscriptionFrame*> View::Apply(RawFrame& raw) {
  const v1::StreamFrame& head = raw.parts.front();
  if (!opening_ && head.tick() <= frame_.tick) {
    return Broken("tick {} came after tick {}", head.tick(), frame_.tick);
  }
  frame_ = {.tick = head.tick(),
            .arrival = raw.arrival,
            .bytes = raw.bytes,
            .first_sequence = head.first_sequence(),
            .end_sequence = head.end_sequence(),
            .events_lost = head.events_lost()};
  changes_.clear();
  windows_.clear();
  event_count_ = 0;
  if (opening_) StartOver();

  if (cursor_ && !frame_.new_world && frame_.first_sequence != cursor_->sequence()) {
    return Broken("the events of tick {} start at number {}, and not at {}", frame_.tick,
                  frame_.first_sequence, cursor_->sequence());
  }
  if (frame_.end_sequence < frame_.first_sequence) {
    return Broken("the events of tick {} run backwards", frame_.tick);
  }
  for (v1::StreamFrame& part : raw.parts) {
    if (const Result<void> read = ReadEvents(part.events()); !read) return Failure(read.error());
    for (v1::ActorWindows& each : *part.mutable_open_windows()) windows_.push_back(std::move(each));
  }
  if (const Result<void> read = ReadPoses(raw); !read) return Failure(read.error());

  if (!cursor_) cursor_.emplace();
  cursor_->set_world_id(world_id_);
  cursor_->set_sequence(frame_.end_sequence);
  frame_.changes = changes_;
  frame_.events = std::span(events_).first(event_count_);
  frame_.open_windows = windows_;
  return &frame_;
}

void View::StartOver() {
  frame_.reopened = std::exchange(started_, true);
  frame_.new_world = cursor_ && !opening_->resumed();
  world_id_ = opening_->world_id();
  opening_.reset();
  for (const auto& [id, actor] : decoder_.actors()) {
    changes_.push_back({ActorChange::Kind::kDisconnected, id, actor.generation});
  }
  decoder_ = wire::StreamDecoder();
  rigs_.clear();
}

Result<void> View::ReadPoses(const RawFrame& raw) {
  bool finished = false;
  std::string joined;
  for (const v1::StreamFrame& part : raw.parts) {
    if (part.poses_continue() || !joined.empty()) joined += part.poses();
    const std::string& bytes = joined.empty() ? part.poses() : joined;
    if (bytes.empty() || part.poses_continue()) continue;
    if (finished) return Broken("the poses of tick {} go on after their end", frame_.tick);
    const auto decoded =
        decoder_.Decode({reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()});
    if (!decoded) return Broken("{}", decoded.error().message);
    // Ids rise through a frame, so a later part leaves these actors and their schemas alone.
    for (const wire::Change& change : decoded->changes) Note(change);
    if (decoded->tick != frame_.tick) {
      return Broken("the frame of tick {} has the poses of tick {}", frame_.tick, decoded->tick);
    }
    frame_.time = ToSeconds(decoded->time);
    finished = decoded->last;
    joined.clear();
  }
  if (!finished) return Broken("the poses of tick {} have no end", frame_.tick);
  return {};
}

void View::Note(const wire::Change& change) {
  changes_.push_back({KindOf(change.kind), change.id, change.generation});
  if (change.actor == nullptr) return;
  const wire::StreamActor& actor = *change.actor;
  if (change.kind == wire::Change::Kind::kEntered) {
    std::shared_ptr<const Rig>& rig = rigs_[actor.schema_id];
    if (!rig || rig->schema != actor.schema) rig = std::make_shared<Rig>(actor.schema, packs_);
  }
  changes_.back().actor = HandleOf(actor);

  if (!actor.state.is_recipe()) return;
  const auto want = [&](uint64_t hash) {
    if (wanted_.insert(hash).second) packs_->Want(hash);
  };
  want(actor.state.recipe.skeleton);
  for (const wire::RecipeState::Sample& sample : actor.state.recipe.samples) want(sample.clip);
}

Result<void> View::ReadEvents(const v1::EventTable& table) {
  const int count = table.kind_size();
  for (const int size : {table.sequence_step_size(), table.age_size(), table.actor_size(),
                         table.generation_size(), table.handle_size(), table.weight_size()}) {
    if (size != count) return Broken("the event columns of tick {} differ in length", frame_.tick);
  }
  uint64_t least =
      event_count_ == 0 ? frame_.first_sequence : events_[event_count_ - 1].sequence() + 1;
  uint64_t sequence = 0;
  for (int i = 0; i < count; ++i) {
    sequence += table.sequence_step(i);
    if (sequence < least || sequence >= frame_.end_sequence) {
      return Broken("event {} is out of order, or outside the range of tick {}", sequence,
                    frame_.tick);
    }
    if (std::cmp_greater_equal(table.kind(i), table.kinds_size()) || table.age(i) > frame_.tick) {
      return Broken("event {} has no such kind or age", sequence);
    }
    least = sequence + 1;
    if (event_count_ == events_.size()) events_.emplace_back();
    v1::Event& event = events_[event_count_++];
    event = table.kinds(static_cast<int>(table.kind(i)));
    event.set_sequence(sequence);
    event.set_tick(frame_.tick - table.age(i));
    event.set_actor(table.actor(i));
    event.set_generation(table.generation(i));
    event.set_handle(table.handle(i));
    event.set_weight(table.weight(i));
  }
  return {};
}

Actor View::HandleOf(const wire::StreamActor& actor) const {
  return {&actor, rigs_.at(actor.schema_id).get()};
}

std::vector<Actor> View::Actors() const {
  std::vector<Actor> actors;
  actors.reserve(decoder_.actors().size());
  for (const auto& [id, actor] : decoder_.actors()) actors.push_back(HandleOf(actor));
  return actors;
}

std::optional<Actor> View::Find(uint64_t id) const {
  const wire::StreamActor* actor = decoder_.Find(id);
  return actor == nullptr ? std::nullopt : std::optional(HandleOf(*actor));
}

}  // namespace posed::client

#include "engine/world/world.h"

#include <tbb/parallel_for.h>

#include "engine/core/text.h"

namespace posed {
namespace {

constexpr int kSuggestionsInABatch = 16;
constexpr size_t kChunksForOneThread = 3;

Failure NoSuchActor(ActorId id) { return NotFound("there is no actor {}", Number(id)); }

}  // namespace

World::World(uint32_t tick_rate, std::shared_ptr<const Library> library)
    : tick_rate_(tick_rate), library_(std::move(library)) {}

Result<const Actor*> World::Find(ActorId id) const {
  const auto found = actors_.find(id);
  if (found == actors_.end()) return NoSuchActor(id);
  return &found->second;
}

std::vector<const Actor*> World::List(ActorId first, size_t count) const {
  std::vector<const Actor*> list;
  for (auto it = actors_.lower_bound(first); it != actors_.end() && list.size() < count; ++it) {
    list.push_back(&it->second);
  }
  return list;
}

void World::SetLibrary(std::shared_ptr<const Library> library) {
  library_ = std::move(library);
  for (auto& [id, actor] : actors_) {
    const auto newest = library_->find(actor.character().name());
    if (newest != library_->end()) actor.Upgrade(newest->second);
  }
}

Result<BatchResult> World::Apply(const Batch& batch) {
  POSED_TRY(Batch::CheckSize(batch.commands.size(), batch.id.size()));
  if (const BatchResult* earlier = log_.Find(batch.id)) return *earlier;
  if (waiting_events_.size() > kMaxWaitingEvents) {
    return OverLimit("more than {} events are waiting for a tick; step the world",
                     kMaxWaitingEvents);
  }

  BatchResult result{.tick = Next(tick_)};
  result.outcomes.reserve(batch.commands.size());
  if (batch.all_or_nothing) {
    ApplyAllOrNothing(batch, result);
  } else {
    const SuggestionBudget budget(kSuggestionsInABatch);
    for (const Command& command : batch.commands) result.outcomes.push_back(Execute(command));
  }
  if (!batch.id.empty()) log_.Add(batch.id, result);
  return result;
}

Result<Outcome> World::Execute(const Command& command) {
  if (const auto* malformed = std::get_if<command::Malformed>(&command.action)) {
    return Failure(malformed->error);
  }
  if (command.actor == ActorId{}) return Invalid("the command names no actor; ids start at 1");
  if (const auto* spawn = std::get_if<command::Spawn>(&command.action)) {
    return Spawn(command.actor, *spawn);
  }
  const auto found = actors_.find(command.actor);
  if (found == actors_.end()) return NoSuchActor(command.actor);
  Actor& actor = found->second;
  Events events;
  const bool despawns = std::holds_alternative<command::Despawn>(command.action);
  if (despawns) actor.Retire(events);
  Result<Outcome> outcome = despawns ? Outcome{} : actor.Apply(command.action, Next(tick_), events);
  Attribute(events, actor.view(), Next(tick_), waiting_events_);
  if (despawns) {
    actors_.erase(found);
    order_.clear();
  }
  return outcome;
}

Result<Outcome> World::Spawn(ActorId id, const command::Spawn& spawn) {
  if (actors_.contains(id)) {
    return Fail(ErrorCode::kAlreadyExists, "actor {} exists already", Number(id));
  }
  if (actors_.size() == kMaxActors) return OverLimit("a world holds at most {} actors", kMaxActors);
  auto character = POSED_TRY(FindCharacter(*library_, spawn.asset));
  const Placement placement = POSED_TRY(Changed({}, spawn.placement));
  POSED_TRY(Actor::CheckTags(spawn.tags));
  Actor& actor =
      actors_.try_emplace(id, id, ++spawns_, std::move(character), placement, Next(tick_))
          .first->second;
  order_.clear();
  Events events;
  if (!spawn.bare) actor.Open(events);
  Attribute(events, actor.view(), Next(tick_), waiting_events_);
  POSED_TRY(Execute({id, command::SetTags{spawn.tags}}));
  return Execute({id, command::SetRootMotion{spawn.root_motion}});
}

void World::ApplyAllOrNothing(const Batch& batch, BatchResult& result) {
  Undo undo;
  const uint64_t spawns = spawns_;
  const size_t events = waiting_events_.size();
  for (size_t i = 0; i < batch.commands.size(); ++i) {
    Remember(batch.commands[i].actor, undo);
    const Result<Outcome> outcome = Execute(batch.commands[i]);
    if (outcome) {
      result.outcomes.push_back(outcome);
      continue;
    }
    Restore(undo);
    spawns_ = spawns;
    waiting_events_.resize(events);
    result.outcomes.assign(batch.commands.size(),
                           Fail(ErrorCode::kAborted, "not applied, since command {} failed", i));
    result.outcomes[i] = outcome;
    return;
  }
}

void World::Remember(ActorId id, Undo& undo) const {
  const auto [before, is_first] = undo.try_emplace(id);
  const auto found = actors_.find(id);
  if (is_first && found != actors_.end()) before->second = found->second;
}

void World::Restore(Undo& undo) {
  for (auto& [id, before] : undo) {
    actors_.erase(id);
    if (before) actors_.emplace(id, std::move(*before));
  }
  order_.clear();
}

void World::Step(Frame& frame) {
  const Time before = TimeOf(tick_);
  tick_ = Next(tick_);
  Fill(frame, TimeOf(tick_) - before);
  frame.GatherEvents(waiting_events_, next_sequence_);
  next_sequence_ = frame.end_sequence();
}

void World::Capture(Frame& frame) {
  Fill(frame, std::nullopt);
  std::vector<WorldEvent> none;
  frame.GatherEvents(none, next_sequence_);
}

void World::Fill(Frame& frame, std::optional<Time> step) {
  if (order_.empty()) {
    for (auto& [id, actor] : actors_) order_.push_back(&actor);
  }
  const std::span<Frame::Chunk> chunks = frame.Reset(tick_, TimeOf(tick_), order_.size());
  const auto fill_chunk = [&](size_t index) {
    Frame::Chunk& chunk = chunks[index];
    const std::span<Actor*> rest = std::span(order_).subspan(index * Frame::kChunkActors);
    // It looks ahead only within the chunk, since the next is another thread's.
    for (auto left = rest.first(std::min(rest.size(), Frame::kChunkActors)); !left.empty();
         left = left.subspan(1)) {
      Actor::Prefetch(left);
      Actor* actor = left.front();
      if (step) {
        actor->Advance(*step, tick_, chunk.effects);
        Attribute(chunk.effects.events, actor->view(), tick_, chunk.events);
      }
      chunk.Add(*actor);
    }
  };
  // Waking another thread costs more than it saves a small world.
  if (chunks.size() > kChunksForOneThread) {
    tbb::parallel_for(size_t{0}, chunks.size(), fill_chunk);
  } else {
    for (size_t index = 0; index < chunks.size(); ++index) fill_chunk(index);
  }
}

Time World::TimeOf(Tick tick) const {
  const auto ticks = static_cast<int64_t>(Number(tick));
  return kSecond * (ticks / tick_rate_) + kSecond * (ticks % tick_rate_) / tick_rate_;
}

uint64_t World::StateHash() const {
  Hasher hasher;
  hasher.Add(tick_).Add(spawns_).Add(next_sequence_).Add(waiting_events_.size());
  for (const auto& [id, actor] : actors_) actor.Hash(hasher);
  return hasher.value();
}

}  // namespace posed

#include "engine/world/world.h"

#include <tbb/parallel_for.h>

#include "engine/core/text.h"

namespace posed {
namespace {

constexpr int kSuggestionsInABatch = 16;
constexpr size_t kChunksForOneThread = 3;

Failure NoSuchActor(ActorId id) { return NotFound("there is no actor {}", Number(id)); }

}  // namespace

Result<const Actor*> World::Find(ActorId id) const {
  const auto found = state_.actors.find(id);
  if (found == state_.actors.end()) return NoSuchActor(id);
  return &found->second;
}

std::vector<const Actor*> World::List(ActorId first, size_t count) const {
  std::vector<const Actor*> list;
  for (auto it = state_.actors.lower_bound(first); it != state_.actors.end() && list.size() < count;
       ++it) {
    list.push_back(&it->second);
  }
  return list;
}

void World::SetLibrary(std::shared_ptr<const Library> library) {
  library_ = std::move(library);
  for (auto& [id, actor] : state_.actors) {
    const auto newest = library_->find(actor.character().name());
    if (newest != library_->end()) actor.Upgrade(newest->second);
  }
}

Result<BatchResult> World::Apply(const Batch& batch) {
  POSED_TRY(Batch::CheckSize(batch.commands.size(), batch.id.size()));
  if (auto earlier = state_.pending.Find(batch.id)) return *std::move(earlier);
  if (const BatchResult* earlier = state_.log.Find(batch.id)) return *earlier;
  const Tick next = Next(state_.tick);
  if (batch.tick > next) return state_.pending.Add(batch, next);
  if (batch.refuse_if_late && batch.tick.value_or(next) < next) {
    return Fail(ErrorCode::kOutOfRange, "the batch is for tick {}, and the world's next is {}",
                Number(*batch.tick), Number(next));
  }
  if (state_.waiting_events.size() > kMaxWaitingEvents) {
    return OverLimit("more than {} events are waiting for a tick; step the world",
                     kMaxWaitingEvents);
  }
  ApplyDue();
  return Execute(batch, next);
}

// They wait for the tick's first other batch, or its step, so that no read sees them early.
void World::ApplyDue() {
  const Tick next = Next(state_.tick);
  if (!state_.due.empty() && state_.due.front().tick != next) state_.due.clear();
  for (const auto& due : state_.pending.Take(next)) {
    state_.due.push_back(Execute(due->batch, due->received));
  }
}

BatchResult World::Execute(const Batch& batch, Tick received) {
  BatchResult result{.tick = Next(state_.tick), .received = received, .id = batch.id};
  result.ticks_late = Number(result.tick) - Number(batch.tick.value_or(result.tick));
  result.outcomes.reserve(batch.commands.size());
  if (batch.all_or_nothing) {
    ApplyAllOrNothing(batch, result);
  } else {
    const SuggestionBudget budget(kSuggestionsInABatch);
    for (const Command& command : batch.commands) result.outcomes.push_back(Execute(command));
  }
  if (!batch.id.empty()) state_.log.Add(result);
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
  const auto found = state_.actors.find(command.actor);
  if (found == state_.actors.end()) return NoSuchActor(command.actor);
  Actor& actor = found->second;
  Events events;
  const bool despawns = std::holds_alternative<command::Despawn>(command.action);
  if (despawns) actor.Retire(events);
  Result<Outcome> outcome =
      despawns ? Outcome{} : actor.Apply(command.action, Next(state_.tick), events);
  Attribute(events, actor.view(), Next(state_.tick), state_.waiting_events);
  if (despawns) {
    state_.actors.erase(found);
    order_.clear();
  }
  return outcome;
}

Result<Outcome> World::Spawn(ActorId id, const command::Spawn& spawn) {
  if (state_.actors.contains(id)) {
    return Fail(ErrorCode::kAlreadyExists, "actor {} exists already", Number(id));
  }
  if (state_.actors.size() == kMaxActors)
    return OverLimit("a world holds at most {} actors", kMaxActors);
  auto character = POSED_TRY(FindCharacter(*library_, spawn.asset));
  const Placement placement = POSED_TRY(Changed({}, spawn.placement));
  POSED_TRY(Actor::CheckTags(spawn.tags));
  Actor& actor =
      state_.actors
          .try_emplace(id, id, ++state_.spawns, std::move(character), placement, Next(state_.tick))
          .first->second;
  order_.clear();
  Events events;
  if (!spawn.bare) actor.Open(events);
  Attribute(events, actor.view(), Next(state_.tick), state_.waiting_events);
  POSED_TRY(Execute({id, command::SetTags{spawn.tags}}));
  return Execute({id, command::SetRootMotion{spawn.root_motion}});
}

void World::ApplyAllOrNothing(const Batch& batch, BatchResult& result) {
  Undo undo;
  const uint64_t spawns = state_.spawns;
  const size_t events = state_.waiting_events.size();
  for (size_t i = 0; i < batch.commands.size(); ++i) {
    Remember(batch.commands[i].actor, undo);
    const Result<Outcome> outcome = Execute(batch.commands[i]);
    if (outcome) {
      result.outcomes.push_back(outcome);
      continue;
    }
    Restore(undo);
    state_.spawns = spawns;
    state_.waiting_events.resize(events);
    result.outcomes.assign(batch.commands.size(),
                           Fail(ErrorCode::kAborted, "not applied, since command {} failed", i));
    result.outcomes[i] = outcome;
    return;
  }
}

void World::Remember(ActorId id, Undo& undo) const {
  const auto [before, is_first] = undo.try_emplace(id);
  const auto found = state_.actors.find(id);
  if (is_first && found != state_.actors.end()) before->second = found->second;
}

void World::Restore(Undo& undo) {
  for (auto& [id, before] : undo) {
    state_.actors.erase(id);
    if (before) state_.actors.emplace(id, std::move(*before));
  }
  order_.clear();
}

void World::Step(Frame& frame) {
  ApplyDue();
  const Time before = TimeOf(state_.tick);
  state_.tick = Next(state_.tick);
  Fill(frame, TimeOf(state_.tick) - before);
  frame.GatherEvents(state_.waiting_events, state_.next_sequence);
  state_.next_sequence = frame.end_sequence();
}

void World::Capture(Frame& frame) {
  Fill(frame, std::nullopt);
  std::vector<WorldEvent> none;
  frame.GatherEvents(none, state_.next_sequence);
}

void World::Fill(Frame& frame, std::optional<Time> step) {
  if (order_.empty()) {
    for (auto& [id, actor] : state_.actors) order_.push_back(&actor);
  }
  const std::span<Frame::Chunk> chunks =
      frame.Reset(state_.tick, TimeOf(state_.tick), order_.size());
  const auto fill_chunk = [&](size_t index) {
    Frame::Chunk& chunk = chunks[index];
    const std::span<Actor*> rest = std::span(order_).subspan(index * Frame::kChunkActors);
    // It looks ahead only within the chunk, since the next is another thread's.
    for (auto left = rest.first(std::min(rest.size(), Frame::kChunkActors)); !left.empty();
         left = left.subspan(1)) {
      Actor::Prefetch(left);
      Actor* actor = left.front();
      if (step) {
        actor->Advance(*step, state_.tick, chunk.effects);
        Attribute(chunk.effects.events, actor->view(), state_.tick, chunk.events);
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
  return kSecond * (ticks / state_.tick_rate) +
         kSecond * (ticks % state_.tick_rate) / state_.tick_rate;
}

uint64_t World::StateHash() const {
  Hasher hasher;
  hasher.Add(state_.tick)
      .Add(state_.spawns)
      .Add(state_.next_sequence)
      .Add(state_.waiting_events.size());
  for (const auto& [id, actor] : state_.actors) actor.Hash(hasher);
  for (const auto& [tick, each] : state_.pending.by_tick()) {
    hasher.Add(tick).Add(each->batch.commands.size());
  }
  return hasher.value();
}

}  // namespace posed

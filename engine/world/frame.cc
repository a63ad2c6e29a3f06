#include "engine/world/frame.h"

#include <algorithm>

namespace posed {

namespace {

template <typename T>
std::span<const T> ShareOf(const Frame::Chunk& chunk, size_t actor, const std::vector<T>& all,
                           uint32_t Frame::Chunk::Ends::* end) {
  return std::span(all)
      .first(chunk.ends[actor].*end)
      .subspan(actor == 0 ? 0 : chunk.ends[actor - 1].*end);
}

}  // namespace

void Attribute(Events& events, const ActorView& actor, Tick tick, std::vector<WorldEvent>& out) {
  for (Event& event : events)
    out.push_back({0, tick, actor.id, actor.generation, std::move(event)});
  events.clear();
}

void Frame::Chunk::Add(const Actor& actor) {
  actors.push_back(actor.view());
  actor.Emit(recipes);
  actor.ListWindows(windows);
  for (const FieldState& field : actor.fields()) fields.push_back(field);
  ends.push_back({static_cast<uint32_t>(fields.size()), static_cast<uint32_t>(windows.size())});
}

std::span<const FieldState> Frame::fields(size_t index) const {
  const Chunk& chunk = chunks_[index / kChunkActors];
  return ShareOf(chunk, index % kChunkActors, chunk.fields, &Chunk::Ends::fields);
}

std::span<const WindowPlace> Frame::windows(size_t index) const {
  const Chunk& chunk = chunks_[index / kChunkActors];
  return ShareOf(chunk, index % kChunkActors, chunk.windows, &Chunk::Ends::windows);
}

size_t Frame::LowerBound(ActorId id) const {
  if (size_ == 0) return 0;
  const auto chunk = std::ranges::partition_point(
      chunks_, [id](const Chunk& each) { return each.actors.back().id < id; });
  if (chunk == chunks_.end()) return size_;
  return (chunk - chunks_.begin()) * kChunkActors +
         (std::ranges::lower_bound(chunk->actors, id, {}, &ActorView::id) - chunk->actors.begin());
}

std::optional<size_t> Frame::Find(ActorId id) const {
  const size_t index = LowerBound(id);
  return index < size_ && actor(index).id == id ? std::optional(index) : std::nullopt;
}

std::span<Frame::Chunk> Frame::Reset(Tick tick, Time time, size_t actors) {
  Release();
  tick_ = tick;
  time_ = time;
  size_ = actors;
  chunks_.resize((actors + kChunkActors - 1) / kChunkActors);
  return chunks_;
}

void Frame::GatherEvents(std::vector<WorldEvent>& earlier, uint64_t first_sequence) {
  end_sequence_ = first_sequence;
  const auto take = [this](std::vector<WorldEvent>& events) {
    for (WorldEvent& event : events)
      events_.emplace_back(std::move(event)).sequence = end_sequence_++;
    events.clear();
  };
  take(earlier);
  for (Chunk& chunk : chunks_) take(chunk.events);
}

void Frame::Release() {
  size_ = 0;
  events_.clear();
  for (Chunk& chunk : chunks_) {
    chunk.actors.clear();
    chunk.ends.clear();
    chunk.recipes.Clear();
    chunk.fields.clear();
    chunk.windows.clear();
  }
}

}  // namespace posed

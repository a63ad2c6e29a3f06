#include "engine/world/frame.h"

#include <algorithm>

namespace posed {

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

void Frame::Release() {
  size_ = 0;
  for (Chunk& chunk : chunks_) {
    chunk.actors.clear();
    chunk.recipes.Clear();
  }
}

}  // namespace posed

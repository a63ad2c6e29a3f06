#include "engine/asset/baked_clip.h"

#include <map>

#include "engine/core/hash.h"

namespace posed {
namespace {

uint64_t ContentHash(const BakedClip& clip) {
  Hasher hasher;
  hasher.AddText("baked clip").Add(clip.layout).Add(clip.additive);
  hasher.Add(clip.grid.duration).Add(clip.grid.rate).Add(clip.grid.intervals);
  for (const Block& block : clip.blocks) {
    hasher.Add(block.encoding).Add(block.level).Add(block.driven);
  }
  hasher.AddAll(clip.floats).AddAll(clip.shorts);
  const KeyedTracks keyed(clip);
  for (const Track* track : keyed.tracks) {
    hasher.Add(track->channel).Add(track->interpolation).Add(track->width);
    hasher.AddAll(track->times).AddAll(track->values);
  }
  for (const BlockSource& source : clip.keyed) {
    for (const BlockSource::Lane& lane : source.lanes) {
      if (lane.track != nullptr) hasher.Add(lane.component).Add(lane.rest);
    }
  }
  return hasher.AddAll(keyed.lanes).value();
}

}  // namespace

KeyedTracks::KeyedTracks(const BakedClip& clip) {
  std::map<const Track*, uint32_t> indices;
  for (const BlockSource& source : clip.keyed) {
    for (const BlockSource::Lane& lane : source.lanes) {
      if (lane.track == nullptr) continue;
      const auto [entry, is_new] = indices.try_emplace(lane.track, tracks.size());
      if (is_new) tracks.push_back(lane.track);
      lanes.push_back(entry->second);
    }
  }
}

void Seal(BakedClip& clip) {
  const PoseLayout& layout = clip.layout;
  for (const Block& block : clip.blocks) clip.levels = std::max(clip.levels, block.level + 1);
  clip.moving.resize(layout.blocks() / 64 + 1);
  for (int block = layout.translation_block(0); block < layout.blocks(); ++block) {
    if (clip.blocks[block].encoding == Encoding::kNothing) continue;
    clip.moving[block / 64] |= uint64_t{1} << (block % 64);
    clip.scaled |= block >= layout.scale_block(0) && block < layout.first_curve_block();
  }
  clip.hash = ContentHash(clip);
}

}  // namespace posed

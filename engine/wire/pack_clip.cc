// A clip's pack holds no offsets. Each block is followed by its own rows, whose number follows from
// its encoding and the grid, so the kernels cannot be pointed anywhere else.

#include <algorithm>
#include <cmath>

#include "engine/asset/baked_clip.h"
#include "engine/asset/limits.h"
#include "engine/wire/pack_body.h"

namespace posed::wire {
namespace {

// The frames of the highest level can then be counted in 32 bits.
constexpr uint32_t kMaxIntervals = 1 << 28;

struct OwnedClip {
  std::vector<Track> tracks;
  BakedClip clip;
};

struct RowCounts {
  uint64_t floats = 0;
  uint64_t shorts = 0;
};

RowCounts CountRows(const Block& block, bool is_rotation, const FrameGrid& grid) {
  const uint64_t rows = is_rotation ? kRotationRows : kLinearRows;
  const uint64_t in_frames = rows * ((uint64_t{grid.intervals} << block.level) + 1);
  if (block.encoding == Encoding::kConstant) return {rows};
  if (block.encoding == Encoding::kShorts) return {is_rotation ? 0 : 2 * rows, in_frames};
  if (block.encoding == Encoding::kFloats) return {in_frames};
  return {};
}

Result<FrameGrid> ReadGrid(PackReader& in) {
  const FrameGrid grid{in.Get<double>(), in.Get<double>(), in.Get<uint32_t>()};
  if (!(grid.duration >= 0 && grid.duration <= limits::kClipSeconds && grid.rate >= 0 &&
        grid.intervals >= 1 && grid.intervals <= kMaxIntervals &&
        grid.duration * grid.rate <= grid.intervals + 1)) {
    return Invalid("{} intervals at {} a second do not make a clip of {} s", grid.intervals,
                   grid.rate, grid.duration);
  }
  return grid;
}

Status ReadTrack(PackReader& in, Track& track) {
  track.channel = in.Get<Channel>();
  track.interpolation = in.Get<Interpolation>();
  if (track.channel > Channel::kCurves || track.interpolation > Interpolation::kCubic) {
    return Invalid("its channel or its interpolation is unknown");
  }
  track.width = static_cast<int>(POSED_TRY(in.GetCount("numbers in a value", limits::kCurves)));
  const uint64_t keys = in.Get<uint32_t>();
  if (keys == 0) return Invalid("it has no keys");
  in.Append(keys, track.times);
  in.Append(keys * track.stride(), track.values);
  return Validate(track);
}

Status ReadLanes(PackReader& in, uint32_t driven, std::span<const Track> tracks,
                 BlockSource& source) {
  for (size_t i = 0; i < source.lanes.size(); ++i) {
    if ((driven >> i & 1) == 0) continue;
    const auto index = in.Get<uint32_t>();
    if (index >= tracks.size()) return Invalid("track {} does not exist", index);
    const Track& track = tracks[index];
    const BlockSource::Lane lane{&track, in.Get<int>(), in.Get<float>()};
    if (source.is_rotation != (track.channel == Channel::kRotation) || lane.component < 0 ||
        lane.component >= track.width || !std::isfinite(lane.rest)) {
      return Invalid("lane {} cannot read component {} of track {}", i, lane.component, index);
    }
    source.lanes[i] = lane;
  }
  return {};
}

Status ReadBlock(PackReader& in, bool is_rotation, OwnedClip& owned) {
  BakedClip& clip = owned.clip;
  Block block{in.Get<Encoding>(), in.Get<uint8_t>(), in.Get<uint32_t>()};
  if (block.encoding > Encoding::kKeyed) {
    return Invalid("there is no encoding {}", static_cast<int>(block.encoding));
  }
  if (block.level >= kLevels) return Invalid("there is no level {}", block.level);
  if (block.driven >> (is_rotation ? kRowLanes : kCurvesPerBlock) != 0) {
    return Invalid("it drives lanes that it does not have");
  }
  const bool keyed = block.encoding == Encoding::kKeyed;
  block.floats = static_cast<uint32_t>(keyed ? clip.keyed.size() : clip.floats.size());
  block.shorts = static_cast<uint32_t>(clip.shorts.size());
  clip.blocks.push_back(block);
  if (keyed) {
    return ReadLanes(in, block.driven, owned.tracks,
                     clip.keyed.emplace_back(BlockSource{is_rotation}));
  }
  const RowCounts counts = CountRows(block, is_rotation, clip.grid);
  in.Append(counts.floats, clip.floats);
  in.Append(counts.shorts, clip.shorts);
  for (const Row& row : std::span(clip.floats).subspan(block.floats)) {
    if (!std::ranges::all_of(row, [](float value) { return std::isfinite(value); })) {
      return Invalid("it holds NaN or infinity");
    }
  }
  return in.status();
}

}  // namespace

void WriteBody(const BakedClip& clip, PackWriter& out) {
  out.Put(clip.layout.joints(), clip.layout.curves(), clip.additive);
  out.Put(clip.grid.duration, clip.grid.rate, clip.grid.intervals);
  const KeyedTracks keyed(clip);
  out.PutCount(keyed.tracks.size());
  for (const Track* track : keyed.tracks) {
    out.Put(track->channel, track->interpolation, track->width);
    out.PutCount(track->times.size());
    out.PutAll(track->times);
    out.PutAll(track->values);
  }
  auto track_index = keyed.lanes.begin();
  for (int i = 0; i < clip.layout.blocks(); ++i) {
    const Block& block = clip.blocks[i];
    out.Put(block.encoding, block.level, block.driven);
    if (block.encoding == Encoding::kKeyed) {
      for (const BlockSource::Lane& lane : clip.keyed[block.floats].lanes) {
        if (lane.track != nullptr) out.Put(*track_index++, lane.component, lane.rest);
      }
      continue;
    }
    const RowCounts counts = CountRows(block, i < clip.layout.groups(), clip.grid);
    out.PutAll(std::span(clip.floats).subspan(block.floats, counts.floats));
    out.PutAll(std::span(clip.shorts).subspan(block.shorts, counts.shorts));
  }
}

Result<Packed> ReadClip(PackReader& in) {
  const auto owned = std::make_shared<OwnedClip>();
  BakedClip& clip = owned->clip;
  const auto joints = in.Get<uint32_t>();
  const auto curves = in.Get<uint32_t>();
  POSED_TRY(CheckLayout(joints, curves));
  clip.layout = PoseLayout(static_cast<int>(joints), static_cast<int>(curves));
  clip.additive = in.GetBool();
  clip.grid = POSED_TRY(ReadGrid(in));
  const uint32_t tracks = POSED_TRY(in.GetCount("tracks", limits::kTracks));
  for (uint32_t i = 0; i < tracks; ++i) {
    POSED_TRY(Within(fmt::format("track {}", i), ReadTrack(in, owned->tracks.emplace_back())));
  }
  for (int i = 0; i < clip.layout.blocks(); ++i) {
    POSED_TRY(Within(fmt::format("block {}", i), ReadBlock(in, i < clip.layout.groups(), *owned)));
  }
  clip.floats.shrink_to_fit();
  clip.shorts.shrink_to_fit();
  Seal(clip);
  std::shared_ptr<const BakedClip> shared(owned, &clip);
  clip.self = shared;
  return Packed(std::move(shared));
}

}  // namespace posed::wire

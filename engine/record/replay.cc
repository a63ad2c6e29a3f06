#include "engine/record/replay.h"

#include <algorithm>

#include "engine/record/checkpoint.h"
#include "engine/record/feed.h"
#include "engine/record/log.h"

namespace posed::record {
namespace {

Result<World> Load(const Block& block, PartReader& parts) {
  const Result<std::string> content = block.Content();
  Result<Checkpoint> read = content ? UnpackCheckpoint(*content, parts) : Failure(content.error());
  if (read && read->state.tick != Tick{block.key}) read = Invalid("it is of another tick");
  if (!read) return DamageIn(block, read.error());
  return World(std::move(read->state), std::make_shared<Library>(std::move(read->library)));
}

// A checkpoint may hold commands that came after its tick, so only running a tick shows it as it
// was.
const Block& Choose(const Recording& recording, const Replay::Start& start) {
  const std::vector<Block>& all = recording.checkpoints();
  const auto lead_in = static_cast<uint64_t>(
      start.unchecked ? 0 : start.lead_in * recording.header().tick_rate / kSecond + 1);
  const auto after = std::ranges::partition_point(
      all, [&](const Block& each) { return each.key + lead_in <= Number(start.tick); });
  return after == all.begin() ? all.front() : *std::prev(after);
}

Failure Differs(std::string_view what, Tick tick, uint64_t recorded, uint64_t found) {
  return Fail(ErrorCode::kAborted,
              "{} {} differs: its recorded state hash is {:016x}, and running it gives {:016x}",
              what, Number(tick), recorded, found);
}

}  // namespace

Replay::Replay(std::shared_ptr<const Recording> recording, PartReader parts, World world)
    : recording_(std::move(recording)), parts_(std::move(parts)), world_(std::move(world)) {}

Result<Replay> Replay::Open(std::shared_ptr<const Recording> recording, const Start& start) {
  if (start.tick < recording->first_tick() || start.tick > recording->last_tick()) {
    return Fail(ErrorCode::kOutOfRange, "the recording has ticks {} to {}, and not {}",
                Number(recording->first_tick()), Number(recording->last_tick()),
                Number(start.tick));
  }
  if (!start.unchecked && !recording->replays_exactly()) {
    return Fail(ErrorCode::kWrongState,
                "it was made by simulation version {}, and this is {}, so it can be restored but "
                "not run again",
                recording->header().simulation_version, kSimulationVersion);
  }
  PartReader parts(start.assets);
  for (const Block& part : recording->parts()) parts.Index(part);
  const Block& checkpoint = Choose(*recording, start);
  World world = POSED_TRY(Load(checkpoint, parts));
  if (world.tick_rate() != recording->header().tick_rate) {
    return DamageIn(checkpoint, Invalid("its tick rate is not the recording's").value());
  }
  Replay replay(std::move(recording), std::move(parts), std::move(world));
  replay.offset_ = checkpoint.end;
  replay.checks_ticks_ = !start.unchecked;

  Frame frame;
  replay.world_.Capture(frame);
  for (;;) {
    if (start.on_frame) start.on_frame(frame);
    if (replay.world_.tick() == start.tick) return replay;
    POSED_TRY(replay.Step(frame));
  }
}

Status Replay::Step(Frame& frame) {
  const std::optional<TickMark> mark = POSED_TRY(RunToMark());
  if (!mark) return Fail(ErrorCode::kDamaged, "it has fewer ticks than it says");
  world_.Step(frame);
  if (!checks_ticks_) return {};
  const uint64_t hash = world_.StateHash();
  if (hash != mark->state_hash) return Differs("tick", world_.tick(), mark->state_hash, hash);
  return {};
}

Status Replay::Finish() {
  if (POSED_TRY(RunToMark())) return Fail(ErrorCode::kDamaged, "it has more ticks than it says");
  return {};
}

Result<std::optional<TickMark>> Replay::RunToMark() {
  for (;;) {
    while (next_entry_ == entries_.size()) {
      if (offset_ == recording_->bytes().size()) return std::nullopt;
      POSED_TRY(Read(BlockAt(recording_->bytes(), offset_)));
    }
    const Entry& entry = entries_[next_entry_++];
    if (const auto* mark = std::get_if<TickMark>(&entry)) return *mark;
    POSED_TRY(Repeat(entry, world_));
  }
}

Status Replay::Read(const Block& block) {
  offset_ = block.end;
  if (block.kind == Block::Kind::kLog) {
    const Result<std::string> content = block.Content();
    auto entries = content ? UnpackLog(*content, parts_) : Failure(content.error());
    if (!entries) return DamageIn(block, entries.error());
    entries_ = *std::move(entries);
    next_entry_ = 0;
  } else if (block.kind == Block::Kind::kCheckpoint) {
    POSED_TRY(Repeat(std::shared_ptr<const Checkpoint>(), world_));
    if (!checks_checkpoints_) return {};
    const uint64_t stored = POSED_TRY(Load(block, parts_)).StateHash();
    const uint64_t hash = world_.StateHash();
    if (hash != stored) return Differs("the checkpoint of tick", world_.tick(), stored, hash);
  }
  return {};
}

Result<Verified> Verify(const std::shared_ptr<const Recording>& recording) {
  Replay replay = POSED_TRY(Replay::Open(recording, {recording->first_tick()}));
  replay.CheckCheckpoints();
  for (Frame frame; !replay.at_end();) POSED_TRY(replay.Step(frame));
  POSED_TRY(replay.Finish());
  return Verified{recording->first_tick(), recording->last_tick(), recording->checkpoints().size()};
}

}  // namespace posed::record

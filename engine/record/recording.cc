#include "engine/record/recording.h"

#include "engine/record/log.h"
#include "engine/world/history.h"
#include "engine/world/world.h"

namespace posed::record {

Result<std::shared_ptr<const Recording>> Recording::Open(std::string bytes) {
  const size_t whole = POSED_TRY(CheckBlocks(bytes));
  const size_t torn = bytes.size() - whole;
  bytes.resize(whole);
  std::shared_ptr<Recording> recording(new Recording(std::move(bytes)));
  if (torn > 0) {
    recording->warnings_.push_back(
        fmt::format("its last {} bytes are a write that was cut off, and are left out", torn));
  }
  for (size_t offset = 0; offset < whole;) {
    const Block block = BlockAt(recording->bytes_, offset);
    if (offset == 0 && block.kind != Block::Kind::kHeader) {
      return Invalid("it is not a recording or a snapshot");
    }
    if (const Status indexed = recording->Index(block); !indexed) {
      return DamageIn(block, indexed.error());
    }
    offset = block.end;
  }
  if (recording->checkpoints_.empty()) {
    return Fail(ErrorCode::kDamaged, "it ends before its first checkpoint");
  }
  return recording;
}

Status Recording::Index(const Block& block) {
  switch (block.kind) {
    case Block::Kind::kHeader: {
      const Header header = POSED_TRY(UnpackHeader(POSED_TRY(block.Content())));
      if (header.history < Time::zero() || header.history > History::kLongest ||
          header.tick_rate == 0 || header.tick_rate > World::kMaxTickRate) {
        return Invalid("its history or its tick rate is out of range");
      }
      if (header.world_id != header_.world_id ||
          header.simulation_version != header_.simulation_version) {
        checkpoints_.clear();
        parts_.clear();
      }
      header_ = header;
      return {};
    }
    case Block::Kind::kPart:
      parts_.push_back(block);
      return {};
    case Block::Kind::kCheckpoint:
      if (!checkpoints_.empty() && Tick{block.key} != last_tick_) {
        return Invalid("it is of tick {}, and follows tick {}", block.key, Number(last_tick_));
      }
      checkpoints_.push_back(block);
      break;
    case Block::Kind::kLog:
      if (checkpoints_.empty() || Tick{block.key} < last_tick_)
        return Invalid("it is out of order");
      break;
    case Block::Kind::kAsset:
      return Invalid("it belongs in an asset's file");
  }
  last_tick_ = Tick{block.key};
  return {};
}

}  // namespace posed::record

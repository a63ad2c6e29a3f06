#include "engine/record/feed.h"

#include <algorithm>

#include "engine/record/checkpoint.h"
#include "engine/record/log.h"
#include "engine/record/recorder.h"

namespace posed::record {

Status Repeat(const Entry& entry, World& world) {
  if (const auto* batch = std::get_if<Batch>(&entry)) {
    const Result<BatchResult> result = world.Apply(*batch);
    if (result) return {};
    return Within(fmt::format("a batch after tick {}", Number(world.tick())),
                  Status(Failure(result.error())));
  }
  const auto* change = std::get_if<AssetChange>(&entry);
  // From a checkpoint on the recorder follows no other asset, and may be that of another process.
  Library library = change != nullptr ? world.library() : AssetsInUse(world);
  if (change != nullptr) {
    library.erase(change->name);
    if (change->character) library.emplace(change->name, change->character);
  }
  world.SetLibrary(std::make_shared<Library>(std::move(library)));
  return {};
}

Result<std::vector<Entry>> Feed::Read(std::string_view blocks) {
  if (POSED_TRY(CheckBlocks(blocks)) != blocks.size()) return Invalid("a block is cut short");
  std::vector<Entry> entries;
  for (size_t offset = 0; offset < blocks.size();) {
    const Block block = BlockAt(blocks, offset);
    POSED_TRY(Read(block, blocks.substr(offset, block.end - offset), entries));
    offset = block.end;
  }
  return entries;
}

Status Feed::Read(const Block& block, std::string_view bytes, std::vector<Entry>& entries) {
  if (block.kind == Block::Kind::kHeader) {
    header_ = POSED_TRY(UnpackHeader(POSED_TRY(block.Content())));
    if (header_.simulation_version == kSimulationVersion) return {};
    return Fail(ErrorCode::kWrongState, "it runs on simulation version {}, and this is {}",
                header_.simulation_version, kSimulationVersion);
  }
  if (block.kind == Block::Kind::kPart) {
    POSED_TRY(CheckCount(held_bytes_ += bytes.size(), "bytes of assets", Block::kMaxBytes));
    parts_.Index(BlockAt(part_bytes_.emplace_back(bytes), 0));
  } else if (block.kind == Block::Kind::kCheckpoint) {
    std::shared_ptr<const Checkpoint> checkpoint;
    if (!std::exchange(begun_, true)) {
      checkpoint = std::make_shared<Checkpoint>(
          POSED_TRY(UnpackCheckpoint(POSED_TRY(block.Content()), parts_)));
      header_.tick_rate = checkpoint->state.tick_rate;
    }
    entries.emplace_back(std::move(checkpoint));
  } else if (block.kind == Block::Kind::kLog && begun_) {
    std::ranges::move(POSED_TRY(UnpackLog(POSED_TRY(block.Content()), parts_)),
                      std::back_inserter(entries));
  } else {
    return Invalid("a block is out of place");
  }
  return {};
}

// As a world with nothing else in it, since a checkpoint can hold events and checks them.
Result<std::string> PackEvents(std::vector<WorldEvent> events) {
  PartWriter no_parts;
  std::string no_file;
  return PackCheckpoint({{.waiting_events = std::move(events)}}, no_parts, no_file);
}

Result<std::vector<WorldEvent>> UnpackEvents(std::string_view bytes) {
  PartReader no_parts;
  return POSED_TRY(UnpackCheckpoint(bytes, no_parts)).state.waiting_events;
}

}  // namespace posed::record

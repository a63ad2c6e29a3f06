#include "engine/record/recording_writer.h"

#include <algorithm>

#include "engine/record/checkpoint.h"
#include "engine/record/log.h"

namespace posed::record {

Status RecordingWriter::Add(std::span<const Entry> entries, std::string& file) {
  if (!std::exchange(begun_, true)) {
    POSED_TRY(AppendBlock(Block::Kind::kHeader, 0, PackHeader(header_), file));
  }
  const auto as_checkpoint = [](const Entry& entry) {
    return std::get_if<std::shared_ptr<const Checkpoint>>(&entry);
  };
  while (!entries.empty()) {
    if (const auto* checkpoint = as_checkpoint(entries.front())) {
      tick_ = (*checkpoint)->state.tick;
      const std::string content = POSED_TRY(PackCheckpoint(**checkpoint, parts_, file));
      POSED_TRY(AppendBlock(Block::Kind::kCheckpoint, Number(tick_), content, file));
      entries = entries.subspan(1);
      continue;
    }
    const std::span log(entries.begin(), std::ranges::find_if(entries, as_checkpoint));
    for (const Entry& entry : log) {
      if (std::holds_alternative<TickMark>(entry)) tick_ = Next(tick_);
    }
    const std::string content = POSED_TRY(PackLog(log, parts_, file));
    POSED_TRY(AppendBlock(Block::Kind::kLog, Number(tick_), content, file));
    entries = entries.subspan(log.size());
  }
  return {};
}

Result<std::string> WriteSnapshot(const Header& header,
                                  std::shared_ptr<const Checkpoint> checkpoint) {
  const Entry entry = std::move(checkpoint);
  std::string file;
  POSED_TRY(RecordingWriter(header).Add({&entry, 1}, file));
  return file;
}

}  // namespace posed::record

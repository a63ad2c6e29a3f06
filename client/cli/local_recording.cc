#include "client/cli/local_recording.h"

#include <algorithm>

#include "client/cli/output/asset_view.h"
#include "engine/core/text.h"
#include "engine/record/data_folder.h"
#include "engine/record/replay.h"

namespace posed::cli {

Result<std::shared_ptr<const record::Recording>> OpenRecording(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path whole = std::filesystem::canonical(path, error);
  if (!error && std::filesystem::is_directory(whole, error)) {
    if (whole.parent_path().filename() != "worlds") {
      return Invalid("{} is a folder, and not one in a data folder's 'worlds'",
                     Printable(path.string()));
    }
    const record::DataFolder folder(whole.parent_path().parent_path());
    const auto stored = POSED_TRY(folder.ReadWorld(whole.filename()));
    for (const std::string& warning : stored.warnings) PrintWarning(warning);
    return stored.recording;
  }
  record::StoredFile file = POSED_TRY(record::ReadStoredFile(path));
  if (file.torn_bytes > 0) PrintWarning(file.TornWarning());
  return Within(Printable(path.string()), record::Recording::Open(std::move(file.bytes)));
}

// A client at a low stream rate interpolated between ticks as much as a second away.
Result<History> HistoryUpTo(const std::filesystem::path& path, std::optional<double> tick) {
  constexpr Time kLength = 3 * kSecond;
  const auto recording = POSED_TRY(OpenRecording(path));
  const uint64_t first = Number(recording->first_tick());
  uint64_t last = Number(recording->last_tick());
  if (tick && !(*tick >= static_cast<double>(first) && *tick <= static_cast<double>(last))) {
    return Fail(ErrorCode::kOutOfRange, "the recording has ticks {} to {}, and not {}", first, last,
                *tick);
  }
  const uint32_t tick_rate = recording->header().tick_rate;
  if (tick) last = std::min(last, static_cast<uint64_t>(*tick) + tick_rate + 1);
  History history(tick_rate, kLength);
  POSED_TRY(record::Replay::Open(
      recording, {.tick = Tick{last}, .lead_in = kLength, .on_frame = [&](const Frame& frame) {
                    history.Record(frame);
                  }}));
  return history;
}

}  // namespace posed::cli

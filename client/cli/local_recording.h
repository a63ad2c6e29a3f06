// Recordings, opened with no daemon.

#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "engine/record/recording.h"
#include "engine/world/history.h"

namespace posed::cli {

// A recording, a snapshot, or a world's folder in a data folder. Prints its warnings.
Result<std::shared_ptr<const record::Recording>> OpenRecording(const std::filesystem::path& path);

// The recorded world's history as it was a second after `tick`, or at its end.
Result<History> HistoryUpTo(const std::filesystem::path& path, std::optional<double> tick);

}  // namespace posed::cli

#pragma once

#include <cstdint>
#include <memory>

#include "engine/record/data_folder.h"
#include "server/host/executor.h"
#include "server/host/storage.h"

namespace posed {

struct DiskSettings {
  bool sync = false;  // Nothing counts as stored until the disk says that it has it.
  uint64_t recording_bytes = uint64_t{128} << 20;  // For each world.
  Time checkpoint_interval = 30 * kSecond;
};

// Writes a world's recording as numbered files. Each begins with a checkpoint and all the assets
// that it needs, so the oldest can go. See Storage::Begin.
std::shared_ptr<Journal> BeginDiskJournal(ThreadPool& thread, record::DataFolder folder,
                                          const DiskSettings& settings, record::Header header,
                                          const Tenure& tenure, bool continues,
                                          Journal::Listener listener);

}  // namespace posed

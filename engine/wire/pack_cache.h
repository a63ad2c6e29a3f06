#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>

#include "engine/wire/pack.h"

namespace posed::wire {

// A client's packs, verified and unpacked. Any thread may call anything, and none waits for
// another's unpacking or files.
class PackCache {
 public:
  // With a folder it keeps them on disk too. Processes may share one.
  explicit PackCache(std::filesystem::path folder = {}) : folder_(std::move(folder)) {}

  // Takes what the server gave for `hash`. After kUnavailable, which means that the file could not
  // be written, the pack is in memory all the same.
  Status Add(uint64_t hash, std::span<const uint8_t> bytes);

  // Whether it is in memory, once the folder has been tried. A damaged file counts as none, and Add
  // replaces it.
  bool Load(uint64_t hash);

  // From memory alone.
  std::optional<Packed> Find(uint64_t hash) const;

 private:
  Status Hold(uint64_t hash, std::span<const uint8_t> bytes);
  Status Save(uint64_t hash, std::span<const uint8_t> bytes) const;
  std::filesystem::path FileOf(uint64_t hash) const;

  const std::filesystem::path folder_;
  mutable std::mutex mutex_;
  std::map<uint64_t, Packed> packs_;
};

}  // namespace posed::wire

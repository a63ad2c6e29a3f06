#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace posed {

// What the daemon's edges count for its metrics.
struct Counters {
  enum class Limit : uint8_t {
    kConnections,
    kStreams,
    kCommandRate,
    kWorlds,
    kActors,
    kAssetMemory,
    kCount,
  };

  void NoteRefusal(Limit limit) { ++refusals[static_cast<size_t>(limit)]; }

  std::array<std::atomic<uint64_t>, static_cast<size_t>(Limit::kCount)> refusals{};
  std::array<std::atomic<uint64_t>, 17> failures{};  // Of calls and requests, by gRPC's code.
  std::atomic<int64_t> connections = 0;
  std::atomic<int64_t> streams = 0;
};

// There is one for the process, as there is one log.
inline Counters counters;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace posed

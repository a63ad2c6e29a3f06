// The numbers of docs/wire.md that the two ends of a stream share.

#pragma once

#include <cstddef>
#include <cstdint>

namespace posed::wire {

inline constexpr uint8_t kFormatVersion = 1;

inline constexpr size_t kMaxTags = 64;  // Of one actor.
inline constexpr size_t kMaxTagBytes = 256;

enum class LeaveReason : uint8_t { kDespawned, kOutOfInterest };

// The low two bits of a record's first byte. The next five start the gap from the id before.
enum class RecordKind : uint8_t { kUpdate, kUpdateWithAge, kEnter, kLeave };
inline constexpr int kKindBits = 2;
inline constexpr int kGapBits = 5;

// No gap is zero, which leaves these first bytes free.
inline constexpr uint8_t kEndOfFrame = 0;
inline constexpr uint8_t kEndOfPart = 1;
inline constexpr uint8_t kSchemaRecord = 2;

}  // namespace posed::wire

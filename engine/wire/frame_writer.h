#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/core/time.h"
#include "engine/wire/frame_format.h"

namespace posed::wire {

class Schema;

// Puts one subscriber's frame together from bodies that EncodeBody made. Within a frame, actors
// come in rising order of id, each at most once, and no id is 0. Once it has grown it allocates
// nothing.
class FrameWriter {
 public:
  static constexpr size_t kDefaultPartBytes = size_t{1} << 20;

  // Only a part that holds a single record can be larger than `part_bytes`.
  explicit FrameWriter(size_t part_bytes = kDefaultPartBytes) : part_bytes_(part_bytes) {}

  // Neither goes back from one frame of a stream to the next, and `time` is not negative.
  void Begin(uint64_t tick, Time time);

  // Anywhere before the first Enter that names it. An id may be used again once no actor has it.
  void Define(uint32_t schema_id, const Schema& schema);

  // `body` has no base. For an actor that is in view already, this replaces it: that is how its
  // generation, schema or tags change. Keep within kMaxTags and kMaxTagBytes.
  void Enter(uint64_t id, uint64_t generation, uint32_t schema_id,
             std::span<const std::string> tags, std::span<const uint8_t> body);

  // `body` is against the last state that this stream was sent, `age` ticks ago. With an age of 0
  // it has no base.
  void Update(uint64_t id, uint64_t age, std::span<const uint8_t> body);

  void Leave(uint64_t id, LeaveReason reason);

  // So far, in all parts.
  size_t bytes() const { return earlier_bytes_ + parts_[part_].size(); }

  // The parts, to be sent in order. They last until the next Begin, and may be moved from.
  std::span<std::vector<uint8_t>> Finish();

 private:
  void BeginPart();
  // Starts another part unless this one has room for `bytes`.
  void MakeRoom(size_t bytes);
  void PutHead(RecordKind kind, uint64_t id);
  void PutVarint(uint64_t value);
  void Put(std::span<const uint8_t> bytes);

  size_t part_bytes_;
  std::vector<std::vector<uint8_t>> parts_{1};
  size_t part_ = 0;
  size_t earlier_bytes_ = 0;
  size_t header_bytes_ = 0;
  uint64_t tick_ = 0;
  Time time_{};
  uint64_t last_id_ = 0;
  uint64_t last_age_ = 0;
};

}  // namespace posed::wire

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/wire/actor_state.h"
#include "engine/wire/frame_format.h"
#include "engine/wire/schema.h"

namespace posed::wire {

// An actor in view, as of its last record.
struct StreamActor {
  uint64_t id = 0;
  uint64_t generation = 0;
  uint32_t schema_id = 0;
  std::shared_ptr<const Schema> schema;
  std::vector<std::string> tags;
  uint64_t tick = 0;  // Of `state`.
  ActorState state;   // Holds the time, the teleport counter, curves, fields and any recipe.

  Placement root() const { return RootOf(*schema, state); }
  // `local` has room for every joint of the skeleton. See LocalPoseOf.
  void LocalPose(std::span<Transform> local) const { LocalPoseOf(*schema, state, local); }
};

struct Change {
  // An actor may enter while it is in view, with another schema or other tags. If its generation is
  // new, the old one is reported as despawned first.
  enum class Kind : uint8_t { kEntered, kUpdated, kDespawned, kOutOfInterest };

  Kind kind = Kind::kEntered;
  uint64_t id = 0;
  uint64_t generation = 0;
  const StreamActor* actor = nullptr;  // Null for one that left.
};

// Valid until the decoder is next used.
struct DecodedPart {
  uint64_t tick = 0;
  Time time{};
  bool last = true;                 // If not, more parts of this frame follow.
  std::span<const Change> changes;  // In order of id.
};

// The client's end of one stream. It trusts nothing that it is given.
class StreamDecoder {
 public:
  static constexpr size_t kDefaultMemory = size_t{1} << 30;

  // A stream whose schemas and actors would take more than about `memory` bytes is refused.
  explicit StreamDecoder(size_t memory = kDefaultMemory) : memory_limit_(memory) {}

  // Takes a frame, or its next part. A failure drops every actor, and whatever follows is refused
  // too: a new stream needs a new decoder.
  Result<DecodedPart> Decode(std::span<const uint8_t> bytes);

  const std::map<uint64_t, StreamActor>& actors() const { return actors_; }
  const StreamActor* Find(uint64_t id) const;

  // An estimate, in bytes.
  size_t memory() const { return memory_; }

 private:
  using Actors = std::map<uint64_t, StreamActor>;

  struct Known {
    std::shared_ptr<const Schema> schema;
    size_t bytes = 0;
    size_t actors = 0;
  };

  Status ReadPart(BitReader& in);
  Status ReadHeader(BitReader& in);
  Status ReadSchema(BitReader& in);
  Status ReadActor(BitReader& in, RecordKind kind, uint64_t id);
  Status ReadEnter(BitReader& in, uint64_t id, Actors::iterator place);
  Status ReadUpdate(BitReader& in, StreamActor& actor);
  Status ReadLeave(BitReader& in, Actors::iterator place);
  void Forget(const StreamActor& actor);
  Status Spend(size_t bytes);

  size_t memory_limit_;
  size_t memory_ = 0;
  std::optional<Error> failure_;
  std::map<uint32_t, Known> schemas_;
  Actors actors_;
  std::vector<Change> changes_;
  RecipeState spare_recipe_;

  uint64_t tick_ = 0;
  Time time_{};
  uint64_t next_part_ = 0;
  uint64_t last_id_ = 0;  // In this frame.
  uint64_t age_ = 0;
  Actors::iterator next_actor_;  // The likeliest for the next record. Valid within a part.
};

}  // namespace posed::wire

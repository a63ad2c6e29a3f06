#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/wire/actor_state.h"
#include "engine/wire/pack_shelf.h"
#include "engine/world/frame.h"
#include "server/stream/schema_book.h"

namespace posed {

// One actor on one tick at one quality, as its subscribers hold it.
class Snapshot {
 public:
  Tick tick() const { return tick_; }
  uint64_t generation() const { return generation_; }
  const std::shared_ptr<const NumberedSchema>& schema() const { return schema_; }
  std::span<const std::string> tags() const {
    return tags_ ? std::span(*tags_) : std::span<const std::string>();
  }

  // Whether it can be sent as an update to `earlier`. If not, the actor enters afresh.
  bool Follows(const Snapshot* earlier) const {
    return earlier != nullptr && earlier->generation_ == generation_ &&
           earlier->schema_ == schema_ && earlier->tags_ == tags_;
  }

  // For an `earlier` that was given to PoseCoder::Want.
  std::span<const uint8_t> Body(const Snapshot* earlier) const;

 private:
  friend class PoseCoder;

  struct Coding {
    const Snapshot* base;  // Null for none. It is read only while it is coded.
    Tick base_tick;        // This snapshot's own for none.
    uint32_t begin = 0;
    uint32_t end = 0;
  };

  static void Prefetch(std::span<Snapshot* const> upcoming);
  const Coding* Find(const Snapshot* earlier) const;

  Tick tick_{};
  uint64_t generation_ = 0;
  std::shared_ptr<const NumberedSchema> schema_;
  std::shared_ptr<const std::vector<std::string>> tags_;
  std::vector<Coding> codings_;
  std::vector<uint8_t> bytes_;
  int scale_class_ = 0;
  uint32_t index_ = 0;  // In its frame.
  uint32_t coded_ = 0;  // How many of the codings are done.
  wire::ActorState state_;
};

// Codes one world's actors at one quality. Only those that are wanted are evaluated, each once for
// a tick, and each is coded once for every earlier tick that some subscriber has of it.
class PoseCoder {
 public:
  // Both must outlive it.
  PoseCoder(Quality quality, SchemaBook& schemas, wire::PackShelf& packs)
      : quality_(std::move(quality)), schemas_(schemas), packs_(packs) {}

  const Quality& quality() const { return quality_; }

  // Frames come in the order of their ticks. `earlier` is what the subscriber has of that actor, if
  // anything. It and the frame must live until Code.
  Result<std::shared_ptr<const Snapshot>> Want(const Frame& frame, uint32_t index,
                                               const Snapshot* earlier);

  // Does all that has been wanted.
  void Code(const Frame& frame);

  // Uses its memory again, if nobody else holds it.
  void GiveBack(std::shared_ptr<const Snapshot> snapshot);

  // Keeps on the shelf what the recipes of that frame named.
  void KeepPacks(const Frame& frame) const;

 private:
  void Begin(const Frame& frame);
  Result<std::shared_ptr<Snapshot>> Make(const Frame& frame, uint32_t index,
                                         const Snapshot* earlier);
  void Capture(const Frame& frame, Snapshot& snapshot) const;

  const Quality quality_;
  SchemaBook& schemas_;
  wire::PackShelf& packs_;

  std::optional<Tick> tick_;
  std::vector<uint32_t> places_;  // For each actor of the frame: its place in `present_`, plus 1.
  std::vector<std::shared_ptr<Snapshot>> present_;
  std::vector<std::shared_ptr<Snapshot>> spares_;
  std::vector<Snapshot*> pending_;
};

}  // namespace posed

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "engine/wire/frame_writer.h"
#include "server/stream/event_digest.h"
#include "server/stream/parcel.h"
#include "server/stream/pose_coder.h"
#include "server/stream/spatial_index.h"

namespace posed {

// What the views of one world share while they take one frame, and their scratch memory.
struct Round {
  const EventLog& log;
  uint32_t tick_rate;
  const Frame* frame = nullptr;
  SpatialIndex space{};
  uint64_t first_sequence = 0;  // The earliest event that any view wants.
  std::optional<EventDigest> digest{};

  wire::FrameWriter writer{};
  std::vector<SpatialIndex::Neighbour> neighbours{};
  std::vector<uint32_t> indices{};
  std::vector<const WorldEvent*> events{};
};

// What a subscriber wants and what it has been sent, from which its next frame follows. Subscribers
// that are alike in both share one. A frame is Plan, the coder's Code, Write and then Charge.
class View {
 public:
  // With no `first_sequence`, events start after its first frame.
  View(std::optional<uint64_t> first_sequence, std::vector<ActorId> were_in_view);

  // `interest` is checked.
  void Look(std::shared_ptr<const Interest> interest, std::shared_ptr<PoseCoder> coder);

  PoseCoder& coder() const { return *coder_; }

  // Whether its rate asks for that frame, or else whether it is newer than the last at all.
  bool Due(const Frame& frame, bool whatever_the_rate) const;

  // Decides who is in view and whose turn it is, and asks the coder for those. After a failure the
  // view is fit for nothing.
  Status Plan(Round& round);

  // Valid until the round is next used.
  Parcel Write(Round& round);

  // Takes the parcel's size, as it was sent, from the budget.
  void Charge(size_t bytes);

  // Whether what it holds after a frame depends only on that frame, and not on earlier ones.
  bool forgetful() const { return !interest_->area && interest_->bytes_per_second == 0; }

  // For forgetful views that have just taken the same frame: whether one can stand for the other.
  bool Equals(const View& other) const;

 private:
  enum class Fate : uint8_t { kWaits, kSent, kDespawned, kOutOfInterest };

  static constexpr uint32_t kGone = UINT32_MAX;

  struct Seen {
    ActorId id{};
    uint32_t index = 0;  // In the frame, or kGone.
    Fate fate = Fate::kWaits;
    uint16_t bytes = 0;  // Of its last update, roughly.
    float priority = 0;
    uint64_t generation = 0;                 // That of `held`, which is seldom in the cache.
    std::shared_ptr<const Snapshot> held{};  // Null until it has entered.
    std::shared_ptr<const Snapshot> next{};

    bool leaves() const { return fate >= Fate::kDespawned; }
  };

  void ListCandidates(Round& round) const;
  void Review(Round& round);
  void Ration(Round& round);
  float Urgency(const ActorView& actor) const;
  void WriteRecords(Round& round, bool all_windows);
  bool WriteRecord(Seen& seen, wire::FrameWriter& writer);
  uint64_t GatherEvents(Round& round);
  void ForgetUnusedSchemas();

  std::shared_ptr<const Interest> interest_;
  std::shared_ptr<PoseCoder> coder_;
  std::vector<Seen> seen_;                                      // By id.
  std::vector<std::shared_ptr<const NumberedSchema>> defined_;  // By id.
  std::optional<Tick> tick_;                                    // Of the last frame.
  Time time_{};
  std::optional<uint64_t> next_sequence_;
  bool was_deaf_ = false;      // Its last frame had no events, so it knows no windows.
  bool cast_changed_ = false;  // In this frame, someone entered or left.

  // In bytes.
  double allowance_ = 0;  // Below zero after a frame that was larger than foreseen.
  double grant_ = 0;      // For this frame.
  size_t record_bytes_ = 0;
  size_t entry_bytes_ = 128;  // Of the last actor that entered.
};

}  // namespace posed

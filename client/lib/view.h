#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <unordered_set>
#include <vector>

#include "client/lib/inbox.h"
#include "engine/wire/stream_decoder.h"
#include "posed/client/subscription.h"

namespace posed::client {

// What a subscription knows, from one stream to the next. Only whole frames change it.
class View {
 public:
  View(std::shared_ptr<PackStore> packs, std::optional<v1::EventCursor> cursor);

  // The next frame is the first of this stream, which was opened with cursor().
  void Expect(const v1::Subscribed& subscribed) { opening_ = subscribed; }

  // The result lasts until the next call. After a failure the view is of no more use.
  Result<const SubscriptionFrame*> Apply(RawFrame& raw);

  std::vector<Actor> Actors() const;
  std::optional<Actor> Find(uint64_t id) const;
  const std::optional<v1::EventCursor>& cursor() const { return cursor_; }

 private:
  void StartOver();
  Result<void> ReadPoses(const RawFrame& raw);
  void Note(const wire::Change& change);
  Result<void> ReadEvents(const v1::EventTable& table);
  Actor HandleOf(const wire::StreamActor& actor) const;

  std::shared_ptr<PackStore> packs_;
  std::unordered_set<uint64_t> wanted_;  // Spares most recipes the store's lock.
  std::optional<v1::EventCursor> cursor_;
  std::optional<v1::Subscribed> opening_;
  uint64_t world_id_ = 0;
  bool started_ = false;

  wire::StreamDecoder decoder_;
  std::map<uint32_t, std::shared_ptr<const Rig>> rigs_;  // By schema id.

  SubscriptionFrame frame_;
  std::vector<ActorChange> changes_;
  std::vector<v1::ActorWindows> windows_;
  std::vector<v1::Event> events_;  // It never shrinks, so that their strings are used again.
  size_t event_count_ = 0;
};

}  // namespace posed::client

#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "server/host/world_host.h"
#include "server/stream/pack_store.h"
#include "server/stream/shedding.h"
#include "server/stream/view.h"

namespace posed {

struct SubscriptionSettings {
  static constexpr uint32_t kMaxWindow = 64;

  bool recipes = false;
  double error = 0.001;                      // Metres, within the limits of wire::SchemaOptions.
  Interest interest{};                       // Checked.
  uint32_t window = 6;                       // From 1 to kMaxWindow.
  std::optional<uint64_t> first_sequence{};  // From 1. By default, events start now.
  std::vector<ActorId> were_in_view{};
};

// The subscribers of one world. Their work is done on a strand of the workers, a frame at a time,
// and frames that come meanwhile are skipped but for the newest. Any thread may call the methods
// here, which only queue to it.
class Broadcast : public FrameListener, public std::enable_shared_from_this<Broadcast> {
 public:
  // Names a subscriber until its transport has been ended. After that it is ignored.
  enum class Seat : uint64_t {};

  struct Services {
    ThreadPool& workers;
    PackStore& packs;
    WallClock::duration patience;  // With a subscriber whose window is full.
    double least_cores_to_shed = 0.1;
  };

  Broadcast(uint32_t tick_rate, std::shared_ptr<const EventLog> log, Services services);

  void OnFrame(const std::shared_ptr<const Frame>& frame) override;
  void OnClose(const Error& reason) override;
  void OnLateTick() override { ++late_ticks_; }

  // Its world has let go of it, and it takes no more subscribers.
  bool over() const { return over_; }

  // `transport` must live until it has been ended.
  Seat Join(SubscriptionSettings settings, SubscriberTransport& transport);
  void SetInterest(Seat seat, Interest interest);
  void SetWindow(Seat seat, uint32_t window);
  void Acknowledge(Seat seat, Tick tick);
  void Dismiss(Seat seat, Status status);

 private:
  struct Subscriber {
    SubscriberTransport* transport;
    std::shared_ptr<View> view;
    uint32_t window;
    std::optional<uint64_t> unchecked_cursor;  // Until there is a frame to hold it against.
    std::shared_ptr<const Interest> asked;     // Its view has less while the world sheds load.
    bool rationed = false;                     // By a budget that it did not ask for.
    size_t frame_bytes = 0;                    // Of the last frame that was not.
    std::optional<Tick> last_tick{};
    std::deque<Tick> unacknowledged{};
    WallClock::time_point last_sent{};

    // A client could acknowledge what it has not read, so the transport has a say too. It may
    // not yet know that the last frame to be acknowledged was written.
    bool blocked() const {
      return unacknowledged.size() >= window || transport->Backlog() > window;
    }
  };

  using Subscribers = std::map<Seat, Subscriber>;

  // Subscribers that take this frame through one view.
  struct Party {
    std::shared_ptr<View> view;
    std::vector<Seat> seats{};
    Status status{};
  };

  template <typename Change>
  void With(Seat seat, Change change);

  Interest InterestOf(Subscriber& subscriber) const;
  void Look(View& view, bool recipes, double error, Interest interest);
  void LookAgain(Subscriber& subscriber, Interest interest);
  void ApplyShedding();
  void Wake();
  void TakeNews();
  void Serve(bool last);
  std::vector<Party> GatherParties(bool last);
  void Deliver(Party& party, std::vector<std::shared_ptr<View>>& settled);
  void NoteSent(Subscriber& subscriber, size_t bytes) const;
  void End(Seat seat, const Status& status);
  void KeepPacks();
  void WatchForStalls();

  const std::shared_ptr<const EventLog> log_;
  const Services services_;
  Strand strand_;

  mutable std::mutex mutex_;
  std::shared_ptr<const Frame> newest_;
  bool awake_ = false;
  uint64_t seats_ = 0;
  std::atomic<uint64_t> late_ticks_ = 0;
  std::atomic<bool> over_ = false;

  // The strand's own. Each outlives those below it.
  std::shared_ptr<const Frame> frame_;
  SchemaBook schemas_;
  std::map<Quality, std::weak_ptr<PoseCoder>> coders_;
  Round round_;
  Subscribers subscribers_;
  Shedding shedding_;
  std::optional<Error> closed_;
};

}  // namespace posed

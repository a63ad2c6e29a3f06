#include "client/cli/load/frame_check.h"
#include "client/cli/load/tap.h"

namespace posed::cli {
namespace {

client::Watcher StartWatching(const LoadPlan& plan, const Stage& stage) {
  v1::WatchRequest request;
  request.set_world(stage.name());
  request.add_spaces(v1::SPACE_LOCAL);
  request.set_rate(plan.rate);
  return stage.NewClient().Watch(request);
}

class WatchTap final : public Tap {
 public:
  WatchTap(const LoadPlan& plan, const Stage& stage, PoseAudit& audit)
      : plan_(plan), stage_(stage), audit_(audit), watcher_(StartWatching(plan, stage)) {}

  client::Result<void> Next(Delivery& delivery) override {
    const uint64_t bytes_before = watcher_.bytes_received();
    const client::Result<std::optional<client::WatchFrame>> next = watcher_.Next();
    const Clock::time_point now = Clock::now();
    if (!next) return tl::unexpected(next.error());
    if (!next->has_value()) {
      return tl::unexpected(
          client::Error{client::ErrorCode::kCancelled, "the daemon ended the stream"});
    }

    const client::WatchFrame& frame = **next;
    delivery = {.stamp = {frame.tick(), now}, .bytes = watcher_.bytes_received() - bytes_before};
    delivery.poses = frame.actors_size();
    delivery.sound = CheckFrame(frame, plan_.actors, stage_.skeleton());
    delivery.range = {frame.first_sequence(), frame.end_sequence(), frame.events_lost()};
    for (const v1::Event& event : frame.events()) {
      delivery.range.events.push_back({event.sequence(), event.actor()});
    }
    if (!delivery.sound) return {};

    audit_.Nominate(Wandering(frame.tick(), plan_.actors) + 1);
    for (const uint64_t id : audit_.PanelAt(frame.tick())) {
      const v1::ActorFrame& entry = frame.actors(static_cast<int>(id - 1));
      audit_.AddStreamed(frame.tick(), id, {entry.actor().placement(), entry.pose()});
    }
    return {};
  }

  void Cancel() override { watcher_.Cancel(); }

 private:
  const LoadPlan& plan_;
  const Stage& stage_;
  PoseAudit& audit_;
  client::Watcher watcher_;
};

}  // namespace

std::unique_ptr<Tap> MakeWatchTap(const LoadPlan& plan, const Stage& stage, PoseAudit& audit) {
  return std::make_unique<WatchTap>(plan, stage, audit);
}

}  // namespace posed::cli

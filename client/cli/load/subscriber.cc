#include "client/cli/load/subscriber.h"

#include <utility>

#include "client/cli/load/event_tally.h"
#include "client/cli/load/frame_check.h"
#include "client/cli/remote.h"

namespace posed::cli {
namespace {

client::Watcher StartWatching(const LoadPlan& plan, const Stage& stage) {
  v1::WatchRequest request;
  request.set_world(stage.name());
  request.add_spaces(v1::SPACE_LOCAL);
  request.set_rate(plan.rate);
  return client::Client(stage.client().address()).Watch(request);
}

}  // namespace

Subscriber::Subscriber(const LoadPlan& plan, const Stage& stage, PoseAudit& audit)
    : plan_(plan),
      stage_(stage),
      audit_(audit),
      watcher_(StartWatching(plan, stage)),
      thread_([this] { Read(); }) {}

void Subscriber::SetCounting(bool counting) {
  const std::lock_guard lock(mutex_);
  counting_ = counting;
}

bool Subscriber::Reached(uint64_t tick) const {
  const std::lock_guard lock(mutex_);
  return ended_ || (!arrivals_.empty() && arrivals_.back().tick >= tick);
}

Traffic Subscriber::traffic() const {
  const std::lock_guard lock(mutex_);
  return traffic_;
}

std::vector<Stamp> Subscriber::arrivals() const {
  const std::lock_guard lock(mutex_);
  return arrivals_;
}

void Subscriber::Read() {
  while (true) {
    const uint64_t bytes_before = watcher_.bytes_received();
    const client::Result<std::optional<client::Frame>> next = watcher_.Next();
    const Clock::time_point now = Clock::now();
    if (!next || !next->has_value()) {
      const std::lock_guard lock(mutex_);
      ended_ = true;
      if (next) {
        traffic_.broken_streams.Add("the daemon ended the stream");
      } else if (next.error().code == client::ErrorCode::kDataLoss) {
        traffic_.decode_errors.Add(next.error().message);
      } else {
        traffic_.broken_streams.Add(next.error().message);
      }
      return;
    }

    const client::Frame& frame = **next;
    const Status sound = Examine(frame);
    const std::lock_guard lock(mutex_);
    arrivals_.push_back({frame.tick(), now});
    if (!sound) traffic_.decode_errors.Add(sound.error().message);
    TallyEvents(frame, traffic_);
    if (!counting_) continue;
    traffic_.events += frame.events_size();
    ++traffic_.frames;
    traffic_.poses += frame.actors_size();
    traffic_.bytes += watcher_.bytes_received() - bytes_before;
  }
}

Status Subscriber::Examine(const client::Frame& frame) const {
  POSED_TRY(CheckFrame(frame, plan_.actors, stage_.skeleton()));
  const v1::Pose& pose = frame.actors(static_cast<int>(audit_.ActorAt(frame.tick()) - 1)).pose();
  audit_.AddStreamed(frame.tick(),
                     POSED_TRY(Answer(client::ComposeModel(stage_.skeleton(), pose))));
  return {};
}

}  // namespace posed::cli

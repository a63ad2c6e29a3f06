// A call that fails here is let go: the driver's will too, and say why.

#include "client/cli/load/witness.h"

#include <utility>

namespace posed::cli {
namespace {

constexpr uint64_t kTicksPerAskedActor = 16;
constexpr size_t kWatchedActors = 8;
constexpr uint64_t kFramesPerWatch = 30;

void AskForBothSpaces(auto& request) {
  request.add_spaces(v1::SPACE_LOCAL);
  request.add_spaces(v1::SPACE_WORLD);
}

}  // namespace

Witness::Witness(const LoadPlan& plan, const Stage& stage)
    : stage_(stage), poses_(stage.skeleton(), stage.graph()) {
  if (plan.subscribers == 0) return;
  thread_ = std::jthread([this, floats = plan.encoding == "float"](const std::stop_token& stop) {
    floats ? Ask(stop) : Watch(stop);
  });
}

// Only the current tick can be asked for. Asking twice a tick lets few go by.
void Witness::Ask(const std::stop_token& stop) {
  v1::GetPoseRequest request;
  request.set_world(stage_.name());
  AskForBothSpaces(request);
  uint64_t tick = 0;
  uint64_t term_end = 0;
  while (!stop.stop_requested()) {
    const Clock::time_point next = After(Clock::now(), 0.5 / stage_.tick_rate());
    if (tick >= term_end) {
      for (const uint64_t actor : poses_.Appoint(tick + 1, 1)) {
        request.set_actor(actor);
        term_end = tick + kTicksPerAskedActor;
      }
    }
    if (request.actor() != 0) {
      if (auto reply = stage_.client().GetPose(request)) {
        tick = reply->tick();
        poses_.AddReference(tick, request.actor(), std::move(*reply->mutable_pose()));
      }
    }
    std::this_thread::sleep_until(next);
  }
}

void Witness::Watch(const std::stop_token& stop) {
  const client::Client client = stage_.NewClient();
  uint64_t tick = 0;
  while (!stop.stop_requested()) {
    std::this_thread::sleep_until(After(Clock::now(), 0.5 / stage_.tick_rate()));
    v1::WatchRequest request;
    request.set_world(stage_.name());
    request.set_max_frames(kFramesPerWatch);
    AskForBothSpaces(request);
    for (const uint64_t id : poses_.Appoint(tick + 1, kWatchedActors)) request.add_actors(id);
    if (request.actors().empty()) continue;

    client::Watcher watcher = client.Watch(request);
    const std::stop_callback cancel(stop, [&] { watcher.Cancel(); });
    for (auto next = watcher.Next(); next && next->has_value(); next = watcher.Next()) {
      client::WatchFrame& frame = **next;
      tick = frame.tick();
      for (const v1::Event& event : frame.events()) events_.Add({event.sequence(), event.actor()});
      for (v1::ActorFrame& entry : *frame.mutable_actors()) {
        poses_.AddReference(tick, entry.actor().id(), std::move(*entry.mutable_pose()));
      }
    }
  }
}

}  // namespace posed::cli

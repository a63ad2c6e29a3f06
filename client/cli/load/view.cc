#include "client/cli/load/view.h"

#include <algorithm>

namespace posed::cli {
namespace {

constexpr uint64_t kTicksPerSweep = 16;

}  // namespace

void View::Update(uint64_t tick, std::span<const Sighting> sightings, Staleness& staleness) {
  const auto note = [&](const Seen& last, bool ended) {
    Waits& waits = last.near ? staleness.near : staleness.far;
    const uint64_t ticks = tick - last.tick;
    waits.Add({ended ? 1U : 0U, ended ? ticks : 0, ticks});
  };
  for (const auto [actor, kind] : sightings) {
    if (actor >= present_.size()) continue;
    const bool stays = kind != Sighting::Kind::kLeft;
    Seen& seen = seen_[actor];
    if (present_[actor]) note(seen, stays);
    seen = {tick, kind == Sighting::Kind::kNear};
    present_[actor] = stays;
    if (!stays) seen_.erase(actor);
  }

  // An actor that starves has no update to end its wait.
  if (tick < swept_ + kTicksPerSweep) return;
  swept_ = tick;
  for (const auto& [actor, seen] : seen_) note(seen, false);
}

void View::Clear() {
  for (const auto& [actor, seen] : seen_) present_[actor] = false;
  seen_.clear();
}

}  // namespace posed::cli

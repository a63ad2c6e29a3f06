#include "server/rpc/world_messages.h"

#include "proto/convert/commands.h"
#include "proto/convert/events.h"

namespace posed {
namespace {

// With the answers to its queries, a reply stays near gRPC's default limit for any ordinary step.
constexpr size_t kMaxEventBytes = 3'000'000;
constexpr int kMaxRootMotions = 20'000;

void WriteRootMotions(const Frame& frame, v1::RootMotions& out) {
  const int most = static_cast<int>(std::min<size_t>(frame.size(), kMaxRootMotions));
  out.mutable_actors()->Reserve(most);
  out.mutable_deltas()->Reserve(4 * most);
  out.mutable_positions()->Reserve(3 * most);
  out.mutable_rotations()->Reserve(4 * most);
  for (size_t i = 0; i < frame.size(); ++i) {
    const ActorView& actor = frame.actor(i);
    if (actor.root_motion.mode == RootMotionMode::kOff) continue;
    if (out.actors_size() == most) {
      out.set_omitted(out.omitted() + 1);
      continue;
    }
    out.add_actors(Number(actor.id));
    for (int axis = 0; axis < 3; ++axis) {
      out.add_deltas(actor.root_motion.delta.translation[axis]);
      out.add_positions(actor.placement.position[axis]);
    }
    out.add_deltas(actor.root_motion.delta.yaw);
    for (int axis = 0; axis < 4; ++axis) out.add_rotations(actor.placement.rotation[axis]);
  }
}

}  // namespace

Result<WorldSeed> ReadNewWorld(const v1::CreateWorldRequest& in) {
  WorldSettings settings{.name = in.name(), .stepped = in.stepped(), .ephemeral = in.ephemeral()};
  if (in.tick_rate() != 0) settings.tick_rate = in.tick_rate();
  if (!in.has_history_seconds()) return NewWorld(std::move(settings));
  const double longest = ToSeconds(History::kLongest);
  if (!(in.history_seconds() >= 0 && in.history_seconds() <= longest)) {
    return Invalid("the history is {} seconds, and must be from 0 to {}", in.history_seconds(),
                   longest);
  }
  settings.history = FromSeconds(in.history_seconds());
  return NewWorld(std::move(settings));
}

void Describe(const WorldHost& host, const std::string& owner, v1::World& out) {
  const WorldStatus status = host.status();
  out.set_name(host.settings().name);
  out.set_tick_rate(host.settings().tick_rate);
  out.set_stepped(host.settings().stepped);
  out.set_tick(Number(status.tick));
  out.set_actor_count(static_cast<uint32_t>(status.actors));
  out.set_owner(owner);
  out.set_epoch(host.epoch());
  out.set_tick_overruns(status.overruns);
  out.set_tick_work_seconds(status.tick_work_seconds);
  out.set_history_seconds(ToSeconds(host.settings().history));
  out.set_oldest_tick(Number(status.oldest_tick));
  out.set_stored(host.stored());
  if (!host.recording()) return out.set_storage_error(status.trouble);
  v1::ReplayState& replay = *out.mutable_replay();
  replay.set_first_tick(Number(host.recording()->first_tick()));
  replay.set_last_tick(Number(host.recording()->last_tick()));
  replay.set_paused(status.pace.paused);
  replay.set_speed(status.pace.speed);
  replay.set_error(status.trouble);
}

void WriteSteps(const Steps& steps, const EventLog& log, bool root_motion, v1::StepResponse& out) {
  out.set_tick(Number(steps.tick));
  if (steps.batch) convert::Write(*steps.batch, *out.mutable_batch());
  for (const BatchResult& due : steps.due) convert::Write(due, *out.add_due_batches());
  if (root_motion && steps.frame) WriteRootMotions(*steps.frame, *out.mutable_root_motion());
  std::vector<WorldEvent> events;
  const uint64_t lost = log.Read(steps.first_sequence, steps.end_sequence, events);
  const size_t written = convert::WriteSome(events, kMaxEventBytes, *out.mutable_events());
  out.set_events_omitted(lost + events.size() - written);
}

}  // namespace posed

#include "proto/convert/commands.h"

#include "proto/convert/assets.h"
#include "proto/convert/errors.h"
#include "proto/convert/stack_commands.h"
#include "proto/convert/types.h"
#include "proto/convert/values.h"

namespace posed::convert {
namespace {

using command::Action;

Result<RootMotionMode> ReadMode(v1::RootMotionMode in) {
  if (in == v1::ROOT_MOTION_MODE_UNSPECIFIED || !v1::RootMotionMode_IsValid(in)) {
    return Invalid("root motion is off, reported or applied");
  }
  return static_cast<RootMotionMode>(in - 1);
}

Result<Action> ReadAction(const v1::Spawn& in) {
  command::Spawn spawn{in.asset(), Read(in.placement())};
  if (in.root_motion() != v1::ROOT_MOTION_MODE_UNSPECIFIED) {
    spawn.root_motion = POSED_TRY(ReadMode(in.root_motion()));
  }
  spawn.bare = in.bare();
  spawn.tags.assign(in.tags().begin(), in.tags().end());
  return spawn;
}

Result<Action> ReadAction(const v1::SetField& in) {
  Value value = POSED_TRY(Read(in.value()));
  return command::SetField{in.node(), in.component(), in.field(), std::move(value)};
}

Result<Action> ReadAction(const v1::Play& in) {
  const std::optional<Loop> loop = POSED_TRY(Read(in.loop()));
  return command::Play{.clip = in.clip(),
                       .loop = loop,
                       .weight = in.has_weight() ? in.weight() : 1,
                       .speed = in.has_speed() ? in.speed() : 1,
                       .start_time = If(in.has_start_time(), in.start_time()),
                       .fade = in.fade()};
}

Result<Action> ReadAction(const v1::SwitchTo& in) {
  const std::optional<Loop> loop = POSED_TRY(Read(in.loop()));
  return command::SwitchTo{.clip = in.clip(),
                           .fade = in.fade(),
                           .loop = loop,
                           .speed = If(in.has_speed(), in.speed()),
                           .start_time = If(in.has_start_time(), in.start_time())};
}

Result<Action> ReadAction(const v1::CrossFade& in) {
  return command::CrossFade{Handle{in.from_handle()}, Handle{in.to_handle()}, in.fade()};
}

Result<Action> ReadAction(const v1::SetPlayback& in) {
  return command::SetPlayback{.handle = Handle{in.handle()},
                              .weight = If(in.has_weight(), in.weight()),
                              .speed = If(in.has_speed(), in.speed()),
                              .time = If(in.has_time(), in.time()),
                              .fade = in.fade()};
}

Result<Action> ReadAction(const v1::SetMixer& in) {
  return command::SetMixer{If(in.has_speed(), in.speed()), POSED_TRY(Read(in.default_loop())),
                           If(in.has_synchronized(), in.synchronized())};
}

Result<Action> ReadAction(const v1::Command& in) {
  switch (in.action_case()) {
    case v1::Command::kSpawn:
      return ReadAction(in.spawn());
    case v1::Command::kDespawn:
      return command::Despawn{};
    case v1::Command::kPlace:
      return command::Place{Read(in.place().placement()),
                            If(in.place().has_teleport(), in.place().teleport())};
    case v1::Command::kSetTags:
      return command::SetTags{{in.set_tags().tags().begin(), in.set_tags().tags().end()}};
    case v1::Command::kSetRootMotion:
      return command::SetRootMotion{POSED_TRY(ReadMode(in.set_root_motion().mode()))};
    case v1::Command::kSetField:
      return ReadAction(in.set_field());
    case v1::Command::kApplyClip:
      return command::ApplyClip{in.apply_clip().clip(), in.apply_clip().time()};
    case v1::Command::kPlay:
      return ReadAction(in.play());
    case v1::Command::kSwitchTo:
      return ReadAction(in.switch_to());
    case v1::Command::kCrossFade:
      return ReadAction(in.cross_fade());
    case v1::Command::kSetPlayback:
      return ReadAction(in.set_playback());
    case v1::Command::kStop:
      return command::Stop{Handle{in.stop().handle()}, in.stop().fade()};
    case v1::Command::kResetMixer:
      return command::ResetMixer{};
    case v1::Command::kSetMixer:
      return ReadAction(in.set_mixer());
    default:
      return ReadStackAction(in);
  }
}

}  // namespace

Result<Batch> Read(const v1::Batch& in) {
  POSED_TRY(Batch::CheckSize(in.commands().size(), in.id().size()));
  Batch batch{.commands = {}, .all_or_nothing = in.all_or_nothing(), .id = in.id()};
  if (in.has_tick()) batch.tick = Tick{in.tick()};
  batch.refuse_if_late = in.refuse_if_late();
  batch.commands.reserve(in.commands().size());
  for (const v1::Command& given : in.commands()) {
    Result<Action> action = ReadAction(given);
    batch.commands.push_back(
        {ActorId{given.actor()}, action ? *std::move(action) : command::Malformed{action.error()}});
  }
  return batch;
}

void Write(const BatchResult& in, v1::ApplyResponse& out) {
  out.set_tick(Number(in.tick));
  out.set_repeated_batch(in.repeated);
  out.set_pending(in.pending);
  out.set_ticks_late(in.ticks_late);
  out.set_batch_id(in.id);
  UnboundWriter unbound;
  for (const Result<Outcome>& outcome : in.outcomes) {
    v1::CommandResult& result = *out.add_results();
    if (outcome && outcome->declined != nullptr) {
      result.set_outcome(v1::OUTCOME_DECLINED);
      result.set_message(outcome->declined);
    } else if (outcome) {
      result.set_outcome(v1::OUTCOME_DONE);
      result.set_handle(static_cast<uint32_t>(outcome->handle));
    } else {
      result.set_outcome(v1::OUTCOME_ERROR);
      result.set_code(GrpcCode(outcome.error().code));
      result.set_message(outcome.error().message);
    }
    if (outcome && outcome->unbound) {
      unbound.Write(*outcome->unbound, *result.mutable_unbound_tracks());
    }
  }
}

}  // namespace posed::convert

#include "proto/convert/actors.h"

#include "proto/convert/assets.h"
#include "proto/convert/events.h"
#include "proto/convert/matching.h"
#include "proto/convert/stack_state.h"
#include "proto/convert/types.h"
#include "proto/convert/values.h"

namespace posed::convert {
namespace {

void WriteMixer(const Mixer& mixer, v1::MixerState& out) {
  out.set_speed(mixer.speed().factor());
  out.set_default_loop(ToProto(mixer.default_loop()));
  out.set_synchronized(mixer.synchronized());
  for (const Playback& playback : mixer.playbacks()) {
    const Playhead& playhead = playback.playhead;
    v1::Playback& message = *out.add_playbacks();
    message.set_handle(static_cast<uint32_t>(playhead.handle()));
    message.set_clip(playhead.animation().name());
    Write(playhead.animation().timeline(), playhead.moment(), playhead.loop(),
          *message.mutable_position());
    message.set_loop(ToProto(playhead.loop()));
    message.set_speed(playback.speed.factor());
    message.set_weight(playback.weight.value());
    message.set_target_weight(playback.weight.target());
    message.set_stopping(playback.stopping);
    message.set_finished(mixer.Finished(playback));
  }
}

}  // namespace

void Write(const ActorView& in, v1::Actor& out) {
  out.set_id(Number(in.id));
  out.set_generation(in.generation);
  out.set_asset(in.character->name());
  WriteVersion(in.character->version(), *out.mutable_asset_version());
  Write(in.placement, *out.mutable_placement());
  out.mutable_tags()->Assign(in.Tags().begin(), in.Tags().end());
  out.set_teleports(in.teleports);
}

void Write(const RootMotion& in, v1::RootMotion& out) {
  static_assert(static_cast<int>(RootMotionMode::kApplied) + 1 == v1::ROOT_MOTION_MODE_APPLIED);
  out.set_mode(static_cast<v1::RootMotionMode>(static_cast<int>(in.mode) + 1));
  Write(in.delta, *out.mutable_delta());
  Write(in.total, *out.mutable_total());
}

void Write(std::span<const FieldState> in, Tick since,
           google::protobuf::RepeatedPtrField<v1::FieldValue>& out) {
  for (uint32_t field = 0; field < in.size(); ++field) {
    if (in[field].changed < Number(since)) continue;
    v1::FieldValue& message = *out.Add();
    message.set_field(field);
    Write(in[field].value, *message.mutable_value());
  }
}

void Write(const Actor& in, v1::GetActorResponse& out) {
  Write(in.view(), *out.mutable_actor());
  v1::ActorState& state = *out.mutable_state();
  WriteMixer(in.mixer(), *state.mutable_mixer());
  Write(in.view().root_motion, *state.mutable_root_motion());
  Write(in.fields(), Tick{}, *state.mutable_fields());
  std::vector<WindowPlace> windows;
  in.ListWindows(windows);
  Write(windows, *state.mutable_open_windows());
  WriteStack(in, state);
  if (in.stack().matching() != nullptr) Write(in, *state.mutable_matching());
  WriteProcedures(in, state);
}

}  // namespace posed::convert

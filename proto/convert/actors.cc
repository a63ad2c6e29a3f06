#include "proto/convert/actors.h"

#include "proto/convert/assets.h"
#include "proto/convert/types.h"

namespace posed::convert {
namespace {

void WriteMixer(const Mixer& mixer, v1::MixerState& out) {
  out.set_speed(mixer.speed().factor());
  out.set_default_loop(ToProto(mixer.default_loop()));
  for (const Playback& playback : mixer.playbacks()) {
    const Playhead& playhead = playback.playhead;
    v1::Playback& message = *out.add_playbacks();
    message.set_handle(static_cast<uint32_t>(playback.handle));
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
}

void Write(const Actor& in, v1::GetActorResponse& out) {
  Write(in.view(), *out.mutable_actor());
  WriteMixer(in.mixer(), *out.mutable_state()->mutable_mixer());
}

}  // namespace posed::convert

#include "proto/convert/events.h"

#include "proto/convert/values.h"

namespace posed::convert {

void Write(const WorldEvent& in, v1::Event& out) {
  static_assert(static_cast<int>(EventKind::kOneShotEnded) + 1 == v1::EVENT_KIND_ONE_SHOT_ENDED);
  const Event& event = in.what;
  out.set_sequence(in.sequence);
  out.set_tick(Number(in.tick));
  out.set_actor(Number(in.actor));
  out.set_generation(in.generation);
  out.set_kind(static_cast<v1::EventKind>(static_cast<int>(event.kind) + 1));
  if (event.layer) out.set_layer(*event.layer);
  if (event.of_state()) {
    out.set_machine(event.words->name);
    out.set_state(event.state());
    return;
  }
  out.set_clip(event.words->name);
  out.set_handle(static_cast<uint32_t>(event.handle));
  out.set_time(ToSeconds(event.time));
  out.set_weight(event.weight);
  if (const Payload* payload = event.payload()) Write(*payload, *out.mutable_payload());
  out.set_index(event.index);
  out.set_interrupted(event.interrupted);
  out.set_skipped(event.skipped);
}

size_t WriteSome(std::span<const WorldEvent> in, size_t bytes,
                 google::protobuf::RepeatedPtrField<v1::Event>& out) {
  constexpr size_t kTagBytes = 4;
  size_t used = 0;
  for (size_t count = 0; count < in.size(); ++count) {
    v1::Event& message = *out.Add();
    Write(in[count], message);
    used += message.ByteSizeLong() + kTagBytes;
    if (used > bytes && count > 0) {
      out.RemoveLast();
      return count;
    }
  }
  return in.size();
}

void Write(std::span<const WindowPlace> in,
           google::protobuf::RepeatedPtrField<v1::OpenWindow>& out) {
  for (const WindowPlace& place : in) {
    for (const EventTrack::Window& window : place.animation->events().windows()) {
      if (!window.Holds(place.time, place.backwards)) continue;
      v1::OpenWindow& message = *out.Add();
      message.set_clip(place.animation->name());
      message.set_handle(static_cast<uint32_t>(place.handle));
      message.set_index(window.index);
      Write(place.animation->source().events[window.index].payload, *message.mutable_payload());
    }
  }
}

}  // namespace posed::convert

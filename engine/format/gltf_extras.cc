#include "engine/format/gltf_extras.h"

#include <algorithm>

#include "engine/asset/limits.h"

namespace posed::gltf {
namespace {

Result<ClipEvent> ReadEvent(const Json& json) {
  ClipEvent event{.time = POSED_TRY(json["time"].Number())};
  if (json["end"].present()) event.end = POSED_TRY(json["end"].Number());
  if (event.time < 0) return json.Refuse("it starts before 0 s");
  if (event.end && *event.end < event.time) return json.Refuse("it ends before it starts");
  if (json["integer"].present() == json["string"].present()) {
    return json.Refuse("it needs exactly one of 'integer' and 'string'");
  }
  if (json["integer"].present()) {
    event.payload = POSED_TRY(json["integer"].Integer());
  } else {
    event.payload = std::string(POSED_TRY(json["string"].Text()));
  }
  return event;
}

}  // namespace

Status ReadExtras(const Json& extras, Clip& clip, Warnings& warnings) {
  if (!extras.is_object()) return {};
  const auto skip = [&](const Error& error) {
    warnings.Add("", "{}; it is skipped", error.message);
  };
  const Result<bool> additive = extras["additive"].Flag(false);
  if (!additive) skip(additive.error());
  clip.additive = additive.value_or(false);

  const Json events = extras["events"];
  const Result<size_t> count = events.Count();
  if (!count) skip(count.error());
  POSED_TRY(Within(events.place(), CheckCount(count.value_or(0), "events", limits::kEvents)));
  for (size_t i = 0; i < count.value_or(0); ++i) {
    if (Result<ClipEvent> event = ReadEvent(events[i])) {
      clip.events.push_back(*std::move(event));
    } else {
      skip(event.error());
    }
  }
  std::ranges::stable_sort(clip.events, {}, &ClipEvent::time);
  clip.duration = std::max(clip.duration, LastTime(clip));
  return {};
}

}  // namespace posed::gltf

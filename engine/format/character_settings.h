// What a character file says about one clip: its times, loop, root motion and events.

#pragma once

#include <optional>
#include <utility>

#include "engine/asset/clip.h"
#include "engine/asset/clip_time.h"
#include "engine/asset/skeleton.h"
#include "engine/format/yaml.h"

namespace posed::character {

// An axis or a list of 3 numbers, as a unit vector.
Result<Vec3> ReadDirection(const format::Yaml& direction);

// Seconds, "frame N" or "end".
Result<ClipTime> ReadClipTime(const format::Yaml& time);

// The same as seconds within the clip.
Result<double> ReadTime(const format::Yaml& time, const Clip& clip);

// The "from" and "to" of a map, which are by default the clip's ends.
Result<std::pair<double, double>> ReadInterval(const format::Yaml& interval, const Clip& clip);

// Nothing if absent.
Result<std::optional<Loop>> ReadLoop(const format::Yaml& loop);

// `fallback` if absent.
Result<RootMotionSource> ReadRootMotion(const format::Yaml& source, const Skeleton& skeleton,
                                        const RootMotionSource& fallback);

Result<Payload> ReadPayload(const format::Yaml& payload);

// Adds to the events that the clip has. At equal times those stay first, and then come markers.
Status AddEvents(const format::Yaml& markers, const format::Yaml& windows, Clip& clip);

}  // namespace posed::character

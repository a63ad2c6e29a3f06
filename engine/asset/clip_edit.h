// Edits of a valid clip. Each leaves it valid, or fails and leaves it as it was.
//
// TML stores times as floats, so here two times are the same if they are equal as floats. A time
// that is the same as a key's, an event's or the duration becomes exactly that.
//
// A default Clip is empty and one second long, and a copy of one is deep.

#pragma once

#include <optional>
#include <vector>

#include "engine/asset/clip.h"
#include "engine/asset/property.h"

namespace posed::edit {

Status SetDuration(Clip& clip, double seconds);
Status SetFrameRate(Clip& clip, double rate);
Status SetRootMotion(Clip& clip, const Skeleton& skeleton, RootMotionSource source);

// Whether it sends two tracks to one place shows when the clip is bound.
Status SetMap(Clip& clip, const Skeleton& skeleton, std::vector<MapEntry> map);

// Removes every track and event. The duration and the other settings stay.
void Clear(Clip& clip);

// Those below that return an index give that of what they added, set or moved. Removing something
// moves what follows it down by one.

// Gives the track that is there already, if there is one.
Result<size_t> AddTrack(Clip& clip, const Skeleton& skeleton, const PropertyName& name);
Status RemoveTrack(Clip& clip, size_t track);

// Every key keeps its time and value, though a quaternion may change sign. A track that becomes
// cubic gets tangents that run through each key's neighbours, and are flat at a peak or a hold.
Status SetInterpolation(Clip& clip, size_t track, Interpolation interpolation);

struct Key {
  double time = 0;
  PropertyValue value{};
  // For a cubic track: change a second, for each of the value's numbers. Where one is empty, a key
  // that is replaced keeps its own, and a new key gets one as from SetInterpolation.
  std::vector<float> in_tangent{};
  std::vector<float> out_tangent{};

  bool operator==(const Key&) const = default;
};

// Inserts or replaces, and lengthens the clip if need be.
Result<size_t> SetKey(Clip& clip, size_t track, const Key& key);
Result<size_t> MoveKey(Clip& clip, size_t track, size_t key, double time);
Status RemoveKey(Clip& clip, size_t track, size_t key);

// Both put it after any events at its time. Only adding lengthens the clip. A window that is moved
// keeps its length unless `end` is given.
Result<size_t> AddEvent(Clip& clip, ClipEvent event);
Result<size_t> MoveEvent(Clip& clip, size_t event, double time, std::optional<double> end = {});
Status RemoveEvent(Clip& clip, size_t event);
Status SetPayload(Clip& clip, size_t event, Payload payload);

// These change nothing.

Result<const Track*> TrackAt(const Clip& clip, size_t track);
Result<size_t> FindKey(const Track& track, double time);
Key KeyAt(const Track& track, size_t key);

// Nothing if the track has no keys. `field` is as for SampleValue.
Result<std::optional<PropertyValue>> SampleTrack(const Track& track, double time,
                                                 const Field* field = nullptr);

}  // namespace posed::edit

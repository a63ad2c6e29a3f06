#include "engine/asset/trim.h"

#include <algorithm>
#include <cmath>

#include "engine/core/time.h"

namespace posed {
namespace {

// Keys are compared and moved as Time, in which one that a file rounded to a float is back on its
// frame.
struct Range {
  Time begin;
  Time end;

  double Shift(Time time) const { return ToSeconds(std::clamp(time, begin, end) - begin); }
};

void CopyKey(const Track& from, size_t key, Track& to) {
  if (from.width == 0) return to.others.push_back(from.others[key]);
  const auto numbers = std::span(from.values).subspan(key * from.stride(), from.stride());
  to.values.insert(to.values.end(), numbers.begin(), numbers.end());
}

// A cubic is fixed by the values and slopes at its ends, so the pieces retrace the whole.
void SplitSpline(const Track& from, size_t key, double seconds, Track& to) {
  const double gap = from.times[key + 1] - from.times[key];
  const double t = (seconds - from.times[key]) / gap;
  const size_t next = (key + 1) * from.stride();
  const size_t out = to.values.size();
  const auto width = static_cast<size_t>(from.width);
  to.values.resize(out + from.stride());
  for (int i = 0; i < from.width; ++i) {
    const double rise = double{from.value(key + 1)[i]} - from.value(key)[i];
    const double leaving = from.values[next - width + i];
    const double arriving = from.values[next + i];
    const auto slope =
        static_cast<float>(6 * t * (1 - t) * rise / gap + (1 - t) * (1 - 3 * t) * leaving +
                           t * (3 * t - 2) * arriving);
    to.values[out + i] = to.values[out + 2 * width + i] = slope;
    to.values[out + width + i] = SampleComponent(from, seconds, i);
  }
}

// The new key stays on the chord. At unit length, it would change the pace of what is left.
void SplitChord(const Track& from, size_t key, double seconds, Track& to) {
  const std::span<const float> a = from.value(key);
  const std::span<const float> b = from.value(key + 1);
  const auto t =
      static_cast<float>((seconds - from.times[key]) / (from.times[key + 1] - from.times[key]));
  const float side = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] < 0 ? -1 : 1;
  for (size_t i = 0; i < a.size(); ++i) to.values.push_back(a[i] + (side * b[i] - a[i]) * t);
}

// Adds the value at a moment between `key` and the next.
void Split(const Track& from, size_t key, double seconds, const Field* field, Track& to) {
  if (from.interpolation == Interpolation::kStep || (field != nullptr && field->stepped)) {
    CopyKey(from, key, to);
  } else if (from.interpolation == Interpolation::kCubic) {
    SplitSpline(from, key, seconds, to);
  } else if (from.channel == Channel::kField) {
    const Value value = SampleValue(from, seconds, field)->As(from.field_type);
    if (from.width == 0) return to.others.push_back(value);
    to.values.insert(to.values.end(), value.floats().begin(), value.floats().end());
  } else if (from.channel != Channel::kRotation) {
    for (int i = 0; i < from.width; ++i) to.values.push_back(SampleComponent(from, seconds, i));
  } else if (from.interpolation == Interpolation::kNormalized) {
    SplitChord(from, key, seconds, to);
  } else {
    const Quat rotation = SampleRotation(from, seconds);
    to.values.insert(to.values.end(), {rotation.x, rotation.y, rotation.z, rotation.w});
  }
}

Track TrimTrack(const Track& from, Range range, const Field* field) {
  Track to = MakeFieldTrack(from.target, from.field, from.field_type);
  to.channel = from.channel;
  to.interpolation = from.interpolation;
  to.width = from.width;
  const size_t count = from.times.size();
  const auto time_of = [&](size_t key) { return FromSeconds(from.times[key]); };
  // Adds the value at `time`, given the last key that is not after it, or else the first.
  const auto add = [&](Time time, size_t key) {
    double seconds = range.Shift(time);
    // The two keys of a jump may lie within one flick.
    if (!to.times.empty()) seconds = std::max(seconds, std::nextafter(to.times.back(), HUGE_VAL));
    if (seconds > range.Shift(range.end)) return;
    to.times.push_back(seconds);
    if (time <= time_of(key) || key + 1 == count) return CopyKey(from, key, to);
    Split(from, key, std::clamp(ToSeconds(time), from.times[key], from.times[key + 1]), field, to);
  };

  size_t next = 0;
  while (next < count && time_of(next) <= range.begin) ++next;
  if (next > 0) add(range.begin, next - 1);
  for (; next < count && time_of(next) <= range.end; ++next) add(time_of(next), next);
  if (next < count) add(range.end, std::max<size_t>(next, 1) - 1);
  return to;
}

std::vector<ClipEvent> TrimEvents(std::span<const ClipEvent> events, Range range) {
  std::vector<ClipEvent> kept;
  for (const ClipEvent& event : events) {
    const Time begin = FromSeconds(event.time);
    const Time end = FromSeconds(event.end.value_or(event.time));
    // A window that only touches the range would open and close at once.
    const bool inside = begin == end ? begin >= range.begin && end <= range.end
                                     : end > range.begin && begin < range.end;
    if (!inside) continue;
    kept.push_back({range.Shift(begin), event.payload});
    if (event.end) kept.back().end = range.Shift(end);
  }
  return kept;
}

}  // namespace

Result<Clip> Trim(Clip clip, double from, double to, std::span<const Field* const> fields) {
  if (!(from >= 0 && to <= clip.duration)) {
    return Invalid("the trim from {:g} to {:g} s lies outside the clip, which lasts {:g} s", from,
                   to, clip.duration);
  }
  if (from > to) return Invalid("the trim ends at {:g} s, before it starts at {:g} s", to, from);
  const Range range{FromSeconds(from), std::max(FromSeconds(from), FromSeconds(to))};
  for (size_t i = 0; i < clip.tracks.size(); ++i) {
    clip.tracks[i] = TrimTrack(clip.tracks[i], range, fields.empty() ? nullptr : fields[i]);
  }
  clip.events = TrimEvents(clip.events, range);
  clip.duration = range.Shift(range.end);
  return clip;
}

}  // namespace posed

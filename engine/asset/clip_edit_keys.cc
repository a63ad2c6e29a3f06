#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "engine/asset/clip_edit.h"
#include "engine/asset/clip_edit_rules.h"

namespace posed::edit {
namespace {

// The parts of a cubic key, in the order that they are stored.
enum Part { kInTangent, kValue, kOutTangent };

bool IsCubic(const Track& track) { return track.interpolation == Interpolation::kCubic; }

template <typename T>  // Track, constant or not.
auto PartOf(T& track, size_t key, Part part) {
  return std::span(track.values).subspan((3 * key + part) * track.width, track.width);
}

// Where a key at `time` is, or would go.
struct Place {
  size_t key = 0;
  bool taken = false;
};

Place PlaceOf(const Track& track, double time) {
  const std::vector<double>& times = track.times;
  const size_t next = std::ranges::lower_bound(times, time) - times.begin();
  if (next < times.size() && SameTime(times[next], time)) return {next, true};
  if (next > 0 && SameTime(times[next - 1], time)) return {next - 1, true};
  return {next, false};
}

// A track that has `track`'s shape and no keys.
Track EmptyLike(const Track& track) {
  return {.target = track.target,
          .channel = track.channel,
          .interpolation = track.interpolation,
          .width = track.width,
          .field = track.field,
          .field_type = track.field_type};
}

// `width` items of `all` belong to each key.
template <typename T>
auto Slice(std::vector<T>& all, size_t key, size_t width) {
  const auto first = all.begin() + static_cast<ptrdiff_t>(key * width);
  return std::ranges::subrange(first, first + static_cast<ptrdiff_t>(width));
}

// Calls `visit` with each of the arrays that hold keys, and how many items a key has there.
template <typename Visit>
void ForArrays(const Track& shape, Visit visit) {
  visit(&Track::times, 1);
  visit(&Track::values, shape.stride());
  visit(&Track::others, shape.width == 0 ? 1 : 0);
}

// Takes a key out, as a track of its own.
Track Cut(Track& track, size_t key) {
  Track cut = EmptyLike(track);
  ForArrays(track, [&](auto array, size_t width) {
    const auto items = Slice(track.*array, key, width);
    (cut.*array).assign(items.begin(), items.end());
    (track.*array).erase(items.begin(), items.end());
  });
  return cut;
}

void Paste(Track& track, size_t key, const Track& cut) {
  ForArrays(track, [&](auto array, size_t width) {
    const auto place = (track.*array).begin() + static_cast<ptrdiff_t>(key * width);
    (track.*array).insert(place, (cut.*array).begin(), (cut.*array).end());
  });
}

// A spline does not take the shorter arc by itself, so its quaternions must agree in sign.
void Align(std::span<float> rotation, std::span<const float> with) {
  if (std::inner_product(rotation.begin(), rotation.end(), with.begin(), 0.0) >= 0) return;
  for (float& number : rotation) number = -number;
}

// The slope through a key's neighbours. It is flat at a peak or a hold, and otherwise held to three
// times the gentler side's, so that the spline does not overshoot its keys.
float SmoothSlope(const Track& track, size_t key, int component) {
  const size_t before = key > 0 ? key - 1 : key;
  const size_t after = std::min(key + 1, track.times.size() - 1);
  if (before == after) return 0;
  const auto slope = [&](size_t a, size_t b) {
    const double rise = double{track.value(b)[component]} - track.value(a)[component];
    return std::clamp<double>(rise / (track.times[b] - track.times[a]), -limits::kMagnitude,
                              limits::kMagnitude);
  };
  const double through = slope(before, after);
  if (before == key || after == key) return static_cast<float>(through);
  const double in = slope(before, key);
  const double out = slope(key, after);
  if (in * out <= 0) return 0;
  const double most = 3 * std::min(std::abs(in), std::abs(out));
  return static_cast<float>(std::clamp(through, -most, most));
}

void Smooth(Track& track, size_t key, Part tangent) {
  for (int i = 0; i < track.width; ++i) PartOf(track, key, tangent)[i] = SmoothSlope(track, key, i);
}

Status CheckType(const Track& track, const PropertyValue& given) {
  const std::optional<ValueType> type = TypeOf(track);
  const auto* value = std::get_if<Value>(&given);
  if (type && value != nullptr && Compatible(value->type(), *type)) return Validate(*value);
  if (type) {
    return Invalid("it takes a value of type {}, not {}", Name(*type),
                   value != nullptr ? Name(value->type()) : "curves");
  }
  if (value != nullptr)
    return Invalid("it takes curves, not a value of type {}", Name(value->type()));
  const auto count = std::ssize(std::get<CurveValues>(given));
  if (count != track.width) return Invalid("it takes {} curves, not {}", track.width, count);
  return {};
}

Status CheckNumbers(const Track& track, std::string_view what, std::span<const float> numbers) {
  const float largest = track.channel == Channel::kField ? FLT_MAX : limits::kMagnitude;
  for (const float number : numbers) {
    if (!(std::abs(number) <= largest)) {
      return Invalid("the {} holds {}; it must be a number within {:g}", what, number, largest);
    }
  }
  return {};
}

std::span<const float> NumbersOf(const PropertyValue& value) {
  const auto* typed = std::get_if<Value>(&value);
  return typed != nullptr ? typed->floats() : std::get<CurveValues>(value);
}

Status CheckKey(const Track& track, const Key& key) {
  POSED_TRY(CheckType(track, key.value));
  for (const std::vector<float>* tangent : {&key.in_tangent, &key.out_tangent}) {
    if (tangent->empty()) continue;
    if (!IsCubic(track)) return Invalid("it is not cubic, so its keys have no tangents");
    if (std::ssize(*tangent) != track.width) {
      return Invalid("a tangent has {} numbers, not {}", track.width, tangent->size());
    }
    POSED_TRY(CheckNumbers(track, "tangent", *tangent));
  }
  if (track.width == 0) return {};
  const std::span<const float> numbers = NumbersOf(key.value);
  if (track.channel == Channel::kRotation && std::ranges::count(numbers, 0.0F) == 4) {
    return Invalid("the rotation is all zeros");
  }
  return CheckNumbers(track, "value", numbers);
}

// Makes room for a key, all zeros.
void InsertBlank(Track& track, size_t key, double time) {
  Track blank = EmptyLike(track);
  blank.times = {time};
  blank.values.resize(track.stride());
  blank.others.resize(track.width == 0 ? 1 : 0);
  Paste(track, key, blank);
}

void StoreCubic(Track& track, Place place, const Key& key) {
  const std::span<const float> given = NumbersOf(key.value);
  std::vector<float> value(given.begin(), given.end());
  // A caller that gives a tangent has chosen the sign.
  if (TypeOf(track) == ValueType::kQuat && key.in_tangent.empty() && key.out_tangent.empty()) {
    const size_t beside = place.taken ? place.key : place.key > 0 ? place.key - 1 : 1;
    if (beside < track.times.size()) Align(value, track.value(beside));
  }
  std::ranges::copy(value, PartOf(track, place.key, kValue).begin());
  for (const Part part : {kInTangent, kOutTangent}) {
    const std::vector<float>& tangent = part == kInTangent ? key.in_tangent : key.out_tangent;
    if (tangent.empty() && !place.taken) Smooth(track, place.key, part);
    std::ranges::copy(tangent, PartOf(track, place.key, part).begin());
  }
}

}  // namespace

Status SetInterpolation(Clip& clip, size_t track, Interpolation interpolation) {
  const Track& old = *POSED_TRY(TrackAt(clip, track));
  const bool cubic = interpolation == Interpolation::kCubic;
  if (cubic && old.width == 0) {
    return Invalid("{}: only floats can follow a spline, and its type is {}", Describe(old),
                   Name(old.field_type));
  }
  if (cubic == IsCubic(old)) {
    clip.tracks[track].interpolation = interpolation;
    return {};
  }
  Track next = EmptyLike(old);
  next.interpolation = interpolation;
  next.times = old.times;
  for (size_t key = 0; key < old.times.size(); ++key) {
    for (int part = 0; part < (cubic ? 3 : 1); ++part) {
      next.values.insert(next.values.end(), old.value(key).begin(), old.value(key).end());
    }
    if (cubic && key > 0 && TypeOf(next) == ValueType::kQuat) {
      Align(PartOf(next, key, kValue), next.value(key - 1));
    }
  }
  for (size_t key = 0; cubic && key < next.times.size(); ++key) {
    for (const Part part : {kInTangent, kOutTangent}) Smooth(next, key, part);
  }
  clip.tracks[track] = std::move(next);
  return {};
}

Result<size_t> SetKey(Clip& clip, size_t track, const Key& key) {
  POSED_TRY(TrackAt(clip, track));
  Track& keys = clip.tracks[track];
  const double time = POSED_TRY(TimeIn(clip, key.time));
  if (const Status fits = CheckKey(keys, key); !fits) {
    return Failure(Within(Describe(keys), fits).error());
  }
  const Place place = PlaceOf(keys, time);
  if (!place.taken) InsertBlank(keys, place.key, time);
  if (keys.width == 0) {
    keys.others[place.key] = std::get<Value>(key.value).As(keys.field_type);
  } else if (IsCubic(keys)) {
    StoreCubic(keys, place, key);
  } else {
    std::ranges::copy(NumbersOf(key.value), Slice(keys.values, place.key, keys.width).begin());
  }
  clip.duration = std::max(clip.duration, keys.times.back());
  return place.key;
}

Result<size_t> MoveKey(Clip& clip, size_t track, size_t key, double time) {
  POSED_TRY(CheckIndex("key", key, POSED_TRY(TrackAt(clip, track))->times.size()));
  Track& keys = clip.tracks[track];
  time = POSED_TRY(TimeWithin(clip, time));
  if (SameTime(time, keys.times[key])) return key;
  const Place place = PlaceOf(keys, time);
  if (place.taken) {
    return Fail(ErrorCode::kAlreadyExists, "{}: key {} is at {} s already", Describe(keys),
                place.key, time);
  }
  Track moved = Cut(keys, key);
  moved.times = {time};
  const size_t index = place.key > key ? place.key - 1 : place.key;
  Paste(keys, index, moved);
  return index;
}

Status RemoveKey(Clip& clip, size_t track, size_t key) {
  POSED_TRY(CheckIndex("key", key, POSED_TRY(TrackAt(clip, track))->times.size()));
  Cut(clip.tracks[track], key);
  return {};
}

Result<size_t> FindKey(const Track& track, double time) {
  const Place place = PlaceOf(track, time);
  if (place.taken) return place.key;
  if (track.times.empty()) return NotFound("{}: it has no keys", Describe(track));
  const double before = track.times[std::max<size_t>(place.key, 1) - 1];
  const double after = track.times[std::min(place.key, track.times.size() - 1)];
  return NotFound("{}: there is no key at {} s; the nearest is at {} s", Describe(track), time,
                  static_cast<float>(time - before < after - time ? before : after));
}

Key KeyAt(const Track& track, size_t key) {
  const auto copy = [](std::span<const float> s) { return std::vector(s.begin(), s.end()); };
  Key read{track.times[key]};
  if (TypeOf(track)) {
    read.value = KeyValue(track, key);
  } else {
    read.value = copy(track.value(key));
  }
  if (IsCubic(track)) {
    read.in_tangent = copy(PartOf(track, key, kInTangent));
    read.out_tangent = copy(PartOf(track, key, kOutTangent));
  }
  return read;
}

Result<std::optional<PropertyValue>> SampleTrack(const Track& track, double time,
                                                 const Field* field) {
  if (std::isnan(time)) return Invalid("the time is not a number");
  if (track.times.empty()) return std::nullopt;
  if (TypeOf(track)) return *SampleValue(track, time, field);
  CurveValues values(track.width);
  for (int i = 0; i < track.width; ++i) values[i] = SampleComponent(track, time, i);
  return values;
}

}  // namespace posed::edit

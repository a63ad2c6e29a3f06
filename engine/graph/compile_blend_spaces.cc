#include <algorithm>
#include <cmath>
#include <optional>

#include "engine/core/overloaded.h"
#include "engine/graph/compile_context.h"

namespace posed::compile {
namespace {

constexpr size_t kMaxBlendSpaces = 256;
constexpr size_t kMaxSyncMarkers = 64;  // In one clip.

struct Beat {
  Time time;    // From 0 to just under the period.
  size_t kind;  // Its payload's place in the space's list.

  bool operator==(const Beat&) const = default;
};

// The sync markers of one clip, in order.
using Beats = std::vector<Beat>;

std::string Describe(const Payload& payload) {
  return std::visit(Overloaded{[](int32_t number) { return std::to_string(number); },
                               [](const std::string& text) { return Quoted(text); }},
                    payload);
}

std::string Describe(const Beats& beats, const written::BlendSpace& space) {
  constexpr size_t kListed = 8;
  std::string text;
  for (size_t i = 0; i < std::min(beats.size(), kListed); ++i) {
    text += (i == 0 ? "" : ", ") + Describe(space.sync[beats[i].kind].payload);
  }
  return beats.size() > kListed ? fmt::format("{} and {} more", text, beats.size() - kListed)
                                : text;
}

Result<Beats> FindBeats(const Animation& animation, const written::BlendSpace& space) {
  Beats beats;
  if (space.sync.empty()) return beats;
  const Time period = animation.timeline().period();
  size_t wrapped = 0;
  for (const EventTrack::Edge& edge : animation.events().edges()) {
    if (edge.kind != EventTrack::Edge::Kind::kMarker) continue;
    const auto found =
        std::ranges::find(space.sync, animation.events().words()->payloads[edge.index],
                          &written::SyncMarker::payload);
    if (found == space.sync.end()) continue;
    // The end of one pass is the start of the next, and its markers come first.
    const bool wraps = edge.time == period;
    const Beat beat{wraps ? Time::zero() : edge.time,
                    static_cast<size_t>(found - space.sync.begin())};
    if (std::ranges::count(beats, beat) > 0) continue;
    beats.insert(wraps ? beats.begin() + static_cast<ptrdiff_t>(wrapped++) : beats.end(), beat);
    if (beats.size() > kMaxSyncMarkers) {
      return OverLimit("clip {} has more sync markers than the limit of {}",
                       Quoted(animation.name()), kMaxSyncMarkers);
    }
  }
  return beats;
}

// How many places further on in `beats` each of the leader's has its counterpart, if they have the
// same cycle. Where they fit in several ways, the first of the first kind in each go together.
std::optional<size_t> FindShift(const Beats& leader, const Beats& beats) {
  const size_t count = leader.size();
  if (beats.size() != count) return std::nullopt;
  const size_t anchor = std::ranges::min_element(leader, {}, &Beat::kind) - leader.begin();
  for (size_t start = 0; start < count; ++start) {
    const size_t shift = (start + count - anchor) % count;
    size_t i = 0;
    while (i < count && beats[(i + shift) % count].kind == leader[i].kind) ++i;
    if (i == count) return shift;
  }
  return std::nullopt;
}

// A clip's time at each knot. `phases` are the leader's beats, as fractions of its period.
std::vector<double> TimesAtKnots(std::span<const double> phases, const Beats& beats, size_t shift,
                                 Time period) {
  const auto unwrapped = [&](size_t i) {
    return beats[(i + shift) % beats.size()].time + period * ((i + shift) / beats.size());
  };
  // Phase 0 lies between the last beat of one pass and the first of the next.
  const double part = phases.front() / (phases.front() + 1 - phases.back());
  const Time gap = unwrapped(0) + period - unwrapped(beats.size() - 1);
  const Time start = unwrapped(0) - Time(std::llround(part * static_cast<double>(gap.count())));
  const Time lift = start < Time::zero() ? period : Time::zero();

  std::vector<double> times;
  const auto add = [&](Time time) { times.push_back(static_cast<double>((time + lift).count())); };
  add(start);
  for (size_t i = 0; i < phases.size(); ++i) {
    if (phases[i] > (i == 0 ? 0 : phases[i - 1])) add(unwrapped(i));
  }
  add(start + period);
  return times;
}

// Refuses a payload that none of the clips has.
Status CheckSync(const Context& context, const written::BlendSpace& source, const BlendSpace& space,
                 std::span<const Beats> beats) {
  for (size_t kind = 0; kind < source.sync.size(); ++kind) {
    const auto has = [&](const Beats& own) {
      return std::ranges::count(own, kind, &Beat::kind) > 0;
    };
    if (std::ranges::any_of(beats, has)) continue;
    std::vector<std::string_view> known;
    for (const BlendSpace::Sample& sample : space.samples) {
      for (const ClipEvent& event : sample.animation->source().events) {
        const auto* text = std::get_if<std::string>(&event.payload);
        if (text != nullptr && !event.end) known.emplace_back(*text);
      }
    }
    const auto& [payload, line] = source.sync[kind];
    const auto* text = std::get_if<std::string>(&payload);
    return NotFound("{}: no clip of blend space {} has a marker {}{}", context.source().Place(line),
                    Quoted(space.name), Describe(payload),
                    text == nullptr ? "" : Suggestion(*text, known));
  }
  return {};
}

// Sets the knots and the samples' times. The first clip that has sync markers leads.
Status Synchronize(const Context& context, const written::BlendSpace& source, BlendSpace& space) {
  const size_t count = space.samples.size();
  const auto period = [&](size_t i) { return space.samples[i].animation->timeline().period(); };
  const auto flicks = [](Time time) { return static_cast<double>(time.count()); };
  std::vector<Beats> beats;
  beats.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    beats.push_back(POSED_TRY(
        context.At(source.samples[i].clip.line, FindBeats(*space.samples[i].animation, source))));
  }
  POSED_TRY(CheckSync(context, source, space, beats));

  const auto has_beats = [&](size_t i) { return !beats[i].empty() && period(i) > Time::zero(); };
  size_t leader = 0;
  while (leader < count && !has_beats(leader)) ++leader;
  std::vector<double> phases;
  space.knots = {0};
  for (const Beat& beat : leader < count ? beats[leader] : Beats()) {
    phases.push_back(flicks(beat.time) / flicks(period(leader)));
    if (phases.back() > space.knots.back()) space.knots.push_back(phases.back());
  }
  space.knots.push_back(1);

  for (size_t i = 0; i < count; ++i) {
    std::vector<double>& times = space.samples[i].times;
    space.samples[i].marked = has_beats(i);
    if (!has_beats(i)) {
      for (const double knot : space.knots) times.push_back(knot * flicks(period(i)));
    } else if (const std::optional<size_t> shift = FindShift(beats[leader], beats[i])) {
      times = TimesAtKnots(phases, beats[i], *shift, period(i));
    } else {
      const written::Name& clip = source.samples[i].clip;
      return context.Refuse(clip.line,
                            "the sync markers of clip {} ({}) do not come round as those of {} do "
                            "({}); give each the same cycle, or none",
                            Quoted(clip.text), Describe(beats[i], source),
                            Quoted(source.samples[leader].clip.text),
                            Describe(beats[leader], source));
    }
  }
  return {};
}

Result<BlendMap> CompileMap(const Context& context, const written::BlendSpace& space) {
  POSED_TRY(context.At(space.name.line,
                       CheckCount(space.samples.size(), "samples", BlendMap::kMaxSamples)));
  std::vector<Vec2> points;
  points.reserve(space.samples.size());
  for (const written::BlendSample& sample : space.samples) {
    points.emplace_back(sample.at[0], sample.at[1]);
  }
  if (const auto twins = BlendMap::FindTwins(points)) {
    const written::Name& first = space.samples[twins->first].clip;
    const written::Name& second = space.samples[twins->second].clip;
    return context.Refuse(second.line, "sample {} is in the same place as {} on line {}",
                          Quoted(second.text), Quoted(first.text), static_cast<int>(first.line));
  }
  return context.At(space.name.line, BlendMap::Create(points));
}

Result<BlendSpace> CompileBlendSpace(const Context& context, const written::BlendSpace& source) {
  BlendSpace space{.name = source.name.text, .id = source.id};
  for (size_t i = 0; i < source.parameters.size(); ++i) {
    space.parameters[i] = POSED_TRY(context.FindFloat(source.parameters[i], "a blend space"));
  }
  if (space.parameters[0] == space.parameters[1]) {
    return context.Refuse(source.parameters[1].line, "parameter {} cannot be both axes",
                          Quoted(source.parameters[1].text));
  }
  space.smoothing = FromSeconds(source.smoothing);
  space.map = POSED_TRY(CompileMap(context, source));
  for (const written::BlendSample& sample : source.samples) {
    const auto animation = POSED_TRY(context.FindClip(sample.clip));
    space.samples.push_back({animation, sample.speed, {}});
    const Animation& first = *space.samples.front().animation;
    if (animation->additive() != first.additive()) {
      return context.Refuse(sample.clip.line,
                            "clip {} is additive and {} is not, so they cannot be blended",
                            Quoted((first.additive() ? first : *animation).name()),
                            Quoted((first.additive() ? *animation : first).name()));
    }
  }
  POSED_TRY(Synchronize(context, source, space));
  return space;
}

}  // namespace

Status AddBlendSpaces(Context& context) {
  POSED_TRY(context.Limit(context.source().blend_spaces, "blend spaces", kMaxBlendSpaces));
  for (const written::BlendSpace& source : context.source().blend_spaces) {
    BlendSpace space = POSED_TRY(CompileBlendSpace(context, source));
    context.graph().blend_spaces.Add(source.name.text,
                                     std::make_shared<BlendSpace>(std::move(space)));
  }
  return {};
}

}  // namespace posed::compile

#include "engine/format/character_settings.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/character_rig.h"
#include "engine/format/encoding.h"

namespace posed::character {
namespace {

constexpr double kMaxSmoothing = 60;

std::optional<double> ParseFrame(std::string_view text) {
  constexpr std::string_view kWord = "frame";
  if (!text.starts_with(kWord)) return std::nullopt;
  text = format::Trim(text.substr(kWord.size()));
  double frame = 0;
  const char* last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, frame);
  if (error != std::errc() || end != last || !std::isfinite(frame)) return std::nullopt;
  return frame;
}

Status Add(const Yaml& entry, ClipEvent event, Clip& clip) {
  clip.events.push_back(std::move(event));
  return Within(entry.place(), CheckCount(clip.events.size(), "events", limits::kEvents));
}

}  // namespace

Result<Vec3> ReadDirection(const Yaml& direction) {
  if (!direction.is_list()) return ReadAxis(direction);
  std::array<float, 3> numbers{};
  POSED_TRY(direction.Numbers(numbers));
  const Vec3 vector(numbers[0], numbers[1], numbers[2]);
  if (glm::length(vector) <= 1e-3F)
    return direction.Refuse("'{}' has no direction", direction.key());
  return glm::normalize(vector);
}

Result<ClipTime> ReadClipTime(const Yaml& time) {
  using Unit = ClipTime::Unit;
  const std::string text(time.Text().value_or(""));
  if (text == "end") return ClipTime{Unit::kEnd, 0, text};
  if (const auto frame = ParseFrame(text)) return ClipTime{Unit::kFrames, *frame, text};
  if (const Result<double> number = time.Number()) return ClipTime{Unit::kSeconds, *number, text};
  return time.Mismatch("seconds, 'frame N' or 'end'");
}

Result<double> ReadTime(const Yaml& time, const Clip& clip) {
  const ClipTime read = POSED_TRY(ReadClipTime(time));
  return Within(time.place(), SecondsInto(clip, read));
}

Result<std::pair<double, double>> ReadInterval(const Yaml& interval, const Clip& clip) {
  const Yaml from = interval["from"];
  const Yaml to = interval["to"];
  const double begin = from.present() ? POSED_TRY(ReadTime(from, clip)) : 0;
  const double end = to.present() ? POSED_TRY(ReadTime(to, clip)) : clip.duration;
  if (end < begin) return to.Refuse("'to' is at {:g} s, before 'from' at {:g} s", end, begin);
  return std::pair(begin, end);
}

Result<std::optional<Loop>> ReadLoop(const Yaml& loop) {
  if (!loop.present()) return std::nullopt;
  if (const Result<bool> flag = loop.Flag()) return *flag ? Loop::kRepeat : Loop::kOnce;
  return POSED_TRY(loop.Choice<Loop>(
      {{"once", Loop::kOnce}, {"repeat", Loop::kRepeat}, {"ping_pong", Loop::kPingPong}}));
}

Result<RootMotionSource> ReadRootMotion(const Yaml& source, const Skeleton& skeleton,
                                        const RootMotionSource& fallback) {
  using Kind = RootMotionSource::Kind;
  if (!source.present()) return fallback;
  if (!source.is_map()) {
    if (const Result<bool> flag = source.Flag()) {
      return RootMotionSource{*flag ? Kind::kAuto : Kind::kNone};
    }
    const std::string_view word = source.Text().value_or("");
    if (word == "auto") return RootMotionSource{Kind::kAuto};
    if (word == "none") return RootMotionSource{Kind::kNone};
    return RootMotionSource{Kind::kJoint, skeleton.path(POSED_TRY(ReadJoint(source, skeleton)))};
  }

  POSED_TRY(source.CheckKeys({"joint", "project", "smoothing", "forward"}));
  const bool projected = source["project"].present();
  if (projected == source["joint"].present()) {
    return source.Refuse("root motion needs either 'joint' or 'project', with a joint's name");
  }
  RootMotionSource read{projected ? Kind::kProjected : Kind::kJoint};
  read.joint =
      skeleton.path(POSED_TRY(ReadJoint(source[projected ? "project" : "joint"], skeleton)));
  const Yaml smoothing = source["smoothing"];
  if (smoothing.present() && !projected) return smoothing.Refuse("'smoothing' goes with 'project'");
  read.smoothing = POSED_TRY(smoothing.Number(read.smoothing));
  if (read.smoothing < 0 || read.smoothing > kMaxSmoothing) {
    return smoothing.Mismatch(fmt::format("0 to {:g} seconds", kMaxSmoothing));
  }
  if (source["forward"].present()) read.forward = POSED_TRY(ReadDirection(source["forward"]));
  return read;
}

Result<Payload> ReadPayload(const Yaml& payload) {
  constexpr std::string_view kWanted = "text, or a whole number that fits an i32";
  if (!payload.is_scalar()) return payload.Mismatch(kWanted);
  if (const Result<int64_t> number = payload.Integer(); number || payload.Number()) {
    if (!number || !std::in_range<int32_t>(*number)) return payload.Mismatch(kWanted);
    return Payload(static_cast<int32_t>(*number));
  }
  const std::string_view text = *payload.Text();
  POSED_TRY(
      Within(payload.place(), CheckCount(text.size(), "bytes of text", limits::kPayloadBytes)));
  return Payload(std::string(text));
}

Status AddEvents(const Yaml& markers, const Yaml& windows, Clip& clip) {
  for (const Yaml& marker : markers.OneOrMany()) {
    POSED_TRY(marker.CheckKeys({"at", "payload"}));
    const Payload payload = POSED_TRY(ReadPayload(marker["payload"]));
    if (!marker["at"].present()) return marker["at"].Mismatch("a time or a list of times");
    for (const Yaml& time : marker["at"].OneOrMany()) {
      POSED_TRY(Add(time, {POSED_TRY(ReadTime(time, clip)), payload}, clip));
    }
  }
  for (const Yaml& window : windows.OneOrMany()) {
    POSED_TRY(window.CheckKeys({"from", "to", "payload"}));
    const Payload payload = POSED_TRY(ReadPayload(window["payload"]));
    const auto [from, to] = POSED_TRY(ReadInterval(window, clip));
    POSED_TRY(Add(window, {from, payload, to}, clip));
  }
  std::ranges::stable_sort(clip.events, {}, &ClipEvent::time);
  return {};
}

}  // namespace posed::character

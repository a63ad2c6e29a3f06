#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <iterator>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "engine/core/text.h"
#include "engine/format/rekey.h"
#include "engine/format/tml.h"
#include "engine/format/tml_schema.h"
#include "engine/format/warnings.h"

namespace posed {
namespace tml {
namespace {

using format::Warnings;

// LDK reads a double, checks its range and then narrows it. That spoils the shortest text of a few
// floats, which are written in full.
std::string SpellFloat(float number) {
  std::string text = fmt::format("{}", number);
  double read = 0;
  std::from_chars(text.data(), text.data() + text.size(), read);
  if (std::abs(read) > FLT_MAX || static_cast<float>(read) != number) {
    text = fmt::format("{}", double{number});
  }
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string SpellUnsigned(uint64_t number) { return fmt::format("\"0x{:016x}\"", number); }

FieldKey FieldOf(const Track& track) {
  for (const TransformProperty& property : kTransformProperties) {
    if (track.channel == property.channel) return {kTransformComponent, std::string(property.name)};
  }
  return track.field;
}

int CodeOf(ValueType type) {
  return std::ranges::find_if(kTypeCodes,
                              [type](TypeCode code) { return Compatible(code.type, type); })
      ->code;
}

class ClipWriter {
 public:
  explicit ClipWriter(Warnings& warnings) : warnings_(warnings) {}

  Result<std::string> Run(const Clip& clip) {
    if (clip.additive) {
      warnings_.Add("", "TML cannot mark a clip additive; its differences are written as values");
    }
    duration_ = static_cast<float>(clip.duration);
    if (duration_ == 0) {
      duration_ = static_cast<float>(1 / (clip.frame_rate >= 1 ? clip.frame_rate : 30));
      warnings_.Add("", "TML needs a duration above 0; it is made {} s", duration_);
    }
    body_ = "  tracks:\n";
    for (const Track& track : clip.tracks) {
      if (Admit(track)) POSED_TRY(WriteTrack(track));
    }
    body_ += "  events:\n";
    for (const ClipEvent& event : clip.events) WriteEvent(event);
    body_.insert(0, fmt::format("animation:\n  version: {}\n  duration: {}\n", kVersion,
                                SpellFloat(duration_)));
    POSED_TRY(CheckSize());
    return std::move(body_);
  }

 private:
  template <typename... Args>
  void Write(fmt::format_string<Args...> pattern, Args&&... args) {
    fmt::format_to(std::back_inserter(body_), pattern, std::forward<Args>(args)...);
  }

  // What is written must be fit to read again.
  Status CheckSize() const {
    POSED_TRY(CheckCount(count_, "nodes and values of TML", kNodesAndValues));
    return CheckCount(body_.size(), "bytes of TML", kFileBytes);
  }

  std::string SpellText(std::string_view text) {
    constexpr std::string_view kEscaped = "\"\\\n\r\t";
    std::string spelled = "\"";
    for (const char c : text) {
      if (const size_t escape = kEscaped.find(c); escape != std::string_view::npos) {
        spelled += {'\\', "\"\\nrt"[escape]};
      } else if (c != '\0') {
        spelled += c;
      } else {
        warnings_.Add(Quoted(text), "TML cannot hold a NUL; it is left out");
      }
    }
    return spelled + '"';
  }

  std::string Spell(const Value& value) {
    if (value.type() == ValueType::kString) return SpellText(value.text());
    if (value.type() == ValueType::kU64) return SpellUnsigned(value.integer());
    if (value.type() == ValueType::kBool) return ToString(value);
    if (FloatCount(value.type()) == 0) return std::to_string(value.integer());
    std::string text;
    for (const float number : value.floats())
      text += (text.empty() ? "" : ", ") + SpellFloat(number);
    return text;
  }

  // Warns, once for each node, of what may keep its hash from finding it.
  void CheckTarget(const Target& target) {
    std::set<std::string>& paths = paths_[target.hash];
    if (target.path.empty() || !paths.insert(target.path).second) return;
    const std::string place = Quoted(target.path);
    if (paths.size() > 1) warnings_.Add(place, "another node has the same hash, so neither binds");
    if (target.name.size() > kEntityNameBytes) {
      warnings_.Add(place, "only the first {} bytes of the name count in TML", kEntityNameBytes);
    }
    if (std::cmp_greater_equal(std::ranges::count(target.path, '/'), kEntityDepth)) {
      warnings_.Add(place, "LDK finds no node more than {} levels down", kEntityDepth);
    }
  }

  // Whether the file can hold the track.
  bool Admit(const Track& track) {
    const std::string place = Describe(track);
    const FieldKey field = FieldOf(track);
    if (track.channel == Channel::kCurves) {
      warnings_.Add(place, "TML has no curves; the track is left out");
    } else if (track.target.hash == PathHash::kNone) {
      warnings_.Add(place,
                    "TML cannot address an unnamed node, or one under it; the track is left out");
    } else if (field.name.size() > kPropertyBytes || field.name.find('\0') != std::string::npos) {
      warnings_.Add(place,
                    "TML's property names have at most {} bytes and no NUL; the track is left out",
                    kPropertyBytes);
    } else if (!written_.emplace(track.target.hash, field).second) {
      warnings_.Add(place, "an earlier track has the same hash and property; this one is left out");
    } else {
      CheckTarget(track.target);
      return true;
    }
    return false;
  }

  Status WriteTrack(const Track& source) {
    const ValueType type = *TypeOf(source);
    Track track = POSED_TRY(format::Rekey(source, InterpolationOf(type), kNodesAndValues / 3));
    if (const size_t added = track.times.size() - source.times.size(); added > 0) {
      warnings_.Add(Describe(source), "TML has no {}; {} keys are added to keep the motion",
                    source.interpolation == Interpolation::kStep    ? "steps"
                    : source.interpolation == Interpolation::kCubic ? "splines"
                                                                    : "slerp",
                    added);
    }
    format::RoundTimes(track);
    count_ += 6 + track.times.size() * (2 + std::max(track.width, 1));
    POSED_TRY(CheckSize());
    const FieldKey field = FieldOf(track);
    Write(
        "    - target: {}\n      component: {}\n      property: {}\n      type: {}\n      keys:\n",
        SpellUnsigned(static_cast<uint64_t>(track.target.hash)), field.component,
        SpellText(field.name), CodeOf(type));
    for (size_t key = 0; key < track.times.size(); ++key) {
      const auto seconds = static_cast<float>(track.times[key]);
      duration_ = std::max(duration_, seconds);  // Rounding may have pushed the key on.
      Write("        - time: {}\n          value: {}\n", SpellFloat(seconds),
            Spell(KeyValue(track, key)));
    }
    return {};
  }

  void WriteEvent(const ClipEvent& event) {
    const auto* text = std::get_if<std::string>(&event.payload);
    const std::string payload =
        text != nullptr ? SpellText(*text) : std::to_string(std::get<int32_t>(event.payload));
    if (event.end) {
      warnings_.Add("event " + (text != nullptr ? Quoted(*text) : payload),
                    "TML has no windows; it becomes a marker at its start, {:g} s", event.time);
    }
    count_ += 3;
    Write("    - time: {}\n      {}: {}\n", SpellFloat(static_cast<float>(event.time)),
          text != nullptr ? "string" : "integer", payload);
  }

  Warnings& warnings_;
  std::string body_;
  float duration_ = 0;
  size_t count_ = 5;  // Nodes and values, from those that every file has.
  std::set<std::tuple<PathHash, FieldKey>> written_;
  std::map<PathHash, std::set<std::string>> paths_;
};

}  // namespace
}  // namespace tml

Result<std::string> WriteTml(const Clip& clip, std::vector<std::string>& warnings) {
  POSED_TRY(Validate(clip));
  format::Warnings gathered;
  std::string text =
      POSED_TRY(Within("clip " + Quoted(clip.name), tml::ClipWriter(gathered).Run(clip)));
  gathered.AppendTo(warnings);
  return text;
}

}  // namespace posed

#include <algorithm>
#include <array>
#include <cerrno>
#include <cfloat>
#include <cmath>
#include <cstdlib>
#include <map>
#include <tuple>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/encoding.h"
#include "engine/format/labels.h"
#include "engine/format/tml.h"
#include "engine/format/tml_schema.h"
#include "engine/format/tml_syntax.h"
#include "engine/format/warnings.h"

namespace posed {
namespace tml {
namespace {

using format::Warnings;

Status At(const Statement& statement, Status status) {
  return status ? status : Within(std::to_string(statement.line), std::move(status));
}

const Statement* Find(const Statement& node, std::string_view name) {
  const auto found = std::ranges::find(node.members, name, &Statement::name);
  return found == node.members.end() ? nullptr : &*found;
}

// `what` is the kind of node, for the message.
Result<const Statement*> Need(const Statement& node, std::string_view what, std::string_view name) {
  if (const Statement* entry = Find(node, name)) return entry;
  return Refuse(node.line, "the {} has no {}", what, Quoted(name));
}

Failure Mismatch(const Statement& entry, std::string_view wanted) {
  constexpr std::string_view kKinds[] = {"a boolean", "an integer", "a float", "a string"};
  const size_t count = entry.values.size();
  return Refuse(entry.line, "{} must be {}, not {}", Quoted(entry.name), wanted,
                count == 0   ? "empty"
                : count == 1 ? std::string(kKinds[entry.values[0].index()])
                             : fmt::format("{} values", count));
}

template <typename T>
Result<T> Single(const Statement& entry, std::string_view wanted) {
  const T* value = entry.values.size() == 1 ? std::get_if<T>(entry.values.data()) : nullptr;
  if (value == nullptr) return Mismatch(entry, wanted);
  return *value;
}

Result<int64_t> Integer(const Statement& entry, int64_t low = INT64_MIN, int64_t high = INT64_MAX) {
  const int64_t number = POSED_TRY(Single<int64_t>(entry, "an integer"));
  if (number >= low && number <= high) return number;
  return Refuse(entry.line, "{} is {}, and must be {} to {}", Quoted(entry.name), number, low,
                high);
}

Result<std::string> Text(const Statement& entry, size_t limit) {
  std::string text = POSED_TRY(Single<std::string>(entry, "a string in double quotes"));
  POSED_TRY(At(entry, CheckCount(text.size(), "bytes of text", limit)));
  return text;
}

Result<std::array<float, 4>> Floats(const Statement& entry, size_t count) {
  const auto mismatch = [&] {
    return Mismatch(entry, count == 1 ? "a number" : fmt::format("{} numbers", count));
  };
  if (entry.values.size() != count) return mismatch();
  std::array<float, 4> floats{};
  for (size_t i = 0; i < count; ++i) {
    if (const auto* whole = std::get_if<int64_t>(&entry.values[i])) {
      floats[i] = static_cast<float>(*whole);
    } else if (const auto* number = std::get_if<double>(&entry.values[i])) {
      if (std::abs(*number) > FLT_MAX) {
        return Refuse(entry.line, "{} is too large for a 32-bit float", *number);
      }
      floats[i] = static_cast<float>(*number);
    } else {
      return mismatch();
    }
  }
  return floats;
}

// A number in a string, as C reads it. A target may also wrap or overflow.
Result<uint64_t> Unsigned(const Statement& entry, bool is_target) {
  const std::string text = POSED_TRY(Text(entry, kNumberTextBytes));
  char* end = nullptr;
  errno = 0;
  const uint64_t number = std::strtoull(text.c_str(), &end, 0);
  const bool in_range = errno == 0 && !text.starts_with('-');
  if (end == text.c_str() || *end != '\0' || !(in_range || is_target)) {
    return Refuse(entry.line, "{} is not an unsigned 64-bit number, such as \"0xcbf29ce484222325\"",
                  Quoted(text));
  }
  if (is_target && number == 0) return Refuse(entry.line, "a target of 0 names no node");
  return number;
}

Result<Value> ReadValue(const Statement& entry, ValueType type) {
  switch (type) {
    case ValueType::kBool:
      return Value::Integer(type, POSED_TRY(Single<bool>(entry, "true or false")) ? 1 : 0);
    case ValueType::kI32:
      return Value::Integer(type, POSED_TRY(Integer(entry, INT32_MIN, INT32_MAX)));
    case ValueType::kU32:
      return Value::Integer(type, POSED_TRY(Integer(entry, 0, UINT32_MAX)));
    case ValueType::kEnum:
      return Value::Integer(type, POSED_TRY(Integer(entry)));
    case ValueType::kU64:
      return Value::Integer(type, static_cast<int64_t>(POSED_TRY(Unsigned(entry, false))));
    case ValueType::kString:
      return Value::Text(POSED_TRY(Text(entry, Value::kMaxTextBytes)));
    default:
      return Value::Floats(type, POSED_TRY(Floats(entry, FloatCount(type))));
  }
}

Result<ValueType> ReadType(const Statement& entry) {
  const int64_t code = POSED_TRY(Integer(entry));
  const auto* const found = std::ranges::find(kTypeCodes, code, &TypeCode::code);
  if (found != std::end(kTypeCodes)) return found->type;
  return Refuse(entry.line, "the type {} cannot be animated: use 0 to 7, 9, 17 or 21", code);
}

class TmlClipReader {
 public:
  TmlClipReader(std::string name, Warnings& warnings)
      : clip_{.name = std::move(name)}, warnings_(warnings) {}

  Result<Clip> Run(const Statement& top) {
    const Statement* animation = Find(top, "animation");
    if (animation == nullptr || !animation->is_node()) {
      return Refuse(1, "there is no 'animation:' node, so it is not a TML clip");
    }
    for (const Statement& other : top.members) {
      if (&other == animation) continue;
      return Refuse(other.line, "only 'animation:' may stand at the top level: indent the line");
    }
    POSED_TRY(ReadHeader(*animation));
    for (const Statement* node : POSED_TRY(List(*animation, "tracks", limits::kTracks))) {
      POSED_TRY(ReadTrack(*node));
    }
    for (const Statement* node : POSED_TRY(List(*animation, "events", limits::kEvents))) {
      POSED_TRY(ReadEvent(*node));
    }
    std::ranges::stable_sort(clip_.events, {}, &ClipEvent::time);
    clip_.frame_rate = GuessFrameRate(clip_.tracks);
    return std::move(clip_);
  }

 private:
  void Ignore(const Statement& statement, std::string_view hint) {
    warnings_.Add(fmt::format("line {}", statement.line), "{} is ignored{}", Quoted(statement.name),
                  hint);
  }

  Status CheckMembers(const Statement& node, std::initializer_list<std::string_view> known) {
    for (const Statement& member : node.members) {
      if (member.name.empty()) {
        return Refuse(member.line, "the list item is not under 'tracks:', 'keys:' or 'events:'");
      }
      if (std::ranges::count(known, member.name) == 0)
        Ignore(member, Suggestion(member.name, known));
    }
    return {};
  }

  Result<std::vector<const Statement*>> List(const Statement& node, std::string_view name,
                                             size_t limit) {
    std::vector<const Statement*> items;
    const Statement* list = Find(node, name);
    if (list == nullptr) return items;
    if (!list->is_node()) Ignore(*list, ", as it has a value in place of list items");
    for (const Statement& member : list->members) {
      if (member.is_node()) {
        items.push_back(&member);
      } else {
        Ignore(member, ", as it is in no list item; is a dash missing?");
      }
    }
    POSED_TRY(At(*list, CheckCount(items.size(), name, limit)));
    return items;
  }

  Status ReadHeader(const Statement& animation) {
    const Statement& version = *POSED_TRY(Need(animation, "animation", "version"));
    if (const int64_t number = POSED_TRY(Integer(version)); number != kVersion) {
      return Refuse(version.line, "TML version {} is not read, only version {}{}", number, kVersion,
                    number == 1 ? ": give each track a component, a property and a type in place "
                                  "of its channel"
                                : "");
    }
    const Statement& duration = *POSED_TRY(Need(animation, "animation", "duration"));
    const float seconds = POSED_TRY(Floats(duration, 1))[0];
    if (seconds <= 0) return Refuse(duration.line, "the duration, {} s, must be above 0", seconds);
    if (seconds > limits::kClipSeconds) {
      return OverLimit("{}: the duration of {} s is past the limit of {} s", duration.line, seconds,
                       limits::kClipSeconds);
    }
    clip_.duration = seconds;
    return CheckMembers(animation, {"version", "duration", "tracks", "events"});
  }

  Result<float> ReadTime(const Statement& node, std::string_view what) const {
    const Statement& entry = *POSED_TRY(Need(node, what, "time"));
    const float seconds = POSED_TRY(Floats(entry, 1))[0];
    if (seconds >= 0 && seconds <= clip_.duration) return seconds;
    return Refuse(entry.line, "the {} at {} s lies outside the clip, which lasts {} s", what,
                  seconds, static_cast<float>(clip_.duration));
  }

  Status ReadKey(const Statement& node, Track& track) {
    const float seconds = POSED_TRY(ReadTime(node, "key"));
    if (!track.times.empty() && seconds <= track.times.back()) {
      return Refuse(node.line, "the key at {} s does not come after the one before, at {} s",
                    seconds, static_cast<float>(track.times.back()));
    }
    const Statement& value = *POSED_TRY(Need(node, "key", "value"));
    AppendKey(track, seconds, POSED_TRY(ReadValue(value, *TypeOf(track))));
    return CheckMembers(node, {"time", "value"});
  }

  Status ReadTrack(const Statement& node) {
    const Statement& target = *POSED_TRY(Need(node, "track", "target"));
    const Statement& component = *POSED_TRY(Need(node, "track", "component"));
    const Statement& property = *POSED_TRY(Need(node, "track", "property"));
    const Statement& code = *POSED_TRY(Need(node, "track", "type"));
    const PathHash hash{POSED_TRY(Unsigned(target, true))};
    const auto id = static_cast<ComponentId>(POSED_TRY(Integer(component, 1, UINT32_MAX)));
    const FieldKey field{id, POSED_TRY(Text(property, limits::kLabelBytes))};
    if (field.name.empty()) return Refuse(property.line, "the property is empty");
    const ValueType type = POSED_TRY(ReadType(code));

    Track track = MakeFieldTrack({.hash = hash}, field, type);
    for (const TransformProperty& known : kTransformProperties) {
      if (id == kTransformComponent && field.name == known.name && type == known.type) {
        track = MakeTrack({.hash = hash}, known.channel);
      }
    }
    track.interpolation = InterpolationOf(type);
    if (const auto [first, fresh] = track_lines_.try_emplace({hash, field}, node.line); !fresh) {
      return Refuse(node.line, "the track at line {} already animates the {}", first->second,
                    Describe(track));
    }
    for (const Statement* key : POSED_TRY(List(node, "keys", kNodesAndValues))) {
      POSED_TRY(ReadKey(*key, track));
    }
    POSED_TRY(At(node, Validate(track)));
    clip_.tracks.push_back(std::move(track));
    return CheckMembers(node, {"target", "component", "property", "type", "keys"});
  }

  Status ReadEvent(const Statement& node) {
    ClipEvent event{.time = POSED_TRY(ReadTime(node, "event"))};
    const Statement* integer = Find(node, "integer");
    const Statement* text = Find(node, "string");
    if ((integer == nullptr) == (text == nullptr)) {
      return Refuse(node.line, "an event needs exactly one of 'integer' and 'string'");
    }
    if (integer != nullptr) {
      event.payload = static_cast<int32_t>(POSED_TRY(Integer(*integer, INT32_MIN, INT32_MAX)));
    } else {
      event.payload = POSED_TRY(Text(*text, limits::kPayloadBytes));
    }
    clip_.events.push_back(std::move(event));
    return CheckMembers(node, {"time", "integer", "string"});
  }

  Clip clip_;
  Warnings& warnings_;
  std::map<std::tuple<PathHash, FieldKey>, int> track_lines_;
};

Result<Clip> ReadClip(std::string name, std::string_view bytes, Warnings& warnings) {
  std::string text = format::DecodeText(bytes);
  const size_t nul = std::min(text.find('\0'), text.size());
  const bool cut = text.find_first_not_of('\0', nul) != std::string::npos;
  text.resize(nul);
  const Result<Statement> top = Parse(text);
  Result<Clip> clip =
      top ? TmlClipReader(std::move(name), warnings).Run(*top) : Failure(top.error());
  if (!cut) return clip;
  const auto line = 1 + std::ranges::count(text, '\n');
  warnings.Add(fmt::format("line {}", line), "a NUL byte ends the file; what follows is ignored");
  if (!clip) clip.error().message += fmt::format(" (a NUL byte on line {} ends the file)", line);
  return clip;
}

}  // namespace
}  // namespace tml

Result<Clip> ReadTml(std::string_view file_name, std::string_view text,
                     std::vector<std::string>& warnings) {
  const std::string file = Printable(file_name);
  POSED_TRY(Within(file, CheckCount(text.size(), "bytes of TML", tml::kFileBytes)));
  format::Warnings gathered;
  Result<Clip> clip = tml::ReadClip(format::StemLabel(file_name), text, gathered);
  if (!clip) clip.error().message.insert(0, file + ":");
  if (clip) gathered.AppendTo(warnings);
  return clip;
}

}  // namespace posed

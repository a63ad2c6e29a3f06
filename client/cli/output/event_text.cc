#include "client/cli/output/event_text.h"

#include <algorithm>
#include <cctype>

#include "client/cli/output/units.h"
#include "engine/core/text.h"
#include "engine/core/trig.h"
#include "proto/convert/values.h"

namespace posed::cli {

std::string ShortName(const google::protobuf::EnumValueDescriptor& value) {
  // Every enum starts with PREFIX_UNSPECIFIED.
  const size_t prefix = value.type()->value(0)->name().rfind('_') + 1;
  std::string name = value.name().substr(std::min(prefix, value.name().size()));
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  return name;
}

std::string ToText(const v1::Payload& payload) {
  if (payload.has_text()) return Quoted(payload.text());
  return payload.has_integer() ? std::to_string(payload.integer()) : "nothing";
}

std::string ToText(const v1::Value& value) {
  const Result<Value> read = convert::Read(value);
  return read ? ToString(*read) : "{" + Printable(value.ShortDebugString()) + "}";
}

std::string ToText(const v1::Vec3& vector) {
  return fmt::format("({}, {}, {})", Short(vector.x()), Short(vector.y()), Short(vector.z()));
}

std::string ToText(const v1::Motion& motion) {
  return fmt::format("{}, yaw {}", ToText(motion.translation()), Short(Degrees(motion.yaw())));
}

std::string ToText(const v1::Event& event) {
  const auto* kind = v1::EventKind_descriptor()->FindValueByNumber(event.kind());
  std::string text = kind ? ShortName(*kind) : fmt::format("kind {}", int{event.kind()});
  const std::string layer = event.layer().empty() ? "" : " in layer " + Quoted(event.layer());
  if (!event.machine().empty()) {
    return fmt::format("{} {} of {}{}", text, Quoted(event.state()), Quoted(event.machine()),
                       layer);
  }
  if (event.skipped() > 0) text += " " + Counted(event.skipped(), "event") + " of";
  if (event.payload().kind_case() != v1::Payload::KIND_NOT_SET) {
    text += " " + ToText(event.payload()) + " of";
  }
  return fmt::format("{} {}{} at {} s, weight {}{}", text, Quoted(event.clip()), layer,
                     Short(event.time()), Short(event.weight()),
                     event.interrupted() ? ", interrupted" : "");
}

std::string TickLine(uint64_t tick, uint64_t actor, std::string_view what) {
  return fmt::format("tick {}  actor {}  {}", tick, actor, what);
}

std::string TickLine(const v1::Event& event) {
  return TickLine(event.tick(), event.actor(), ToText(event));
}

}  // namespace posed::cli

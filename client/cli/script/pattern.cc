#include "client/cli/script/pattern.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "client/cli/output/event_text.h"
#include "client/cli/output/units.h"
#include "engine/core/text.h"
#include "engine/core/trig.h"
#include "proto/convert/types.h"
#include "proto/convert/values.h"

namespace posed::cli {
namespace {

using google::protobuf::Reflection;

// Never for a NaN.
bool Near(double a, double b, double tolerance) { return std::abs(a - b) <= tolerance; }

bool SameRotation(DQuat a, DQuat b, const Tolerance& tolerance) {
  const DQuat gap = DQuat(a.w, -a.x, -a.y, -a.z) * b;
  const double sine = glm::length(DVec3(gap.x, gap.y, gap.z));
  if (!(sine + std::abs(gap.w) > 0)) return false;
  return Degrees(2 * Atan2(sine, std::abs(gap.w))) <= tolerance.degrees;
}

std::string RotationText(Quat q) {
  constexpr float kLevel = 1e-5F;
  if (std::abs(q.x) < kLevel && std::abs(q.z) < kLevel && glm::length(q) > kLevel) {
    return "yaw " + Short(std::remainder(Degrees(2 * Atan2(q.y, q.w)), 360));
  }
  return fmt::format("({}, {}, {}, {})", Short(q.x), Short(q.y), Short(q.z), Short(q.w));
}

std::vector<double> NumbersOf(const Value& value) {
  if (FloatCount(value.type()) == 0) return {static_cast<double>(value.integer())};
  return {value.floats().begin(), value.floats().end()};
}

// Types need not be the same, since a script's 1 may stand for any kind of number.
bool SameValue(const Value& wanted, const Value& found, const Tolerance& tolerance) {
  if (wanted.type() == ValueType::kString || found.type() == ValueType::kString)
    return wanted == found;
  if (FloatCount(wanted.type()) + FloatCount(found.type()) == 0) {
    return wanted.integer() == found.integer();
  }
  const std::vector<double> a = NumbersOf(wanted);
  const std::vector<double> b = NumbersOf(found);
  if (found.type() == ValueType::kQuat && a.size() == b.size()) {
    return SameRotation({a[3], a[0], a[1], a[2]}, {b[3], b[0], b[1], b[2]}, tolerance);
  }
  return std::ranges::equal(a, b, [&](double x, double y) { return Near(x, y, tolerance.number); });
}

// One value of a field. `index` is ignored unless the field is repeated.
struct Slot {
  const Message& message;
  const FieldDescriptor& field;
  int index;

  auto Get(auto single, auto repeated) const {
    const Reflection& in = *message.GetReflection();
    return field.is_repeated() ? (in.*repeated)(message, &field, index)
                               : (in.*single)(message, &field);
  }

  const Message& Inner() const {
    const Reflection& in = *message.GetReflection();
    return field.is_repeated() ? in.GetRepeatedMessage(message, &field, index)
                               : in.GetMessage(message, &field);
  }

  double Number() const {
    if (field.cpp_type() == FieldDescriptor::CPPTYPE_FLOAT) {
      return Get(&Reflection::GetFloat, &Reflection::GetRepeatedFloat);
    }
    const double number = Get(&Reflection::GetDouble, &Reflection::GetRepeatedDouble);
    return IsAngle(field) ? Degrees(number) : number;
  }

  // For the types that must be equal exactly.
  std::string Text() const {
    switch (field.cpp_type()) {
      case FieldDescriptor::CPPTYPE_INT32:
        return std::to_string(Get(&Reflection::GetInt32, &Reflection::GetRepeatedInt32));
      case FieldDescriptor::CPPTYPE_INT64:
        return std::to_string(Get(&Reflection::GetInt64, &Reflection::GetRepeatedInt64));
      case FieldDescriptor::CPPTYPE_UINT32:
        return std::to_string(Get(&Reflection::GetUInt32, &Reflection::GetRepeatedUInt32));
      case FieldDescriptor::CPPTYPE_UINT64:
        return std::to_string(Get(&Reflection::GetUInt64, &Reflection::GetRepeatedUInt64));
      case FieldDescriptor::CPPTYPE_BOOL:
        return Get(&Reflection::GetBool, &Reflection::GetRepeatedBool) ? "true" : "false";
      case FieldDescriptor::CPPTYPE_ENUM:
        return ShortName(*Get(&Reflection::GetEnum, &Reflection::GetRepeatedEnum));
      default:
        return Get(&Reflection::GetString, &Reflection::GetRepeatedString);
    }
  }
};

class Comparison {
 public:
  Comparison(const Mentions& mentions, const Tolerance& tolerance)
      : mentions_(mentions), tolerance_(tolerance) {}

  std::vector<Reading> Run(const Message& wanted, const Message& found) && {
    Messages("", wanted, found);
    return std::move(readings_);
  }

 private:
  bool Mentioned(const Message& message, int index) const {
    return mentions_.contains({&message, message.GetDescriptor()->field(index)});
  }

  // For the messages that read as one value. Says whether this is one.
  bool Whole(const std::string& path, const Message& wanted, const Message& found) {
    if (const auto* value = dynamic_cast<const v1::Value*>(&wanted)) {
      readings_.push_back(
          CompareValues(path, *value, static_cast<const v1::Value&>(found), tolerance_));
    } else if (const auto* payload = dynamic_cast<const v1::Payload*>(&wanted)) {
      readings_.push_back({path, ToText(*payload), ToText(static_cast<const v1::Payload&>(found)),
                           wanted.SerializeAsString() == found.SerializeAsString()});
    } else if (const auto* rotation = dynamic_cast<const v1::Quat*>(&wanted)) {
      const Quat a = convert::Read(*rotation);
      const Quat b = convert::Read(static_cast<const v1::Quat&>(found));
      readings_.push_back(
          {path, RotationText(a), RotationText(b), SameRotation(DQuat(a), DQuat(b), tolerance_)});
    } else if (const auto* a = dynamic_cast<const v1::Vec3*>(&wanted);
               a && Mentioned(*a, 0) && Mentioned(*a, 1) && Mentioned(*a, 2)) {
      const auto& b = static_cast<const v1::Vec3&>(found);
      const double distance = glm::distance(convert::Read(*a), convert::Read(b));
      readings_.push_back({path, ToText(*a), ToText(b), distance <= tolerance_.number});
    } else {
      return false;
    }
    return true;
  }

  void Messages(const std::string& path, const Message& wanted, const Message& found) {
    if (Whole(path, wanted, found)) return;
    for (int i = 0; i < wanted.GetDescriptor()->field_count(); ++i) {
      if (!Mentioned(wanted, i)) continue;
      const FieldDescriptor& field = *wanted.GetDescriptor()->field(i);
      Fields(path.empty() ? field.name() : path + "." + field.name(), wanted, found, field);
    }
  }

  void Fields(const std::string& path, const Message& wanted, const Message& found,
              const FieldDescriptor& field) {
    const Reflection& in = *wanted.GetReflection();
    if (field.containing_oneof() && !in.HasField(found, &field)) {
      readings_.push_back({path, "a value", "none", false});
    } else if (!field.is_repeated()) {
      Slots(path, {wanted, field, 0}, {found, field, 0});
    } else {
      const int size = in.FieldSize(wanted, &field);
      const int found_size = in.FieldSize(found, &field);
      readings_.push_back(
          {path, Counted(size, "item"), Counted(found_size, "item"), size == found_size});
      for (int i = 0; i < size && size == found_size; ++i) {
        Slots(fmt::format("{}[{}]", path, i), {wanted, field, i}, {found, field, i});
      }
    }
  }

  void Slots(const std::string& path, const Slot& wanted, const Slot& found) {
    switch (wanted.field.cpp_type()) {
      case FieldDescriptor::CPPTYPE_MESSAGE:
        return Messages(path, wanted.Inner(), found.Inner());
      case FieldDescriptor::CPPTYPE_FLOAT:
      case FieldDescriptor::CPPTYPE_DOUBLE:
        return readings_.push_back(
            CompareNumbers(path, wanted.Number(), found.Number(),
                           IsAngle(wanted.field) ? tolerance_.degrees : tolerance_.number));
      case FieldDescriptor::CPPTYPE_STRING:
        return readings_.push_back(
            {path, Quoted(wanted.Text()), Quoted(found.Text()), wanted.Text() == found.Text()});
      default:
        return readings_.push_back(
            {path, wanted.Text(), found.Text(), wanted.Text() == found.Text()});
    }
  }

  const Mentions& mentions_;
  const Tolerance& tolerance_;
  std::vector<Reading> readings_;
};

}  // namespace

std::vector<Reading> Pattern::Compare(const Message& found, const Tolerance& tolerance) const {
  return Comparison(mentions_, tolerance).Run(*wanted_, found);
}

bool Pattern::Matches(const Message& found, const Tolerance& tolerance) const {
  return std::ranges::all_of(Compare(found, tolerance), &Reading::agrees);
}

std::string Pattern::ToText() const {
  std::string text;
  for (const Reading& reading : Compare(*wanted_, {})) {
    text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", reading.what, reading.wanted);
  }
  return "{" + text + "}";
}

Reading CompareNumbers(std::string what, double wanted, double found, double tolerance) {
  const bool agrees = Near(wanted, found, tolerance);
  if (agrees || Short(wanted) != Short(found))
    return {std::move(what), Short(wanted), Short(found), agrees};
  return {std::move(what), fmt::to_string(wanted), fmt::to_string(found), false};
}

Reading CompareValues(std::string what, const v1::Value& wanted, const v1::Value& found,
                      const Tolerance& tolerance) {
  const Result<Value> a = convert::Read(wanted);
  const Result<Value> b = convert::Read(found);
  return {std::move(what), ToText(wanted), ToText(found), a && b && SameValue(*a, *b, tolerance)};
}

}  // namespace posed::cli

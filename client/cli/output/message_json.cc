#include "client/cli/output/message_json.h"

#include <fmt/format.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

namespace posed::cli {
namespace {

using google::protobuf::Message;
using google::protobuf::Reflection;
using Field = google::protobuf::FieldDescriptor;

// `index` is ignored unless the field is repeated.
Json ValueOf(const Message& message, const Field* field, int index) {
  const Reflection& in = *message.GetReflection();
  const auto get = [&](auto single, auto repeated) {
    return field->is_repeated() ? (in.*repeated)(message, field, index)
                                : (in.*single)(message, field);
  };
  switch (field->cpp_type()) {
    case Field::CPPTYPE_INT32:
      return get(&Reflection::GetInt32, &Reflection::GetRepeatedInt32);
    case Field::CPPTYPE_INT64:
      return get(&Reflection::GetInt64, &Reflection::GetRepeatedInt64);
    case Field::CPPTYPE_UINT32:
      return get(&Reflection::GetUInt32, &Reflection::GetRepeatedUInt32);
    case Field::CPPTYPE_UINT64: {
      const uint64_t number = get(&Reflection::GetUInt64, &Reflection::GetRepeatedUInt64);
      if (field->type() == Field::TYPE_FIXED64) return fmt::format("0x{:016x}", number);
      return number;
    }
    case Field::CPPTYPE_FLOAT:
      return get(&Reflection::GetFloat, &Reflection::GetRepeatedFloat);
    case Field::CPPTYPE_DOUBLE:
      return get(&Reflection::GetDouble, &Reflection::GetRepeatedDouble);
    case Field::CPPTYPE_BOOL:
      return get(&Reflection::GetBool, &Reflection::GetRepeatedBool);
    case Field::CPPTYPE_STRING:
      return get(&Reflection::GetString, &Reflection::GetRepeatedString);
    case Field::CPPTYPE_ENUM:
      return get(&Reflection::GetEnum, &Reflection::GetRepeatedEnum)->name();
    case Field::CPPTYPE_MESSAGE:
      break;
  }
  return ToJson(field->is_repeated() ? in.GetRepeatedMessage(message, field, index)
                                     : in.GetMessage(message, field));
}

}  // namespace

Json ToJson(const Message& message) {
  const Reflection& in = *message.GetReflection();
  Json object = Json::Object();
  for (int number = 0; number < message.GetDescriptor()->field_count(); ++number) {
    const Field* field = message.GetDescriptor()->field(number);
    if (field->name() == "next_page_token") continue;  // Lists are always whole.
    if (field->is_repeated()) {
      Json array = Json::Array();
      const int size = in.FieldSize(message, field);
      for (int index = 0; index < size; ++index) array.Append(ValueOf(message, field, index));
      object.Set(field->name(), array);
    } else if (!field->has_presence() || in.HasField(message, field)) {
      object.Set(field->name(), ValueOf(message, field, 0));
    }
  }
  return object;
}

}  // namespace posed::cli

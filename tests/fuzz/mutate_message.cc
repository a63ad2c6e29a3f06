#include "tests/fuzz/mutate_message.h"

#include <cmath>

#include "tests/fuzz/input.h"

namespace posed::fuzz {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr double kOddReals[] = {0,    -0.0,  1,    -1,  0.05, 1e-6,  1e-20,    1e-40,
                                1000, -1000, 3600, 1e6, 1e9,  -1e9,  1e12,     -1e12,
                                1e18, 3e38,  0.5,  2,   NAN,  1e300, INFINITY, 1e-300};
constexpr int64_t kOddIntegers[] = {0, 1, 1, 1, 2, 2, 3, 4, 5, 1000, INT32_MAX, INT64_MAX, -1};

// It is mostly one that is set already, or a message would never be entered.
const FieldDescriptor* AnyField(const Message& message, std::mt19937& random) {
  std::vector<const FieldDescriptor*> present;
  message.GetReflection()->ListFields(message, &present);
  if (!present.empty() && random() % 3 != 0) return AnyOf(present, random);
  const int count = message.GetDescriptor()->field_count();
  return count == 0 ? nullptr : message.GetDescriptor()->field(static_cast<int>(random() % count));
}

Message& AnyChild(Message& message, const FieldDescriptor* field, std::mt19937& random) {
  const auto& fields = *message.GetReflection();
  if (!field->is_repeated()) return *fields.MutableMessage(&message, field);
  const int size = fields.FieldSize(message, field);
  if (size == 0) return *fields.AddMessage(&message, field);
  Message& child =
      *fields.MutableRepeatedMessage(&message, field, static_cast<int>(random() % size));
  if (random() % 4 != 0) return child;
  Message& copy = *fields.AddMessage(&message, field);
  copy.CopyFrom(child);
  return copy;
}

}  // namespace

void MutateMessage(Message& message, std::span<const std::string_view> words,
                   std::mt19937& random) {
  using google::protobuf::Reflection;
  const FieldDescriptor* field = AnyField(message, random);
  if (field == nullptr) return;
  const Reflection& fields = *message.GetReflection();
  if (random() % 32 == 0) return fields.ClearField(&message, field);

  const double real = random() % 4 == 0 ? std::uniform_real_distribution(-2.0, 8.0)(random)
                                        : AnyOf(kOddReals, random);
  const int64_t integer = AnyOf(kOddIntegers, random);
  const auto put = [&](auto set, auto add, auto value) {
    (fields.*(field->is_repeated() ? add : set))(&message, field, value);
  };
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return MutateMessage(AnyChild(message, field, random), words, random);
    case FieldDescriptor::CPPTYPE_STRING:
      return put(&Reflection::SetString, &Reflection::AddString, std::string(AnyOf(words, random)));
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return put(&Reflection::SetDouble, &Reflection::AddDouble, real);
    case FieldDescriptor::CPPTYPE_FLOAT:
      return put(&Reflection::SetFloat, &Reflection::AddFloat, static_cast<float>(real));
    case FieldDescriptor::CPPTYPE_BOOL:
      return put(&Reflection::SetBool, &Reflection::AddBool, random() % 2 == 0);
    case FieldDescriptor::CPPTYPE_ENUM:
      return put(&Reflection::SetEnumValue, &Reflection::AddEnumValue, static_cast<int>(integer));
    case FieldDescriptor::CPPTYPE_INT32:
      return put(&Reflection::SetInt32, &Reflection::AddInt32, static_cast<int32_t>(integer));
    case FieldDescriptor::CPPTYPE_UINT32:
      return put(&Reflection::SetUInt32, &Reflection::AddUInt32, static_cast<uint32_t>(integer));
    case FieldDescriptor::CPPTYPE_INT64:
      return put(&Reflection::SetInt64, &Reflection::AddInt64, integer);
    case FieldDescriptor::CPPTYPE_UINT64:
      return put(&Reflection::SetUInt64, &Reflection::AddUInt64, static_cast<uint64_t>(integer));
  }
}

}  // namespace posed::fuzz

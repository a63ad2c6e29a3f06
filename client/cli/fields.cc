#include "client/cli/fields.h"

#include <cfloat>
#include <charconv>
#include <vector>

#include "client/cli/readers.h"
#include "engine/core/text.h"
#include "proto/convert/values.h"

namespace posed::cli {
namespace {

template <typename Integer>
Result<Value> ParseInteger(ValueType type, std::string_view word) {
  const bool hexadecimal = word.starts_with("0x");
  const std::string_view digits = word.substr(hexadecimal ? 2 : word.starts_with('+') ? 1 : 0);
  const char* end = digits.data() + digits.size();
  Integer number = 0;
  const auto [stop, error] = std::from_chars(digits.begin(), end, number, hexadecimal ? 16 : 10);
  if (error == std::errc() && stop == end)
    return Value::Integer(type, static_cast<int64_t>(number));
  return Invalid("{} is not a whole number from {} to {}", Quoted(word),
                 std::numeric_limits<Integer>::min(), std::numeric_limits<Integer>::max());
}

Result<Value> Parse(ValueType type, std::span<const std::string_view> words) {
  constexpr std::string_view kBools[] = {"false", "true"};
  switch (type) {
    case ValueType::kBool:
      return Value::Integer(type, static_cast<int64_t>(POSED_TRY(ReadChoice(words[0], kBools))));
    case ValueType::kI32:
      return ParseInteger<int32_t>(type, words[0]);
    case ValueType::kU32:
    case ValueType::kColor:
      return ParseInteger<uint32_t>(type, words[0]);
    case ValueType::kU64:
      return ParseInteger<uint64_t>(type, words[0]);
    case ValueType::kEnum:
      return ParseInteger<int64_t>(type, words[0]);
    case ValueType::kString:
      return Value::Text(std::string(words[0]));
    default:
      break;
  }
  std::vector<float> numbers;
  for (const std::string_view word : words) {
    numbers.push_back(static_cast<float>(POSED_TRY(ReadNumber(word, -FLT_MAX, FLT_MAX))));
  }
  return Value::Floats(type, numbers);
}

}  // namespace

std::string FieldLabel(const Skeleton& skeleton, size_t index) {
  if (index >= skeleton.fields().size()) return fmt::format("field {}", index);
  const Field& field = skeleton.fields()[index];
  std::string label = field.component + "." + field.name;
  if (field.node == kActorNode) return label;
  const std::string& name = skeleton.joints()[field.node].name;
  return (skeleton.FindUniqueName(name) ? name : skeleton.path(field.node)) + ":" + label;
}

Result<int> FindField(const Skeleton& skeleton, std::string_view label) {
  // Any of the three names may hold ':' or '.', so the label is matched from its end.
  std::vector<std::string> labels;
  for (const Field& field : skeleton.fields()) {
    const size_t index = labels.size();
    const std::string tail = ":" + field.component + "." + field.name;
    if (labels.emplace_back(FieldLabel(skeleton, index)) == label ||
        (label.ends_with(tail) &&
         label.substr(0, label.size() - tail.size()) == skeleton.node_path(field.node))) {
      return static_cast<int>(index);
    }
  }
  const std::vector<std::string_view> known(labels.begin(), labels.end());
  return NotFound("there is no field {}{}", Quoted(label),
                  known.empty() ? "; the asset declares none" : Suggestion(label, known));
}

Result<v1::Value> ParseValue(ValueType type, std::span<const std::string_view> words) {
  const size_t wanted = std::max(FloatCount(type), 1);
  if (words.size() != wanted) {
    return Invalid("a value of type {} has {} {}, not {}", Name(type), wanted,
                   wanted == 1 ? "part" : "numbers", words.size());
  }
  const Value value = POSED_TRY(Parse(type, words));
  POSED_TRY(Validate(value));
  v1::Value message;
  convert::Write(value, message);
  return message;
}

}  // namespace posed::cli

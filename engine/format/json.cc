#include "engine/format/json.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include <nlohmann/json.hpp>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/encoding.h"

namespace posed::format {
namespace {

using Value = nlohmann::json;

// Builds a document as the library would, but stops at the limits and throws nothing.
class Builder final : public nlohmann::json_sax<Value> {
 public:
  Builder(std::string_view text, Value& root) : text_(text), root_(root) {}

  const Status& status() const { return status_; }

  bool null() override { return Add(nullptr) != nullptr; }
  bool boolean(bool value) override { return Add(value) != nullptr; }
  bool number_integer(number_integer_t value) override { return Add(value) != nullptr; }
  bool number_unsigned(number_unsigned_t value) override { return Add(value) != nullptr; }
  bool number_float(double value, const std::string& /*text*/) override {
    return Add(value) != nullptr;
  }
  bool string(std::string& value) override { return Add(std::move(value)) != nullptr; }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(size_t /*size*/) override { return Open(Value::object()); }
  bool start_array(size_t /*size*/) override { return Open(Value::array()); }
  bool end_object() override { return Close(); }
  bool end_array() override { return Close(); }
  bool key(std::string& name) override {
    key_ = std::move(name);
    return true;
  }

  // `read` counts the bytes up to and with the one at fault.
  bool parse_error(size_t read, const std::string& /*token*/,
                   const Value::exception& error) override {
    const std::string_view before = text_.substr(0, std::max<size_t>(read, 1) - 1);
    const std::string_view rest = text_.substr(before.size());
    const bool bare_returns = before.find('\n') == std::string_view::npos;
    status_ = Invalid("line {}, column {}: {}",
                      1 + std::ranges::count(before, bare_returns ? '\r' : '\n'),
                      before.size() - before.find_last_of("\r\n"), Diagnose(before, rest, error));
    return false;
  }

 private:
  static std::string Diagnose(std::string_view before, std::string_view rest,
                              const Value::exception& error) {
    if (rest.empty()) return "the JSON ends early: the file is truncated";
    if (rest.starts_with("NaN") || rest.starts_with("Inf")) {
      return "the JSON holds NaN or infinity where a number should be";
    }
    if ((rest[0] == '}' || rest[0] == ']') && Trim(before).ends_with(',')) {
      return fmt::format("JSON allows no comma before '{}'", rest[0]);
    }
    // The library wraps the cause in its own position and the whole of the last token.
    std::string_view cause = error.what();
    cause = cause.substr(0, cause.find("; last read"));
    const size_t dash = cause.find(" - ");
    cause.remove_prefix(dash != std::string_view::npos ? dash + 3 : cause.find(' ') + 1);
    return fmt::format("the JSON is broken at {}: {}",
                       Quoted(rest.substr(0, std::min<size_t>(20, rest.find_first_of("\r\n", 1)))),
                       Printable(cause.substr(0, 120)));
  }

  Value* Add(Value value) {
    if (++count_ > limits::kJsonValues) {
      status_ = OverLimit("the JSON has more values than the limit of {}", limits::kJsonValues);
      return nullptr;
    }
    if (open_.empty()) return &(root_ = std::move(value));
    Value& parent = *open_.back();
    return parent.is_array() ? &parent.emplace_back(std::move(value))
                             : &(parent[key_] = std::move(value));
  }

  bool Open(Value container) {
    if (open_.size() == limits::kJsonDepth) {
      status_ = OverLimit("the JSON is nested deeper than the limit of {}", limits::kJsonDepth);
      return false;
    }
    open_.push_back(Add(std::move(container)));
    return open_.back() != nullptr;
  }

  bool Close() {
    open_.pop_back();
    return true;
  }

  std::string_view text_;
  Value& root_;
  std::vector<Value*> open_;
  std::string key_;
  size_t count_ = 0;
  Status status_;
};

std::string Describe(const Value& value) {
  if (value.is_string()) return "the text " + Quoted(value.get_ref<const std::string&>());
  if (value.is_number()) return fmt::format("{}", value.get<double>());
  if (value.is_boolean()) return value.get<bool>() ? "true" : "false";
  return value.is_array() ? "an array" : "an object";
}

}  // namespace

Result<Json> Json::Parse(std::string_view text) {
  const auto root = std::make_shared<Value>();
  Builder builder(text, *root);
  Value::sax_parse(text.begin(), text.end(), &builder, Value::input_format_t::json,
                   /*strict=*/true, /*ignore_comments=*/true);
  POSED_TRY(builder.status());
  if (!root->is_object()) return Invalid("the JSON must be an object, in '{{' and '}}'");
  Json json;
  json.value_ = root;
  return json;
}

Json Json::operator[](std::string_view key) const {
  const Value* member = nullptr;
  if (present()) {
    if (blocked_ != nullptr || !value_->is_object()) return Blocked("an object");
    if (const auto found = value_->find(key); found != value_->end()) member = &*found;
  }
  return Step(member, place_.empty() ? std::string(key) : fmt::format("{}.{}", place_, key));
}

Json Json::operator[](size_t index) const {
  if (present() && (blocked_ != nullptr || !value_->is_array())) return Blocked("an array");
  const Value* item = present() && index < value_->size() ? &(*value_)[index] : nullptr;
  return Step(item, fmt::format("{}[{}]", place_, index));
}

bool Json::is_object() const { return present() && blocked_ == nullptr && value_->is_object(); }

Result<size_t> Json::Count() const {
  if (!present()) return 0;
  if (blocked_ != nullptr || !value_->is_array()) return Mismatch("an array");
  return value_->size();
}

Result<std::string_view> Json::Text(std::optional<std::string_view> fallback) const {
  if (!present() && fallback) return *fallback;
  if (!present() || blocked_ != nullptr || !value_->is_string()) return Mismatch("text");
  return std::string_view(value_->get_ref<const std::string&>());
}

Result<bool> Json::Flag(bool fallback) const {
  if (!present()) return fallback;
  if (blocked_ != nullptr || !value_->is_boolean()) return Mismatch("true or false");
  return value_->get<bool>();
}

Result<size_t> Json::Whole(std::optional<size_t> fallback) const {
  if (!present() && fallback) return *fallback;
  if (present() && blocked_ == nullptr && value_->is_number()) {
    const auto number = value_->get<double>();
    if (number >= 0 && number <= 0x1p53 && number == std::floor(number)) {
      return static_cast<size_t>(number);
    }
  }
  return Mismatch("a whole number from 0");
}

Result<int32_t> Json::Integer() const {
  if (present() && blocked_ == nullptr && value_->is_number()) {
    const auto number = value_->get<double>();
    if (number >= INT32_MIN && number <= INT32_MAX && number == std::floor(number)) {
      return static_cast<int32_t>(number);
    }
  }
  return Mismatch("a signed 32-bit integer");
}

Result<float> Json::Number() const {
  if (!present() || blocked_ != nullptr || !value_->is_number()) return Mismatch("a number");
  const auto number = value_->get<double>();
  if (std::abs(number) <= limits::kMagnitude) return static_cast<float>(number);
  return OverLimit("{}: {} is beyond the limit of {:g}", place_, number, limits::kMagnitude);
}

Result<size_t> Json::Index(size_t count, std::string_view things) const {
  const size_t index = POSED_TRY(Whole());
  if (index >= count) return Refuse("{} is out of range: the file has {} {}", index, count, things);
  return index;
}

Status Json::Numbers(std::span<float> numbers) const {
  if (!present()) return {};
  if (const size_t count = POSED_TRY(Count()); count != numbers.size()) {
    return Refuse("expected {} numbers, found {}", numbers.size(), count);
  }
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = POSED_TRY((*this)[i].Number());
  return {};
}

Json Json::Step(const Value* value, std::string place) const {
  Json next;
  if (value != nullptr && !value->is_null()) next.value_ = {value_, value};
  next.place_ = std::move(place);
  return next;
}

Json Json::Blocked(const char* wanted) const {
  Json same = *this;
  if (blocked_ == nullptr) same.blocked_ = wanted;
  return same;
}

Failure Json::Mismatch(const char* wanted) const {
  if (!present()) return Refuse("expected {}, but it is missing or null", wanted);
  return Refuse("expected {}, found {}", blocked_ != nullptr ? blocked_ : wanted,
                Describe(*value_));
}

}  // namespace posed::format

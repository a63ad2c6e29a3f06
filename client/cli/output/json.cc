#include "client/cli/output/json.h"

#include <cmath>

#include <fmt/core.h>

#include "engine/core/text.h"

namespace posed::cli {

Json Json::Object(std::initializer_list<Member> members) {
  Json object(Raw(), "{}");
  for (const auto& [key, value] : members) object.Set(key, value);
  return object;
}

Json::Json(std::string_view text) : text_("\"") {
  for (const char c : ToUtf8(text)) {
    if (static_cast<unsigned char>(c) < 0x20 || c == 0x7f) {
      text_ += fmt::format("\\u{:04x}", static_cast<int>(c));
      continue;
    }
    if (c == '"' || c == '\\') text_ += '\\';
    text_ += c;
  }
  text_ += '"';
}

Json::Json(float value) : text_(std::isfinite(value) ? fmt::format("{}", value) : "null") {}
Json::Json(double value) : text_(std::isfinite(value) ? fmt::format("{}", value) : "null") {}

Json& Json::Append(const Json& item) {
  Insert(item.text_);
  return *this;
}

Json& Json::Set(std::string_view key, const Json& value) {
  Insert(Json(key).text_ + ": " + value.text_);
  return *this;
}

void Json::Insert(std::string_view entry) {
  const bool empty = text_.size() == 2;
  if (!empty) text_.insert(text_.size() - 1, ", ");
  text_.insert(text_.size() - 1, entry);
}

void Print(const Json& document) { fmt::print("{}\n", document.text()); }

}  // namespace posed::cli

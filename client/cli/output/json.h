#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace posed::cli {

// A JSON value that can only be added to and printed, and so is held as its text.
class Json {
 public:
  using Member = std::pair<std::string_view, Json>;

  static Json Object(std::initializer_list<Member> members = {});
  static Json Array() { return {Raw(), "[]"}; }

  template <typename Range>
  static Json Array(const Range& items) {
    Json array = Array();
    for (const auto& item : items) array.Append(item);
    return array;
  }

  // NOLINTBEGIN(google-explicit-constructor): documents are written as nested literals.
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(bool value) : text_(value ? "true" : "false") {}
  Json(std::integral auto value) : text_(std::to_string(value)) {}
  // The fewest digits that read back the same. JSON has no NaN or infinity: they become null.
  Json(float value);
  Json(double value);
  template <typename T>
  Json(const std::optional<T>& value) : text_(value ? Json(*value).text_ : "null") {}
  // NOLINTEND(google-explicit-constructor)

  Json& Append(const Json& item);                      // To an array.
  Json& Set(std::string_view key, const Json& value);  // In an object that lacks the key.

  const std::string& text() const { return text_; }

 private:
  struct Raw {};
  Json(Raw /*tag*/, std::string text) : text_(std::move(text)) {}

  void Insert(std::string_view entry);

  std::string text_;
};

// To standard output, on one line.
void Print(const Json& document);

}  // namespace posed::cli

// Checked reading of JSON from strangers. Only json.cc pays for compiling nlohmann-json.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <nlohmann/json_fwd.hpp>

#include "engine/core/result.h"

namespace posed::format {

// A place in a document, such as `nodes[3].children`, and the value there if there is one. Stepping
// to a place always works: a step through a value of the wrong type fails the read that follows.
// Errors start with the place. A null counts as absent.
class Json {
 public:
  // `text` is UTF-8. Comments are allowed.
  static Result<Json> Parse(std::string_view text);

  Json() = default;

  Json operator[](std::string_view key) const;
  Json operator[](size_t index) const;

  const std::string& place() const { return place_; }
  bool present() const { return value_ != nullptr; }
  bool is_object() const;

  // The length of an array, or zero if absent.
  Result<size_t> Count() const;

  // Without a fallback, an absent value is an error. Text lives as long as any Json of its
  // document.
  Result<std::string_view> Text(std::optional<std::string_view> fallback = {}) const;
  Result<bool> Flag(bool fallback) const;
  Result<size_t> Whole(std::optional<size_t> fallback = {}) const;  // 0 to 2^53; 1.0 will do.
  Result<int32_t> Integer() const;
  Result<float> Number() const;  // Within limits::kMagnitude.

  // A whole number below `count`, which is the number of `things` in the document.
  Result<size_t> Index(size_t count, std::string_view things) const;

  // Fills `numbers` from an array of that length, or leaves it alone if absent.
  Status Numbers(std::span<float> numbers) const;

  template <typename... Args>
  Failure Refuse(fmt::format_string<Args...> cause, Args&&... args) const {
    return Invalid("{}: {}", place_, fmt::format(cause, std::forward<Args>(args)...));
  }

 private:
  Json Step(const nlohmann::json* value, std::string place) const;
  Json Blocked(const char* wanted) const;
  Failure Mismatch(const char* wanted) const;

  std::shared_ptr<const nlohmann::json> value_;  // Shares ownership of the whole document.
  std::string place_;
  const char* blocked_ = nullptr;  // What a step needed this value to be, if it was not.
};

}  // namespace posed::format

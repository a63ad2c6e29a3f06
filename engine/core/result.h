// Errors as values. A message names the thing, the cause and, where there is one, the remedy.

#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>
#include <tl/expected.hpp>

namespace posed {

enum class ErrorCode {
  kInvalid,        // The input is wrong, whatever the state.
  kNotFound,       // A name or id refers to nothing.
  kAlreadyExists,  // A name or id is taken.
  kWrongState,     // The input would be right at another moment.
  kOutOfRange,     // A time or index lies outside what exists.
  kOverLimit,      // A stated limit would be passed.
  kAborted,        // Undone because something else failed.
  kUnavailable,    // Shutting down, or otherwise worth a retry.
  kDamaged,        // Stored bytes are not what was written.
  kUnidentified,   // The caller has no good token.
  kDenied,         // Its token does not allow this.
};

struct Error {
  ErrorCode code = ErrorCode::kInvalid;
  std::string message;
};

template <typename T>
class [[nodiscard]] Result : public tl::expected<T, Error> {
 public:
  using tl::expected<T, Error>::expected;
};

using Status = Result<void>;

// Converts to any Result.
using Failure = tl::unexpected<Error>;

template <typename... Args>
Failure Fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  return Failure(Error{code, fmt::format(format, std::forward<Args>(args)...)});
}

template <typename... Args>
Failure Invalid(fmt::format_string<Args...> format, Args&&... args) {
  return Fail(ErrorCode::kInvalid, format, std::forward<Args>(args)...);
}

template <typename... Args>
Failure NotFound(fmt::format_string<Args...> format, Args&&... args) {
  return Fail(ErrorCode::kNotFound, format, std::forward<Args>(args)...);
}

template <typename... Args>
Failure OverLimit(fmt::format_string<Args...> format, Args&&... args) {
  return Fail(ErrorCode::kOverLimit, format, std::forward<Args>(args)...);
}

// `things` is a plural.
inline Status CheckCount(size_t count, std::string_view things, size_t limit) {
  if (count <= limit) return {};
  return OverLimit("{} {} are more than the limit of {}", count, things, limit);
}

// Puts "place: " in front of the message of a failed result.
template <typename T>
Result<T> Within(std::string_view place, Result<T> result) {
  if (!result) result.error().message.insert(0, std::string(place) + ": ");
  return result;
}

namespace internal {

template <typename T>
T Unwrap(Result<T>& result) {
  return *std::move(result);
}
inline void Unwrap(Status& /*status*/) {}

}  // namespace internal
}  // namespace posed

// Yields the value of a Result, or returns its error from the enclosing function.
#define POSED_TRY(...) POSED_TRY_NUMBERED(__COUNTER__, __VA_ARGS__)
#define POSED_TRY_NUMBERED(n, ...) POSED_TRY_PASTED(n, __VA_ARGS__)
#define POSED_TRY_PASTED(n, ...)                                             \
  __extension__({                                                            \
    auto result_##n = (__VA_ARGS__);                                         \
    if (!result_##n) return ::posed::Failure(std::move(result_##n).error()); \
    ::posed::internal::Unwrap(result_##n);                                   \
  })

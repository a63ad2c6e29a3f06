// Checks on a Result: the engine's, or the client library's.

#pragma once

#include <stdexcept>
#include <string_view>
#include <type_traits>
#include <utility>

#include <gtest/gtest.h>

namespace posed::test {

// The value of a result that has to be good. If it is not, the test ends with its message.
template <typename Result>
auto Must(Result result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<typename Result::value_type>) return *std::move(result);
}

// EXPECT_TRUE(Fails(result, code, "part of the message", "another part")).
template <typename Result, typename Code, typename... Parts>
::testing::AssertionResult Fails(const Result& result, Code code, const Parts&... parts) {
  if (result) return ::testing::AssertionFailure() << "it succeeded";
  const auto& error = result.error();
  if (error.code == code && ((error.message.find(parts) != std::string_view::npos) && ...)) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure()
         << "it failed with code " << static_cast<int>(error.code) << ": " << error.message;
}

}  // namespace posed::test

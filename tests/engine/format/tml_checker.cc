#include "tests/engine/format/tml_checker.h"

#include <cfloat>
#include <cmath>
#include <cstdint>
#include <set>
#include <stdexcept>
#include <string_view>
#include <tuple>

namespace posed::test {
namespace {

class Checker {
 public:
  explicit Checker(std::string_view text) : rest_(text) {}

  void Clip() {
    Expect("animation:\n  version: 2\n  duration: ");
    duration_ = Float();
    Check(static_cast<float>(duration_) > 0, "a duration above 0");
    Expect("\n  tracks:\n");
    while (Accept("    - target: ")) Track();
    Expect("  events:\n");
    while (Accept("    - time: ")) Event();
    Check(rest_.empty(), "the end");
  }

 private:
  void Check(bool holds, std::string_view wanted) const {
    if (holds) return;
    throw std::runtime_error("wanted " + std::string(wanted) + " before " +
                             std::string(rest_.substr(0, 80)));
  }

  std::string Take(size_t size) {
    const std::string taken(rest_.substr(0, size));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool Accept(std::string_view text) {
    return rest_.starts_with(text) && Take(text.size()) == text;
  }
  void Expect(std::string_view text) { Check(Accept(text), text); }

  std::string Digits() {
    const std::string digits = Take(rest_.find_first_not_of("0123456789"));
    Check(!digits.empty(), "a digit");
    return digits;
  }

  int64_t Integer(int64_t low, int64_t high) {
    const std::string sign = Accept("-") ? "-" : "";
    const int64_t number = std::stoll(sign + Digits());
    Check(number >= low && number <= high, "an integer in range");
    return number;
  }

  double Float() {
    const std::string_view start = rest_;
    Accept("-");
    Digits();
    const bool point = Accept(".");
    if (point) Digits();
    const bool exponent = Accept("e-") || Accept("e+");
    if (exponent) Digits();
    Check(point || exponent, "a float, not an integer");
    const double number = std::stod(std::string(start.substr(0, start.size() - rest_.size())));
    Check(std::abs(number) <= FLT_MAX, "a float within binary32");
    return number;
  }

  // Escapes come back as their letters, which keeps the length right.
  std::string String(size_t low, size_t high) {
    Expect("\"");
    std::string text;
    while (!Accept("\"")) {
      const bool escaped = Accept("\\");
      Check(!rest_.empty() && rest_[0] != '\0' && rest_[0] != '\r', "a byte that LDK keeps");
      Check(!escaped || rest_.find_first_of("\"\\nrt") == 0, "one of the five escapes");
      text += Take(1);
    }
    Check(text.size() >= low && text.size() <= high, "a string within its limits");
    return text;
  }

  uint64_t Hex() {
    const std::string text = String(18, 18);
    Check(text.starts_with("0x") && text.find_first_not_of("0123456789abcdef", 2) > 18, "hex");
    return std::stoull(text, nullptr, 16);
  }

  float Time() {
    const double seconds = Float();
    Check(seconds >= 0 && seconds <= duration_, "a time within the duration");
    return static_cast<float>(seconds);
  }

  void Value(int64_t type) {
    if (type == 0) Check(Accept("true") || Accept("false"), "a boolean");
    if (type == 1) Integer(INT32_MIN, INT32_MAX);
    if (type == 2) Integer(0, UINT32_MAX);
    if (type == 9) Integer(INT64_MIN, INT64_MAX);
    if (type == 17) String(0, 256);
    if (type == 21) Hex();
    for (int code = 3; code <= type && code <= 6 && type <= 7; ++code) {
      if (code > 3) Expect(", ");
      Float();
    }
  }

  void Track() {
    const uint64_t target = Hex();
    Check(target != 0, "a target");
    Expect("\n      component: ");
    const int64_t component = Integer(1, UINT32_MAX);
    Expect("\n      property: ");
    Check(tracks_.emplace(target, component, String(1, 95)).second, "a property of its own");
    Expect("\n      type: ");
    const int64_t type = Integer(0, 21);
    Check(type <= 7 || type == 9 || type == 17 || type == 21, "a type that can be animated");
    Expect("\n      keys:\n");
    for (float last = -1; Accept("        - time: "); Expect("\n")) {
      const float seconds = Time();
      Check(seconds > last, "a later key");
      last = seconds;
      Expect("\n          value: ");
      Value(type);
    }
  }

  void Event() {
    Time();
    if (Accept("\n      integer: ")) {
      Integer(INT32_MIN, INT32_MAX);
    } else {
      Expect("\n      string: ");
      String(0, SIZE_MAX);
    }
    Expect("\n");
  }

  std::string_view rest_;
  double duration_ = 0;
  std::set<std::tuple<uint64_t, int64_t, std::string>> tracks_;
};

}  // namespace

::testing::AssertionResult LdkAccepts(const std::string& text) {
  try {
    Checker(text).Clip();
    return ::testing::AssertionSuccess();
  } catch (const std::exception& error) {
    return ::testing::AssertionFailure() << error.what();
  }
}

}  // namespace posed::test

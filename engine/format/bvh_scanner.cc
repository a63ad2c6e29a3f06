#include "engine/format/bvh_scanner.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/encoding.h"

namespace posed::bvh {
namespace {

constexpr std::string_view kNoBreakSpace = "\xc2\xa0";  // Text pasted from a web page has these.

// How far ahead the end of a name is looked for. A whole file may be on one line.
constexpr size_t kNameReach = 4096;

bool IsPunctuation(char c) { return c == '{' || c == '}' || c == ':'; }

// The length of the blank that `text` starts with, or zero. Ctrl-Z ends a file from DOS.
size_t BlankLength(std::string_view text) {
  const char c = text.front();
  if (c == ' ' || (c >= '\t' && c <= '\r') || c == '\0' || c == '\x1a') return 1;
  return text.starts_with(kNoBreakSpace) ? kNoBreakSpace.size() : 0;
}

size_t LineLength(std::string_view text) {
  return std::ranges::find_if(text, [](char c) { return c == '\r' || c == '\n'; }) - text.begin();
}

}  // namespace

Scanner::Scanner(std::string_view file, std::string_view text) : file_(file), rest_(text) {}

void Scanner::SkipBlanks() {
  while (!rest_.empty()) {
    if (at_line_start_ && (rest_.starts_with('#') || rest_.starts_with("//"))) {
      rest_.remove_prefix(LineLength(rest_));
      continue;
    }
    const size_t length = BlankLength(rest_);
    if (length == 0) return;
    if (rest_.front() == '\n' || (rest_.front() == '\r' && !rest_.starts_with("\r\n"))) {
      ++rest_line_;
      at_line_start_ = true;
    }
    rest_.remove_prefix(length);
  }
}

std::string_view Scanner::Word() {
  SkipBlanks();
  if (rest_.empty()) return {};
  size_t length = 1;
  if (!IsPunctuation(rest_.front())) {
    while (length < rest_.size() && !IsPunctuation(rest_[length]) &&
           BlankLength(rest_.substr(length)) == 0) {
      ++length;
    }
  }
  const std::string_view word = rest_.substr(0, length);
  rest_.remove_prefix(length);
  word_line_ = rest_line_;
  at_line_start_ = false;
  return word;
}

bool Scanner::Accept(std::string_view keyword) {
  if (!EqualsAnyCase(Peek(), keyword)) return false;
  Word();
  return true;
}

Status Scanner::Expect(std::string_view keyword) {
  const std::string_view word = Word();
  if (EqualsAnyCase(word, keyword)) return {};
  return Unexpected(word, Quoted(keyword));
}

std::string_view Scanner::Name() {
  SkipBlanks();
  const std::string_view near = rest_.substr(0, kNameReach);
  const std::string_view line = near.substr(0, LineLength(near));
  // If the brace that opens the joint is on the next line, any on this one are part of the name.
  Scanner after = *this;
  after.rest_ = near.substr(line.size());
  const std::string_view name = after.Peek() == "{" ? line : line.substr(0, line.find('{'));
  rest_.remove_prefix(name.size());
  return format::Trim(name);
}

Result<double> Scanner::Number() {
  const std::string_view word = Word();
  std::string_view text = word.starts_with('+') && !word.starts_with("+-") ? word.substr(1) : word;
  std::string with_point;
  if (const size_t comma = text.find(','); comma != std::string_view::npos) {
    NoteComma(text, comma);
    with_point = text;
    with_point[comma] = '.';
    text = with_point;
  } else if (!saw_point_) {
    saw_point_ = text.find('.') != std::string_view::npos;
  }
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  // Microsoft's C library once printed these as "-1.#IND" and "1.#INF".
  if (!std::isfinite(number) || (end != text.end() && end != text.begin() && *end == '#')) {
    return Refuse(ErrorCode::kInvalid, line(), "{} is NaN or infinite, where a number should be",
                  Quoted(word));
  }
  if (error != std::errc() || end != text.end()) return Unexpected(word, "a number");
  if (std::abs(number) > limits::kMagnitude) {
    return Refuse(ErrorCode::kOverLimit, line(), "{} is beyond the limit of {:g}", Quoted(word),
                  limits::kMagnitude);
  }
  return number;
}

void Scanner::NoteComma(std::string_view word, size_t comma) {
  const size_t first = word.starts_with('-') ? 1 : 0;
  const bool like_thousands =
      comma > first && comma - first <= 3 && word[first] != '0' && word.size() - comma == 4;
  if (!like_thousands) {
    saw_decimal_comma_ = true;
  } else if (doubtful_word_.empty()) {
    doubtful_word_ = word;
    doubtful_line_ = line();
  }
}

Status Scanner::CheckCommas() const {
  if (doubtful_word_.empty() || saw_decimal_comma_ || !saw_point_) return {};
  return Refuse(ErrorCode::kInvalid, doubtful_line_,
                "the comma in {} may mark decimals or thousands: write a point, or no comma",
                Quoted(doubtful_word_));
}

Failure Scanner::Unexpected(std::string_view word, std::string_view wanted) const {
  if (word.empty()) {
    return Refuse(ErrorCode::kInvalid, line(), "the file is truncated: it ends before {}", wanted);
  }
  return Refuse(ErrorCode::kInvalid, line(), "expected {}, found {}", wanted,
                Quoted(word.substr(0, 40)));
}

}  // namespace posed::bvh

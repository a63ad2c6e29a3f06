#include "tests/fuzz/input.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "tests/support/scratch_folder.h"

namespace posed::fuzz {
namespace {

constexpr std::string_view kPieceMark = "\xf5|\xa9|";

constexpr std::string_view kOddNumbers[] = {
    "0",     "-0.0",  "1",      "-1",         "2",          "3",
    "0.5",   "1e-7",  "1e-30",  "1e-45",      "255",        "4096",
    "65536", "1e9",   "-1e9",   "3e38",       "1e308",      "0.0001",
    "14400", "10000", "999999", "2147483647", "4294967296", "18446744073709551615"};

bool InWord(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '-'; }
bool InLine(unsigned char c) { return c != '\n'; }

// The run of characters around a random place, or the next after it. Empty at the end.
std::string_view AnyRun(std::string_view text, bool (*inside)(unsigned char),
                        std::mt19937& random) {
  size_t begin = random() % text.size();
  while (begin < text.size() && !inside(text[begin])) ++begin;
  size_t end = begin;
  while (begin > 0 && inside(text[begin - 1])) --begin;
  while (end < text.size() && inside(text[end])) ++end;
  return text.substr(begin, end - begin);
}

}  // namespace

std::vector<std::string> Split(std::string_view input) {
  std::vector<std::string> pieces;
  for (size_t end = 0; (end = input.find(kPieceMark)) != input.npos;) {
    pieces.emplace_back(input.substr(0, end));
    input.remove_prefix(end + kPieceMark.size());
  }
  pieces.emplace_back(input);
  return pieces;
}

std::string Join(std::span<const std::string> pieces) {
  std::string input;
  for (const std::string& piece : pieces) {
    input.append(&piece == pieces.data() ? "" : kPieceMark).append(piece);
  }
  return input;
}

std::string MutateText(std::string_view text, std::mt19937& random) {
  std::string out(text);
  if (text.empty()) return out;
  const bool by_line = random() % 4 == 0;
  const std::string_view old = AnyRun(text, by_line ? InLine : InWord, random);
  std::string other(AnyRun(text, by_line ? InLine : InWord, random));
  if (by_line) {
    other = random() % 2 == 0 ? "" : std::string(old) + '\n' + other;
  } else if (old.find_first_of("-0123456789") == 0 && random() % 4 != 0) {
    other = AnyOf(kOddNumbers, random);
  }
  return out.replace(old.data() - text.data(), old.size(), other);
}

std::string ProjectFile(std::string_view path) {
  return test::ReadFile(std::filesystem::path(POSED_SOURCE) / path);
}

}  // namespace posed::fuzz

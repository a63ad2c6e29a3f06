#include "engine/core/text.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace posed {
namespace {

constexpr size_t kMaxQuotedBytes = 200;
constexpr size_t kMaxNameBytes = 128;

constexpr int kNoBudget = -1;
thread_local int searches_left = kNoBudget;

// The length of the UTF-8 character that `text` starts with, or 0 if it starts with none.
size_t CharacterLength(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return 1;
  const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  uint32_t code = lead & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  const bool overlong = code < (length == 4 ? 0x10000U : length == 3 ? 0x800U : 0x80U);
  const bool surrogate = code >= 0xd800 && code < 0xe000;
  return overlong || surrogate || code > 0x10ffff ? 0 : length;
}

bool IsControl(std::string_view character) {
  const auto lead = static_cast<uint8_t>(character[0]);
  return lead < 0x20 || lead == 0x7f || (lead == 0xc2 && static_cast<uint8_t>(character[1]) < 0xa0);
}

char Lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

// Edits between two texts, where a swap of neighbours is one edit and letter case is none.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t change = Lower(a[i - 1]) == Lower(b[j - 1]) ? 0 : 1;
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

bool IsNameCharacter(char c) {
  return (Lower(c) >= 'a' && Lower(c) <= 'z') || (c >= '0' && c <= '9') || c == '_' || c == '-' ||
         c == '.';
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const size_t length = CharacterLength(text);
    const std::string_view character = text.substr(0, std::max<size_t>(length, 1));
    if (length == 0 || IsControl(character)) {
      for (const char byte : character) out += fmt::format("\\x{:02x}", static_cast<uint8_t>(byte));
    } else {
      out += character;
    }
    text.remove_prefix(character.size());
  }
  return out;
}

std::string Quoted(std::string_view text) {
  return fmt::format("'{}{}'", Printable(text.substr(0, kMaxQuotedBytes)),
                     text.size() > kMaxQuotedBytes ? "..." : "");
}

std::string ToUtf8(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const size_t length = CharacterLength(text);
    if (length == 0) {
      const auto byte = static_cast<uint8_t>(text[0]);
      out += {static_cast<char>(0xc0 | byte >> 6), static_cast<char>(0x80 | (byte & 0x3f))};
    } else {
      out += text.substr(0, length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return out;
}

SuggestionBudget::SuggestionBudget(int searches) { searches_left = searches; }
SuggestionBudget::~SuggestionBudget() { searches_left = kNoBudget; }
bool SuggestionBudget::AnyLeft() { return searches_left != 0; }

std::string Lowercase(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), Lower);
  return lower;
}

bool EqualsAnyCase(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, Lower, Lower);
}

bool StartsWithAnyCase(std::string_view text, std::string_view start) {
  return EqualsAnyCase(text.substr(0, start.size()), start);
}

std::string Suggestion(std::string_view given, std::span<const std::string_view> known) {
  if (given.empty() || given.size() > kMaxNameBytes || searches_left == 0) return {};
  if (searches_left != kNoBudget) --searches_left;
  const size_t allowed = std::max<size_t>(1, given.size() / 3);
  std::string_view best;
  size_t best_distance = allowed + 2;
  for (const std::string_view name : known) {
    const bool comparable =
        name.size() <= given.size() + allowed && given.size() <= name.size() + allowed;
    size_t distance = comparable ? EditDistance(given, name) : SIZE_MAX;
    // The start of a name is a worse guess than any near miss, but better than none.
    if (distance > allowed) distance = StartsWithAnyCase(name, given) ? allowed + 1 : SIZE_MAX;
    if (distance < best_distance) {
      best = name;
      best_distance = distance;
    }
  }
  return best.empty() ? "" : fmt::format("; did you mean {}?", Quoted(best));
}

Status CheckName(std::string_view kind, std::string_view name) {
  if (name == MakeName(name)) return {};
  return Invalid(
      "{} name {} must be 1 to {} letters, digits, '_', '-' or '.', and start with neither of the "
      "last two",
      kind, Quoted(name), kMaxNameBytes);
}

std::string MakeName(std::string_view text) {
  std::string name(text.empty() ? "_" : text.substr(0, kMaxNameBytes));
  std::ranges::replace_if(name, [](char c) { return !IsNameCharacter(c); }, '_');
  if (name[0] == '.' || name[0] == '-') name[0] = '_';
  return name;
}

}  // namespace posed

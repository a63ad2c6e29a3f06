// Users' text, compared and made fit for messages.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/result.h"

namespace posed {

// `text` with control characters and bytes that are not UTF-8 spelled out, so that it cannot forge
// a log line or steer a terminal.
std::string Printable(std::string_view text);

// Printable, shortened if long, and in single quotes.
std::string Quoted(std::string_view text);

// `text` if it is UTF-8. Otherwise the stray bytes are read as Latin-1, as old exporters meant
// them.
std::string ToUtf8(std::string_view text);

// These know only ASCII letters, so that no locale can change them.
std::string Lowercase(std::string_view text);
bool EqualsAnyCase(std::string_view a, std::string_view b);
bool StartsWithAnyCase(std::string_view text, std::string_view start);

// "; did you mean 'walk'?" if one of `known` is close to `given`, and otherwise nothing.
std::string Suggestion(std::string_view given, std::span<const std::string_view> known);

// While one of these lives, its thread makes only so many suggestions. A search is slow beside a
// tick, and a batch may misspell one name thousands of times.
class SuggestionBudget {
 public:
  explicit SuggestionBudget(int searches);
  SuggestionBudget(const SuggestionBudget&) = delete;
  SuggestionBudget& operator=(const SuggestionBudget&) = delete;
  ~SuggestionBudget();

  // Whether Suggestion would still search, for callers to whom listing the names is costly.
  static bool AnyLeft();
};

template <typename Map>
std::string SuggestKey(std::string_view given, const Map& map) {
  if (!SuggestionBudget::AnyLeft()) return {};
  std::vector<std::string_view> keys;
  keys.reserve(map.size());
  for (const auto& [key, value] : map) keys.emplace_back(key);
  return Suggestion(given, keys);
}

// The rule for names of assets and worlds, which end up in paths, logs and addresses: 1 to 128
// letters, digits, '_', '-' and '.', not starting with either of the last two.
Status CheckName(std::string_view kind, std::string_view name);

// The nearest thing to `text` that CheckName accepts.
std::string MakeName(std::string_view text);

}  // namespace posed

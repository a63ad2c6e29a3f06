#include "client/cli/readers.h"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "engine/core/text.h"

namespace posed::cli {
namespace {

template <typename T>
std::optional<T> ReadAll(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string_view Trimmed(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

}  // namespace

Result<double> ReadNumber(std::string_view text, double min, double max) {
  const std::optional<double> value = ReadAll<double>(text);
  if (value && *value >= min && *value <= max) return *value;
  return Invalid("{} is not a number from {:g} to {:g}", Quoted(text), min, max);
}

Result<uint64_t> ReadWhole(std::string_view text, uint64_t min, uint64_t max) {
  const std::optional<uint64_t> value = ReadAll<uint64_t>(text);
  if (value && *value >= min && *value <= max) return *value;
  return Invalid("{} is not a whole number from {} to {}", Quoted(text), min, max);
}

Result<size_t> ReadChoice(std::string_view text, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, text);
  if (found != names.end()) return static_cast<size_t>(found - names.begin());
  return Invalid("{} is not available (choose from: {}){}", Quoted(text), fmt::join(names, ", "),
                 Suggestion(text, names));
}

Reader OneOf(std::string& out, std::vector<std::string_view> names) {
  return [&out, names = std::move(names)](std::string_view text) -> Status {
    return internal::Store(out, names[POSED_TRY(ReadChoice(text, names))]);
  };
}

Reader Name(std::string& out) {
  return [&out](std::string_view text) {
    // The daemon judges names, but protobuf would refuse to carry one that is not UTF-8.
    return internal::Store(out, ToUtf8(text));
  };
}

Reader List(Reader item) {
  return [item = std::move(item)](std::string_view text) -> Status {
    while (true) {
      const size_t comma = text.find(',');
      POSED_TRY(item(Trimmed(text.substr(0, comma))));
      if (comma == std::string_view::npos) return {};
      text.remove_prefix(comma + 1);
    }
  };
}

}  // namespace posed::cli

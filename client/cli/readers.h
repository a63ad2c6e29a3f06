// Readers turn the text of a flag into a value. They store it in a variable, an optional or the end
// of a vector, which must outlive them.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/core/result.h"

namespace posed::cli {

using Reader = std::function<Status(std::string_view text)>;

// Both are decimal, and both ranges include their ends.
Result<double> ReadNumber(std::string_view text, double min, double max);
Result<uint64_t> ReadWhole(std::string_view text, uint64_t min, uint64_t max);

// The index of `text` among `names`.
Result<size_t> ReadChoice(std::string_view text, std::span<const std::string_view> names);

namespace internal {

template <typename T, typename Value>
Status Store(T& out, Value value) {
  out = static_cast<T>(std::move(value));
  return {};
}
template <typename T, typename Value>
Status Store(std::optional<T>& out, Value value) {
  return Store(out.emplace(), std::move(value));
}
template <typename T, typename Value>
Status Store(std::vector<T>& out, Value value) {
  return Store(out.emplace_back(), std::move(value));
}

}  // namespace internal

template <typename Out>
Reader Text(Out& out) {
  return [&out](std::string_view text) { return internal::Store(out, text); };
}

template <typename Out>
Reader Number(Out& out, double min, double max) {
  return [&out, min, max](std::string_view text) -> Status {
    return internal::Store(out, POSED_TRY(ReadNumber(text, min, max)));
  };
}

// `max` must fit in `out`.
template <typename Out>
Reader Whole(Out& out, uint64_t min, uint64_t max) {
  return [&out, min, max](std::string_view text) -> Status {
    return internal::Store(out, POSED_TRY(ReadWhole(text, min, max)));
  };
}

template <typename Out>
Reader ActorNumber(Out& out) {
  return Whole(out, 1, UINT64_MAX);
}

// A factor on lengths.
template <typename Out>
Reader Scale(Out& out) {
  return Number(out, 1e-6, 1e6);
}

template <typename T>
Reader Choice(T& out, std::vector<std::pair<std::string_view, T>> choices) {
  return [&out, choices = std::move(choices)](std::string_view text) -> Status {
    std::vector<std::string_view> names;
    names.reserve(choices.size());
    for (const auto& choice : choices) names.push_back(choice.first);
    return internal::Store(out, choices[POSED_TRY(ReadChoice(text, names))].second);
  };
}

// Keeps the text if it is one of `names`.
Reader OneOf(std::string& out, std::vector<std::string_view> names);

// The name of an asset or a world.
Reader Name(std::string& out);

// Gives `item` each of the pieces between commas.
Reader List(Reader item);

}  // namespace posed::cli

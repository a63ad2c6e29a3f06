// What the readers of a graph's parts have in common.

#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine/asset/graph_source.h"
#include "engine/format/character_rig.h"

namespace posed::character {

struct Range {
  double low;
  double high;
};

inline constexpr Range kFraction{0, 1};
inline constexpr Range kSeconds{0, 3600};

inline written::Line LineOf(const Yaml& value) { return written::Line{value.line()}; }

// The key that declares something.
inline written::Name NameOf(const Yaml& entry) { return {std::string(entry.key()), LineOf(entry)}; }

// `kind` is such as "clip".
Result<written::Name> ReadName(const Yaml& name, std::string_view kind);
Result<std::vector<written::Name>> ReadNames(const Yaml& one_or_many, std::string_view kind);

// Without a fallback, an absent value is an error.
Result<double> ReadNumber(const Yaml& number, Range range, std::optional<double> fallback = {});
Result<std::optional<double>> ReadSetting(const Yaml& number, Range range);  // Nothing if absent.
Result<int64_t> ReadInteger(const Yaml& number, Range range, int64_t fallback);

// A number, a parameter, or {parameter: NAME, times: NUMBER}. By default 1.
Result<written::Factor> ReadFactor(const Yaml& factor, Range range);

// The "clip", "blend_space", "motion_set" or "machine" of a map, which may have none of them.
Result<written::Play> ReadPlay(const Yaml& entry);

// Reads each entry of a map whose keys are names.
template <typename T>
Result<std::vector<T>> ReadEach(const Yaml& map, Result<T> (*read)(const Yaml&)) {
  std::vector<T> all;
  for (const Yaml& entry : POSED_TRY(map.Map())) {
    POSED_TRY(CheckLabel(entry));
    all.push_back(POSED_TRY(read(entry)));
  }
  return all;
}

}  // namespace posed::character

#include "engine/format/character_graph_values.h"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/core/text.h"

namespace posed::character {

Result<written::Name> ReadName(const Yaml& name, std::string_view kind) {
  if (!name.is_scalar()) return name.Mismatch(fmt::format("the name of a {}", kind));
  return written::Name{std::string(*name.Text()), LineOf(name)};
}

Result<std::vector<written::Name>> ReadNames(const Yaml& one_or_many, std::string_view kind) {
  std::vector<written::Name> names;
  for (const Yaml& name : one_or_many.OneOrMany()) names.push_back(POSED_TRY(ReadName(name, kind)));
  return names;
}

Result<double> ReadNumber(const Yaml& number, Range range, std::optional<double> fallback) {
  const Result<double> read = number.Number(fallback);
  // Adding zero turns -0 into 0.
  if (read && *read >= range.low && *read <= range.high) return *read + 0.0;
  return number.Mismatch(fmt::format("a number from {} to {}", range.low, range.high));
}

Result<std::optional<double>> ReadSetting(const Yaml& number, Range range) {
  if (!number.present()) return std::nullopt;
  return POSED_TRY(ReadNumber(number, range));
}

Result<int64_t> ReadInteger(const Yaml& number, Range range, int64_t fallback) {
  const auto low = static_cast<int64_t>(range.low);
  const auto high = static_cast<int64_t>(range.high);
  const Result<int64_t> read = number.Integer(fallback);
  if (read && *read >= low && *read <= high) return *read;
  return number.Mismatch(fmt::format("a whole number from {} to {}", low, high));
}

Result<written::Factor> ReadFactor(const Yaml& factor, Range range) {
  written::Factor read;
  if (factor.is_map()) {
    POSED_TRY(factor.CheckKeys({"parameter", "times"}));
    read.parameter = POSED_TRY(ReadName(factor["parameter"], "parameter"));
    read.times = POSED_TRY(ReadNumber(factor["times"], range, 1));
  } else if (factor.is_scalar() && !factor.Number()) {
    read.parameter = POSED_TRY(ReadName(factor, "parameter"));
  } else {
    read.times = POSED_TRY(ReadNumber(factor, range, 1));
  }
  return read;
}

Result<written::Play> ReadPlay(const Yaml& entry) {
  using Kind = written::Play::Kind;
  struct Key {
    std::string_view text;
    std::string_view noun;
    Kind kind;
  };
  constexpr std::array<Key, 4> kKeys = {{{"clip", "clip", Kind::kClip},
                                         {"blend_space", "blend space", Kind::kBlendSpace},
                                         {"motion_set", "motion set", Kind::kMotionSet},
                                         {"machine", "machine", Kind::kMachine}}};
  written::Play play;
  for (const Yaml& value : POSED_TRY(entry.Map())) {
    const auto key = std::ranges::find(kKeys, value.key(), &Key::text);
    if (key == kKeys.end()) continue;
    if (play.kind != Kind::kNothing) {
      return value.Refuse(
          "{} may have only one of 'clip', 'blend_space', 'motion_set' and 'machine'",
          Quoted(entry.key()));
    }
    play.kind = key->kind;
    play.name = POSED_TRY(ReadName(value, key->noun));
  }
  return play;
}

}  // namespace posed::character

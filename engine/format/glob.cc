#include "engine/format/glob.h"

#include <string>
#include <vector>

#include "engine/core/text.h"
#include "engine/core/wildcard.h"

namespace posed::format {
namespace {

std::vector<std::string_view> Names(std::string_view path) {
  std::vector<std::string_view> names;
  for (size_t slash = path.find('/'); slash != std::string_view::npos; slash = path.find('/')) {
    names.push_back(path.substr(0, slash));
    path.remove_prefix(slash + 1);
  }
  names.push_back(path);
  return names;
}

bool MatchesName(std::string_view pattern, std::string_view name) {
  return (!name.starts_with('.') || pattern.starts_with('.')) && MatchesPattern(pattern, name);
}

}  // namespace

bool MatchesGlob(std::string_view pattern, std::string_view path) {
  const std::string lower_pattern = Lowercase(pattern);
  const std::string lower_path = Lowercase(path);
  const std::vector<std::string_view> names = Names(lower_path);
  // Whether the parts of the pattern so far match the first i names.
  std::vector<bool> matched(names.size() + 1);
  matched[0] = true;
  for (const std::string_view part : Names(lower_pattern)) {
    std::vector<bool> next(matched.size());
    for (size_t i = 0; i < next.size(); ++i) {
      if (part == "**") {
        next[i] = matched[i] || (i > 0 && next[i - 1] && !names[i - 1].starts_with('.'));
      } else {
        next[i] = i > 0 && matched[i - 1] && MatchesName(part, names[i - 1]);
      }
    }
    matched = std::move(next);
  }
  return matched.back();
}

}  // namespace posed::format

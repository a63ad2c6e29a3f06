#include "engine/format/glob.h"

#include <string>
#include <vector>

#include "engine/format/encoding.h"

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

// Only the latest star ever needs to take more, so no pattern takes exponential time.
bool MatchesName(std::string_view pattern, std::string_view name) {
  if (name.starts_with('.') && !pattern.starts_with('.')) return false;
  size_t star = std::string_view::npos;
  size_t taken = 0;
  size_t p = 0;
  for (size_t n = 0; n < name.size();) {
    if (p < pattern.size() && pattern[p] == '*') {
      star = p++;
      taken = n;
    } else if (p < pattern.size() && (pattern[p] == '?' || pattern[p] == name[n])) {
      ++n;
      while (pattern[p] == '?' && n < name.size() && (name[n] & 0xc0) == 0x80) ++n;  // UTF-8.
      ++p;
    } else if (star != std::string_view::npos) {
      p = star + 1;
      n = ++taken;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', p) == std::string_view::npos;
}

}  // namespace

bool IsGlob(std::string_view pattern) {
  return pattern.find_first_of("*?") != std::string_view::npos;
}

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

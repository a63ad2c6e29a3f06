#include "engine/core/wildcard.h"

namespace posed {

bool HasWildcard(std::string_view pattern) {
  return pattern.find_first_of("*?") != std::string_view::npos;
}

// Only the latest star ever needs to take more, so no pattern takes exponential time.
bool MatchesPattern(std::string_view pattern, std::string_view name) {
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

}  // namespace posed

// Patterns for names. "?" is any one character, and "*" any run of them.

#pragma once

#include <string_view>

namespace posed {

bool HasWildcard(std::string_view pattern);

bool MatchesPattern(std::string_view pattern, std::string_view name);

}  // namespace posed

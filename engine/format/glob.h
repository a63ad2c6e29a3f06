// Patterns for paths with '/'. "?" is any one character of a name and "*" any run of them, and a
// name that is "**" stands for any number of folders.

#pragma once

#include <string_view>

namespace posed::format {

// ASCII letter case is ignored. As in a shell, no wildcard matches a name that starts with a dot.
bool MatchesGlob(std::string_view pattern, std::string_view path);

}  // namespace posed::format

// Text as editors and exporters save it.

#pragma once

#include <string>
#include <string_view>

namespace posed::format {

// UTF-8 with no byte order mark, from UTF-8, UTF-16, UTF-32 or Latin-1. Without a mark, the wide
// encodings are known by their first character, which must be ASCII.
std::string DecodeText(std::string_view bytes);

// Without spaces, tabs and line ends around it.
std::string_view Trim(std::string_view text);

}  // namespace posed::format

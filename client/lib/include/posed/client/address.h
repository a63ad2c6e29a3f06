#pragma once

#include <string_view>

namespace posed::client {

// Where a daemon listens unless told otherwise.
inline constexpr std::string_view kDefaultAddress = "127.0.0.1:7470";

}  // namespace posed::client

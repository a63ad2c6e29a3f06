// The two frames of the example in docs/wire.md.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace posed::test {

inline constexpr std::string_view kFirstFrame =
    "01 03 00 00 "
    "02 00 0161 0700000000000000 000000000000803f "
    "01 016a 00 "
    "00000000 0000803f 00000000 00000000 00000000 00000000 0000803f 0000803f 0000803f 0000803f "
    "0000803f 00000000 00000000 00000000 0000803f 00000000 00000000 00000000 0000803f "
    "00000000 000080bf 00000000 "
    "01 0163 00 00000000 "
    "01 00 016b 05000000 0166 00 00 "
    "08 07 0000803b "
    "01 00 0000803c 0000803b 10 "
    "16 01 00 01 0178 e61f18 "
    "00";

inline constexpr std::string_view kSecondFrame = "01 04 80c69b0b 00 14 6863607085080d 00";

inline std::vector<uint8_t> Hex(std::string_view spaced) {
  std::string digits(spaced);
  std::erase(digits, ' ');
  std::vector<uint8_t> bytes;
  for (size_t i = 0; i < digits.size(); i += 2) {
    bytes.push_back(static_cast<uint8_t>(std::stoi(digits.substr(i, 2), nullptr, 16)));
  }
  return bytes;
}

}  // namespace posed::test

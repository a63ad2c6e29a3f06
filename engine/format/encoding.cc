#include "engine/format/encoding.h"

#include <algorithm>
#include <cstdint>

#include "engine/core/text.h"

namespace posed::format {
namespace {

constexpr uint32_t kByteOrderMark = 0xfeff;
constexpr uint32_t kReplacement = 0xfffd;

struct WideEncoding {
  size_t size;  // Of a code unit, in bytes.
  bool big_endian;

  uint32_t Unit(std::string_view bytes, size_t index) const {
    uint32_t unit = 0;
    for (size_t i = 0; i < size; ++i) {
      unit =
          unit << 8 | static_cast<uint8_t>(bytes[index * size + (big_endian ? i : size - 1 - i)]);
    }
    return unit;
  }
};

void AppendUtf8(std::string& text, uint32_t code) {
  const int following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr uint32_t kLeads[] = {0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(kLeads[following] | code >> 6 * following);
  for (int i = following - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
}

std::string DecodeWide(std::string_view bytes, WideEncoding encoding) {
  std::string text;
  const size_t count = bytes.size() / encoding.size;
  for (size_t i = 0; i < count; ++i) {
    uint32_t code = encoding.Unit(bytes, i);
    if (code >> 10 == 0x36 && i + 1 < count && encoding.Unit(bytes, i + 1) >> 10 == 0x37) {
      code = 0x10000 + ((code & 0x3ff) << 10 | (encoding.Unit(bytes, ++i) & 0x3ff));
    }
    const bool lone_surrogate = code >> 11 == 0x1b;
    if (code == kByteOrderMark && text.empty()) continue;
    AppendUtf8(text, lone_surrogate || code > 0x10ffff ? kReplacement : code);
  }
  return text;
}

}  // namespace

std::string DecodeText(std::string_view bytes) {
  for (const WideEncoding encoding : {WideEncoding{4, false}, {4, true}, {2, false}, {2, true}}) {
    if (bytes.size() < encoding.size) continue;
    const uint32_t first = encoding.Unit(bytes, 0);
    if (first == kByteOrderMark || (first > 0 && first < 0x80)) return DecodeWide(bytes, encoding);
  }
  while (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  const bool ascii = std::ranges::all_of(bytes, [](char c) { return (c & 0x80) == 0; });
  return ascii ? std::string(bytes) : ToUtf8(bytes);
}

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

}  // namespace posed::format

#include "engine/format/uri.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <filesystem>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/encoding.h"
#include "engine/format/file_set.h"

namespace posed::format {
namespace {

constexpr uint8_t kNotBase64 = 64;

constexpr std::string_view kAlphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

constexpr std::array<uint8_t, 256> kBase64Digits = [] {
  std::array<uint8_t, 256> digits{};
  digits.fill(kNotBase64);
  for (size_t i = 0; i < kAlphabet.size(); ++i) digits[static_cast<uint8_t>(kAlphabet[i])] = i;
  digits['-'] = 62;  // The alphabet for URLs.
  digits['_'] = 63;
  return digits;
}();

// A '%' without two hex digits after it stands for itself.
std::string DecodePercents(std::string_view text) {
  std::string decoded;
  decoded.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t byte = 0;
    const char* digits = text.data() + i + 1;
    if (text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      decoded += static_cast<char>(byte);
      i += 2;
    } else {
      decoded += text[i];
    }
  }
  return decoded;
}

Result<std::string> DecodeBase64(std::string_view text) {
  text = text.substr(0, text.find_last_not_of("= \t\r\n") + 1);
  std::string bytes;
  bytes.reserve(text.size() / 4 * 3 + 2);
  uint32_t bits = 0;
  int bit_count = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const uint8_t digit = kBase64Digits[static_cast<uint8_t>(text[i])];
    if (digit == kNotBase64) {
      if (Trim(text.substr(i, 1)).empty()) continue;
      return Invalid("character {} of its data, {}, is not base64", i, Quoted(text.substr(i, 1)));
    }
    bits = bits << 6 | digit;
    bit_count += 6;
    if (bit_count >= 8) {
      bit_count -= 8;
      bytes += static_cast<char>(bits >> bit_count);
    }
  }
  return bytes;
}

// A drive letter counts too.
bool HasScheme(std::string_view uri) {
  const size_t end = Lowercase(uri).find_first_not_of("abcdefghijklmnopqrstuvwxyz");
  return end > 0 && end < uri.size() && uri[end] == ':';
}

}  // namespace

bool IsDataUri(std::string_view uri) { return StartsWithAnyCase(uri, "data:"); }

Result<std::string> DecodeDataUri(std::string_view uri) {
  const size_t comma = uri.find(',');
  if (comma == std::string_view::npos) return Invalid("a data URI needs a ',' before its data");
  std::string data = DecodePercents(uri.substr(comma + 1));
  if (Lowercase(uri.substr(0, comma)).ends_with(";base64")) return DecodeBase64(data);
  return data;
}

std::string EncodeDataUri(std::string_view bytes) {
  std::string uri = "data:application/octet-stream;base64,";
  for (size_t start = 0; start < bytes.size(); start += 3) {
    const std::string_view group = bytes.substr(start, 3);
    uint32_t bits = 0;
    for (size_t i = 0; i < group.size(); ++i)
      bits |= static_cast<uint8_t>(group[i]) << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i)
      uri += i <= group.size() ? kAlphabet[bits >> (18 - 6 * i) & 63] : '=';
  }
  return uri;
}

Result<std::vector<std::string>> PathsOfUri(std::string_view uri) {
  // Encoding makes a path at most three times as long.
  if (uri.size() > 3 * limits::kPathBytes) POSED_TRY(CheckRelativePath(uri));
  const std::string decoded = DecodePercents(uri);
  if (HasScheme(decoded)) {
    return Invalid("{} leaves the asset's folder: only relative paths and data URIs are read",
                   Quoted(uri));
  }
  std::vector<std::string> paths{NormalizePath(decoded)};
  POSED_TRY(CheckRelativePath(paths.front()));
  if (std::string raw = NormalizePath(uri); raw != paths.front() && CheckRelativePath(raw)) {
    paths.push_back(std::move(raw));
  }
  return paths;
}

std::string NormalizePath(std::string_view path) {
  std::string slashed(path);
  std::ranges::replace(slashed, '\\', '/');
  return std::filesystem::path(slashed).lexically_normal().generic_string();
}

}  // namespace posed::format

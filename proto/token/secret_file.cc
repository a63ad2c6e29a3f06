#include "proto/token/secret_file.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include "engine/core/text.h"

namespace posed::token {

bool LooksLikeASecret(const std::string& file) {
  constexpr size_t kShortestKey = 32;
  if (file.find("-----BEGIN") != std::string::npos) return true;
  if (file.size() < kShortestKey || file.find('.') != std::string::npos) return false;
  std::error_code ignored;
  const std::filesystem::path folder = std::filesystem::path(file).parent_path();
  return !std::filesystem::exists(file, ignored) &&
         (!folder.has_relative_path() || !std::filesystem::exists(folder, ignored));
}

Result<std::string> ReadSecretFile(std::string_view what, const std::string& file) {
  constexpr size_t kMaxFileBytes = 1 << 20;
  if (LooksLikeASecret(file)) {
    return Invalid("give the {} in a file, by its name; there is no such file", what);
  }
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> in(std::fopen(file.c_str(), "rbe"),
                                                           std::fclose);
  std::string bytes(kMaxFileBytes + 1, '\0');
  if (in) bytes.resize(std::fread(bytes.data(), 1, bytes.size(), in.get()));
  if (!in || std::ferror(in.get()) != 0) {
    const std::string cause = std::generic_category().message(errno);
    return Invalid("cannot read the {} {}: {}", what, Quoted(file), cause);
  }
  if (bytes.size() > kMaxFileBytes) return Invalid("the {} {} is over 1 MiB", what, Quoted(file));

  const auto binary = [](char c) { return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c); };
  if (std::ranges::any_of(bytes, binary) || ToUtf8(bytes) != bytes) return std::string(bytes);
  return std::string(absl::StripAsciiWhitespace(absl::StripPrefix(bytes, "\xEF\xBB\xBF")));
}

}  // namespace posed::token

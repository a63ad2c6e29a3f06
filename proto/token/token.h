// JSON Web Tokens, signed with HS256. No error quotes a token or a key.

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "proto/token/claims.h"

namespace posed::token {

inline constexpr size_t kMaxBytes = 8192;

// A file's text without the space around it, or all of its bytes if they are not text.
Result<std::string> ReadKey(const std::string& file);

// Fails for claims that Verify would not take.
Result<std::string> Mint(const Claims& claims, std::string_view key);

struct Verified {
  Claims claims;
  std::string key;  // The one that signed it.
};

// Every failure of these three is kUnidentified.
Result<Verified> Verify(std::string_view token, std::span<const std::string> keys,
                        Clock::time_point now);
Status CheckTime(const Claims& claims, Clock::time_point now);
// What a token says, whoever signed it and whenever it holds.
Result<Claims> Peek(std::string_view token);

}  // namespace posed::token

#include "proto/token/token.h"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <nlohmann/json.hpp>
#include <openssl/crypto.h>
#include <openssl/hmac.h>

#include "engine/core/text.h"
#include "proto/token/secret_file.h"

namespace posed::token {
namespace {

constexpr size_t kMinKeyBytes = 32;  // RFC 7518, section 3.2.
constexpr std::string_view kHeader = R"({"alg":"HS256","typ":"JWT"})";

// Each is in base64url.
struct Parts {
  std::string_view header;
  std::string_view claims;
  std::string_view signature;
};

std::string Encode(std::string_view bytes) {
  return absl::WebSafeBase64Escape({bytes.data(), bytes.size()});
}

// Empty if it is malformed.
std::string Decode(std::string_view text) {
  std::string bytes;
  return absl::WebSafeBase64Unescape({text.data(), text.size()}, &bytes) ? bytes : std::string();
}

Result<Parts> Split(std::string_view token) {
  if (token.size() > kMaxBytes) {
    return Fail(ErrorCode::kUnidentified, "the token has more than {} bytes", kMaxBytes);
  }
  const auto fits = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  if (std::ranges::count(token, '.') != 2 || !std::ranges::all_of(token, fits)) {
    return Fail(ErrorCode::kUnidentified,
                "the token is not a JWT, which is three parts in base64url with dots between");
  }
  const size_t first = token.find('.');
  const size_t last = token.rfind('.');
  return Parts{token.substr(0, first), token.substr(first + 1, last - first - 1),
               token.substr(last + 1)};
}

Result<std::string> Sign(std::string_view text, std::string_view key) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data(),
           &size) == nullptr) {
    return Fail(ErrorCode::kUnidentified, "OpenSSL cannot compute an HMAC with SHA-256");
  }
  return Encode({reinterpret_cast<const char*>(digest.data()), size});
}

// The time that it takes does not tell how much of a forgery is right.
bool SameSignature(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

Status CheckHeader(const std::string& json) {
  const auto header = nlohmann::json::parse(json, nullptr, /*allow_exceptions=*/false);
  if (header.contains("alg") && header["alg"] == "HS256" && !header.contains("crit")) return {};
  return Fail(ErrorCode::kUnidentified, "the token's header must name HS256, and have no 'crit'");
}

Result<Claims> ClaimsOf(const Parts& parts) {
  Result<Claims> claims = ReadClaims(Decode(parts.claims));
  if (claims) return claims;
  return Fail(ErrorCode::kUnidentified, "the token's claims: {}", claims.error().message);
}

}  // namespace

Result<std::string> ReadKey(const std::string& file) {
  std::string key = POSED_TRY(ReadSecretFile("token key", file));
  if (key.size() >= kMinKeyBytes) return key;
  return Invalid("the token key {} has {} bytes, and needs {}; `openssl rand -hex 32` makes one",
                 Quoted(file), key.size(), kMinKeyBytes);
}

Result<std::string> Mint(const Claims& claims, std::string_view key) {
  const std::string json = WriteClaims(claims);
  POSED_TRY(ReadClaims(json));
  const std::string text = Encode(kHeader) + '.' + Encode(json);
  const std::string signature = POSED_TRY(Sign(text, key));
  std::string token = text + '.' + signature;
  POSED_TRY(CheckCount(token.size(), "bytes of token", kMaxBytes));
  return token;
}

// Nothing is parsed until it is known to be signed, so a token has no say in the algorithm.
Result<Verified> Verify(std::string_view token, std::span<const std::string> keys,
                        Clock::time_point now) {
  const Parts parts = POSED_TRY(Split(token));
  const std::string_view text = token.substr(0, token.rfind('.'));
  for (const std::string& key : keys) {
    if (!SameSignature(POSED_TRY(Sign(text, key)), parts.signature)) continue;
    POSED_TRY(CheckHeader(Decode(parts.header)));
    Claims claims = POSED_TRY(ClaimsOf(parts));
    POSED_TRY(CheckTime(claims, now));
    return Verified{std::move(claims), key};
  }
  return Fail(ErrorCode::kUnidentified, "the token is not signed with HS256 by a known key");
}

Status CheckTime(const Claims& claims, Clock::time_point now) {
  if (now >= claims.expires) {
    return Fail(ErrorCode::kUnidentified, "the token expired at {}", Date(claims.expires));
  }
  if (now < claims.starts) {
    return Fail(ErrorCode::kUnidentified, "the token holds only from {}", Date(claims.starts));
  }
  return {};
}

Result<Claims> Peek(std::string_view token) { return ClaimsOf(POSED_TRY(Split(token))); }

}  // namespace posed::token

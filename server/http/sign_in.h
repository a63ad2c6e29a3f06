// How a browser comes to hold a token: in a cookie that no script can read and no other site can
// make it send.

#pragma once

#include <string>
#include <string_view>

#include "engine/core/result.h"

namespace posed {

// Values of a request's headers. Each is empty if it has none.
struct TokenHeaders {
  std::string_view authorization;
  std::string_view subprotocols;  // A page can set no other header of a WebSocket.
  std::string_view cookies;
};

// From the first of them that has one. Empty if none has.
std::string_view FindToken(const TokenHeaders& headers);

// The value of Set-Cookie. `token` has been verified.
Result<std::string> TokenCookie(std::string_view token, bool secure);

// It asks for a token, or takes one from its own address, and posts that to /session.
std::string SignInPage(std::string_view reason);

// What a Content-Security-Policy must allow for that page's script.
const std::string& SignInScriptSource();

}  // namespace posed

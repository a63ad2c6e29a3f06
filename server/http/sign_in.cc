#include "server/http/sign_in.h"

#include <array>

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <openssl/sha.h>

#include "server/access/access.h"

namespace posed {
namespace {

constexpr std::string_view kCookieLead = "posed_token=";
constexpr std::string_view kSubprotocolLead = "posed.token.";
constexpr size_t kMaxCookieBytes = 4096;  // Of its name and value. Browsers drop a longer one.

// Going to another address, where a reload would do, makes it a visit from this site even if a link
// on another led here. Only then is the cookie sure to be sent.
constexpr std::string_view kSignInScript = R"js(
const reason = document.getElementById('reason');
async function signIn(token) {
  try {
    if (!/^[\w.-]+$/.test(token)) throw new Error('That is not a token.');
    const headers = { Authorization: 'Bearer ' + token };
    const reply = await fetch('session', { method: 'POST', headers });
    if (!reply.ok) throw new Error(await reply.text());
    const next = new URL(location.href);
    next.search = next.search ? '' : 'signed-in';
    location.replace(next);
  } catch (error) {
    reason.textContent = error.message;
  }
}
function takeFromAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const token = parts.get('token');
  if (token === null) return;
  parts.delete('token');
  history.replaceState(null, '', '#' + parts);
  signIn(token);
}
document.forms[0].addEventListener('submit', (event) => {
  event.preventDefault();
  signIn(document.getElementById('token').value.trim());
});
addEventListener('hashchange', takeFromAddress);
takeFromAddress();
)js";

constexpr std::string_view kSignInPage = R"html(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="dark light">
<title>Posed needs a token</title>
<link rel="icon" href="icon.svg">
<style>
  body { font: 16px/1.5 system-ui, sans-serif; max-width: 32em; margin: 20vh auto; padding: 1em }
  form { display: flex; gap: 0.5em }
  input, button { font: inherit; padding: 0.4em 0.8em }
  input { flex: 1; min-width: 0 }
  #reason::first-letter { text-transform: uppercase }
</style>
<h1>Posed needs a token</h1>
<form>
  <input id="token" type="password" aria-label="Token" autocomplete="off" autofocus required>
  <button>Sign in</button>
</form>
<p id="reason" role="alert">$REASON</p>
<p>Whoever runs this daemon can make one with <code>posectl token</code>.</p>
<script>$SCRIPT</script>
</html>
)html";

// The rest of the first item of a list that starts with `lead`.
std::string_view ItemAfter(std::string_view lead, std::string_view list, char separator) {
  for (absl::string_view piece :
       absl::StrSplit(absl::string_view(list.data(), list.size()), separator)) {
    piece = absl::StripAsciiWhitespace(piece);
    const std::string_view item(piece.data(), piece.size());
    if (item.starts_with(lead)) return item.substr(lead.size());
  }
  return {};
}

}  // namespace

std::string_view FindToken(const TokenHeaders& headers) {
  std::string_view token = BearerToken(headers.authorization);
  if (token.empty()) token = ItemAfter(kSubprotocolLead, headers.subprotocols, ',');
  return token.empty() ? ItemAfter(kCookieLead, headers.cookies, ';') : token;
}

// It outlasts its token, so that the daemon can say that this has expired.
Result<std::string> TokenCookie(std::string_view token, bool secure) {
  POSED_TRY(CheckCount(token.size(), "bytes of token in a browser",
                       kMaxCookieBytes - kCookieLead.size()));
  return fmt::format("{}{}; Path=/; HttpOnly; SameSite=Strict{}", kCookieLead, token,
                     secure ? "; Secure" : "");
}

std::string SignInPage(std::string_view reason) {
  const std::string text =
      absl::StrReplaceAll(std::string(reason), {{"&", "&amp;"}, {"<", "&lt;"}});
  return absl::StrReplaceAll(std::string(kSignInPage),
                             {{"$REASON", text}, {"$SCRIPT", std::string(kSignInScript)}});
}

const std::string& SignInScriptSource() {
  static const std::string source = [] {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(reinterpret_cast<const unsigned char*>(kSignInScript.data()), kSignInScript.size(),
           digest.data());
    return "'sha256-" + absl::Base64Escape(std::string(digest.begin(), digest.end())) + "'";
  }();
  return source;
}

}  // namespace posed

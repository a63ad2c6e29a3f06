#include "client/cli/credentials.h"

#include <algorithm>
#include <cstdlib>

#include <absl/strings/ascii.h>

#include "engine/core/text.h"
#include "proto/token/secret_file.h"

namespace posed::cli {
namespace {

Result<std::string> ReadPem(std::string_view what, const std::string& file) {
  if (file.empty()) return std::string();
  const std::string pem = POSED_TRY(token::ReadSecretFile(what, file));
  if (pem.find("-----BEGIN ") != std::string::npos) return pem + '\n';
  return Invalid("the {} {} is not in PEM", what, Quoted(file));
}

Result<std::string> ReadToken(const std::string& file) {
  if (file.empty()) {
    const char* variable = std::getenv("POSED_TOKEN");
    return std::string(absl::StripAsciiWhitespace(variable != nullptr ? variable : ""));
  }
  std::string token = POSED_TRY(token::ReadSecretFile("token file", file));
  // A key, given by mistake, is not to be sent anywhere.
  if (std::ranges::count(token, '.') == 2) return token;
  return Invalid("the token file {} holds no token", Quoted(file));
}

}  // namespace

Result<client::Options> ReadCredentials(const CredentialFiles& files) {
  client::Options options;
  if (std::string token = POSED_TRY(ReadToken(files.token)); !token.empty()) {
    options.token = [token = std::move(token)] { return token; };
  }
  if (!files.tls && files.authority.empty() && files.certificate.empty()) return options;
  client::Tls& tls = options.tls.emplace();
  tls.authority = POSED_TRY(ReadPem("CA", files.authority));
  tls.certificate = POSED_TRY(ReadPem("TLS certificate", files.certificate));
  tls.key = POSED_TRY(ReadPem("TLS key", files.key));
  return options;
}

// Its header and its claims both start with `{"`, in base64.
bool HoldsToken(std::string_view argument) {
  const size_t header = argument.find("eyJ");
  return header != std::string_view::npos &&
         argument.find(".eyJ", header) != std::string_view::npos;
}

}  // namespace posed::cli

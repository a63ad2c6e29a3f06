// What posectl shows a daemon, and whom it trusts.

#pragma once

#include <string>

#include "engine/core/result.h"
#include "posed/client/options.h"

namespace posed::cli {

// As the common flags name them. Each may be empty.
struct CredentialFiles {
  std::string token;
  bool tls = false;  // Any of the three below implies it.
  std::string authority;
  std::string certificate;
  std::string key;
};

// The token is the file's, or else $POSED_TOKEN.
Result<client::Options> ReadCredentials(const CredentialFiles& files);

// Whether there seems to be a token in it, which must then not be repeated.
bool HoldsToken(std::string_view argument);

}  // namespace posed::cli

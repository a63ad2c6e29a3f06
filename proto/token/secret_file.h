#pragma once

#include <string>
#include <string_view>

#include "engine/core/result.h"

namespace posed::token {

// A key, a token or PEM, of up to 1 MiB. Text loses its byte order mark and the space around it.
// An error calls the file `what`, and never quotes its contents.
Result<std::string> ReadSecretFile(std::string_view what, const std::string& file);

// Whether what should be the name of a file may be its contents, and so is not to be printed.
bool LooksLikeASecret(const std::string& file);

}  // namespace posed::token

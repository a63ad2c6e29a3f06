#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "engine/core/result.h"

namespace posed {

// Keeps other sites' pages out. A browser lets any page open a WebSocket to any address, which
// Origin gives away, and a site can point its own name at this machine, which Host gives away.
class Gate {
 public:
  // `hosts` are names without ports, and `origins` are SCHEME://HOST[:PORT]. `bound` is the host
  // that the server listens on.
  static Result<Gate> Create(std::string_view bound, std::span<const std::string> hosts,
                             std::span<const std::string> origins);

  // Takes a request's headers. Programs other than browsers send no Origin.
  Status Check(std::string_view host, std::optional<std::string_view> origin) const;

 private:
  bool Knows(const std::string& name) const;

  // Both in lower case.
  std::set<std::string> hosts_;
  std::set<std::string> origins_;
};

}  // namespace posed

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/core/result.h"
#include "server/access/access_options.h"

namespace posed {

// Who may call the daemon. Any thread may use it.
class Access {
 public:
  // `addresses` are those that the daemon will listen on.
  static Result<std::unique_ptr<Access>> Open(const AccessOptions& options,
                                              const std::vector<std::string>& addresses);

  // Reads its files again. If one is bad, nothing changes.
  Status Reload();

  // What this daemon shows when it calls another of its cluster. Empty where there is no need.
  struct Credentials {
    bool tls = false;
    std::string authority{};  // PEM, as are the next two.
    std::string certificate{};
    std::string key{};

    bool operator==(const Credentials&) const = default;
  };
  Credentials PeerCredentials() const;
  std::string PeerToken() const;  // An admin's.
};

}  // namespace posed

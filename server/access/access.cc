#include "server/access/access.h"

namespace posed {

Result<std::unique_ptr<Access>> Access::Open(const AccessOptions& /*options*/,
                                             const std::vector<std::string>& /*addresses*/) {
  return std::make_unique<Access>();
}

Status Access::Reload() { return {}; }
Access::Credentials Access::PeerCredentials() const { return {}; }
std::string Access::PeerToken() const { return {}; }

}  // namespace posed

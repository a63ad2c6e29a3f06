#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/core/result.h"
#include "server/access/access_options.h"
#include "server/access/leases.h"
#include "server/access/quotas.h"
#include "server/access/tls.h"

namespace posed {

// The token in the value of an Authorization header. Empty if there is none.
std::string_view BearerToken(std::string_view authorization);

// Who may call the daemon, and how much. Any thread may use it.
class Access {
 public:
  // Metadata by which a call from within the process names the connection that it came in on.
  static constexpr const char* kConnectionKey = "posed-connection";

  // `addresses` are those that the daemon will listen on.
  static Result<std::unique_ptr<Access>> Open(const AccessOptions& options,
                                              const std::vector<std::string>& addresses);

  // Reads its files again. If one is bad, nothing changes.
  Status Reload();

  const AccessOptions& options() const { return options_; }
  bool wants_tokens() const { return !options_.token_key_files.empty(); }
  std::shared_ptr<const Tls> tls() const;  // The newest. Null without TLS.

  // Where no tokens are wanted, every caller is an admin with an empty subject.
  Result<Caller> Identify(std::string_view token) const;

  // Fails once its token has expired, or its key has been withdrawn.
  Status Recheck(const token::Verified& caller) const;

  // Has `end` called at that moment, as Leases::Add says. The loan is null if no token is wanted.
  Result<Loan> Lease(const Caller& caller, Leases::End end);

  StreamQuota& streams() { return streams_; }
  CommandQuota& commands() { return commands_; }

  // What this daemon shows when it calls another of its cluster. Empty where there is no need.
  struct Credentials {
    bool tls = false;
    std::string authority{};  // PEM, as are the next two.
    std::string certificate{};
    std::string key{};

    bool operator==(const Credentials&) const = default;
  };
  Credentials PeerCredentials() const;
  std::string PeerToken() const;  // An admin's, for five minutes. A stream ends with it.

 private:
  using Keys = std::vector<std::string>;

  explicit Access(const AccessOptions& options);

  std::shared_ptr<const Keys> keys() const;

  const AccessOptions options_;
  const Caller anyone_;
  StreamQuota streams_;
  CommandQuota commands_;

  mutable std::mutex mutex_;
  std::shared_ptr<const Keys> keys_;
  std::shared_ptr<const Tls> tls_;

  std::optional<Leases> leases_;  // Last, since its thread uses the others.
};

}  // namespace posed

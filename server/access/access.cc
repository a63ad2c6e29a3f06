#include "server/access/access.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include "engine/core/text.h"
#include "server/access/network.h"

namespace posed {
namespace {

constexpr std::chrono::minutes kPeerTokenLife{5};

token::Claims Admin(std::string subject, token::Clock::time_point expires) {
  return {.subject = std::move(subject),
          .role = token::Role::kAdmin,
          .worlds = {"*"},
          .expires = expires};
}

Status CheckExposure(const AccessOptions& options, const std::string& address) {
  const std::vector<SocketAddress> all = POSED_TRY(ResolveListenAddress(address));
  if (std::ranges::all_of(all, &SocketAddress::IsLoopback)) return {};
  if (!options.token_key_files.empty()) {
    if (options.tls.certificate.empty()) {
      spdlog::warn(
          "tokens will reach {} without TLS, for anyone on the way to copy; give "
          "--tls-cert and --tls-key, unless a proxy has TLS",
          Quoted(address));
    }
    return {};
  }
  if (!options.tls.client_authority.empty()) return {};
  if (!options.insecure) {
    return Invalid(
        "{} is not a loopback address, and whoever reached it could make every call; give "
        "--token-key-file or --tls-client-ca, or else --insecure",
        Quoted(address));
  }
  spdlog::warn("whoever can reach {} may make every call, because of --insecure", Quoted(address));
  return {};
}

// The usual soft limit of 1024 would be reached long before ours.
void MakeRoomForSockets(uint32_t connections) {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  if (files.rlim_max > connections) return;
  spdlog::warn("this process may open only {} files, and --max-connections is {}", files.rlim_max,
               connections);
}

}  // namespace

std::string_view BearerToken(std::string_view authorization) {
  constexpr absl::string_view kScheme = "bearer ";
  const absl::string_view text(authorization.data(), authorization.size());
  if (!absl::StartsWithIgnoreCase(text, kScheme)) return {};
  const absl::string_view token = absl::StripAsciiWhitespace(text.substr(kScheme.size()));
  return {token.data(), token.size()};
}

Access::Access(const AccessOptions& options)
    : options_(options),
      anyone_(std::make_shared<token::Verified>(
          token::Verified{Admin("", token::Clock::time_point::max()), ""})),
      streams_(options.max_streams, options.max_subject_streams != 0
                                        ? options.max_subject_streams
                                        : std::max(options.max_streams / 4, 1U)),
      commands_(options.max_command_rate) {
  if (wants_tokens()) leases_.emplace([this](const auto& caller) { return Recheck(caller); });
}

Result<std::unique_ptr<Access>> Access::Open(const AccessOptions& options,
                                             const std::vector<std::string>& addresses) {
  std::unique_ptr<Access> access(new Access(options));
  POSED_TRY(access->Reload());
  for (const std::string& address : addresses) POSED_TRY(CheckExposure(options, address));
  MakeRoomForSockets(options.max_connections);
  return access;
}

Status Access::Reload() {
  auto keys = std::make_shared<Keys>();
  for (const std::string& file : options_.token_key_files) {
    keys->push_back(POSED_TRY(token::ReadKey(file)));
  }
  std::shared_ptr<const Tls> tls = POSED_TRY(Tls::Load(options_.tls));
  {
    const std::scoped_lock lock(mutex_);
    keys_ = std::move(keys);
    tls_ = std::move(tls);
  }
  if (leases_) leases_->Review();
  return {};
}

std::shared_ptr<const Tls> Access::tls() const {
  const std::scoped_lock lock(mutex_);
  return tls_;
}

std::shared_ptr<const Access::Keys> Access::keys() const {
  const std::scoped_lock lock(mutex_);
  return keys_;
}

Result<Caller> Access::Identify(std::string_view token) const {
  if (!wants_tokens()) return anyone_;
  if (token.empty()) {
    return Fail(ErrorCode::kUnidentified,
                "this daemon needs a token: send 'authorization: Bearer TOKEN', or for posectl "
                "set POSED_TOKEN");
  }
  token::Verified verified = POSED_TRY(token::Verify(token, *keys(), token::Clock::now()));
  return std::make_shared<token::Verified>(std::move(verified));
}

Status Access::Recheck(const token::Verified& caller) const {
  if (!wants_tokens()) return {};
  POSED_TRY(token::CheckTime(caller.claims, token::Clock::now()));
  if (std::ranges::count(*keys(), caller.key) != 0) return {};
  return Fail(ErrorCode::kUnidentified, "the key that signed the token has been withdrawn");
}

Result<Loan> Access::Lease(const Caller& caller, Leases::End end) {
  if (!leases_) return nullptr;
  Loan hold = leases_->Add(caller, std::move(end));
  POSED_TRY(Recheck(*caller));  // A reload may have come since it was identified.
  return hold;
}

Access::Credentials Access::PeerCredentials() const {
  const std::shared_ptr<const Tls> own = tls();
  if (!own) return {};
  return {true, own->peer_authority, own->certificate, own->key};
}

std::string Access::PeerToken() const {
  if (!wants_tokens()) return {};
  const token::Claims claims = Admin("posed:daemon", token::Clock::now() + kPeerTokenLife);
  return token::Mint(claims, keys()->front()).value_or("");
}

}  // namespace posed

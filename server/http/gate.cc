#include "server/http/gate.h"

#include <absl/strings/ascii.h>
#include <arpa/inet.h>

#include "engine/core/text.h"

namespace posed {
namespace {

std::string LowerCase(std::string_view text) {
  return absl::AsciiStrToLower({text.data(), text.size()});
}

bool HasOnly(std::string_view text, std::string_view allowed) {
  return !text.empty() && text.find_first_not_of(allowed) == std::string_view::npos;
}

bool IsIpLiteral(const std::string& name) {
  in6_addr ignored{};
  if (!name.starts_with('[') || !name.ends_with(']')) {
    return inet_pton(AF_INET, name.c_str(), &ignored) == 1;
  }
  return inet_pton(AF_INET6, name.substr(1, name.size() - 2).c_str(), &ignored) == 1;
}

bool IsHostName(const std::string& name) {
  return HasOnly(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") || IsIpLiteral(name);
}

std::string WithoutPort(const std::string& authority) {
  const size_t colon = authority.rfind(':');
  const bool has_port =
      colon != std::string::npos && HasOnly(authority.substr(colon + 1), "0123456789");
  return has_port ? authority.substr(0, colon) : authority;
}

// As a browser would send it: with no slash at the end, and no port that the scheme implies.
Result<std::string> ReadOrigin(std::string_view text) {
  std::string origin = LowerCase(text);
  if (origin.ends_with('/')) origin.pop_back();
  const size_t mark = origin.find("://");
  if (mark == std::string::npos || mark == 0 || !IsHostName(WithoutPort(origin.substr(mark + 3)))) {
    return Invalid("--http-origin {}: an origin is SCHEME://HOST or SCHEME://HOST:PORT",
                   Quoted(text));
  }
  const bool implied = (origin.starts_with("http:") && origin.ends_with(":80")) ||
                       (origin.starts_with("https:") && origin.ends_with(":443"));
  return implied ? WithoutPort(origin) : origin;
}

}  // namespace

Result<Gate> Gate::Create(std::string_view bound, std::span<const std::string> hosts,
                          std::span<const std::string> origins) {
  Gate gate;
  gate.hosts_ = {"localhost", LowerCase(bound)};
  for (const std::string& host : hosts) {
    if (!IsHostName(LowerCase(host))) {
      return Invalid("--http-host {}: give a name alone, with no scheme or port", Quoted(host));
    }
    gate.hosts_.insert(LowerCase(host));
  }
  for (const std::string& origin : origins) gate.origins_.insert(POSED_TRY(ReadOrigin(origin)));
  return gate;
}

Status Gate::Check(std::string_view host, std::optional<std::string_view> origin) const {
  const std::string authority = LowerCase(host);
  // Any port will do, since a tunnel or a container may map it.
  if (!Knows(WithoutPort(authority))) {
    return Invalid("this daemon does not go by the name {}; allow it with --http-host",
                   Quoted(WithoutPort(authority)));
  }
  if (!origin) return {};
  const std::string page = LowerCase(*origin);
  // A proxy in front may have taken TLS off.
  if (page == "http://" + authority || page == "https://" + authority || origins_.contains(page)) {
    return {};
  }
  return Invalid("pages from {} may not use this daemon; allow them with --http-origin",
                 Quoted(*origin));
}

// No DNS server has a say in what a literal or a name under localhost stands for.
bool Gate::Knows(const std::string& name) const {
  if (!IsHostName(name)) return false;
  return hosts_.contains(name) || IsIpLiteral(name) || name.ends_with(".localhost");
}

}  // namespace posed

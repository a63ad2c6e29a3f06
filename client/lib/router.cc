#include "client/lib/router.h"

#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <grpcpp/client_context.h>

namespace posed::client {
namespace {

constexpr size_t kMaxDaemonsKnown = 32;
constexpr size_t kMaxOwnersKnown = 65'536;

}  // namespace

std::optional<v1::Route> RouteOf(const grpc::ClientContext& context) {
  const auto& metadata = context.GetServerInitialMetadata();
  const auto found = metadata.find("posed-route-bin");
  if (v1::Route route;
      found != metadata.end() &&
      route.ParseFromArray(found->second.data(), static_cast<int>(found->second.size()))) {
    return route;
  }
  return std::nullopt;
}

Router::Router(std::string_view addresses)
    : daemons_(absl::StrSplit(std::string(addresses), ',', absl::SkipWhitespace())) {
  for (std::string& address : daemons_) absl::StripAsciiWhitespace(&address);
  if (daemons_.empty()) daemons_.emplace_back();
  given_ = daemons_.size();
}

std::string Router::For(std::string_view world) const {
  const std::scoped_lock lock(mutex_);
  const auto owner = owners_.find(world);
  return owner != owners_.end() ? owner->second : daemons_[home_];
}

void Router::Learn(std::string_view world, const v1::Route& route) {
  const std::scoped_lock lock(mutex_);
  const double seconds = route.lease_seconds() >= 1 ? std::min(route.lease_seconds(), 3600.0) : 1;
  lease_ = std::chrono::milliseconds(static_cast<int64_t>(1000 * seconds));
  for (const std::string& address : route.daemons()) {
    if (daemons_.size() < given_ + kMaxDaemonsKnown && !std::ranges::count(daemons_, address)) {
      daemons_.push_back(address);
    }
  }
  if (owners_.size() == kMaxOwnersKnown) owners_.clear();
  if (world.empty()) return;
  route.owner().empty() ? void(owners_.erase(std::string(world)))
                        : void(owners_[std::string(world)] = route.owner());
}

// One that was only named may be forgotten, to make room. If it comes back, it is named again.
void Router::Lose(const std::string& address) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(owners_, [&](const auto& owner) { return owner.second == address; });
  if (daemons_[home_] != address) return;
  const bool forget = home_ >= given_ && daemons_.size() > given_ + kMaxDaemonsKnown / 2;
  forget ? void(daemons_.erase(daemons_.begin() + static_cast<ptrdiff_t>(home_))) : void(++home_);
  home_ %= daemons_.size();
}

std::optional<std::chrono::milliseconds> Router::lease() const {
  const std::scoped_lock lock(mutex_);
  return lease_;
}

bool Router::WorthRetrying(int failures) const {
  const std::scoped_lock lock(mutex_);
  return lease_ || std::cmp_less(failures, given_);
}

}  // namespace posed::client

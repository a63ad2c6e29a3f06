#include "server/cluster/membership.h"

#include <spdlog/spdlog.h>

#include "server/cluster/keys.h"

namespace posed {
namespace {

using std::chrono::milliseconds;

constexpr int kRenewalsInATerm = 5;
constexpr milliseconds kRenewAgainAfter{100};

// etcd counts from when it got the request, which is later. The tenth is for clocks' rates.
Lease::Uptime SafeEnd(Lease::Uptime asked, milliseconds term) { return asked + term * 9 / 10; }

std::string MemberKey(LeaseId id) {
  return fmt::format("{}{:016x}", keys::kDaemons, static_cast<int64_t>(id));
}

}  // namespace

Status Membership::Join(const peer::v1::Member& member) {
  record_ = member.SerializeAsString();
  POSED_TRY(BeginTerm());
  thread_ = std::jthread([this](const std::stop_token& stop) { Keep(stop); });
  return {};
}

Status Membership::Update(const peer::v1::Member& member) {
  std::unique_lock lock(mutex_);
  const std::string record = record_ = member.SerializeAsString();
  const Term now = term_;
  lock.unlock();
  const std::string key = MemberKey(now.id);
  POSED_TRY(etcd_.Commit({.if_created = {{key, now.joined}}, .put = {{key, record, now.id}}}));
  return {};
}

void Membership::Leave() {
  if (!thread_.joinable()) return;
  thread_ = {};
  lease_->HoldUntil({});
  if (const Status revoked = etcd_.Revoke(term().id); !revoked) {
    spdlog::warn("its worlds move only when its lease ends: {}", revoked.error().message);
  }
}

Term Membership::term() const {
  const std::scoped_lock lock(mutex_);
  return term_;
}

Status Membership::BeginTerm() {
  const Lease::Uptime asked = Lease::Now();
  const Etcd::Grant grant = POSED_TRY(etcd_.GrantLease(length_));
  std::unique_lock lock(mutex_);
  const Etcd::Entry entry{MemberKey(grant.id), record_, grant.id};
  lock.unlock();
  const Revision joined = POSED_TRY(etcd_.Commit({.put = {entry}})).value_or(0);
  lease_ = std::make_shared<Lease>();
  lease_->HoldUntil(SafeEnd(asked, grant.term));
  lock.lock();
  term_ = {grant.id, lease_, joined, grant.term};
  return {};
}

// A lease that can still be renewed has not ended, however long it has lapsed here. So a daemon
// that only lost sight of etcd keeps its worlds.
Status Membership::Renew() {
  const Term now = term();
  const Lease::Uptime asked = Lease::Now();
  const std::chrono::seconds length =
      POSED_TRY(etcd_.Renew(now.id, {MemberKey(now.id), now.joined}, milliseconds(now.length) / 4));
  lease_->HoldUntil(SafeEnd(asked, length));
  if (length.count() > 0) return {};
  POSED_TRY(BeginTerm());
  spdlog::warn("its lease had ended, and it has joined the cluster again");
  return {};
}

void Membership::Keep(const std::stop_token& stop) {
  for (bool failing = false; beat_.Wait(
           stop, failing ? kRenewAgainAfter : milliseconds(term().length) / kRenewalsInATerm);) {
    const Status renewed = Renew();
    if (!renewed && !failing) spdlog::warn("cannot renew its lease: {}", renewed.error().message);
    failing = !renewed;
  }
}

}  // namespace posed

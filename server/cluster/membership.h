#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <thread>

#include "server/cluster/beat.h"
#include "server/cluster/etcd.h"
#include "server/cluster/peer.pb.h"
#include "server/host/tenure.h"

namespace posed {

// One lease in etcd, from its grant to its end.
struct Term {
  LeaseId id = LeaseId::kNone;
  std::shared_ptr<const Lease> lease = std::make_shared<Lease>();
  Revision joined = 0;
  std::chrono::seconds length{};
};

// Keeps this daemon in the cluster. It renews its lease on a thread that does nothing else, and
// takes a new one if etcd has ended that. Any thread may use it.
class Membership {
 public:
  Membership(Etcd& etcd, std::chrono::seconds length) : etcd_(etcd), length_(length) {}
  ~Membership() { Leave(); }

  Status Join(const peer::v1::Member& member);

  // Tells the others.
  Status Update(const peer::v1::Member& member);

  // Gives up the lease, and with it every world.
  void Leave();

  Term term() const;

 private:
  Status BeginTerm();
  Status Renew();
  void Keep(const std::stop_token& stop);

  Etcd& etcd_;
  const std::chrono::seconds length_;
  mutable std::mutex mutex_;
  Term term_;
  std::string record_;
  std::shared_ptr<Lease> lease_;  // The thread's own.
  Beat beat_;
  std::jthread thread_;
};

}  // namespace posed

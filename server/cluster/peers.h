#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "server/access/access.h"
#include "server/cluster/peer.grpc.pb.h"
#include "server/cluster/roster.h"

namespace posed {

// Calls to the other daemons. They block, and any thread may make them.
class Peers {
 public:
  using Stub = peer::v1::PeerService::Stub;
  using Attempt = std::function<grpc::Status(Stub&, grpc::ClientContext&)>;

  Peers(const Access& access, const Roster& roster) : access_(access), roster_(roster) {}

  // `call` makes one, with a context that has this daemon's token.
  Status Call(const std::string& address, const Attempt& call);

  // It gives up once the member has left the roll.
  template <typename Request, typename Response>
  Result<Response> Call(LeaseId member,
                        grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                     Response*),
                        const Request& request, std::chrono::milliseconds patience) {
    Response response;
    Errand errand = Send(member, [&](Stub& stub, grpc::ClientContext& context) {
      context.set_deadline(std::chrono::system_clock::now() + patience);
      return (stub.*method)(&context, request, &response);
    });
    POSED_TRY(Await(errand, [] { return true; }));
    return response;
  }

  // Returns once each member but `self` has caught up, has failed to or has left, or else once
  // `meanwhile`, which it calls every few milliseconds, returns false.
  void CatchUp(const peer::v1::CatchUpRequest& request, LeaseId self,
               const std::function<bool()>& meanwhile);

 private:
  struct Errand {
    LeaseId member;
    std::stop_source stop;
    std::future<Status> done;
  };

  Errand Send(LeaseId member, Attempt call);
  Status Await(Errand& errand, const std::function<bool()>& meanwhile) const;
  std::shared_ptr<Stub> StubOf(const std::string& address);
  void Sign(grpc::ClientContext& context) const;
  void HangUp(const std::string& address);

  const Access& access_;
  const Roster& roster_;
  std::mutex mutex_;
  Access::Credentials credentials_;
  std::map<std::string, std::shared_ptr<Stub>> stubs_;
};

}  // namespace posed

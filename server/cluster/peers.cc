#include "server/cluster/peers.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include "engine/core/text.h"
#include "proto/convert/errors.h"

namespace posed {
namespace {

// A daemon that is frozen accepts a socket, and then says nothing.
constexpr int kConnectMilliseconds = 1500;
constexpr std::chrono::milliseconds kErrandPoll{5};

// Its own answer is passed on as it is.
Failure PeerFailure(const grpc::Status& status, const std::string& address) {
  using enum ErrorCode;
  for (const ErrorCode code : {kInvalid, kNotFound, kAlreadyExists, kWrongState, kOutOfRange,
                               kOverLimit, kAborted, kDamaged}) {
    if (convert::GrpcCode(code) == status.error_code()) {
      return Failure(Error{code, status.error_message()});
    }
  }
  return Fail(kUnavailable, "a call to the daemon at {} failed: {}", Printable(address),
              Printable(status.error_message()));
}

}  // namespace

Status Peers::Call(const std::string& address, const Attempt& call) {
  grpc::ClientContext context;
  Sign(context);
  const grpc::Status status = call(*StubOf(address), context);
  if (status.ok()) return {};
  Failure failure = PeerFailure(status, address);
  if (failure.value().code == ErrorCode::kUnavailable) HangUp(address);
  return failure;
}

void Peers::CatchUp(const peer::v1::CatchUpRequest& request, LeaseId self,
                    const std::function<bool()>& meanwhile) {
  const auto call = [&](Stub& stub, grpc::ClientContext& context) {
    peer::v1::CatchUpResponse response;
    return stub.CatchUp(&context, request, &response);
  };
  std::vector<Errand> errands;
  for (const auto& [id, member] : roster_.Read([](const Roll& roll) { return roll.members; })) {
    if (id != self) errands.push_back(Send(id, call));
  }
  // One that misses the call catches up by itself a moment later.
  for (Errand& errand : errands) static_cast<void>(Await(errand, meanwhile));
}

Peers::Errand Peers::Send(LeaseId member, Attempt call) {
  const std::stop_source stop;
  const auto run = [this, member, call = std::move(call), token = stop.get_token()]() -> Status {
    const std::string address =
        roster_.Read([&](const Roll& roll) { return roll.AddressOf(member); });
    if (address.empty()) return Fail(ErrorCode::kUnavailable, "a daemon has left; try again");
    return Call(address, [&](Stub& stub, grpc::ClientContext& context) {
      const std::stop_callback cancel(token, [&] { context.TryCancel(); });
      return call(stub, context);
    });
  };
  return {member, stop, std::async(std::launch::async, run)};
}

Status Peers::Await(Errand& errand, const std::function<bool()>& meanwhile) const {
  const auto present = [&](const Roll& roll) { return roll.members.contains(errand.member); };
  while (errand.done.wait_for(kErrandPoll) != std::future_status::ready) {
    if (!meanwhile() || !roster_.Read(present)) errand.stop.request_stop();
  }
  return errand.done.get();
}

std::shared_ptr<Peers::Stub> Peers::StubOf(const std::string& address) {
  const Access::Credentials now = access_.PeerCredentials();
  const std::scoped_lock lock(mutex_);
  if (std::exchange(credentials_, now) != now) stubs_.clear();
  if (const auto known = stubs_.find(address); known != stubs_.end()) return known->second;

  std::set<std::string> present;
  roster_.Read([&](const Roll& roll) {
    for (const auto& [id, member] : roll.members) present.insert(member.record.address());
  });
  std::erase_if(stubs_, [&](const auto& stub) { return !present.contains(stub.first); });
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, kConnectMilliseconds);
  const auto credentials = now.tls ? grpc::SslCredentials({now.authority, now.key, now.certificate})
                                   : grpc::InsecureChannelCredentials();
  return stubs_[address] =
             std::make_shared<Stub>(grpc::CreateCustomChannel(address, credentials, arguments));
}

void Peers::Sign(grpc::ClientContext& context) const {
  const std::string token = access_.PeerToken();
  if (!token.empty()) context.AddMetadata("authorization", "Bearer " + token);
}

// The next call makes a new channel, which gRPC's backoff does not hold up.
void Peers::HangUp(const std::string& address) {
  const std::scoped_lock lock(mutex_);
  stubs_.erase(address);
}

}  // namespace posed

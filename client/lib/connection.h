#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <tuple>

#include <grpcpp/channel.h>

#include "client/lib/dial.h"
#include "client/lib/router.h"
#include "posed/client/client.h"
#include "posed/v1/asset_service.grpc.pb.h"
#include "posed/v1/clip_service.grpc.pb.h"
#include "posed/v1/daemon_service.grpc.pb.h"
#include "posed/v1/recording_service.grpc.pb.h"
#include "posed/v1/stream_service.grpc.pb.h"
#include "posed/v1/world_service.grpc.pb.h"

namespace posed::client {

class PackStore;

// Of a file that is sent in pieces.
inline constexpr size_t kChunkBytes = size_t{1} << 20;

// Keeps the batch ids that it is the start of apart from any others.
std::string RandomPrefix();

// A channel to one daemon.
class Line {
 public:
  Line(std::string address, const Options& options, bool hasty);

  const std::string& address() const { return address_; }
  grpc::Channel& channel() const { return *channel_; }

  template <typename Stub>
  Stub& Get() {
    return std::get<Stub>(stubs_);
  }

  Failure Explain(const grpc::Status& status) const {
    return client::Explain(status, address_, *channel_);
  }

 private:
  const std::string address_;
  const std::shared_ptr<grpc::Channel> channel_;
  std::tuple<v1::AssetService::Stub, v1::ClipService::Stub, v1::WorldService::Stub,
             v1::RecordingService::Stub, v1::StreamService::Stub, v1::DaemonService::Stub>
      stubs_;
};

// How a call is made.
struct Manner {
  std::string_view world{};  // If it is to go to that world's owner.
  bool is_long = false;      // Whether it has Options::long_timeout.
  // It is quick, and does no harm if it is made twice. So in a cluster it is made again if its
  // daemon is lost, or is silent for a lease. Any other is, only if it was not carried out.
  bool repeatable = false;
};

// The gRPC side of a Client, which its copies and its streams share.
class Connection {
 public:
  using Attempt = std::function<grpc::Status(Line&, grpc::ClientContext&)>;

  Connection(std::string_view address, const Options& options);
  ~Connection();

  const std::string& address() const { return address_; }
  const Options& options() const { return options_; }
  Router& router() const { return router_; }
  PackStore& packs() const { return *packs_; }

  // Makes `attempt` until a daemon has served it. That may change `manner` for its own try.
  Result<void> Call(const Manner& manner, const Attempt& attempt) const;

  std::shared_ptr<Line> LineTo(const std::string& address) const;

  // After a try that failed: whether a cluster has sent it on, or might serve the next.
  bool TurnAway(const std::string& address, const std::optional<v1::Route>& route,
                int failures) const;

  // A daemon has the packs that its own streams have named.
  void ExpectPacksFrom(const std::string& address) const;

 private:
  Result<std::string> GetPack(uint64_t hash, const std::stop_token& stop) const;
  Result<std::string> GetPack(Line& line, uint64_t hash, const std::stop_token& stop) const;

  const std::string address_;
  const Options options_;
  mutable Router router_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::shared_ptr<Line>> lines_;
  mutable std::deque<std::string> pack_sources_;  // The latest first.
  std::unique_ptr<PackStore> packs_;              // Last, since its threads use the rest.
};

}  // namespace posed::client

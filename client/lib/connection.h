#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include <grpcpp/channel.h>

#include "client/lib/dial.h"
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

// The gRPC side of a Client, which its copies and its streams share.
class Connection {
 public:
  Connection(std::string_view address, const Options& options);
  ~Connection();

  const std::string& address() const { return address_; }
  const Options& options() const { return options_; }

  v1::AssetService::Stub& assets() const { return *assets_; }
  v1::ClipService::Stub& clips() const { return *clips_; }
  v1::WorldService::Stub& worlds() const { return *worlds_; }
  v1::RecordingService::Stub& recordings() const { return *recordings_; }
  v1::StreamService::Stub& streams() const { return *streams_; }
  v1::DaemonService::Stub& daemon() const { return *daemon_; }
  PackStore& packs() const { return *packs_; }

  Failure Explain(const grpc::Status& status) const {
    return client::Explain(status, address_, *channel_);
  }

 private:
  Result<std::string> GetPack(uint64_t hash, const std::stop_token& stop) const;

  std::string address_;
  Options options_;
  std::shared_ptr<grpc::Channel> channel_;
  std::unique_ptr<v1::AssetService::Stub> assets_;
  std::unique_ptr<v1::ClipService::Stub> clips_;
  std::unique_ptr<v1::WorldService::Stub> worlds_;
  std::unique_ptr<v1::RecordingService::Stub> recordings_;
  std::unique_ptr<v1::StreamService::Stub> streams_;
  std::unique_ptr<v1::DaemonService::Stub> daemon_;
  std::unique_ptr<PackStore> packs_;  // Last, since its threads use the rest.
};

}  // namespace posed::client

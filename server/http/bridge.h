// The calls of one WebSocket, as proto/posed/v1/bridge.proto describes them. Each becomes a gRPC
// call to the daemon's own server, so a browser meets the same code as any other client.

#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "engine/core/result.h"
#include "server/host/executor.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace posed {

// Only its socket's strand may use it. It does no I/O: the socket asks it what to do next.
class Bridge {
 public:
  static constexpr size_t kMaxCalls = 128;

  // What owns a bridge. Each call keeps it alive.
  class Socket {
   public:
    virtual ~Socket() = default;

    // From any thread. Runs `task` on the strand, and then looks at the bridge again.
    virtual void Post(Task task) = 0;
  };

  // Every call carries the token, which is empty or has been verified.
  Bridge(std::shared_ptr<grpc::Channel> channel, std::string_view token);
  ~Bridge();

  // False while too much waits in either direction. The socket must then stop reading.
  bool WantsInput() const;

  // Takes a BridgeRequest. A failure is a breach of the protocol, with a message short enough for
  // a close frame.
  Status Receive(std::string_view bytes, const std::shared_ptr<Socket>& socket);

  // The next BridgeResponse, or null. It stays where it is until Sent.
  const std::string* Next() const { return outbox_.empty() ? nullptr : &outbox_.front().bytes; }
  void Sent();

  // No call is under way, and nothing waits to be sent.
  bool idle() const { return calls_.empty() && outbox_.empty(); }

  // For when nothing more will be received or sent.
  void CancelAll();

 private:
  class Call;

  struct Letter {
    std::string bytes;
    // The call reads its next response only once this one has gone, so a slow socket holds up the
    // service as a slow gRPC client would. Null for a call's end.
    Call* waiting = nullptr;
  };

  Status Start(uint32_t id, const std::string& path, const std::shared_ptr<Socket>& socket);
  void End(uint32_t id, int code, const std::string& message);

  const std::shared_ptr<grpc::Channel> channel_;
  std::map<std::string, std::string> metadata_;
  std::map<uint32_t, std::unique_ptr<Call>> calls_;
  std::deque<Letter> outbox_;
  size_t request_bytes_ = 0;  // Received, and not yet taken by a service.
  bool cancelled_ = false;
};

}  // namespace posed

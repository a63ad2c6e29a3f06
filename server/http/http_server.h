#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/core/result.h"
#include "server/host/executor.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace posed {

class Access;

struct HttpOptions {
  std::string listen;      // HOST:PORT. Port 0 takes a free one.
  std::string viewer_dir;  // The installed one, if empty.
  // What Host and Origin may be, besides what is safe anywhere.
  std::vector<std::string> hosts;
  std::vector<std::string> origins;
  double timeout_seconds = 30;  // For a request, a response, or a sign of life on a WebSocket.
};

// A page that is made anew for each request, on a worker.
struct LivePage {
  struct Answer {
    bool good = true;  // Otherwise its status is 503.
    std::string text;
  };

  std::string path;
  std::string content_type;
  bool probe =
      false;  // It tells only yes or no, and needs no token. Others need one that sees all.
  std::function<Answer()> make;
};

// Serves the viewer's files and live pages, and at /rpc carries calls from WebSockets to a gRPC
// channel.
class HttpServer {
 public:
  static Result<std::unique_ptr<HttpServer>> Start(const HttpOptions& options, ThreadPool& pool,
                                                   std::shared_ptr<grpc::Channel> channel,
                                                   size_t max_message_bytes, Access& access,
                                                   std::vector<LivePage> pages);
  ~HttpServer();

  std::string address() const;
  std::string url() const;  // Of the viewer.

  // Takes no new connections, and closes each WebSocket once its calls have ended. After `grace` it
  // cuts off the rest. When it returns, nothing of it is left on the pool or the channel.
  void Drain(std::chrono::milliseconds grace);

 private:
  struct State;
  explicit HttpServer(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace posed

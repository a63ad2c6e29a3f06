// HTTP and WebSockets written out by hand, so that a test can get them wrong on purpose. Whatever
// waits throws after a minute.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "posed/v1/bridge.pb.h"
#include "tests/e2e/fixture.h"

namespace posed::test {

// The daemon's arguments, with --http on a free loopback port.
std::vector<std::string> WithHttp(std::vector<std::string> arguments = {});

// The port that its log names.
uint16_t HttpPort(const Process& daemon);
inline uint16_t HttpPort(Daemon& daemon) { return HttpPort(daemon.process()); }

struct HttpReply {
  int status = 0;
  std::map<std::string, std::string> headers{};
  std::string body{};
};

// A connection to a port on the loopback address.
class Line {
 public:
  explicit Line(uint16_t port);
  Line(const Line&) = delete;
  Line& operator=(const Line&) = delete;
  ~Line();

  // False if the other end has gone, or has taken nothing for `patience_ms`.
  bool Send(std::string_view bytes, int patience_ms = 60'000) const;

  // Fewer only if the other end has closed.
  std::string Receive(size_t count) const;

  HttpReply ReceiveReply(bool with_body = true) const;

 private:
  int descriptor_;
};

// `headers` are whole lines.
HttpReply Get(uint16_t port, const std::string& target,
              const std::string& headers = "Host: localhost\r\n");

// The lines that ask for a WebSocket, but for Host and the subprotocol.
extern const char* const kUpgradeHeaders;

class WebSocket {
 public:
  enum Opcode : uint8_t { kText = 1, kBinary = 2, kClose = 8, kPing = 9, kPong = 10 };

  struct Frame {
    uint8_t opcode = 0;
    std::string payload{};
  };

  struct Farewell {
    int code = 0;
    std::string reason{};
  };

  explicit WebSocket(uint16_t port);

  const Line& line() const { return line_; }

  // What goes before `size` bytes. The mask is zeros, so those go as they are.
  static std::string FrameHead(Opcode opcode, uint64_t size);
  bool SendFrame(Opcode opcode, const std::string& payload, int patience_ms = 60'000) const;
  // Nothing once the connection has closed.
  std::optional<Frame> ReceiveFrame() const;

  // `method` is as in "WorldService/Apply", or empty for a call that has been started.
  void Send(uint32_t call, const std::string& method, const google::protobuf::Message& message,
            bool finish = false) const;
  void Send(const v1::BridgeRequest& request) const;

  // The next response of any call. Pings are answered on the way.
  v1::BridgeResponse Receive() const;

  // The next response, which has to be a message of `call`.
  template <typename Response>
  Response ReceiveMessage(uint32_t call) const {
    const v1::BridgeResponse next = Receive();
    Response response;
    if (next.call() == call && next.has_message() && response.ParseFromString(next.message())) {
      return response;
    }
    throw std::runtime_error("this is not the message awaited: " + next.ShortDebugString());
  }

  // Passes over all else.
  v1::BridgeResponse::End AwaitEnd(uint32_t call) const;
  Farewell AwaitClose() const;

  // A whole call with one request, while no other has anything to say.
  template <typename Response>
  client::Result<std::vector<Response>> Call(const std::string& method,
                                             const google::protobuf::Message& request) const {
    constexpr uint32_t kCall = 1'000'000;
    Send(kCall, method, request, /*finish=*/true);
    std::vector<Response> responses;
    v1::BridgeResponse next;
    while ((next = Receive()).has_message()) {
      EXPECT_TRUE(responses.emplace_back().ParseFromString(next.message()));
    }
    EXPECT_EQ(next.call(), kCall);
    if (next.end().code() == 0) return responses;
    return tl::unexpected(
        client::Error{static_cast<Code>(next.end().code()), next.end().message()});
  }

 private:
  Line line_;
};

// Text as one message in particular, for a parameter that takes any.
template <typename Message, typename... Args>
Message As(const std::string& text, const Args&... args) {
  return Text(text, args...);
}

}  // namespace posed::test

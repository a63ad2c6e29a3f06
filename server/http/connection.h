// The two things that a socket can be. Each has a strand, and lives until it is closed.

#pragma once

#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/message.hpp>

#include "server/access/access.h"
#include "server/http/attendance.h"
#include "server/http/gate.h"
#include "server/http/http_server.h"
#include "server/http/site.h"
#include "server/http/transport.h"

namespace posed::web {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::ip::tcp;
using IoError = beast::error_code;
using Request = http::request<http::empty_body>;

inline constexpr const char* kSubprotocol = "posed.v1";

// What all connections share.
struct Shared {
  Site site;
  std::vector<LivePage> pages;
  Access& access;
  Gate gate;
  std::shared_ptr<grpc::Channel> channel;
  size_t max_message_bytes;
  WallClock::duration timeout;
};

// With a `refusal`, that is all that it says.
void StartConnection(std::unique_ptr<Attendance::Seat> seat, const Shared& shared,
                     tcp::socket socket, std::optional<Error> refusal);

// For a connection that has asked for a WebSocket, with a token that holds.
void StartBridgeSocket(std::unique_ptr<Attendance::Seat> seat, const Shared& shared,
                       Transport transport, const Request& upgrade, std::string_view token,
                       const Caller& caller);

}  // namespace posed::web

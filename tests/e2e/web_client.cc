#include "tests/e2e/web_client.h"

#include <sstream>
#include <stdexcept>

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace posed::test {
namespace {

bool Ready(int descriptor, int16_t events, int patience_ms) {
  pollfd wanted{descriptor, events};
  return poll(&wanted, 1, patience_ms) == 1;
}

uint64_t BigEndian(std::string_view bytes) {
  uint64_t number = 0;
  for (const char byte : bytes) number = number << 8 | static_cast<uint8_t>(byte);
  return number;
}

}  // namespace

const char* const kUpgradeHeaders =
    "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
    "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n";

std::vector<std::string> WithHttp(std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"--http", "127.0.0.1:0"});
  return arguments;
}

uint16_t HttpPort(const Process& daemon) {
  constexpr std::string_view kLead = "viewer on http://127.0.0.1:";
  const std::string log = daemon.err();
  const size_t at = log.find(kLead);
  if (at == std::string::npos) throw std::runtime_error("it names no viewer: " + log);
  return static_cast<uint16_t>(std::stoi(log.substr(at + kLead.size())));
}

Line::Line(uint16_t port) : descriptor_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (connect(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
    return;
  close(descriptor_);
  throw std::runtime_error("cannot connect to port " + std::to_string(port));
}

Line::~Line() { close(descriptor_); }

bool Line::Send(std::string_view bytes, int patience_ms) const {
  while (!bytes.empty() && Ready(descriptor_, POLLOUT, patience_ms)) {
    const ssize_t sent = send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0) return false;
    bytes.remove_prefix(sent);
  }
  return bytes.empty();
}

std::string Line::Receive(size_t count) const {
  std::string bytes(count, '\0');
  size_t done = 0;
  while (done < count) {
    if (!Ready(descriptor_, POLLIN, 60'000)) throw std::runtime_error("the daemon says nothing");
    const ssize_t got = read(descriptor_, &bytes[done], count - done);
    if (got <= 0) break;
    done += got;
  }
  bytes.resize(done);
  return bytes;
}

HttpReply Line::ReceiveReply(bool with_body) const {
  std::string head;
  while (!head.ends_with("\r\n\r\n")) {
    const std::string byte = Receive(1);
    if (byte.empty()) throw std::runtime_error("the reply breaks off: " + head);
    head += byte;
  }
  if (!head.starts_with("HTTP/1.1 ")) throw std::runtime_error("this is no reply: " + head);
  HttpReply reply{std::stoi(head.substr(9))};
  std::istringstream lines(head);
  for (std::string line; std::getline(lines, line);) {
    const size_t colon = line.find(": ");
    if (colon == std::string::npos) continue;
    reply.headers[line.substr(0, colon)] = line.substr(colon + 2, line.size() - colon - 3);
  }
  if (with_body && reply.headers.contains("Content-Length")) {
    reply.body = Receive(std::stoul(reply.headers["Content-Length"]));
  }
  return reply;
}

HttpReply Get(uint16_t port, const std::string& target, const std::string& headers) {
  const Line line(port);
  line.Send("GET " + target + " HTTP/1.1\r\n" + headers + "\r\n");
  return line.ReceiveReply();
}

WebSocket::WebSocket(uint16_t port) : line_(port) {
  line_.Send(std::string("GET /rpc HTTP/1.1\r\nHost: localhost\r\n") + kUpgradeHeaders +
             "Sec-WebSocket-Protocol: posed.v1\r\n\r\n");
  const HttpReply reply = line_.ReceiveReply();
  if (reply.status != 101) throw std::runtime_error("no WebSocket: " + reply.body);
}

std::string WebSocket::FrameHead(Opcode opcode, uint64_t size) {
  const int size_bytes = size < 126 ? 0 : size < 65'536 ? 2 : 8;
  const uint64_t code = size_bytes == 0 ? size : size_bytes == 2 ? 126 : 127;
  std::string head{static_cast<char>(0x80 | opcode), static_cast<char>(0x80 | code)};
  for (int i = size_bytes - 1; i >= 0; --i) head.push_back(static_cast<char>(size >> 8 * i));
  return head.append(4, '\0');
}

bool WebSocket::SendFrame(Opcode opcode, const std::string& payload, int patience_ms) const {
  return line_.Send(FrameHead(opcode, payload.size()) + payload, patience_ms);
}

std::optional<WebSocket::Frame> WebSocket::ReceiveFrame() const {
  const std::string head = line_.Receive(2);
  if (head.size() < 2) return std::nullopt;
  uint64_t size = BigEndian(head.substr(1));
  if (size >= 126) size = BigEndian(line_.Receive(size == 126 ? 2 : 8));
  return Frame{static_cast<uint8_t>(head[0] & 0x0F), line_.Receive(size)};
}

void WebSocket::Send(uint32_t call, const std::string& method,
                     const google::protobuf::Message& message, bool finish) const {
  v1::BridgeRequest request;
  request.set_call(call);
  if (!method.empty()) request.set_method("/posed.v1." + method);
  request.set_message(message.SerializeAsString());
  request.set_finish(finish);
  Send(request);
}

void WebSocket::Send(const v1::BridgeRequest& request) const {
  if (!SendFrame(kBinary, request.SerializeAsString())) throw std::runtime_error("cannot send");
}

v1::BridgeResponse WebSocket::Receive() const {
  std::optional<Frame> frame;
  while ((frame = ReceiveFrame()) && frame->opcode == kPing) SendFrame(kPong, frame->payload);
  v1::BridgeResponse response;
  if (frame && frame->opcode == kBinary && response.ParseFromString(frame->payload))
    return response;
  throw std::runtime_error("the socket has closed: " + frame.value_or(Frame{}).payload);
}

v1::BridgeResponse::End WebSocket::AwaitEnd(uint32_t call) const {
  while (true) {
    const v1::BridgeResponse next = Receive();
    if (next.call() == call && next.has_end()) return next.end();
  }
}

WebSocket::Farewell WebSocket::AwaitClose() const {
  while (const std::optional<Frame> frame = ReceiveFrame()) {
    if (frame->opcode != kClose) continue;
    SendFrame(kClose, frame->payload);
    return {static_cast<int>(BigEndian(frame->payload.substr(0, 2))), frame->payload.substr(2)};
  }
  throw std::runtime_error("the connection ended with no close frame");
}

}  // namespace posed::test

#include "tests/access/guarded.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#include <grpcpp/create_channel.h>
#include <openssl/hmac.h>

namespace posed::test {
namespace {

constexpr std::chrono::minutes kLongestWait{1};

const unsigned char* Bytes(const std::string& text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

std::string Base64Url(const std::string& bytes) {
  std::vector<unsigned char> out(2 * bytes.size() + 4);
  const int size = EVP_EncodeBlock(out.data(), Bytes(bytes), static_cast<int>(bytes.size()));
  std::string text(out.begin(), out.begin() + size);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

std::string WholePath(const std::string& path) {
  return path.starts_with('/') ? path : "/posed.v1." + path;
}

tl::unexpected<client::Error> EndedWith(int code, const std::string& message) {
  return tl::unexpected(client::Error{static_cast<Code>(code), message});
}

}  // namespace

std::string SignedByHand(const std::string& claims, const std::string& key,
                         const std::string& header) {
  const std::string input = Base64Url(header) + "." + Base64Url(claims);
  std::array<unsigned char, 32> mac{};
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), Bytes(input), input.size(),
       mac.data(), nullptr);
  return input + "." + Base64Url({mac.begin(), mac.end()});
}

std::string Grant::Json() const {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  return fmt::format(
      R"({{"sub":"{}","exp":{:.3f},"posed":{{"version":1,"role":"{}","worlds":[{}]{}}}}})", subject,
      now.count() + seconds, role, worlds, more);
}

client::Options Showing(const std::string& token) {
  return {.token = [token] { return token; }};
}

std::string Authorization(const std::string& token) {
  return token.empty() ? "" : "Authorization: Bearer " + token + "\r\n";
}

std::shared_ptr<grpc::Channel> NewChannel(
    const std::string& address, const std::shared_ptr<grpc::ChannelCredentials>& credentials) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);  // So that a reader who stops soon stalls.
  return grpc::CreateCustomChannel(address, credentials, arguments);
}

uint16_t PortAfter(Daemon& daemon, const std::string& lead) {
  const std::string log = daemon.process().err();
  const size_t at = log.find("127.0.0.1:", log.find(lead));
  if (at == std::string::npos) throw std::runtime_error("no " + lead + " in " + log);
  return static_cast<uint16_t>(std::stoi(log.substr(log.find(':', at) + 1)));
}

std::string Reload(Daemon& daemon) {
  const size_t before = daemon.process().err().size();
  daemon.process().Signal(SIGHUP);
  std::string news;
  EXPECT_TRUE(Eventually([&] {
    news = daemon.process().err().substr(before);
    return news.find("reloaded") != std::string::npos && news.ends_with('\n');
  }));
  return news;
}

RawCall::RawCall(const std::shared_ptr<grpc::Channel>& channel, const std::string& path,
                 const std::string& token) {
  context_.set_deadline(std::chrono::system_clock::now() + kLongestWait);
  if (!token.empty()) context_.AddMetadata("authorization", "Bearer " + token);
  stream_ = grpc::GenericStub(channel).PrepareCall(&context_, WholePath(path), &queue_);
  stream_->StartCall(this);
  Await();
}

RawCall::~RawCall() {
  context_.TryCancel();
  queue_.Shutdown();
  Await();
}

bool RawCall::Await() {
  void* tag = nullptr;
  bool good = false;
  return queue_.Next(&tag, &good) && good;
}

void RawCall::Send(const std::string& bytes) {
  const grpc::Slice slice(bytes);
  stream_->Write({&slice, 1}, this);
  Await();
}

void RawCall::CloseRequests() {
  stream_->WritesDone(this);
  Await();
}

std::optional<std::string> RawCall::Receive() {
  grpc::ByteBuffer buffer;
  stream_->Read(&buffer, this);
  if (!Await()) return std::nullopt;
  grpc::Slice bytes;
  EXPECT_TRUE(buffer.DumpToSingleSlice(&bytes).ok());
  return std::string(bytes.begin(), bytes.end());
}

client::Result<int> RawCall::AwaitEnd() {
  while (Receive()) continue;
  grpc::Status status;
  stream_->Finish(&status, this);
  Await();
  if (status.ok()) return 0;
  return EndedWith(status.error_code(), status.error_message());
}

client::Result<std::string> RawCall::Ask(const std::string& request) {
  Send(request);
  CloseRequests();
  if (const std::optional<std::string> response = Receive()) return *response;
  const client::Result<int> end = AwaitEnd();
  if (end) return "";
  return tl::unexpected(end.error());
}

SignedSocket::SignedSocket(uint16_t port, const std::string& headers, const std::string& protocols)
    : line_(port) {
  line_.Send(
      fmt::format("GET /rpc HTTP/1.1\r\nHost: localhost\r\n{}{}Sec-WebSocket-Protocol: {}\r\n\r\n",
                  kUpgradeHeaders, headers, protocols));
  handshake_ = line_.ReceiveReply();
}

void SignedSocket::Start(uint32_t call, const std::string& path, const std::string& request,
                         bool finish) const {
  v1::BridgeRequest start = Text("call: $ method: '$' finish: $", call, WholePath(path), finish);
  start.set_message(request);
  line_.Send(WebSocket::FrameHead(WebSocket::kBinary, start.ByteSizeLong()) +
             start.SerializeAsString());
}

WebSocket::Frame SignedSocket::ReceiveFrame() const {
  const std::string head = line_.Receive(2);
  size_t size = static_cast<uint8_t>(head.at(1));
  if (size >= 126) {
    const std::string longer = line_.Receive(std::exchange(size, 0) == 126 ? 2 : 8);
    for (const char byte : longer) size = 256 * size + static_cast<uint8_t>(byte);
  }
  WebSocket::Frame frame{static_cast<uint8_t>(head[0] & 0x0F), line_.Receive(size)};
  return frame.opcode == WebSocket::kPing ? ReceiveFrame() : frame;
}

client::Result<std::string> SignedSocket::Ask(const std::string& path,
                                              const std::string& request) const {
  if (handshake_.status == 401) return EndedWith(grpc::UNAUTHENTICATED, handshake_.body);
  static uint32_t calls = 0;
  Start(++calls, path, request, /*finish=*/true);
  v1::BridgeResponse response;
  while (response.call() != calls) {
    if (!response.ParseFromString(ReceiveFrame().payload)) throw std::runtime_error("it closed");
  }
  if (response.end().code() == 0) return response.message();
  return EndedWith(response.end().code(), response.end().message());
}

GuardedTest::GuardedTest(std::vector<std::string> arguments)
    : daemon_(Guarded(std::move(arguments))) {
  Must(admin_.CreateAsset(Text("name: 'arm' skeleton { name: 'bones' joints { name: 'root' } }")));
  Must(admin_.PutClip(Text(R"(asset: 'arm' clip: 'slide' frame_rate: 10 tracks {
    joint: 'root' channel: CHANNEL_TRANSLATION times: [0, 0.1] values: [0, 0, 0, 1, 0, 0] })")));
  Must(admin_.CreateWorld(Text("name: 'w' tick_rate: 10 stepped: true")));
  // Each of them has an event on every tick, as its clip loops.
  for (const int actor : {1, 2, 3}) {
    Must(admin_.Apply(Text(R"(world: 'w' batch {
      commands { actor: $ spawn { asset: 'arm' tags: 'crowd' } }
      commands { actor: $ play { clip: 'slide' loop: LOOP_REPEAT } } })",
                           actor, actor)));
  }
  Must(admin_.Step(Text("world: 'w'")));
}

std::vector<std::string> GuardedTest::Guarded(std::vector<std::string> arguments) const {
  folder_.Write("viewer/index.html", "the page");
  folder_.Write("viewer/viewer.js", "the script");
  arguments.insert(arguments.end(), {"--token-key-file", key_file_, "--token-key-file",
                                     folder_.Write("second.key", kOtherKey), "--viewer-dir",
                                     folder_.path() / "viewer", "--log-level", "debug"});
  return WithHttp(std::move(arguments));
}

bool Eventually(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestWait;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

}  // namespace posed::test

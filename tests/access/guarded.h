// A daemon that wants tokens, tokens made without Posed's code, and calls made of plain bytes.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include "tests/e2e/web_client.h"

namespace posed::test {

inline const std::string kKey = "a key for tests, and for nothing else";
inline const std::string kOtherKey = "another key, which is just as long as that";

// RFC 7515, section 5.1, with OpenSSL alone.
std::string SignedByHand(const std::string& claims, const std::string& key = kKey,
                         const std::string& header = R"({"alg":"HS256"})");

struct Grant {
  std::string role = "admin";
  std::string worlds = R"("*")";
  std::string more{};  // Members of "posed", each after a comma.
  std::string subject = "tester";
  double seconds = 3600;  // From now.

  std::string Json() const;
  std::string Token(const std::string& key = kKey) const { return SignedByHand(Json(), key); }
};

client::Options Showing(const std::string& token);

// A header's line, or nothing if the token is empty.
std::string Authorization(const std::string& token);

std::shared_ptr<grpc::Channel> NewChannel(const std::string& address,
                                          const std::shared_ptr<grpc::ChannelCredentials>&
                                              credentials = grpc::InsecureChannelCredentials());

// The port that follows `lead` in a daemon's log.
uint16_t PortAfter(Daemon& daemon, const std::string& lead);

// Sends SIGHUP, and returns what the daemon then logs, once that tells how it went.
std::string Reload(Daemon& daemon);

// One call of any method. Whatever waits gives up after a minute.
class RawCall {
 public:
  // A `path` with no leading slash is within posed.v1, as in "WorldService/Apply".
  RawCall(const std::shared_ptr<grpc::Channel>& channel, const std::string& path,
          const std::string& token = "");
  RawCall(const RawCall&) = delete;
  RawCall& operator=(const RawCall&) = delete;
  ~RawCall();

  void Send(const std::string& bytes);
  void Send(const google::protobuf::Message& message) { Send(message.SerializeAsString()); }
  void CloseRequests();

  // Nothing once the call has ended.
  std::optional<std::string> Receive();

  template <typename Response>
  Response Next() {
    const std::optional<std::string> bytes = Receive();
    if (!bytes) throw std::runtime_error("the call has ended: " + AwaitEnd().error().message);
    Response response;
    EXPECT_TRUE(response.ParseFromString(*bytes));
    return response;
  }

  // Passes over all responses. A good end has the code 0.
  client::Result<int> AwaitEnd();

  // Sends the only request, and gives the first response. It is empty if there is none.
  client::Result<std::string> Ask(const std::string& request);

 private:
  bool Await();

  grpc::ClientContext context_;
  grpc::CompletionQueue queue_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;
};

// A WebSocket whose handshake has further headers, and may be refused.
class SignedSocket {
 public:
  SignedSocket(uint16_t port, const std::string& headers,
               const std::string& protocols = "posed.v1");

  const HttpReply& handshake() const { return handshake_; }

  void Start(uint32_t call, const std::string& path, const std::string& request, bool finish) const;
  WebSocket::Frame ReceiveFrame() const;

  // As RawCall::Ask.
  client::Result<std::string> Ask(const std::string& path, const std::string& request) const;

 private:
  Line line_;
  HttpReply handshake_;
};

// It has the asset "arm", the stepped world "w" with actors 1 to 3, and a viewer of two files.
class GuardedTest : public ::testing::Test {
 protected:
  explicit GuardedTest(std::vector<std::string> arguments = {});

  client::Client As(const Grant& grant) const {
    return client::Client(daemon_.address(), Showing(grant.Token()));
  }

  ScratchFolder folder_;
  const std::string key_file_ = folder_.Write("first.key", kKey + "\n");
  Daemon daemon_;
  const uint16_t http_ = HttpPort(daemon_);
  const client::Client admin_ = As({.subject = "operator"});
  const std::shared_ptr<grpc::Channel> channel_ = NewChannel(daemon_.address());

 private:
  std::vector<std::string> Guarded(std::vector<std::string> arguments) const;
};

// For what the daemon does in its own time. False after a minute.
bool Eventually(const std::function<bool()>& holds);

}  // namespace posed::test

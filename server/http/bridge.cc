#include "server/http/bridge.h"

#include <atomic>
#include <optional>
#include <utility>

#include <google/protobuf/descriptor.h>
#include <grpcpp/channel.h>
#include <grpcpp/generic/generic_stub.h>

#include "engine/core/text.h"
#include "posed/v1/bridge.pb.h"
#include "server/access/access.h"
#include "server/host/counters.h"

namespace posed {
namespace {

constexpr size_t kMaxWaitingRequestBytes = 4 << 20;
constexpr size_t kBytesPerRequest = 256;  // So that empty ones count too.

// Null unless `path` is "/posed.v1.SERVICE/METHOD".
const google::protobuf::MethodDescriptor* FindMethod(const std::string& path) {
  constexpr size_t kMaxPathBytes = 256;
  const size_t slash = path.rfind('/');
  if (!path.starts_with("/posed.v1.") || slash == 0 || path.size() > kMaxPathBytes) return nullptr;
  const auto* service = google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(
      path.substr(1, slash - 1));
  return service == nullptr ? nullptr : service->FindMethodByName(path.substr(slash + 1));
}

std::string Flatten(const grpc::ByteBuffer& buffer) {
  std::vector<grpc::Slice> slices;
  std::string bytes;
  if (!buffer.Dump(&slices).ok()) return bytes;
  bytes.reserve(buffer.Length());
  for (const grpc::Slice& slice : slices) {
    bytes.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  }
  return bytes;
}

}  // namespace

// On the wire every kind of call is a stream both ways. gRPC's threads only post to the strand, and
// a hold keeps the call from ending for as long as the strand may start a read or a write.
class Bridge::Call final : public grpc::ClientBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  Call(Bridge& bridge, std::shared_ptr<Socket> socket, uint32_t id, const std::string& path,
       bool takes_many)
      : bridge_(bridge), socket_(std::move(socket)), id_(id), takes_many_(takes_many) {
    for (const auto& [key, value] : bridge.metadata_) context_.AddMetadata(key, value);
    grpc::GenericStub(bridge.channel_).PrepareBidiStreamingCall(&context_, path, {}, this);
    AddHold();
    StartRead(&response_);
    StartCall();
  }

  // The in-process transport would keep a call whose service ended it before its client finished,
  // for as long as the channel lives.
  ~Call() override { context_.TryCancel(); }

  Status Write(const std::string& message) {
    if (finished_) return Invalid("call {} has a message after its finish", id_);
    // The service would never take it, and it would hold up the whole socket.
    if (std::exchange(has_request_, true) && !takes_many_) {
      Abort({grpc::INVALID_ARGUMENT, "this method takes one request, and was sent more"});
    }
    if (!held_ || verdict_) return {};
    const grpc::Slice slice(message);
    requests_.push_back({{&slice, 1}, message.size() + kBytesPerRequest});
    bridge_.request_bytes_ += requests_.back().cost;
    if (requests_.size() == 1) WriteNext();
    return {};
  }

  void Finish() {
    if (!std::exchange(finished_, true) && requests_.empty()) WriteNext();
  }

  void Abort(grpc::Status why) {
    if (!verdict_) verdict_ = std::move(why);
    context_.TryCancel();
  }

  void ReadNext() { StartRead(&response_); }

  void Release() {
    held_ = false;
    RemoveHold();
  }

 private:
  struct Request {
    grpc::ByteBuffer bytes;
    size_t cost;  // Its part of the bridge's request_bytes_.
  };

  void OnReadDone(bool got_message) override {
    Post([this, got_message] { got_message && !bridge_.cancelled_ ? Forward() : Release(); });
  }

  void OnWriteDone(bool taken) override {
    Post([this, taken] {
      DropRequest();
      refused_ |= !taken;
      WriteNext();
    });
  }

  void OnDone(const grpc::Status& status) override {
    Post([this, status] {
      const grpc::Status& end = verdict_ ? *verdict_ : status;
      bridge_.End(id_, end.error_code(), end.error_message());
      bridge_.calls_.erase(uint32_t{id_});
    });
  }

  // The task may destroy this call before Post returns.
  void Post(Task task) { std::shared_ptr(socket_)->Post(std::move(task)); }

  void Forward() {
    v1::BridgeResponse response;
    response.set_call(id_);
    response.set_message(Flatten(response_));
    response_.Clear();
    bridge_.outbox_.push_back({response.SerializeAsString(), this});
  }

  // No write is under way.
  void WriteNext() {
    if (!held_ || refused_ || verdict_) {
      while (!requests_.empty()) DropRequest();
    } else if (!requests_.empty()) {
      StartWrite(&requests_.front().bytes);
    } else if (finished_) {
      StartWritesDone();
    }
  }

  void DropRequest() {
    bridge_.request_bytes_ -= requests_.front().cost;
    requests_.pop_front();
  }

  Bridge& bridge_;
  const std::shared_ptr<Socket> socket_;
  const uint32_t id_;
  const bool takes_many_;
  grpc::ClientContext context_;
  grpc::ByteBuffer response_;
  std::deque<Request> requests_;  // The first is being written.
  bool has_request_ = false;
  bool finished_ = false;                // The client has sent its last request.
  bool refused_ = false;                 // The service takes no more.
  bool held_ = true;                     // Responses may yet come.
  std::optional<grpc::Status> verdict_;  // Why it was cancelled from this side.
};

Bridge::Bridge(std::shared_ptr<grpc::Channel> channel, std::string_view token)
    : channel_(std::move(channel)) {
  static std::atomic<uint64_t> bridges = 0;
  metadata_[Access::kConnectionKey] = std::to_string(++bridges);
  if (!token.empty()) metadata_["authorization"] = fmt::format("Bearer {}", token);
}

Bridge::~Bridge() = default;

// A call has one letter at a time. More than that are the ends of calls that are over, which a
// client that never reads could pile up.
bool Bridge::WantsInput() const {
  return request_bytes_ < kMaxWaitingRequestBytes && outbox_.size() < 2 * kMaxCalls;
}

Status Bridge::Receive(std::string_view bytes, const std::shared_ptr<Socket>& socket) {
  v1::BridgeRequest request;
  if (!request.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return Invalid("a message is not a BridgeRequest");
  }
  if (!request.method().empty()) POSED_TRY(Start(request.call(), request.method(), socket));
  const auto found = calls_.find(request.call());
  if (found == calls_.end()) return {};  // Its end and this have crossed.
  Call& call = *found->second;
  if (request.has_message()) POSED_TRY(call.Write(request.message()));
  if (request.finish()) call.Finish();
  if (request.cancel()) call.Abort({grpc::CANCELLED, "the client cancelled the call"});
  return {};
}

void Bridge::Sent() {
  Call* waiting = outbox_.front().waiting;
  outbox_.pop_front();
  if (waiting != nullptr) waiting->ReadNext();
}

// The letters stay, since the socket may be in the middle of the first.
void Bridge::CancelAll() {
  cancelled_ = true;
  for (const auto& [id, call] : calls_) call->Abort(grpc::Status::CANCELLED);
  for (Letter& letter : outbox_) {
    if (Call* call = std::exchange(letter.waiting, nullptr)) call->Release();
  }
}

Status Bridge::Start(uint32_t id, const std::string& path, const std::shared_ptr<Socket>& socket) {
  if (calls_.contains(id)) return Invalid("call {} is started again before its end", id);
  const auto* method = FindMethod(path);
  if (method == nullptr) {
    ++counters.failures[grpc::UNIMPLEMENTED];
    End(id, grpc::UNIMPLEMENTED, fmt::format("there is no method {}", Quoted(path)));
  } else if (const Status room = CheckCount(calls_.size() + 1, "calls on a socket", kMaxCalls);
             !room) {
    counters.NoteRefusal(Counters::Limit::kStreams);
    ++counters.failures[grpc::RESOURCE_EXHAUSTED];
    End(id, grpc::RESOURCE_EXHAUSTED, room.error().message);
  } else {
    calls_[id] = std::make_unique<Call>(*this, socket, id, path, method->client_streaming());
  }
  return {};
}

void Bridge::End(uint32_t id, int code, const std::string& message) {
  v1::BridgeResponse response;
  response.set_call(id);
  response.mutable_end()->set_code(code);
  response.mutable_end()->set_message(Printable(message));
  outbox_.push_back({response.SerializeAsString()});
}

}  // namespace posed

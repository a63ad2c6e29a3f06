#include <mutex>

#include "posed/v1/stream_service.grpc.pb.h"
#include "proto/convert/actors.h"
#include "proto/convert/events.h"
#include "proto/convert/poses.h"
#include "server/rpc/actor_rights.h"
#include "server/rpc/services.h"
#include "server/rpc/subscribe_reactor.h"
#include "server/stream/broadcasts.h"
#include "server/stream/watcher.h"

namespace posed {
namespace {

// 1 MB, less room for the numbers that every part has.
constexpr size_t kMaxPartBytes = 999'900;

// At least what an actor's id, placement and root motion take, and the tag and length of a message.
constexpr size_t kActorBytes = 256;
constexpr size_t kTagBytes = 4;

class WatchReactor final : public grpc::ServerWriteReactor<v1::WatchResponse>,
                           public WatchTransport {
 public:
  WatchReactor(Call& call, const Backend& backend, const v1::WatchRequest& request) : call_(call) {
    call.FindStream(request.world(), [this, &backend, &request](const Result<Host>& host) {
      const Status started = host ? Start(*host, backend, request) : Failure(host.error());
      if (!started) Finish(ToGrpc(started));
    });
  }

  PartSize Encode(const FramePart& part) override {
    message_.set_tick(Number(part.frame.tick()));
    message_.set_time(ToSeconds(part.frame.time()));
    message_.set_part(part.number);
    message_.set_first_sequence(part.interval.first_sequence);
    message_.set_end_sequence(part.frame.end_sequence());
    message_.set_events_lost(part.interval.events_lost);

    message_.clear_events();
    PartSize size{.events =
                      convert::WriteSome(part.events, kMaxPartBytes, *message_.mutable_events())};
    size_t bytes = 0;
    for (const v1::Event& event : message_.events()) bytes += event.GetCachedSize() + kTagBytes;

    // Writing over the last message spares allocating every array again.
    auto& actors = *message_.mutable_actors();
    for (; size.events == part.events.size() && size.actors < part.actors.size(); ++size.actors) {
      const uint32_t index = part.actors[size.actors];
      if (std::cmp_equal(actors.size(), size.actors)) actors.Add();
      v1::ActorFrame& out = actors[static_cast<int>(size.actors)];
      bytes += WriteAllButPose(part, index, out);
      if (bytes > kMaxPartBytes && size.events + size.actors > 0) break;
      poses_.Add(part.frame.recipe(index), part.frame.actor(index).placement, *out.mutable_pose());
    }
    poses_.Flush();
    while (std::cmp_greater(actors.size(), size.actors)) actors.RemoveLast();
    message_.set_more(size.events < part.events.size() || size.actors < part.actors.size());
    return size;
  }

  void Write() override { StartWrite(&message_); }
  void End(const Status& status) override {
    Finish(call_.IsCancelled() ? grpc::Status::CANCELLED : ToGrpc(status));
  }

  void OnWriteDone(bool delivered) override { watcher_->OnWritten(delivered); }
  void OnCancel() override {
    const std::scoped_lock lock(mutex_);
    cancelled_ = true;
    if (watcher_) watcher_->Cancel();
  }
  void OnDone() override { delete this; }

 private:
  using Host = WorldRegistry::Host;

  Status Start(const Host& host, const Backend& backend, const v1::WatchRequest& request) {
    if (host->relayed()) relay_ = host;
    message_.set_epoch(host->epoch());
    poses_ = convert::PoseWriter(POSED_TRY(convert::ReadSpaces(request.spaces())));
    if (std::cmp_greater(request.actors_size(), World::kMaxActors)) {
      return OverLimit("a watch names at most {} actors", World::kMaxActors);
    }
    WatchSettings settings{.rate = request.rate(), .max_frames = request.max_frames()};
    for (const uint64_t id : request.actors()) settings.actors.push_back(ActorId{id});
    settings.visible = VisibleActors(call_.claims());
    const auto watcher =
        std::make_shared<Watcher>(std::move(settings), host->events(), *this, backend.workers);
    {
      const std::scoped_lock lock(mutex_);
      if (cancelled_) return Fail(ErrorCode::kAborted, "the watch was cancelled");
      watcher_ = watcher;
    }
    host->Listen(watcher);
    return {};
  }

  // Returns at least what the actor will take on the wire, with its pose.
  size_t WriteAllButPose(const FramePart& part, uint32_t index, v1::ActorFrame& out) const {
    const ActorView& actor = part.frame.actor(index);
    size_t bytes =
        kActorBytes + actor.character->name().size() + poses_.Bytes(actor.character->skeleton());
    convert::Write(actor, *out.mutable_actor());
    for (const std::string& tag : actor.Tags()) bytes += tag.size() + kTagBytes;
    if (actor.root_motion.mode == RootMotionMode::kOff) {
      out.clear_root_motion();
    } else {
      convert::Write(actor.root_motion, *out.mutable_root_motion());
    }
    out.clear_fields();
    convert::Write(part.frame.fields(index), part.interval.first_tick, *out.mutable_fields());
    out.clear_open_windows();
    if (part.interval.needs_windows())
      convert::Write(part.frame.windows(index), *out.mutable_open_windows());
    for (const auto& field : out.fields()) bytes += field.ByteSizeLong() + kTagBytes;
    for (const auto& window : out.open_windows()) bytes += window.ByteSizeLong() + kTagBytes;
    return bytes;
  }

  Call& call_;
  convert::PoseWriter poses_;
  v1::WatchResponse message_;
  Host relay_;        // It runs while it is held.
  std::mutex mutex_;  // A call can be cancelled while a relay starts.
  bool cancelled_ = false;
  std::shared_ptr<Watcher> watcher_;
};

class PackReactor final : public grpc::ServerWriteReactor<v1::GetPackResponse> {
 public:
  PackReactor(const Backend& backend, uint64_t hash) {
    backend.workers.Post([this, &shelf = backend.broadcasts.packs().shelf(), hash] {
      Result<std::vector<uint8_t>> pack = shelf.Find(hash);
      if (!pack) return Finish(ToGrpc(Failure(pack.error())));
      pack_ = *std::move(pack);
      OnWriteDone(true);
    });
  }

  void OnWriteDone(bool delivered) override {
    if (!delivered || sent_ == pack_.size()) return Finish(grpc::Status::OK);
    const size_t size = std::min(pack_.size() - sent_, kMaxPartBytes);
    piece_.set_data(&pack_[sent_], size);
    sent_ += size;
    StartWrite(&piece_);
  }

  void OnDone() override { delete this; }

 private:
  std::vector<uint8_t> pack_;
  size_t sent_ = 0;
  v1::GetPackResponse piece_;
};

class StreamService final : public v1::StreamService::CallbackService {
 public:
  explicit StreamService(const Backend& backend) : backend_(backend) {}

  grpc::ServerWriteReactor<v1::WatchResponse>* Watch(grpc::CallbackServerContext* context,
                                                     const v1::WatchRequest* request) override {
    return Stream<grpc::ServerWriteReactor<v1::WatchResponse>>(
        context, [&](Call& call) { return new WatchReactor(call, backend_, *request); });
  }

  grpc::ServerBidiReactor<v1::SubscribeRequest, v1::SubscribeResponse>* Subscribe(
      grpc::CallbackServerContext* context) override {
    return Stream<grpc::ServerBidiReactor<v1::SubscribeRequest, v1::SubscribeResponse>>(
        context, [&](Call& call) { return NewSubscribeReactor(call, backend_); });
  }

  grpc::ServerWriteReactor<v1::GetPackResponse>* GetPack(
      grpc::CallbackServerContext* context, const v1::GetPackRequest* request) override {
    return Stream<grpc::ServerWriteReactor<v1::GetPackResponse>>(
        context, [&](Call& /*call*/) { return new PackReactor(backend_, request->hash()); });
  }

 private:
  const Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeStreamService(const Backend& backend) {
  return std::make_unique<StreamService>(backend);
}

}  // namespace posed

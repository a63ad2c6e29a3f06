#include "posed/v1/stream_service.grpc.pb.h"
#include "proto/convert/actors.h"
#include "proto/convert/poses.h"
#include "server/rpc/services.h"
#include "server/stream/watcher.h"

namespace posed {
namespace {

constexpr size_t kMaxPartBytes = 1'000'000;

// At least what an actor's frame takes beside its pose and the name of its asset.
constexpr size_t kActorOverheadBytes = 160;

class WatchReactor final : public grpc::ServerWriteReactor<v1::WatchResponse>,
                           public WatchTransport {
 public:
  WatchReactor(const Backend& backend, const v1::WatchRequest& request) {
    if (const Status started = Start(backend, request); !started) Finish(ToGrpc(started));
  }

  size_t Encode(const FramePart& part) override {
    const size_t count = CountThatFit(part);
    message_.set_tick(Number(part.frame.tick()));
    message_.set_time(ToSeconds(part.frame.time()));
    message_.set_part(part.number);
    message_.set_more(count < part.actors.size());

    // Writing over the last message spares allocating every array again.
    auto& actors = *message_.mutable_actors();
    while (std::cmp_greater(actors.size(), count)) actors.RemoveLast();
    while (std::cmp_less(actors.size(), count)) actors.Add();
    for (int i = 0; i < actors.size(); ++i) {
      const ActorView& actor = part.frame.actor(part.actors[i]);
      convert::Write(actor, *actors[i].mutable_actor());
      poses_.Add(part.frame.recipe(part.actors[i]), actor.placement, *actors[i].mutable_pose());
    }
    poses_.Flush();
    return count;
  }

  void Write() override { StartWrite(&message_); }
  void End(const Status& status) override { Finish(ToGrpc(status)); }

  void OnWriteDone(bool delivered) override { watcher_->OnWritten(delivered); }
  void OnCancel() override {
    if (watcher_) watcher_->Cancel();
  }
  void OnDone() override { delete this; }

 private:
  Status Start(const Backend& backend, const v1::WatchRequest& request) {
    const auto host = POSED_TRY(backend.worlds.Find(request.world()));
    poses_ = convert::PoseWriter(POSED_TRY(convert::ReadSpaces(request.spaces())));
    if (std::cmp_greater(request.actors_size(), World::kMaxActors)) {
      return OverLimit("a watch names at most {} actors", World::kMaxActors);
    }
    WatchSettings settings{.rate = request.rate(), .max_frames = request.max_frames()};
    for (const uint64_t id : request.actors()) settings.actors.push_back(ActorId{id});
    watcher_ = std::make_shared<Watcher>(std::move(settings), *this, backend.workers);
    host->Listen(watcher_);
    return {};
  }

  size_t CountThatFit(const FramePart& part) const {
    size_t count = 0;
    for (size_t bytes = 0; count < part.actors.size(); ++count) {
      const Character& character = *part.frame.actor(part.actors[count]).character;
      bytes += kActorOverheadBytes + character.name().size() + poses_.Bytes(character.skeleton());
      if (bytes > kMaxPartBytes && count > 0) break;
    }
    return count;
  }

  convert::PoseWriter poses_;
  v1::WatchResponse message_;
  std::shared_ptr<Watcher> watcher_;
};

class StreamService final : public v1::StreamService::CallbackService {
 public:
  explicit StreamService(const Backend& backend) : backend_(backend) {}

  grpc::ServerWriteReactor<v1::WatchResponse>* Watch(grpc::CallbackServerContext* /*context*/,
                                                     const v1::WatchRequest* request) override {
    return new WatchReactor(backend_, *request);
  }

 private:
  const Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeStreamService(const Backend& backend) {
  return std::make_unique<StreamService>(backend);
}

}  // namespace posed

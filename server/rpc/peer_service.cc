#include <optional>
#include <utility>

#include "engine/core/text.h"
#include "engine/record/feed.h"
#include "engine/record/recording_writer.h"
#include "server/cluster/cluster.h"
#include "server/rpc/services.h"
#include "server/rpc/world_messages.h"

namespace posed {
namespace {

using FollowWriter = grpc::ServerWriteReactor<peer::v1::FollowResponse>;

// Packs a world's entries for one relay, on a strand of the workers. Those that come during a
// write go in the next.
class Feeder final : public Follower, public std::enable_shared_from_this<Feeder> {
 public:
  Feeder(FollowWriter& call, const WorldHost& host, ThreadPool& workers)
      : call_(&call), strand_(workers), writer_(host.header()), epoch_(host.epoch()) {}

  void OnStart(std::shared_ptr<const record::Checkpoint> checkpoint,
               std::vector<WorldEvent> events) override {
    Post([this, checkpoint = std::move(checkpoint), events = std::move(events)]() -> Status {
      next_.set_epoch(epoch_);
      next_.set_events(POSED_TRY(record::PackEvents(events)));
      const record::Entry entry = checkpoint;
      return writer_.Add({&entry, 1}, *next_.mutable_blocks());
    });
  }

  void OnEntries(const std::vector<record::Entry>& entries) override {
    Post([this, entries]() -> Status {
      if (next_.blocks().size() > kMaxBacklogBytes) {
        return Fail(ErrorCode::kUnavailable, "the relay has fallen too far behind");
      }
      return writer_.Add(entries, *next_.mutable_blocks());
    });
  }

  void OnClose(const Error& reason) override {
    Post([reason] { return Status(Failure(reason)); });
  }

  void OnWritten(bool delivered) {
    strand_.Post([this, self = shared_from_this(), delivered] {
      writing_ = false;
      if (!delivered) ending_ = {ErrorCode::kAborted, "the relay has gone"};
      if (!delivered) next_.Clear();
      Advance();
    });
  }

 private:
  static constexpr size_t kMaxBacklogBytes = 16 << 20;

  void Post(std::function<Status()> pack) {
    strand_.Post([this, self = shared_from_this(), pack = std::move(pack)] {
      if (ending_) return;
      const size_t whole = next_.blocks().size();
      if (const Status packed = pack(); !packed) {
        ending_ = packed.error();
        next_.mutable_blocks()->resize(whole);
      }
      Advance();
    });
  }

  void Advance() {
    if (writing_ || call_ == nullptr) return;
    if (!next_.blocks().empty()) {
      writing_ = true;
      sent_ = std::exchange(next_, {});
      call_->StartWrite(&sent_);
    } else if (ending_) {
      std::exchange(call_, nullptr)->Finish(ToGrpc(Failure(*ending_)));
    }
  }

  FollowWriter* call_;  // Null once it is finished.
  Strand strand_;
  record::RecordingWriter writer_;
  const uint64_t epoch_;
  peer::v1::FollowResponse sent_;
  peer::v1::FollowResponse next_;
  bool writing_ = false;
  std::optional<Error> ending_;
};

class FollowReactor final : public FollowWriter {
 public:
  FollowReactor(WorldHost& host, ThreadPool& workers)
      : feeder_(std::make_shared<Feeder>(*this, host, workers)) {
    host.Follow(feeder_);
  }

  void OnWriteDone(bool delivered) override { feeder_->OnWritten(delivered); }
  void OnCancel() override { feeder_->OnClose({ErrorCode::kAborted, "the relay has gone"}); }
  void OnDone() override { delete this; }

 private:
  const std::shared_ptr<Feeder> feeder_;
};

class PeerService final : public peer::v1::PeerService::CallbackService {
 public:
  using Context = grpc::CallbackServerContext;
  using Reactor = grpc::ServerUnaryReactor;

  explicit PeerService(const Backend& backend)
      : backend_(backend), cluster_(*backend.cluster), directory_(backend.directory) {}

  Reactor* Create(Context* context, const v1::CreateWorldRequest* request,
                  v1::CreateWorldResponse* response) override {
    return Blocking(context, [=, this]() -> Status {
      const auto host = POSED_TRY(cluster_.Establish(POSED_TRY(ReadNewWorld(*request)), false));
      *response->mutable_world() = directory_.Describe(*host);
      return {};
    });
  }

  Reactor* Delete(Context* context, const v1::DeleteWorldRequest* request,
                  v1::DeleteWorldResponse* response) override {
    return Blocking(context, [=, this]() -> Status {
      response->set_tick(Number(POSED_TRY(cluster_.Delete(request->name()))));
      return {};
    });
  }

  Reactor* Describe(Context* context, const peer::v1::DescribeRequest* request,
                    v1::ListWorldsResponse* response) override {
    return Now(context, [&]() -> Status {
      POSED_TRY(cluster_.CheckServing());
      const SuggestionBudget none(0);
      for (const std::string& name : request->worlds()) {
        const auto host = backend_.worlds.Find(name);
        if (host) *response->add_worlds() = directory_.Describe(**host);
      }
      return {};
    });
  }

  Reactor* CatchUp(Context* context, const peer::v1::CatchUpRequest* request,
                   peer::v1::CatchUpResponse* /*response*/) override {
    return Later(context, [&](Reply reply) {
      cluster_.CatchUp(*request, [reply] { reply({}); });
      return Status();
    });
  }

  FollowWriter* Follow(Context* context, const peer::v1::FollowRequest* request) override {
    return Stream<FollowWriter>(context, [&](Call& /*call*/) -> FollowWriter* {
      const auto host = backend_.worlds.Find(request->world());
      if (host && !(*host)->recording()) return new FollowReactor(**host, backend_.workers);
      return new Refusal<FollowWriter>(
          Fail(ErrorCode::kUnavailable, "world {} is not running here", Quoted(request->world())));
    });
  }

 private:
  template <typename Handler>
  Reactor* Blocking(Context* context, Handler handler) {
    return Later(context, [&](Reply reply) {
      // A caller that has given up has asked another daemon, or told its own client of a failure.
      cluster_.RunForPeer([=] {
        reply(context->IsCancelled() ? Fail(ErrorCode::kAborted, "it was cancelled") : handler());
      });
      return Status();
    });
  }

  const Backend backend_;
  Cluster& cluster_;
  const Directory& directory_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakePeerService(const Backend& backend) {
  return std::make_unique<PeerService>(backend);
}

}  // namespace posed

#include "engine/record/recorder.h"
#include "engine/record/recording_writer.h"
#include "posed/v1/recording_service.grpc.pb.h"
#include "server/rpc/services.h"

namespace posed {
namespace {

using Context = grpc::CallbackServerContext;
using Host = WorldRegistry::Host;

constexpr size_t kPieceBytes = 1 << 20;

template <typename Response>
class DownloadReactor final : public grpc::ServerWriteReactor<Response> {
 public:
  explicit DownloadReactor(ThreadPool& workers) : workers_(workers) {}

  void Begin(Result<Download> download) {
    if (!download) return this->Finish(ToGrpc(Failure(download.error())));
    download_ = *std::move(download);
    response_.set_tick(Number(download_.tick));
    Send();
  }

  void OnWriteDone(bool written) override {
    written ? workers_.Post([this] { Send(); }) : this->Finish(grpc::Status::CANCELLED);
  }

  void OnDone() override { delete this; }

 private:
  void Send() {
    Result<std::string> piece = download_.next();
    if (!piece) return this->Finish(ToGrpc(Failure(piece.error())));
    if (piece->empty()) return this->Finish(grpc::Status::OK);
    response_.set_data(*std::move(piece));
    this->StartWrite(&response_);
  }

  ThreadPool& workers_;
  Download download_;
  Response response_;
};

// The strand only copies the state. A worker packs it.
void TakeSnapshot(const Host& host, const WorldHost::Callback<Download>& done) {
  const auto taken = std::make_shared<std::pair<Tick, std::shared_ptr<const record::Checkpoint>>>();
  const auto take = [taken](const Simulation& simulation) {
    *taken = {simulation.world().tick(), record::TakeCheckpoint(simulation.world())};
    return Status();
  };
  host->Read(take, [=](const Status& read) {
    auto file = read ? record::WriteSnapshot(host->header(), taken->second) : Failure(read.error());
    if (!file) return done(Failure(file.error()));
    done(Download{taken->first, [bytes = *std::move(file), sent = size_t{0}]() mutable {
                    std::string piece = bytes.substr(sent, kPieceBytes);
                    sent += piece.size();
                    return piece;
                  }});
  });
}

Restoration Read(const v1::RestoreOptions& in) {
  Restoration restoration{.name = in.name(), .replay = in.replay(), .ephemeral = in.ephemeral()};
  if (in.has_tick()) restoration.tick = Tick{in.tick()};
  if (in.has_stepped()) restoration.stepped = in.stepped();
  return restoration;
}

class RestoreReactor final : public grpc::ServerReadReactor<v1::RestoreWorldRequest> {
 public:
  RestoreReactor(Call& call, const Backend& backend, std::atomic<size_t>& held_bytes,
                 v1::RestoreWorldResponse& response)
      : call_(call), backend_(backend), held_bytes_(held_bytes), response_(response) {
    StartRead(&message_);
  }

  void OnReadDone(bool got_message) override {
    if (got_message) {
      const Status added = Add();
      return added ? StartRead(&message_) : Finish(ToGrpc(added));
    }
    backend_.loader.Post([this] {
      if (const Status begun = Restore(); !begun) Finish(ToGrpc(begun));
    });
  }

  void OnDone() override {
    held_bytes_ -= received_;
    delete this;
  }

 private:
  Status Add() {
    if (options_.has_value() == message_.has_options()) {
      return Invalid("the first message has the options, and no other has");
    }
    if (!options_) {
      options_ = message_.options();
      POSED_TRY(CheckName("world", options_->name()));
      const Result<Host> present = call_.FindWorld(options_->name());
      if (!present && present.error().code != ErrorCode::kNotFound) return Failure(present.error());
      if (present && !options_->replace()) {
        return Fail(ErrorCode::kAlreadyExists, "world {} exists already; ask to replace it",
                    Quoted(options_->name()));
      }
    }
    received_ += message_.data().size();
    POSED_TRY(CheckCount(held_bytes_ += message_.data().size(),
                         "bytes of recordings on their way in", record::Recording::kMaxBytes));
    bytes_ += message_.data();
    return {};
  }

  Status Restore() {
    POSED_TRY(call_.CheckWhole());  // Half a recording would open.
    if (!options_) return Invalid("no recording was sent");
    const auto recording =
        POSED_TRY(Within("the file", record::Recording::Open(std::move(bytes_))));
    WorldSeed seed = POSED_TRY(RestoredWorld(recording, Read(*options_), backend_.assets.AtHand()));
    seed.pace.paused = options_->replay() && options_->paused();
    for (const std::string& warning : seed.warnings) response_.add_warnings(Printable(warning));
    const auto describe = [this](const Result<Host>& host) {
      if (!host) return Finish(ToGrpc(Failure(host.error())));
      *response_.mutable_world() = backend_.directory.Describe(**host);
      Finish(grpc::Status::OK);
    };
    backend_.directory.Establish(std::move(seed), options_->replace(), describe);
    return {};
  }

  Call& call_;
  const Backend& backend_;
  std::atomic<size_t>& held_bytes_;
  v1::RestoreWorldResponse& response_;
  v1::RestoreWorldRequest message_;
  std::optional<v1::RestoreOptions> options_;
  std::string bytes_;
  size_t received_ = 0;
};

class RecordingService final : public v1::RecordingService::CallbackService {
 public:
  explicit RecordingService(const Backend& backend) : backend_(backend) {}

  grpc::ServerWriteReactor<v1::SaveSnapshotResponse>* SaveSnapshot(
      Context* context, const v1::SaveSnapshotRequest* request) override {
    return Save<v1::SaveSnapshotResponse>(context, request->world(), TakeSnapshot);
  }

  grpc::ServerWriteReactor<v1::SaveRecordingResponse>* SaveRecording(
      Context* context, const v1::SaveRecordingRequest* request) override {
    return Save<v1::SaveRecordingResponse>(
        context, request->world(),
        [](const Host& host, const auto& done) { host->ShareRecording(done); });
  }

  grpc::ServerReadReactor<v1::RestoreWorldRequest>* RestoreWorld(
      Context* context, v1::RestoreWorldResponse* response) override {
    return Stream<grpc::ServerReadReactor<v1::RestoreWorldRequest>>(context, [&](Call& call) {
      return new RestoreReactor(call, backend_, upload_bytes_, *response);
    });
  }

  grpc::ServerUnaryReactor* ControlReplay(Context* context, const v1::ControlReplayRequest* request,
                                          v1::ControlReplayResponse* response) override {
    return Later(context, [&](Reply reply) -> Status {
      const Host host = POSED_TRY(Call::Of(context).FindWorld(request->world()));
      if (!host->recording()) {
        return Fail(ErrorCode::kWrongState, "world {} is not a replay", Quoted(request->world()));
      }
      const auto paused = request->has_paused() ? std::optional(request->paused()) : std::nullopt;
      const auto speed = request->has_speed() ? std::optional(request->speed()) : std::nullopt;
      if (speed && !(*speed >= Pace::kSlowest && *speed <= Pace::kFastest)) {
        return Invalid("the speed is {}, and must be from {} to {}", *speed, Pace::kSlowest,
                       Pace::kFastest);
      }
      const auto describe = [=, this](const Result<Host>& now) {
        if (!now) return reply(Failure(now.error()));
        *response->mutable_world() = backend_.directory.Describe(**now);
        reply({});
      };
      if (request->has_seek()) {
        const Pace was = host->status().pace;
        Seek(Call::Of(context), host, Tick{request->seek()},
             {paused.value_or(was.paused), speed.value_or(was.speed)}, describe);
      } else {
        host->SetPace(paused, speed, [=](const Status& set) {
          describe(set ? Result<Host>(host) : Failure(set.error()));
        });
      }
      return {};
    });
  }

 private:
  template <typename Response, typename Source>
  grpc::ServerWriteReactor<Response>* Save(Context* context, const std::string& world,
                                           Source source) {
    return Stream<grpc::ServerWriteReactor<Response>>(context, [&](Call& call) {
      auto* reactor = new DownloadReactor<Response>(backend_.workers);
      const WorldHost::Callback<Download> begin = [reactor](Result<Download> download) {
        reactor->Begin(std::move(download));
      };
      const Result<Host> host = call.FindWorld(world);
      host ? source(*host, begin) : begin(Failure(host.error()));
      return reactor;
    });
  }

  // Ticks and event numbers never go back in one world, so another takes its place.
  void Seek(Call& call, const Host& host, Tick tick, Pace pace,
            const WorldHost::Callback<Host>& done) const {
    backend_.loader.Post([=, this, &call] {
      const std::string& name = host->settings().name;
      Result<WorldSeed> seed =
          RestoredWorld(host->recording(), {.name = name, .tick = tick, .replay = true},
                        backend_.assets.AtHand());
      if (!seed) return done(Failure(seed.error()));
      const Result<Host> present = call.FindWorld(name);
      if (!present) return done(present);
      if ((*present)->recording() != host->recording()) {
        return done(Fail(ErrorCode::kAborted, "world {} was replaced", Quoted(name)));
      }
      seed->pace = pace;
      backend_.directory.Establish(*std::move(seed), true, done);
    });
  }

  const Backend backend_;
  std::atomic<size_t> upload_bytes_ = 0;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeRecordingService(const Backend& backend) {
  return std::make_unique<RecordingService>(backend);
}

}  // namespace posed

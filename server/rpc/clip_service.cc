#include "engine/format/export.h"
#include "engine/format/tml.h"
#include "engine/world/actor_property.h"
#include "posed/v1/clip_service.grpc.pb.h"
#include "proto/convert/assets.h"
#include "proto/convert/clips.h"
#include "server/rpc/actor_rights.h"
#include "server/rpc/clip_queries.h"
#include "server/rpc/services.h"

namespace posed {
namespace {

using Context = grpc::CallbackServerContext;
using Reactor = grpc::ServerUnaryReactor;

template <typename Response>
void AddWarnings(const std::vector<std::string>& warnings, Response& out) {
  for (const std::string& warning : warnings) out.add_warnings(Printable(warning));
}

Status CheckVacant(const Character& character, const std::string& clip) {
  if (!character.animations().contains(clip)) return {};
  return Fail(ErrorCode::kAlreadyExists, "asset {} has a clip {} already", Quoted(character.name()),
              Quoted(clip));
}

// A TML file has no place for these, so loading one over a clip must not reset them.
void KeepSettings(const Clip& old, Clip& loaded) {
  loaded.additive = old.additive;
  loaded.loop = old.loop;
  loaded.root_motion = old.root_motion;
  loaded.map = old.map;
}

class SaveReactor final : public grpc::ServerWriteReactor<v1::SaveClipResponse> {
 public:
  // The text is written on the loader, where a long capture holds up no stream.
  SaveReactor(const Backend& backend, const v1::SaveClipRequest& request) {
    backend.loader.Post([this, &assets = backend.assets, &request] {
      if (const Status written = Write(assets, request); !written) return Finish(ToGrpc(written));
      SendPiece();
    });
  }

  void OnWriteDone(bool sent) override {
    if (!sent) return Finish(grpc::Status::CANCELLED);
    if (sent_bytes_ == text_.size()) return Finish(grpc::Status::OK);
    piece_.clear_warnings();
    SendPiece();
  }

  void OnDone() override { delete this; }

 private:
  static constexpr size_t kPieceBytes = size_t{1} << 20;

  Status Write(const AssetStore& assets, const v1::SaveClipRequest& request) {
    const auto character = POSED_TRY(assets.Find(request.asset()));
    const auto animation = POSED_TRY(character->Find(request.clip()));
    std::vector<std::string> warnings;
    text_ = POSED_TRY(ExportTml(character->skeleton(), animation->source(), warnings));
    AddWarnings(warnings, piece_);
    return {};
  }

  void SendPiece() {
    piece_.set_text(text_.substr(sent_bytes_, kPieceBytes));
    sent_bytes_ += piece_.text().size();
    StartWrite(&piece_);
  }

  std::string text_;
  size_t sent_bytes_ = 0;
  v1::SaveClipResponse piece_;
};

class ClipService final : public v1::ClipService::CallbackService {
 public:
  explicit ClipService(const Backend& backend) : backend_(backend), assets_(backend.assets) {}

  Reactor* CreateClip(Context* context, const v1::CreateClipRequest* request,
                      v1::CreateClipResponse* response) override {
    return On(backend_.loader, context, [=, this]() -> Status {
      const auto character = POSED_TRY(Expect(request->asset(), request->expected_version()));
      POSED_TRY(CheckVacant(*character, request->clip()));
      return Put(*character, {request->clip(), character->skeleton().name()}, *response);
    });
  }

  Reactor* CopyClip(Context* context, const v1::CopyClipRequest* request,
                    v1::CopyClipResponse* response) override {
    return On(backend_.loader, context, [=, this]() -> Status {
      const auto from = POSED_TRY(assets_.Find(request->asset()));
      const std::string& asset = request->to_asset().empty() ? from->name() : request->to_asset();
      const auto to = POSED_TRY(Expect(asset, request->expected_version()));
      Clip clip = POSED_TRY(from->Find(request->clip()))->source();
      if (!request->to_clip().empty()) clip.name = request->to_clip();
      if (!request->replace()) POSED_TRY(CheckVacant(*to, clip.name));
      POSED_TRY(convert::Edit(clip, to->skeleton(), request->edits()));
      return Put(*to, std::move(clip), *response);
    });
  }

  Reactor* DeleteClip(Context* context, const v1::DeleteClipRequest* request,
                      v1::DeleteClipResponse* response) override {
    return On(backend_.loader, context, [=, this]() -> Status {
      const auto before = POSED_TRY(Expect(request->asset(), request->expected_version()));
      const auto after = POSED_TRY(before->WithoutClip(request->clip()));
      convert::Write(*after, *response->mutable_asset());
      return assets_.Put(after);
    });
  }

  Reactor* EditClip(Context* context, const v1::EditClipRequest* request,
                    v1::EditClipResponse* response) override {
    return On(backend_.loader, context, [=, this]() -> Status {
      const auto character = POSED_TRY(Expect(request->asset(), request->expected_version()));
      Clip clip = POSED_TRY(character->Find(request->clip()))->source();
      const auto results = POSED_TRY(convert::Edit(clip, character->skeleton(), request->edits()));
      response->mutable_results()->Add(results.begin(), results.end());
      return Put(*character, std::move(clip), *response);
    });
  }

  Reactor* LoadClip(Context* context, const v1::LoadClipRequest* request,
                    v1::LoadClipResponse* response) override {
    return On(backend_.loader, context, [=, this]() -> Status {
      const auto character = POSED_TRY(Expect(request->asset(), request->expected_version()));
      const std::string& name = request->clip();
      if (!request->replace()) POSED_TRY(CheckVacant(*character, name));
      Clip clip = POSED_TRY(Parse(*request, name, *response));
      clip.name = name;
      clip.skeleton = character->skeleton().name();
      if (const auto old = character->Find(name)) KeepSettings((*old)->source(), clip);
      return Put(*character, std::move(clip), *response);
    });
  }

  grpc::ServerWriteReactor<v1::SaveClipResponse>* SaveClip(
      Context* context, const v1::SaveClipRequest* request) override {
    return Stream<grpc::ServerWriteReactor<v1::SaveClipResponse>>(
        context, [&](Call& /*call*/) { return new SaveReactor(backend_, *request); });
  }

  Reactor* ValidateClip(Context* context, const v1::ValidateClipRequest* request,
                        v1::ValidateClipResponse* response) override {
    return On(backend_.loader, context, [=]() -> Status {
      const Clip clip = POSED_TRY(Parse(*request, "text", *response));
      response->set_duration(clip.duration);
      response->set_track_count(static_cast<uint32_t>(clip.tracks.size()));
      response->set_event_count(static_cast<uint32_t>(clip.events.size()));
      return {};
    });
  }

  Reactor* GetClip(Context* context, const v1::GetClipRequest* request,
                   v1::GetClipResponse* response) override {
    return Query(context, request, response);
  }

  Reactor* FindTrack(Context* context, const v1::FindTrackRequest* request,
                     v1::FindTrackResponse* response) override {
    return Query(context, request, response);
  }

  Reactor* ListKeys(Context* context, const v1::ListKeysRequest* request,
                    v1::ListKeysResponse* response) override {
    return Query(context, request, response);
  }

  Reactor* ListEvents(Context* context, const v1::ListEventsRequest* request,
                      v1::ListEventsResponse* response) override {
    return Query(context, request, response);
  }

  Reactor* ListMarkers(Context* context, const v1::ListMarkersRequest* request,
                       v1::ListMarkersResponse* response) override {
    return Query(context, request, response);
  }

  Reactor* SampleTrack(Context* context, const v1::SampleTrackRequest* request,
                       v1::SampleTrackResponse* response) override {
    return Query(context, request, response);
  }

  Reactor* SampleRoot(Context* context, const v1::SampleRootRequest* request,
                      v1::SampleRootResponse* response) override {
    return Query(context, request, response);
  }

  Reactor* GetRootDelta(Context* context, const v1::GetRootDeltaRequest* request,
                        v1::GetRootDeltaResponse* response) override {
    return Query(context, request, response);
  }

  Reactor* ReadProperty(Context* context, const v1::ReadPropertyRequest* request,
                        v1::ReadPropertyResponse* response) override {
    return Later(context, [&](Reply reply) -> Status {
      Call& call = Call::Of(context);
      const auto host = POSED_TRY(call.FindWorld(request->world()));
      POSED_TRY(CheckSees(call.claims(), request->actor()));
      const PropertyName name = POSED_TRY(convert::Read(request->property()));
      const auto read = [=](const Simulation& simulation) -> Status {
        const World& world = simulation.world();
        const Actor& actor = *POSED_TRY(world.Find(ActorId{request->actor()}));
        convert::Write(POSED_TRY(posed::ReadProperty(actor, name)), *response->mutable_value());
        response->set_tick(Number(world.tick()));
        return {};
      };
      host->Read(read, reply);
      return {};
    });
  }

  Reactor* HashPath(Context* context, const v1::HashPathRequest* request,
                    v1::HashPathResponse* response) override {
    return On(backend_.workers, context, [=, this]() -> Status {
      PathHash hash = request->has_parent() ? PathHash{request->parent()} : PathHash::kRoot;
      if (request->has_node()) {
        const auto character = POSED_TRY(assets_.Find(request->asset()));
        const Skeleton& skeleton = character->skeleton();
        hash = skeleton.path_hash(POSED_TRY(skeleton.FindNode(request->node())));
      }
      for (const std::string& name : request->names()) hash = Extend(hash, name);
      response->set_hash(static_cast<uint64_t>(hash));
      return {};
    });
  }

  Reactor* ResolveHash(Context* context, const v1::ResolveHashRequest* request,
                       v1::ResolveHashResponse* response) override {
    return On(backend_.workers, context, [=, this]() -> Status {
      const auto character = POSED_TRY(assets_.Find(request->asset()));
      const Skeleton& skeleton = character->skeleton();
      const int node = POSED_TRY(posed::ResolveHash(skeleton, PathHash{request->hash()}));
      response->set_path(ToUtf8(skeleton.node_path(node)));
      if (node != kActorNode) response->set_joint(node);
      return {};
    });
  }

 private:
  // The asset to change. The loader is one thread, so it stays the newest until the change is made.
  Result<std::shared_ptr<const Character>> Expect(const std::string& asset,
                                                  const std::string& version) const {
    auto character = POSED_TRY(assets_.Find(asset));
    if (version.empty() || POSED_TRY(convert::ReadVersion(version)) == character->version()) {
      return character;
    }
    return Fail(ErrorCode::kAborted, "asset {} is at version {:016x}, not {}; read it again",
                Quoted(asset), character->version(), version);
  }

  template <typename Response>
  Status Put(const Character& before, Clip clip, Response& out) {
    const std::string name = clip.name;
    const auto after = POSED_TRY(before.WithClip(std::move(clip)));
    convert::Write(*after, *out.mutable_asset());
    convert::Write(*POSED_TRY(after->Find(name)), *out.mutable_clip());
    return assets_.Put(after);
  }

  template <typename Request, typename Response>
  static Result<Clip> Parse(const Request& in, std::string_view default_name, Response& out) {
    std::vector<std::string> warnings;
    Result<Clip> clip =
        ReadTml(in.file_name().empty() ? default_name : in.file_name(), in.text(), warnings);
    AddWarnings(warnings, out);
    return clip;
  }

  template <typename Request, typename Response>
  Reactor* Query(Context* context, const Request* request, Response* response) {
    return On(backend_.workers, context, [=, this]() -> Status {
      const auto character = POSED_TRY(assets_.Find(request->asset()));
      const auto animation = POSED_TRY(character->Find(request->clip()));
      return Answer({*character, *animation}, *request, *response);
    });
  }

  const Backend backend_;
  AssetStore& assets_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeClipService(const Backend& backend) {
  return std::make_unique<ClipService>(backend);
}

}  // namespace posed

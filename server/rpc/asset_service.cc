#include "engine/format/character_graph.h"
#include "posed/v1/asset_service.grpc.pb.h"
#include "proto/convert/assets.h"
#include "proto/convert/poses.h"
#include "server/rpc/mesh_reactor.h"
#include "server/rpc/paging.h"
#include "server/rpc/services.h"
#include "server/rpc/upload.h"
#include "server/store/asset_loader.h"

namespace posed {
namespace {

using Context = grpc::CallbackServerContext;
using Reactor = grpc::ServerUnaryReactor;

constexpr size_t kMaxFileNameBytes = 1024;  // Every warning repeats it.

template <typename Response>
void Report(const Character& character, Response& response) {
  convert::Write(character, *response.mutable_asset());
  for (const std::string& text : character.warnings()) response.add_warnings(Printable(text));
}

class UploadReactor final : public grpc::ServerReadReactor<v1::UploadAssetRequest> {
 public:
  UploadReactor(Call& call, const Backend& backend, std::atomic<size_t>& held_bytes,
                v1::UploadAssetResponse& response)
      : call_(call), backend_(backend), upload_(held_bytes), response_(response) {
    StartRead(&message_);
  }

  void OnReadDone(bool got_message) override {
    if (!got_message) return backend_.loader.Post([this] { Finish(ToGrpc(Load())); });
    if (const Status added = upload_.Add(message_); !added) return Finish(ToGrpc(added));
    StartRead(&message_);
  }

  void OnDone() override { delete this; }

 private:
  Status Load() {
    POSED_TRY(call_.CheckWhole());  // Half a BVH file would import.
    POSED_TRY(upload_.CheckComplete());
    const LoadedAsset loaded =
        POSED_TRY(LoadAsset(backend_.assets, upload_.name(), upload_.files(), upload_.options()));
    Report(*loaded.character, response_);
    for (const std::string& text : loaded.mesh_warnings) response_.add_warnings(Printable(text));
    return {};
  }

  Call& call_;
  const Backend& backend_;
  Upload upload_;
  v1::UploadAssetRequest message_;
  v1::UploadAssetResponse& response_;
};

class AssetService final : public v1::AssetService::CallbackService {
 public:
  explicit AssetService(const Backend& backend) : backend_(backend), assets_(backend.assets) {}

  grpc::ServerReadReactor<v1::UploadAssetRequest>* UploadAsset(
      Context* context, v1::UploadAssetResponse* response) override {
    return Stream<grpc::ServerReadReactor<v1::UploadAssetRequest>>(context, [&](Call& call) {
      return new UploadReactor(call, backend_, upload_bytes_, *response);
    });
  }

  Reactor* CreateAsset(Context* context, const v1::CreateAssetRequest* request,
                       v1::CreateAssetResponse* response) override {
    return On(backend_.loader, context, [=, this]() -> Status {
      SourceAsset source{POSED_TRY(convert::Read(request->skeleton()))};
      const auto character = POSED_TRY(Character::Create(request->name(), std::move(source)));
      convert::Write(*character, *response->mutable_asset());
      return assets_.Put(character);
    });
  }

  Reactor* PutClip(Context* context, const v1::PutClipRequest* request,
                   v1::PutClipResponse* response) override {
    return On(backend_.loader, context, [=, this]() -> Status {
      const auto before = POSED_TRY(assets_.Find(request->asset()));
      const auto after =
          POSED_TRY(before->WithClip(POSED_TRY(convert::Read(*request, before->skeleton()))));
      convert::Write(*after, *response->mutable_asset());
      convert::Write(*POSED_TRY(after->Find(request->clip())), *response->mutable_clip());
      return assets_.Put(after);
    });
  }

  Reactor* PutGraph(Context* context, const v1::PutGraphRequest* request,
                    v1::PutGraphResponse* response) override {
    return On(backend_.loader, context, [=, this]() -> Status {
      const auto before = POSED_TRY(assets_.Find(request->asset()));
      const std::string file = request->file_name().empty() ? "graph.yaml" : request->file_name();
      POSED_TRY(CheckCount(file.size(), "bytes of file name", kMaxFileNameBytes));
      const auto graph = POSED_TRY(character::ReadGraphDocument(file, request->document()));
      const auto after = POSED_TRY(before->WithGraph(graph, LogProgress(before->name())));
      Report(*after, *response);
      return assets_.Put(after);
    });
  }

  Reactor* GetAsset(Context* context, const v1::GetAssetRequest* request,
                    v1::GetAssetResponse* response) override {
    return On(backend_.workers, context, [=, this]() -> Status {
      const auto character = POSED_TRY(Find(request->name(), request->version()));
      convert::Write(*character, *response);
      return {};
    });
  }

  grpc::ServerWriteReactor<v1::GetMeshResponse>* GetMesh(
      Context* context, const v1::GetMeshRequest* request) override {
    return Stream<grpc::ServerWriteReactor<v1::GetMeshResponse>>(context, [&](Call& /*call*/) {
      const auto character = Find(request->asset(), request->version());
      if (!character) return NewMeshReactor(Failure(character.error()));
      return NewMeshReactor(assets_.AppearanceOf(**character));
    });
  }

  Reactor* ListAssets(Context* context, const v1::ListAssetsRequest* request,
                      v1::ListAssetsResponse* response) override {
    return On(backend_.workers, context, [=, this]() -> Status {
      response->set_next_page_token(ForPage(
          *assets_.library(), request->page(),
          [&](const Character& character) { convert::Write(character, *response->add_assets()); }));
      return {};
    });
  }

  Reactor* DeleteAsset(Context* context, const v1::DeleteAssetRequest* request,
                       v1::DeleteAssetResponse* /*response*/) override {
    return On(backend_.loader, context, [=, this] { return assets_.Remove(request->name()); });
  }

  Reactor* SampleClip(Context* context, const v1::SampleClipRequest* request,
                      v1::SampleClipResponse* response) override {
    return On(backend_.workers, context, [=, this]() -> Status {
      return convert::SampleClip(*POSED_TRY(assets_.Find(request->asset())), *request, *response);
    });
  }

 private:
  Result<std::shared_ptr<const Character>> Find(const std::string& name,
                                                const std::string& version) const {
    if (version.empty()) return assets_.Find(name);
    return assets_.Find(name, POSED_TRY(convert::ReadVersion(version)));
  }

  const Backend backend_;
  AssetStore& assets_;
  std::atomic<size_t> upload_bytes_ = 0;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeAssetService(const Backend& backend) {
  return std::make_unique<AssetService>(backend);
}

}  // namespace posed

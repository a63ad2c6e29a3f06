// The daemon as a client in any language meets it: generated stubs on a channel of default limits.

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>

#include "posed/v1/asset_service.grpc.pb.h"
#include "posed/v1/stream_service.grpc.pb.h"
#include "posed/v1/world_service.grpc.pb.h"
#include "tests/e2e/fixture.h"

namespace posed::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class StockGrpc : public DaemonTest {
 protected:
  // One message each way, as bytes, for the services whose stubs gRPC does not install.
  std::string Exchange(const std::string& method, const std::string& request) const {
    grpc::ClientContext context;
    grpc::CompletionQueue queue;
    const grpc::Slice slice(request);
    const auto call =
        grpc::GenericStub(channel_).PrepareUnaryCall(&context, method, {&slice, 1}, &queue);
    grpc::ByteBuffer response;
    grpc::Status status;
    call->StartCall();
    call->Finish(&response, &status, &status);
    void* tag = nullptr;
    bool ok = false;
    queue.Next(&tag, &ok);
    grpc::Slice bytes;
    if (!status.ok() || !response.DumpToSingleSlice(&bytes).ok()) {
      throw std::runtime_error(method + ": " + status.error_message());
    }
    return {bytes.begin(), bytes.end()};
  }

  // A short string as field `number` of a message.
  static std::string Field(int number, const std::string& text) {
    return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(text.size())} + text;
  }

  std::shared_ptr<grpc::Channel> channel_ =
      grpc::CreateChannel(daemon_.address(), grpc::InsecureChannelCredentials());
  std::unique_ptr<v1::AssetService::Stub> assets_ = v1::AssetService::NewStub(channel_);
};

TEST_F(StockGrpc, UploadsFiftyMegabytes) {
  constexpr size_t kChunkBytes = 1 << 20;
  grpc::ClientContext context;
  v1::UploadAssetResponse response;
  const auto writer = assets_->UploadAsset(&context, &response);
  writer->Write(Text("name: 'big' main_file: 'leg.gltf'"));
  for (const auto& [path, bytes] : LegFiles(50 << 20).files) {
    for (size_t at = 0; at < bytes.size(); at += kChunkBytes) {
      v1::UploadAssetRequest chunk;
      if (at == 0) chunk.set_file(path);
      chunk.set_data(bytes.substr(at, kChunkBytes));
      ASSERT_TRUE(writer->Write(chunk));
    }
  }
  writer->WritesDone();
  const grpc::Status status = writer->Finish();
  ASSERT_TRUE(status.ok()) << status.error_message();

  // Its keys were the last bytes sent.
  const Text sample("asset: 'big' clip: 'sway' time: 0.25");
  EXPECT_NEAR(Must(client_.SampleClip(sample)).pose().model().at(9), 1, 1e-3);
}

TEST_F(StockGrpc, AnUploadCancelledHalfWayMakesNoAsset) {
  // What is sent would import by itself. The cancel races with the daemon's reads, hence the loop.
  for (int round = 0; round < 200; ++round) {
    grpc::ClientContext context;
    v1::UploadAssetResponse response;
    const auto writer = assets_->UploadAsset(&context, &response);
    ASSERT_TRUE(writer->Write(Text(R"(name: 'half' file: 'a.gltf'
      data: '{"asset": {"version": "2.0"}, "nodes": [{}]}')")));
    if (round % 2 == 0) Must(client_.ListAssets());
    context.TryCancel();
    EXPECT_EQ(writer->Finish().error_code(), grpc::StatusCode::CANCELLED);
  }
  Must(Upload("whole", LegFiles()));
  const std::string log = daemon_.Stop().err;
  EXPECT_THAT(log, HasSubstr("'whole'"));
  EXPECT_THAT(log, Not(HasSubstr("'half' is at version")));
}

TEST_F(StockGrpc, WatchesFiveThousandActorsInMarkedParts) {
  constexpr int kActors = 5000;
  constexpr int kJoints = 65;
  v1::CreateAssetRequest chain = Text("name: 'chain' skeleton { joints {} }");
  for (int i = 1; i < kJoints; ++i) {
    *chain.mutable_skeleton()->add_joints() =
        Text("parent: $ rest { translation { y: 1 } }", i - 1);
  }
  Must(client_.CreateAsset(chain));
  CreateWorld();
  SpawnCrowd(kActors, "chain");
  Step();

  grpc::ClientContext context;
  const auto streams = v1::StreamService::NewStub(channel_);
  const auto reader = streams->Watch(&context, Text("world: 'w' max_frames: 1"));
  uint32_t parts = 0;
  uint64_t actors = 0;
  for (v1::WatchResponse part; reader->Read(&part); ++parts) {
    EXPECT_LE(part.ByteSizeLong(), 1'000'000);
    EXPECT_EQ(part.tick(), 1);
    EXPECT_EQ(part.part(), parts);
    for (const v1::ActorFrame& actor : part.actors()) {
      ASSERT_EQ(actor.actor().id(), ++actors);
      ASSERT_EQ(actor.pose().model_size(), 12 * kJoints);
      ASSERT_EQ(actor.pose().model(12 * kJoints - 2), kJoints - 1);
    }
    EXPECT_EQ(part.more(), actors < kActors);
  }
  EXPECT_TRUE(reader->Finish().ok());
  EXPECT_EQ(actors, kActors);
}

TEST_F(StockGrpc, ActorsComeInPagesOfAtMostAThousand) {
  CreateArm();
  CreateWorld();
  SpawnCrowd(1003, "arm");
  Step(2);
  std::string token;
  uint64_t actors = 0;
  for (const auto& [asked, given] : {std::pair{5000, 1000}, {2, 2}, {0, 1}}) {
    grpc::ClientContext context;
    v1::ListActorsResponse page;
    const Text request("world: 'w' page { size: $ token: '$' }", asked, token);
    ASSERT_TRUE(v1::WorldService::NewStub(channel_)->ListActors(&context, request, &page).ok());
    EXPECT_EQ(page.tick(), 2);
    EXPECT_EQ(page.actors_size(), given);
    for (const v1::Actor& actor : page.actors()) ASSERT_EQ(actor.id(), ++actors);
    token = page.next_page_token();
  }
  EXPECT_EQ(token, "");
}

TEST_F(StockGrpc, HealthAndReflectionAnswer) {
  const std::string serving = "\x08\x01";
  const std::string health = "/grpc.health.v1.Health/Check";
  const std::string reflection = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";
  constexpr int kFileContainingSymbol = 4;
  constexpr int kListServices = 7;

  EXPECT_EQ(Exchange(health, Field(1, "")), serving);
  for (const std::string name : {"AssetService", "ClipService", "WorldService", "StreamService"}) {
    EXPECT_EQ(Exchange(health, Field(1, "posed.v1." + name)), serving);
    EXPECT_THAT(Exchange(reflection, Field(kListServices, "*")), HasSubstr("posed.v1." + name));
  }
  EXPECT_THAT(Exchange(reflection, Field(kFileContainingSymbol, "posed.v1.StreamService")),
              HasSubstr("max_frames"));
}

}  // namespace
}  // namespace posed::test

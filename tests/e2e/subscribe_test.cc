// Subscribe as a client in any language meets it: a generated stub on a channel of default limits.

#include <grpcpp/create_channel.h>

#include "engine/wire/stream_decoder.h"
#include "posed/v1/stream_service.grpc.pb.h"
#include "tests/e2e/fixture.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Call {
 public:
  Call(v1::StreamService::Stub& stub, const std::string& first)
      : stream_(stub.Subscribe(&context_)) {
    Send(first);
  }

  void Send(const std::string& request) { stream_->Write(Text(request)); }
  void Close() { stream_->WritesDone(); }

  v1::SubscribeResponse Next() {
    v1::SubscribeResponse response;
    if (!stream_->Read(&response)) throw std::runtime_error(stream_->Finish().error_message());
    return response;
  }

  grpc::Status End() {
    for (v1::SubscribeResponse response; stream_->Read(&response);) ++passed_over;
    return stream_->Finish();
  }

  int passed_over = 0;

 private:
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::SubscribeRequest, v1::SubscribeResponse>> stream_;
};

class RawSubscribe : public DaemonTest {
 protected:
  explicit RawSubscribe(const std::vector<std::string>& arguments = {}) : DaemonTest(arguments) {
    CreateArm();
    CreateWorld();
  }

  std::unique_ptr<v1::StreamService::Stub> stub_ = v1::StreamService::NewStub(
      grpc::CreateChannel(daemon_.address(), grpc::InsecureChannelCredentials()));
  wire::StreamDecoder decoder_;

  void Decode(const v1::StreamFrame& frame) {
    if (frame.poses().empty()) return;
    Must(decoder_.Decode(
        {reinterpret_cast<const uint8_t*>(frame.poses().data()), frame.poses().size()}));
  }
};

TEST_F(RawSubscribe, GivesFramesEventsAndPongsAndEndsWhenTheClientIsDone) {
  Must(Do(7, "spawn { asset: 'arm' tags: 'red' }"));
  Must(Do(7, "play { clip: 'slide' loop: LOOP_REPEAT weight: 0.5 }"));
  Step(5);
  Call call(*stub_, "open { world: 'w' interest { tags: 'red' joints: 'elbow' } }");
  const v1::Subscribed subscribed = call.Next().subscribed();
  EXPECT_EQ(subscribed.tick_rate(), 10U);
  EXPECT_EQ(subscribed.encoding(), v1::ENCODING_COMPACT);
  Decode(call.Next().frame());
  EXPECT_EQ(decoder_.Find(7)->schema->slots().size(), 2U);  // With its ancestor.
  std::vector<Transform> local(3);
  decoder_.Find(7)->LocalPose(local);
  EXPECT_NEAR(local[0].translation.x, 0.25, 0.001);

  call.Send("ping: 42");
  const v1::Pong pong = call.Next().pong();
  EXPECT_EQ(pong.ping(), 42U);
  EXPECT_EQ(pong.time(), 0.5);
  call.Close();
  EXPECT_TRUE(call.End().ok());

  Step(20);
  Call again(
      *stub_,
      fmt::format(
          "open {{ world: 'w' interest {{ all: true }} resume {{ world_id: {} sequence: 1 }} }}",
          subscribed.world_id()));
  EXPECT_TRUE(again.Next().subscribed().resumed());
  const v1::EventTable events = again.Next().frame().events();
  ASSERT_EQ(events.kinds_size(), 1);
  EXPECT_EQ(events.kinds(0).kind(), v1::EVENT_KIND_LOOPED);
  EXPECT_THAT(events.sequence_step(), ElementsAre(1, 1));
  EXPECT_THAT(events.age(), ElementsAre(25 - 10, 25 - 20));
  EXPECT_THAT(events.actor(), ElementsAre(7, 7));
  EXPECT_THAT(events.weight(), ElementsAre(0.5, 0.5));
  Must(client_.DeleteWorld(Text("name: 'w'")));
  EXPECT_EQ(again.End().error_code(), grpc::NOT_FOUND);
}

TEST_F(RawSubscribe, ARequestThatMakesNoSenseEndsTheStreamWithItsReason) {
  const std::string open = "open { world: 'w' }";
  const std::vector<std::array<std::string, 3>> cases = {
      {"ping: 1", "", "first request is 'open'"},
      {"open { world: 'v' }", "", "no world 'v'"},
      {"open { world: 'w' error_mm: 0 }", "", "error in millimetres"},
      {"open { world: 'w' error_mm: nan }", "", "error in millimetres"},
      {"open { world: 'w' encoding: 9 }", "", "compact or recipe"},
      {"open { world: 'w' window: 65 }", "", "the window"},
      {open, open, "no other is"},
      {open, " ", "no kind"},
      {open, "window: 0", "the window"},
      {open, "acknowledge: 99", "tick 99 was acknowledged"},
      {open, "interest { area { radius: -1 } }", "radius"},
      {open, "interest { area { center { x: inf } radius: 1 } }", "centre"},
      {open, "interest { tags: '' }", "a tag cannot be empty"},
      {open, "interest { joints: 'elbo' }", "did you mean 'elbow'"}};
  for (const auto& [first, second, reason] : cases) {
    Call call(*stub_, first);
    if (!second.empty()) call.Send(second);
    const grpc::Status status = call.End();
    EXPECT_THAT(status.error_message(), HasSubstr(reason)) << first << second;
    EXPECT_EQ(status.error_code(),
              reason == "no world 'v'" ? grpc::NOT_FOUND : grpc::INVALID_ARGUMENT)
        << reason;
  }
  grpc::ClientContext context;
  EXPECT_EQ(stub_->GetPack(&context, Text("hash: 1"))->Finish().error_code(), grpc::NOT_FOUND);
}

TEST_F(RawSubscribe, ALargeFrameComesInPartsWithinTheStockLimit) {
  constexpr uint64_t kActors = 1200;
  client::Batch batch;
  for (uint64_t actor = 1; actor <= kActors; ++actor) {
    v1::Spawn& spawn = batch.Spawn(actor, "arm");
    for (int tag = 0; tag < 32; ++tag) spawn.add_tags(fmt::format("{:0128}", tag));  // 4 KB.
  }
  Must(client_.Apply("w", std::move(batch)));
  Step();
  Call call(*stub_, "open { world: 'w' interest { all: true } }");
  call.Next();
  int parts = 0;
  for (bool more = true; more; ++parts) {
    const v1::StreamFrame frame = call.Next().frame();
    Decode(frame);
    more = frame.more();
  }
  EXPECT_EQ(parts, 5);
  EXPECT_EQ(decoder_.actors().size(), kActors);
}

TEST_F(RawSubscribe, ASkeletonLargerThanAMessageGoesOnInTheNext) {
  v1::CreateAssetRequest create;
  create.set_name("wordy");
  for (int i = 0; i < 4096; ++i)
    create.mutable_skeleton()->add_joints()->set_name(fmt::format("{:0256}", i));
  Must(client_.CreateAsset(create));
  Must(Do(1, "spawn { asset: 'wordy' }"));
  Step();
  Call call(*stub_, "open { world: 'w' interest { all: true } }");
  call.Next();
  bool continued = false;
  for (bool more = true; more;) {
    const v1::StreamFrame frame = call.Next().frame();
    EXPECT_LE(frame.poses().size(), 1U << 20);
    continued |= frame.poses_continue();
    more = frame.more();
  }
  EXPECT_TRUE(continued);
  client::Subscription subscription = client_.Subscribe(Text("world: 'w' interest { all: true }"));
  Must(subscription.Next());
  EXPECT_EQ(subscription.Find(1)->skeleton().joints_size(), 4096);
}

class ImpatientDaemon : public RawSubscribe {
 protected:
  ImpatientDaemon() : RawSubscribe({"--ack-timeout-seconds", "0.05"}) {}
};

TEST_F(ImpatientDaemon, ClosesAClientThatNeverAcknowledges) {
  Must(client_.CreateWorld(Text("name: 'clocked'")));
  Call call(*stub_, "open { world: 'clocked' window: 3 }");
  const grpc::Status status = call.End();
  EXPECT_EQ(call.passed_over, 1 + 3);
  EXPECT_EQ(status.error_code(), grpc::ABORTED);
  EXPECT_THAT(status.error_message(), HasSubstr("window has been full for 0.05 s"));
}

TEST_F(RawSubscribe, TagsAndTeleportsAreReadBack) {
  const auto actor = [&] { return Must(client_.GetActor(Text("world: 'w' actor: 1"))).actor(); };
  EXPECT_FALSE(Do(1, "spawn { asset: 'arm' tags: '' }"));
  Must(Do(1, "spawn { asset: 'arm' tags: 'b' tags: 'a' placement { scale: 2 } }"));
  EXPECT_FALSE(Do(1, fmt::format("set_tags {{ tags: '{:0129}' }}", 0)));
  EXPECT_THAT(actor().tags(), ElementsAre("a", "b"));
  Must(Do(1, "place { placement { position { x: 10 } } }"));
  Must(Do(1, "place { placement { position { x: 99 } } teleport: false }"));
  EXPECT_EQ(actor().teleports(), 0U);
  Must(Do(1, "place { placement { position { x: 88.9 } } }"));
  Must(Do(1, "place { teleport: true }"));
  EXPECT_EQ(actor().teleports(), 2U);
}

}  // namespace
}  // namespace posed::test

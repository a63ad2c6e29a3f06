// Streams end when their tokens do.

#include <list>
#include <set>

#include "tests/access/guarded.h"

namespace posed::test {
namespace {

using ::testing::HasSubstr;

class Lapse : public GuardedTest {
 protected:
  Lapse() : GuardedTest({"--max-streams", "1000", "--max-subject-streams", "10"}) {}

  // One of each kind, all idle.
  std::list<RawCall> OpenStreams(const std::string& token) const {
    std::list<RawCall> calls;
    const auto open = [&](const char* path) -> RawCall& {
      return calls.emplace_back(channel_, path, token);
    };
    open("StreamService/Watch").Send(test::As<v1::WatchRequest>("world: 'w'"));
    open("StreamService/Subscribe").Send(test::As<v1::SubscribeRequest>("open { world: 'w' }"));
    open("StreamService/Subscribe");
    open("WorldService/StepStream");
    open("RecordingService/RestoreWorld");
    open("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo");
    // It is a whole file, which would import if the end were taken for the client's.
    v1::UploadAssetRequest upload = Text("name: 'late' file: 'post.bvh'");
    upload.set_data(
        "HIERARCHY\nROOT a {\nOFFSET 0 0 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
        "End Site { OFFSET 0 1 0 }\n}\nMOTION\nFrames: 1\nFrame Time: 1\n0 0 0\n");
    open("AssetService/UploadAsset").Send(upload);
    // Calls on one connection begin in order, so the daemon has these by the time it answers.
    RawCall(channel_, "WorldService/ListWorlds", token).Ask("").has_value();
    return calls;
  }

  void WithdrawKey() {
    folder_.Write("first.key", "a third key, to take the place of the first");
    EXPECT_THAT(Reload(daemon_), HasSubstr("are reloaded"));
  }
};

TEST_F(Lapse, EveryKindOfStreamEndsWhenItsTokenExpires) {
  RawCall lasting(channel_, "WorldService/StepStream", Grant().Token());
  for (RawCall& call : OpenStreams(Grant{.seconds = 2}.Token())) {
    EXPECT_TRUE(Fails(call.AwaitEnd(), Code::kUnauthenticated, "the token expired at"));
  }
  lasting.Send(test::As<v1::StepRequest>("world: 'w'"));
  EXPECT_EQ(lasting.Next<v1::StepResponse>().tick(), 2);
  EXPECT_TRUE(Fails(admin_.DeleteAsset(Text("name: 'late'")), Code::kNotFound));
}

TEST_F(Lapse, EveryKindOfStreamEndsWhenItsKeyIsWithdrawn) {
  RawCall lasting(channel_, "WorldService/StepStream", Grant().Token(kOtherKey));
  std::list<RawCall> calls = OpenStreams(Grant().Token());
  ASSERT_TRUE(calls.front().Receive());
  WithdrawKey();
  EXPECT_TRUE(Fails(calls.front().AwaitEnd(), Code::kUnauthenticated, "withdrawn"));
  calls.pop_front();
  for (RawCall& call : calls) EXPECT_TRUE(Fails(call.AwaitEnd(), Code::kUnauthenticated));
  EXPECT_TRUE(Fails(admin_.ListWorlds(), Code::kUnauthenticated));
  lasting.Send(test::As<v1::StepRequest>("world: 'w'"));
  EXPECT_EQ(lasting.Next<v1::StepResponse>().tick(), 2);
}

TEST_F(Lapse, ABadKeyFileChangesNothing) {
  folder_.Write("first.key", "a third key, to take the place of the first");
  folder_.Write("second.key", "hunter2");
  const std::string news = Reload(daemon_);
  EXPECT_THAT(news, ::testing::AllOf(HasSubstr("nothing is reloaded"), HasSubstr("second.key"),
                                     ::testing::Not(HasSubstr("hunter2"))));
  EXPECT_TRUE(admin_.ListWorlds());
}

// The subject's share shows that the daemon has let them go while their client reads nothing.
TEST_F(Lapse, StalledStreamsEndWithoutWaitingForTheirReader) {
  client::Batch crowd;
  for (int actor = 10; actor < 10'000; ++actor) crowd.Spawn(actor, "arm");
  Must(admin_.Apply("w", crowd));
  Must(admin_.Step(Text("world: 'w'")));
  const std::string watch = test::As<v1::WatchRequest>("world: 'w'").SerializeAsString();
  std::list<RawCall> stalled;
  for (int i = 0; i < 5; ++i) {
    stalled.emplace_back(channel_, "StreamService/Watch", Grant().Token()).Send(watch);
    ASSERT_TRUE(stalled.back().Receive());
  }
  const SignedSocket socket(http_, Authorization(Grant().Token()));
  for (uint32_t call = 1; call <= 5; ++call) socket.Start(call, "StreamService/Watch", watch, true);
  std::set<uint32_t> begun;
  for (v1::BridgeResponse next; begun.size() < 5; begun.insert(next.call())) {
    ASSERT_TRUE(next.ParseFromString(socket.ReceiveFrame().payload) && next.has_message());
  }
  for (int tick = 0; tick < 20; ++tick) Must(admin_.Step(Text("world: 'w'")));

  const auto channel = NewChannel(daemon_.address());
  std::list<RawCall> fresh;
  const auto open_another = [&] {
    RawCall& call =
        fresh.emplace_back(channel, "StreamService/Subscribe", Grant().Token(kOtherKey));
    call.Send(test::As<v1::SubscribeRequest>("open { world: 'w' }"));
    if (!call.Receive()) fresh.pop_back();
    return fresh.size() == 10;
  };
  open_another();
  ASSERT_TRUE(fresh.empty());
  WithdrawKey();
  EXPECT_TRUE(Eventually(open_another));
  for (RawCall& call : stalled) EXPECT_TRUE(Fails(call.AwaitEnd(), Code::kUnauthenticated));
}

TEST_F(Lapse, AWebSocketsCallsEndAndThenItCloses) {
  const SignedSocket socket(http_, Authorization(Grant().Token()));
  socket.Start(1, "StreamService/Watch",
               test::As<v1::WatchRequest>("world: 'w'").SerializeAsString(), true);
  socket.ReceiveFrame();
  const SignedSocket idle(http_, Authorization(Grant().Token()));
  WithdrawKey();

  v1::BridgeResponse last;
  ASSERT_TRUE(last.ParseFromString(socket.ReceiveFrame().payload));
  EXPECT_EQ(last.end().code(), grpc::UNAUTHENTICATED) << last.DebugString();
  for (const SignedSocket* each : {&socket, &idle}) {
    const WebSocket::Frame farewell = each->ReceiveFrame();
    EXPECT_EQ(farewell.opcode, WebSocket::kClose);
    EXPECT_EQ(farewell.payload,
              "\x03\xF0the key that signed the token has been withdrawn");  // 1008.
  }
}

}  // namespace
}  // namespace posed::test

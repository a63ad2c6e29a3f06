// Calls over the WebSocket at /rpc.

#include <csignal>
#include <set>

#include <unistd.h>

#include "tests/e2e/web_client.h"

namespace posed::test {
namespace {

using ::testing::HasSubstr;

class Bridge : public DaemonTest {
 protected:
  Bridge() : DaemonTest(WithHttp()) {
    CreateArm();
    CreateWorld();
    SpawnCrowd(1, "arm");
  }

  static Code CodeOf(const v1::BridgeResponse::End& end) { return static_cast<Code>(end.code()); }

  // Returns once the first frame has come.
  static void Watch(const WebSocket& socket, uint32_t call) {
    socket.Send(call, "StreamService/Watch", As<v1::WatchRequest>("world: 'w'"), /*finish=*/true);
    socket.ReceiveMessage<v1::WatchResponse>(call);
  }

  void ExpectItStillWorks() const {
    EXPECT_TRUE(socket_.Call<v1::GetWorldResponse>("WorldService/GetWorld",
                                                   As<v1::GetWorldRequest>("name: 'w'")));
  }

  // Steps a crowd far past what the kernel buffers for `socket`, which does not read. Returns the
  // last tick.
  uint64_t Outrun(const WebSocket& socket) const {
    Watch(socket, 1);
    Must(Do(1, "despawn {}"));
    SpawnCrowd(3000, "arm");  // A frame has more than 500 KB.
    for (int i = 0; i < 200; ++i) {
      Step();
      usleep(10'000);
    }
    return Step();
  }

  uint16_t port_ = HttpPort(daemon_);
  WebSocket socket_{port_};
};

TEST_F(Bridge, AUnaryCallGetsTheReplyOrTheErrorThatGrpcGets) {
  v1::GetAssetRequest request = Text("name: 'arm'");
  const auto replies = Must(socket_.Call<v1::GetAssetResponse>("AssetService/GetAsset", request));
  ASSERT_EQ(replies.size(), 1);
  EXPECT_EQ(replies[0].DebugString(), Must(client_.GetAsset(request)).DebugString());
  request.set_name("ärm");
  EXPECT_TRUE(Fails(socket_.Call<v1::GetAssetResponse>("AssetService/GetAsset", request),
                    Code::kNotFound, client_.GetAsset(request).error().message));
}

TEST_F(Bridge, AClientStreamUploadsMoreThanTheBridgeWouldQueue) {
  constexpr size_t kChunkBytes = 1 << 20;
  socket_.Send(7, "AssetService/UploadAsset",
               As<v1::UploadAssetRequest>("name: 'leg' main_file: 'leg.gltf'"));
  for (const auto& [path, bytes] : LegFiles(20 << 20).files) {
    for (size_t at = 0; at < bytes.size(); at += kChunkBytes) {
      v1::UploadAssetRequest chunk;
      chunk.set_file(path);
      chunk.set_data(bytes.substr(at, kChunkBytes));
      socket_.Send(7, "", chunk);
    }
  }
  socket_.Send(Text("call: 7 finish: true"));
  EXPECT_EQ(socket_.ReceiveMessage<v1::UploadAssetResponse>(7).asset().clip_count(), 2);
  EXPECT_EQ(socket_.AwaitEnd(7).code(), 0);
}

TEST_F(Bridge, AServerStreamGoesOnBesideOtherCallsUntilItsServiceEndsIt) {
  Watch(socket_, 1);
  ExpectItStillWorks();
  for (uint64_t tick = 1; tick <= 3; ++tick) {
    Step();
    EXPECT_EQ(socket_.ReceiveMessage<v1::WatchResponse>(1).tick(), tick);
  }
  Must(client_.DeleteWorld(Text("name: 'w'")));
  EXPECT_EQ(CodeOf(socket_.AwaitEnd(1)), Code::kNotFound);
}

TEST_F(Bridge, AStreamBothWaysKeepsItsOrderAndEndsWhenTheClientFinishes) {
  socket_.Send(Text("call: 1 method: '/posed.v1.WorldService/StepStream'"));
  for (int i = 1; i <= 50; ++i) socket_.Send(1, "", As<v1::StepRequest>("world: 'w' ticks: $", i));
  socket_.Send(Text("call: 1 finish: true"));
  for (uint64_t i = 1; i <= 50; ++i) {
    EXPECT_EQ(socket_.ReceiveMessage<v1::StepResponse>(1).tick(), i * (i + 1) / 2);
  }
  EXPECT_EQ(socket_.AwaitEnd(1).code(), 0);
}

TEST_F(Bridge, ASubscriptionThatBreaksItsRulesEndsWithTheReason) {
  const v1::SubscribeRequest open = Text("open { world: 'w' interest { all: true } }");
  socket_.Send(1, "StreamService/Subscribe", open);
  EXPECT_EQ(socket_.ReceiveMessage<v1::SubscribeResponse>(1).subscribed().tick_rate(), 10);
  // All but the first of these come too late, and some cross the call's end.
  for (int i = 0; i < 100; ++i) socket_.Send(1, "", open);
  EXPECT_THAT(socket_.AwaitEnd(1).message(), HasSubstr("no other is"));
  ExpectItStillWorks();
}

TEST_F(Bridge, CancellingEndsOneCallAndFreesItsId) {
  Watch(socket_, 2);
  for (int round = 0; round < 200; ++round) {
    Watch(socket_, 1);
    socket_.Send(Text("call: 1 cancel: true"));
    ASSERT_EQ(socket_.AwaitEnd(1).code(), 1);
  }
  Step();
  EXPECT_EQ(socket_.ReceiveMessage<v1::WatchResponse>(2).tick(), 1);
}

TEST_F(Bridge, AnUploadThatIsCancelledOrLosesItsSocketMakesNoAsset) {
  v1::UploadAssetRequest whole = Text("name: 'dot' file: 'dot.bvh'");
  whole.set_data(
      "HIERARCHY ROOT a { OFFSET 0 0 0 CHANNELS 1 Xposition }\nMOTION\nFrames: 1\nFrame Time: "
      "1\n5\n");
  for (int round = 0; round < 50; ++round) {
    const WebSocket socket(port_);
    socket.Send(1, "AssetService/UploadAsset", whole);
    Must(socket.Call<v1::GetDaemonResponse>("DaemonService/GetDaemon", v1::GetDaemonRequest()));
    if (round % 2 == 0) continue;
    socket.Send(Text("call: 1 cancel: true"));
    socket.AwaitEnd(1);
  }
  CreateArm();  // Waits its turn behind them.
  EXPECT_TRUE(Fails(client_.GetAsset(Text("name: 'dot'")), Code::kNotFound));
  EXPECT_TRUE(socket_.Call<v1::UploadAssetResponse>("AssetService/UploadAsset", whole));
}

TEST_F(Bridge, ACallThatMakesNoSenseEndsAndTheSocketStays) {
  for (const char* method : {"/posed.v1.WorldService/Frobnicate", "/posed.v1.", "GetDaemon",
                             "/grpc.health.v1.Health/Check"}) {
    socket_.Send(Text("call: 1 method: '$' message: '' finish: true", method));
    const v1::BridgeResponse::End end = socket_.AwaitEnd(1);
    EXPECT_EQ(end.code(), 12) << "UNIMPLEMENTED";
    EXPECT_THAT(end.message(), HasSubstr(method));
  }
  for (const char* method : {"WorldService/GetWorld", "StreamService/Watch"}) {
    for (const char* rest : {"finish: true", R"(message: '\377' finish: true)"}) {
      socket_.Send(Text("call: 1 method: '/posed.v1.$' $", method, rest));
      EXPECT_NE(socket_.AwaitEnd(1).code(), 0) << method << " " << rest;
    }
  }
  socket_.Send(1, "StreamService/Watch", As<v1::WatchRequest>("world: 'w'"));
  socket_.Send(1, "", As<v1::WatchRequest>("world: 'w'"));
  EXPECT_THAT(socket_.AwaitEnd(1).message(), HasSubstr("one request"));
  socket_.Send(Text("call: 99 message: '' finish: true cancel: true"));
  ExpectItStillWorks();
}

#ifndef POSED_SANITIZED  // AddressSanitizer holds on to what has been freed.
// gRPC frees these as it stops, so no leak checker would see them. Each takes more than 10 KB.
TEST_F(Bridge, CallsThatEndBeforeTheirClientFinishesLeaveNoMemoryBehind) {
  const v1::StepRequest request = Text("world: 'absent'");
  const uint64_t before = Must(client_.GetDaemon()).resident_bytes();
  for (int i = 0; i < 5000; ++i) {
    socket_.Send(1, "WorldService/StepStream", request);
    ASSERT_EQ(CodeOf(socket_.AwaitEnd(1)), Code::kNotFound);
  }
  EXPECT_LT(Must(client_.GetDaemon()).resident_bytes(), before + (20 << 20));
}
#endif

TEST_F(Bridge, ASocketHasOnlySoManyCallsAtATime) {
  for (uint32_t call = 1; call <= 128; ++call) Watch(socket_, call);
  EXPECT_TRUE(
      Fails(socket_.Call<v1::GetDaemonResponse>("DaemonService/GetDaemon", v1::GetDaemonRequest()),
            Code::kResourceExhausted, "128"));
  socket_.Send(Text("call: 5 cancel: true"));
  socket_.AwaitEnd(5);
  ExpectItStillWorks();
}

TEST_F(Bridge, ABreachOfTheProtocolClosesTheSocketWithTheReason) {
  const auto expect_close = [&](int code, const std::string& reason, auto breach) {
    const WebSocket socket(port_);
    Watch(socket, 1);
    breach(socket);
    const WebSocket::Farewell farewell = socket.AwaitClose();
    EXPECT_EQ(farewell.code, code) << reason;
    EXPECT_THAT(farewell.reason, HasSubstr(reason));
  };
  using Socket = const WebSocket&;
  expect_close(1003, "binary", [](Socket socket) { socket.SendFrame(WebSocket::kText, "{}"); });
  expect_close(1002, "not a BridgeRequest",
               [](Socket socket) { socket.SendFrame(WebSocket::kBinary, "\xff"); });
  expect_close(1002, "call 1 is started again", [](Socket socket) {
    socket.Send(Text("call: 1 method: '/posed.v1.StreamService/Watch'"));
  });
  expect_close(1002, "after its finish",
               [](Socket socket) { socket.Send(Text("call: 1 message: ''")); });
  expect_close(1009, "", [](Socket socket) {
    socket.line().Send(WebSocket::FrameHead(WebSocket::kBinary, (64 << 20) + 1));
  });
  ExpectItStillWorks();
}

TEST_F(Bridge, AReaderThatStallsSkipsFramesAndDelaysNobody) {
  const WebSocket stalled(port_);
  const uint64_t last = Outrun(stalled);
  ExpectItStillWorks();
  std::set<uint64_t> ticks;
  while (!ticks.contains(last)) ticks.insert(stalled.ReceiveMessage<v1::WatchResponse>(1).tick());
  EXPECT_LT(ticks.size(), last / 2);
}

// Neither the requests nor the refusals of a client that never reads may pile up in the daemon.
TEST_F(Bridge, AWriterThatNeverReadsIsMadeToWait) {
  constexpr size_t kFarMoreThanBuffers = 200 << 20;
  const auto floods = [&](const WebSocket& socket, const v1::BridgeRequest& request) {
    const std::string bytes = request.SerializeAsString();
    for (size_t sent = 0; sent < kFarMoreThanBuffers; sent += bytes.size()) {
      if (!socket.SendFrame(WebSocket::kBinary, bytes, /*patience_ms=*/1000)) return false;
    }
    return true;
  };
  EXPECT_FALSE(floods(WebSocket(port_), Text("method: '$'", std::string(200, 'm'))));

  const WebSocket stalled(port_);
  Outrun(stalled);
  stalled.Send(Text("call: 2 method: '/posed.v1.WorldService/StepStream'"));
  v1::BridgeRequest step = Text("call: 2");
  // With a field that the daemon does not know, and passes over.
  step.set_message(As<v1::StepRequest>("world: 'w'").SerializeAsString() + "\xfa\x7f\x80\x80\x01" +
                   std::string(1 << 14, 'x'));
  EXPECT_FALSE(floods(stalled, step));
  ExpectItStillWorks();
}

TEST_F(Bridge, AStopEndsStreamsAndThenSaysGoodbye) {
  Watch(socket_, 1);
  daemon_.process().Signal(SIGTERM);
  EXPECT_EQ(CodeOf(socket_.AwaitEnd(1)), Code::kUnavailable);
  const WebSocket::Farewell farewell = socket_.AwaitClose();
  EXPECT_EQ(farewell.code, 1001);
  EXPECT_THAT(farewell.reason, HasSubstr("shutting down"));
  EXPECT_EQ(daemon_.process().Wait().code, 0);
}

TEST_F(Bridge, AStopIsCleanWhateverItsClientsHaveLeftUndone) {
  const WebSocket stalled(port_);
  Outrun(stalled);
  const WebSocket uploading(port_);
  uploading.Send(1, "AssetService/UploadAsset", As<v1::UploadAssetRequest>("name: 'never'"));
  uploading.line().Send(WebSocket::FrameHead(WebSocket::kBinary, 100) + "half");
  const Line asking(port_);
  asking.Send("GET / HT");
  ExpectItStillWorks();
  const Exit exit = daemon_.Stop();
  EXPECT_EQ(exit.code, 0);
  EXPECT_THAT(exit.err, ::testing::EndsWith(" stopped\n"));
}

TEST(BridgeTimeout, ASocketLivesForAsLongAsItAnswersPings) {
  Daemon daemon(WithHttp({"--http-timeout-seconds", "2"}));
  const WebSocket socket(HttpPort(daemon));
  for (int i = 0; i < 3; ++i) {
    const WebSocket::Frame ping = socket.ReceiveFrame().value();
    ASSERT_EQ(ping.opcode, WebSocket::kPing);
    socket.SendFrame(WebSocket::kPong, ping.payload);
  }
  EXPECT_EQ(socket.ReceiveFrame().value().opcode, WebSocket::kPing);
  EXPECT_FALSE(socket.ReceiveFrame());
}

}  // namespace
}  // namespace posed::test

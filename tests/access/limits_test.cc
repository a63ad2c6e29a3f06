// The limits on connections, streams and commands.

#include <filesystem>
#include <list>

#include "server/access/quotas.h"
#include "server/host/counters.h"
#include "tests/access/guarded.h"

namespace posed::test {
namespace {

using namespace std::chrono_literals;

client::Result<std::string> ListWorldsAt(const std::string& address) {
  return RawCall(NewChannel(address), "WorldService/ListWorlds").Ask("");
}

ptrdiff_t OpenFiles(Daemon& daemon) {
  return std::distance(
      std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", daemon.process().pid())), {});
}

TEST(Connections, PastTheLimitAreAnsweredWithResourceExhaustedUntilOneCloses) {
  Daemon daemon({"--max-connections", "2"});
  const auto first = NewChannel(daemon.address());
  Must(RawCall(first, "WorldService/ListWorlds").Ask(""));
  std::optional<Line> silent(PortAfter(daemon, "listening on"));
  EXPECT_TRUE(Fails(ListWorldsAt(daemon.address()), Code::kResourceExhausted, "2 connections"));
  EXPECT_TRUE(RawCall(first, "WorldService/ListWorlds").Ask(""));
  silent.reset();
  EXPECT_TRUE(Eventually([&] { return ListWorldsAt(daemon.address()).has_value(); }));
}

TEST(Connections, ThatAreIdleAreBoundedToo) {
  Daemon daemon({"--max-connections", "2"});
  const uint16_t port = PortAfter(daemon, "listening on");
  const ptrdiff_t before = OpenFiles(daemon);
  std::list<Line> lines;
  for (int i = 0; i < 200; ++i) lines.emplace_back(port);
  // This waits for the daemon to close the last, so it has accepted them all.
  EXPECT_LT(lines.back().Receive(1000).size(), 1000);
  EXPECT_LE(OpenFiles(daemon) - before, 2 + ConnectionQuota::kMaxTurnedAway);
  EXPECT_TRUE(Eventually([&] { return OpenFiles(daemon) - before <= 2; }));
}

TEST(Connections, PastTheLimitOfHttpGet503AndLeaveGrpcAlone) {
  Daemon daemon(WithHttp({"--max-connections", "1"}));
  const WebSocket only(HttpPort(daemon));
  const HttpReply reply = Get(HttpPort(daemon), "/");
  EXPECT_EQ(reply.status, 503);
  EXPECT_THAT(reply.body, ::testing::HasSubstr("1 connections"));
  EXPECT_TRUE(ListWorldsAt(daemon.address()));
}

class Streams : public GuardedTest {
 protected:
  Streams() : GuardedTest({"--max-streams", "8"}) {}

  client::Result<int> Open(const std::string& subject) {
    RawCall& call =
        open_.emplace_back(channel_, "StreamService/Watch", Grant{.subject = subject}.Token());
    call.Send(test::As<v1::WatchRequest>("world: 'w'"));
    return call.Receive() ? 0 : call.AwaitEnd();
  }

  std::list<RawCall> open_;
};

TEST_F(Streams, OneSubjectHasAQuarterAndAllTogetherTheWhole) {
  for (const char* subject : {"a", "b", "c", "d"}) {
    EXPECT_TRUE(Open(subject));
    EXPECT_TRUE(Open(subject));
    EXPECT_TRUE(Fails(Open(subject), Code::kResourceExhausted, "limit of 2 streams"));
  }
  EXPECT_TRUE(Fails(Open("e"), Code::kResourceExhausted, "limit of 8 streams"));
  EXPECT_TRUE(
      Fails(SignedSocket(http_, Authorization(Grant().Token())).Ask("WorldService/StepStream", ""),
            Code::kResourceExhausted));
  EXPECT_TRUE(
      Fails(RawCall(channel_, "/grpc.health.v1.Health/Watch").Ask(""), Code::kResourceExhausted));
  EXPECT_TRUE(admin_.ListWorlds());
  open_.pop_front();
  EXPECT_TRUE(Eventually([&] { return Open("a").has_value(); }));
}

// At 100 a second, it takes 200 s to pay off.
std::string LargeBatch() {
  v1::ApplyRequest request = Text("world: 'w'");
  for (int i = 0; i < 20'000; ++i) request.mutable_batch()->add_commands()->set_actor(1);
  return request.SerializeAsString();
}

class CommandRate : public GuardedTest {
 protected:
  CommandRate() : GuardedTest({"--max-command-rate", "100"}) {}
};

TEST_F(CommandRate, IsASubjectsOverAllItsConnectionsAndMethods) {
  const std::string token = Grant().Token();
  Must(RawCall(channel_, "WorldService/Apply", token).Ask(LargeBatch()));
  const std::string empty = test::As<v1::StepRequest>("world: 'w'").SerializeAsString();
  for (const char* path : {"WorldService/Apply", "WorldService/Step", "WorldService/StepStream"}) {
    EXPECT_TRUE(Fails(RawCall(NewChannel(daemon_.address()), path, token).Ask(empty),
                      Code::kResourceExhausted, "100 commands a second"));
    EXPECT_TRUE(Fails(SignedSocket(http_, Authorization(token)).Ask(path, empty),
                      Code::kResourceExhausted));
    EXPECT_TRUE(RawCall(channel_, path, Grant{.subject = "another"}.Token()).Ask(empty));
  }
}

TEST(CommandRateWithoutTokens, IsAConnectionsOrAWebSockets) {
  Daemon daemon(WithHttp({"--max-command-rate", "100"}));
  Must(client::Client(daemon.address()).CreateWorld(Text("name: 'w' stepped: true")));
  for (int i = 0; i < 2; ++i) {
    const auto channel = NewChannel(daemon.address());
    EXPECT_TRUE(RawCall(channel, "WorldService/Apply").Ask(LargeBatch()));
    EXPECT_TRUE(
        Fails(RawCall(channel, "WorldService/Apply").Ask(LargeBatch()), Code::kResourceExhausted));
    const SignedSocket socket(HttpPort(daemon), "");
    EXPECT_TRUE(socket.Ask("WorldService/Apply", LargeBatch()));
    EXPECT_TRUE(Fails(socket.Ask("WorldService/Apply", LargeBatch()), Code::kResourceExhausted));
  }
}

TEST(CommandQuotaAlone, AllowsASecondsWorthAtOnceAndThenItsRate) {
  CommandQuota quota(10);
  const auto taken_at = [&](WallClock::duration time) {
    int taken = 0;
    while (quota.Spend("a", 1, WallClock::time_point(time))) ++taken;
    return taken;
  };
  EXPECT_EQ(taken_at(100s), 10);
  EXPECT_EQ(taken_at(100s + 450ms), 5);
  // Tidying up after others forgives it nothing.
  for (int i = 0; i < 5000; ++i)
    Must(quota.Spend(std::to_string(i), 1, WallClock::time_point(100s + 450ms)));
  EXPECT_EQ(taken_at(100s + 450ms), 0);
  EXPECT_EQ(taken_at(1000s), 10);
}

TEST(Quotas, CountWhatIsOpenAndWhatTheyRefuse) {
  const auto refusals = [](Counters::Limit limit) {
    return counters.refusals[static_cast<size_t>(limit)].load();
  };
  ConnectionQuota connections(1);
  StreamQuota streams(1, 1);
  {
    const ConnectionQuota::Place place = connections.Take();
    const Loan stream = Must(streams.Take("a"));
    EXPECT_FALSE(connections.Take().welcome);
    EXPECT_FALSE(streams.Take("b"));
    EXPECT_EQ(counters.connections, 1);
    EXPECT_EQ(counters.streams, 1);
  }
  EXPECT_EQ(counters.connections + counters.streams, 0);
  EXPECT_EQ(refusals(Counters::Limit::kConnections), 1);
  EXPECT_EQ(refusals(Counters::Limit::kStreams), 1);
}

}  // namespace
}  // namespace posed::test

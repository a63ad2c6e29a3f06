// Three daemons and etcd fail in turn while clients keep six worlds busy.

#include <csignal>
#include <future>
#include <list>
#include <sstream>

#include <grpcpp/create_channel.h>

#include "client/lib/router.h"
#include "posed/v1/world_service.grpc.pb.h"
#include "tests/cluster/fixture.h"
#include "tests/e2e/relay.h"

namespace posed::test {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using std::chrono::milliseconds;

constexpr uint64_t kActorsThatPlay = 30;
constexpr Seconds kRecovery{3};

#ifdef POSED_SANITIZED
constexpr bool kTimed = false;
#else
constexpr bool kTimed = true;
#endif

// Calls one daemon and no other, whatever it answers.
class Direct {
 public:
  explicit Direct(const std::string& address) {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    stub_ = v1::WorldService::NewStub(
        grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
  }

  // The epoch in which it took the batch, if it did.
  std::optional<uint64_t> Apply(const std::string& world, const std::string& commands = "") const {
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + kPatience);
    v1::ApplyResponse response;
    if (!stub_->Apply(&context, Text("world: '$' batch { $ }", world, commands), &response).ok()) {
      return std::nullopt;
    }
    return client::RouteOf(context).value().epoch();
  }

 private:
  std::unique_ptr<v1::WorldService::Stub> stub_;
};

// Every batch that any daemon has acknowledged of one world.
class Owners {
 public:
  // One that was sent after another was answered must not be of an earlier epoch.
  void Probe(const Direct& daemon, const std::string& address, const std::string& world) {
    const uint64_t before = latest_;
    const std::optional<uint64_t> epoch = daemon.Apply(world);
    if (!epoch) return;
    Require(*epoch >= before, "{} served {} in epoch {} after {} began", address, world, *epoch,
            before);
    const std::scoped_lock lock(mutex_);
    Require(by_epoch_.try_emplace(*epoch, address).first->second == address, "{} has two owners",
            world);
    latest_ = std::max<uint64_t>(latest_, *epoch);
  }

  uint64_t latest() const { return latest_; }

 private:
  std::mutex mutex_;
  std::map<uint64_t, std::string> by_epoch_;
  std::atomic<uint64_t> latest_ = 0;
};

// One world's game server and subscriber. Each batch spawns the next actor, so one that is lost
// leaves a gap, and one that is applied twice fails.
class Match {
 public:
  Match(const std::string& seed, std::string world, bool stepped)
      : name(std::move(world)),
        client_(seed),
        stepper_(stepped ? std::optional(client_.OpenStepper(name)) : std::nullopt),
        onlooker_(client_, name, ledger_),
        game_("the game of " + name, milliseconds(15), [this](uint64_t round) { Play(round); }),
        reader_("the subscriber of " + name, {}, [this](uint64_t /*round*/) { Read(); }) {}

  uint64_t batches() const { return game_.rounds(); }
  uint64_t tick_told() const { return tick_told_; }
  uint64_t tick_seen() const { return tick_seen_; }

  void Finish() {
    const uint64_t acknowledged = game_.Stop();
    Await([&] { return tick_seen_ >= tick_told_; });
    reader_.Stop();
    const auto actors = Must(client_.ListActors(Text("world: '$'", name))).actors();
    ASSERT_EQ(actors.size(), acknowledged) << name;
    for (int i = 0; i < actors.size(); ++i) ASSERT_EQ(actors[i].id(), i + 1) << name;
    EXPECT_GT(ledger_.size(), 100) << name;
  }

  const std::string name;
  Owners owners;

 private:
  void Play(uint64_t round) {
    client::Batch batch;
    batch.Spawn(round, "dot");
    if (round <= kActorsThatPlay) batch.Play(round, "beat");
    v1::ApplyResponse reply;
    if (stepper_) {
      const v1::StepResponse& step = *Must(stepper_->Step(batch));
      Require(step.tick() == round, "step {} ran tick {}", round, step.tick());
      for (const v1::Event& event : step.events()) ledger_.Add(event);
      reply = step.batch();
    } else {
      reply = Must(client_.Apply(name, batch));
    }
    Require(reply.tick() > tick_told_, "tick {} came after {}", reply.tick(), tick_told_.load());
    for (const v1::CommandResult& result : reply.results()) Must(AsResult(result));
    tick_told_ = reply.tick();
  }

  void Read() {
    onlooker_.Read();
    tick_seen_ = onlooker_.tick();
  }

  const client::Client client_;
  std::optional<client::Stepper> stepper_;
  Ledger ledger_;
  Onlooker onlooker_;
  std::atomic<uint64_t> tick_told_ = 0;
  std::atomic<uint64_t> tick_seen_ = 0;
  Worker game_;
  Worker reader_;
};

class Failover : public ClusterTest {
 protected:
  // Every client knows only the first daemon, which is the one that fails.
  void Begin() {
    while (nodes_.size() < 3) AddNode({"--checkpoint-seconds", "1", "--recording-mib", "0.2"});
    CreateDot(nodes_[0].client);
    for (int i = 0; i < 6; ++i) {
      Must(nodes_[0].client.CreateWorld(Text("name: 'w$' stepped: $", i, i < 3)));
    }
    for (int i = 0; i < 6; ++i)
      matches_.emplace_back(nodes_[0].address, fmt::format("w{}", i), i < 3);
    for (const Node& node : nodes_) Probe(node);
    Await([&] {
      return std::ranges::all_of(matches_, [](const Match& match) { return match.batches() > 40; });
    });
  }

  void Probe(const Node& node) {
    probes_.emplace_back("the probe of " + node.address, milliseconds(20),
                         [&, daemon = std::make_shared<Direct>(node.address)](uint64_t /*round*/) {
                           for (Match& match : matches_)
                             match.owners.Probe(*daemon, node.address, match.name);
                         });
  }

  std::vector<Match*> MatchesOn(const Node& node) {
    std::vector<Match*> found;
    for (Match& match : matches_) {
      if (&OwnerOf(match.name, node) == &node) found.push_back(&match);
    }
    Require(!found.empty(), "{} has no world", node.address);
    return found;
  }

  // Until every game has had a batch taken that it sent after `since`, and its subscriber has seen
  // that.
  void ExpectServiceWithin(Seconds limit, Clock::time_point since) {
    std::map<const Match*, uint64_t> marks;
    for (const Match& match : matches_) marks[&match] = match.batches() + 2;
    for (const auto& [match, mark] : marks) {
      Await([&, each = match, count = mark] { return each->batches() >= count || HasFailure(); });
      Await([each = match, tick = match->tick_told()] {
        return each->tick_seen() >= tick || HasFailure();
      });
    }
    const Seconds took = Clock::now() - since;
    std::cout << "service was back after " << took.count() << " s\n";
    EXPECT_TRUE(!kTimed || took <= limit) << took.count() << " s";
  }

  void End() {
    probes_.clear();
    for (Match& match : matches_) match.Finish();
    for (Node& node : nodes_) node.process.Signal(SIGTERM);
    for (Node& node : nodes_) node.process.Wait();
    const Exit verified = Posectl({"verify", data_.path()});
    EXPECT_EQ(verified.code, 0) << verified.err;
  }

  void TearDown() override {
    for (const Node& node : nodes_) node.process.Signal(SIGCONT);
  }

  std::list<Match> matches_;
  std::list<Worker> probes_;
};

TEST_F(Failover, TheWorldsOfAKilledOwnerGoOnElsewhereAndThenAgain) {
  Begin();
  for (const int victim : {0, 1}) {
    MatchesOn(nodes_[victim]);
    const Clock::time_point start = Clock::now();
    Kill(nodes_[victim]);
    ExpectServiceWithin(kLease + kRecovery, start);
  }
  EXPECT_EQ(MatchesOn(nodes_[2]).size(), 6);
  End();
}

TEST_F(Failover, AnOwnerThatWakesAfterItsLeaseServesNothingAndRejoins) {
  Begin();
  Node& sleeper = nodes_[0];
  const std::vector<Match*> lost = MatchesOn(sleeper);
  const Direct direct(sleeper.address);
  const uint64_t epoch = direct.Apply(lost[0]->name).value();
  const Clock::time_point start = Clock::now();
  sleeper.process.Signal(SIGSTOP);
  ExpectServiceWithin(kLease + kRecovery, start);
  Await([&] { return lost[0]->owners.latest() > epoch; });

  // These are the first that it reads when it wakes. Finish would find the actor.
  std::vector<std::future<std::optional<uint64_t>>> late;
  late.reserve(lost.size());
  for (const Match* match : lost) {
    late.push_back(std::async(std::launch::async, [&, match] {
      return direct.Apply(match->name, "commands { actor: 999999 spawn { asset: 'dot' } }");
    }));
  }
  std::this_thread::sleep_for(milliseconds(200));
  sleeper.process.Signal(SIGCONT);
  for (auto& answer : late) EXPECT_EQ(answer.get(), std::nullopt);

  Await([&] { return Must(nodes_[1].client.ListDaemons()).daemons_size() == 3; });
  Await([&] { return sleeper.process.err().find("holds a lease again") != std::string::npos; });
  EXPECT_EQ(Must(nodes_[1].client.CreateWorld(Text("name: 'next'"))).world().owner(),
            sleeper.address);
  ExpectServiceWithin(kRecovery, Clock::now());
  End();
}

TEST_F(Failover, WorldsStandStillWhileEtcdIsAwayAndStayWhereTheyWere) {
  Begin();
  Must(nodes_[0].client.CreateWorld(Text("name: 'brief' ephemeral: true")));
  const uint64_t epoch = Must(nodes_[0].client.GetWorld(Text("name: 'w0'"))).world().epoch();
  etcd_.Kill();
  std::this_thread::sleep_for(kLease);
  for (const Node& node : nodes_) {
    for (const Match& match : matches_)
      EXPECT_EQ(Direct(node.address).Apply(match.name), std::nullopt);
  }
  const Clock::time_point start = Clock::now();
  etcd_.Start();
  ExpectServiceWithin(kLease + kRecovery, start);
  EXPECT_EQ(Must(nodes_[0].client.GetWorld(Text("name: 'w0'"))).world().epoch(), epoch);
  EXPECT_FALSE(Must(nodes_[0].client.GetWorld(Text("name: 'brief'"))).world().stored());
  End();
}

TEST_F(Failover, AnOwnerThatIsCutOffFromEtcdGivesWayThoughClientsStillReachIt) {
  std::optional<Relay> cable(std::in_place, etcd_.address());
  etcd_address_ = cable->address();
  AddNode();
  etcd_address_ = etcd_.address();
  Begin();
  const std::vector<Match*> lost = MatchesOn(nodes_[0]);
  const uint64_t epoch = Direct(nodes_[0].address).Apply(lost[0]->name).value();
  const Clock::time_point start = Clock::now();
  cable.reset();
  Await([&] { return lost[0]->owners.latest() > epoch; });
  ExpectServiceWithin(kLease + kRecovery, start);
  for (const Match* match : lost) EXPECT_NE(&OwnerOf(match->name, nodes_[1]), &nodes_[0]);
  End();
}

// The daemon's clock says that its lease holds, so only the fence on its files stops it at once.
TEST_F(Failover, NothingIsLostWhenAnOperatorRevokesEveryLease) {
  Begin();
  const Clock::time_point start = Clock::now();
  const uint64_t epoch = matches_.front().owners.latest();
  std::istringstream leases(etcd_.Control({"lease", "list"}));
  for (std::string word; leases >> word;) {
    if (word.size() == 16) etcd_.Control({"lease", "revoke", word});
  }
  Await([&] { return matches_.front().owners.latest() > epoch; });
  ExpectServiceWithin(kLease + kRecovery, start);
  End();
}

TEST_F(Failover, SigtermHandsWorldsOverWithNoWaitForTheLease) {
  Begin();
  MatchesOn(nodes_[0]);
  const Clock::time_point start = Clock::now();
  nodes_[0].process.Signal(SIGTERM);
  Await([&] { return nodes_[0].process.err().find("draining") != std::string::npos; });
  Await([&] { return Must(nodes_[1].client.ListDaemons()).daemons_size() == 2; });
  ExpectServiceWithin(kLease * 0.6, start);  // A lease has at least 0.8 of its length to run.
  End();
}

}  // namespace
}  // namespace posed::test

// A cluster that wants tokens and certificates, of its own daemons too.

#include "server/cluster/peer.pb.h"
#include "tests/access/guarded.h"
#include "tests/access/pki.h"
#include "tests/cluster/fixture.h"

namespace posed::test {
namespace {

class SecuredCluster : public ClusterTest {
 protected:
  Node& AddGuardedNode(std::vector<std::string> more = {}) {
    const Identity own("daemon", &authority_);
    const std::string stem = std::to_string(nodes_.size());
    more.insert(more.end(), {"--token-key-file", key_file_, "--tls-client-ca", authority_file_,
                             "--tls-cert", files_.Write(stem + ".crt", own.certificate()),
                             "--tls-key", files_.Write(stem + ".key", own.key())});
    return AddNode(std::move(more));
  }

  client::Client At(const Node& node, const Grant& grant = {}) const {
    client::Options options = Showing(grant.Token());
    options.tls = tls_;
    return client::Client(node.address, options);
  }

  const ScratchFolder files_;
  const Identity authority_{"authority"};
  const Identity player_{"player", &authority_};
  const client::Tls tls_{authority_.certificate(), player_.certificate(), player_.key()};
  const std::string key_file_ = files_.Write("token.key", kKey);
  const std::string authority_file_ = files_.Write("ca.crt", authority_.certificate());
};

TEST_F(SecuredCluster, EveryCallBetweenDaemonsNeedsAnAdminOfEveryWorld) {
  const auto channel = NewChannel(
      AddGuardedNode().address, grpc::SslCredentials({tls_.authority, tls_.key, tls_.certificate}));
  const auto& service = *peer::v1::Member::descriptor()->file()->FindServiceByName("PeerService");
  ASSERT_GT(service.method_count(), 0);
  for (int i = 0; i < service.method_count(); ++i) {
    const std::string path = "/" + service.full_name() + "/" + service.method(i)->name();
    SCOPED_TRACE(path);
    const auto ask = [&](const std::string& token) {
      return RawCall(channel, path, token).Ask("");
    };
    for (const std::string& bad :
         {std::string(), Grant{.seconds = -1}.Token(), Grant().Token(kOtherKey)}) {
      EXPECT_TRUE(Fails(ask(bad), Code::kUnauthenticated, "token"));
    }
    for (const Grant& lesser : {Grant{"watch"}, Grant{"control"}, Grant{"admin", R"("w*")"}}) {
      EXPECT_TRUE(Fails(ask(lesser.Token()), Code::kPermissionDenied, "token"));
    }
    const auto answer = ask(Grant().Token());
    EXPECT_FALSE(Fails(answer, Code::kUnauthenticated) || Fails(answer, Code::kPermissionDenied));
  }
}

TEST_F(SecuredCluster, ATokenHoldsAtARelayAndThroughAnotherDaemon) {
  const Node& owner = AddGuardedNode();
  const Node& relay = AddGuardedNode({"--relay", "--max-worlds", "0"});
  const client::Client admin = At(relay);
  CreateDot(admin);
  EXPECT_EQ(Must(admin.CreateWorld(Text("name: 'w'"))).world().owner(), owner.address);
  Must(admin.CreateWorld(Text("name: 'hidden'")));
  for (uint64_t actor = 1; actor <= 3; ++actor) Must(admin.Apply("w", SpawnDot(actor)));

  const client::Client player = At(relay, {"watch", R"("w")", R"(,"see":[2])"});
  const client::Subscription stream = SubscribeToAll(player);
  EXPECT_TRUE(stream.status().subscribed.relayed());
  EXPECT_EQ(stream.Actors().size(), 1);
  EXPECT_TRUE(stream.Find(2));
  EXPECT_TRUE(Fails(player.GetPose(Text("world: 'w' actor: 1")), Code::kPermissionDenied));
  EXPECT_EQ(Must(player.GetWorld(Text("name: 'w'"))).world().actor_count(), 0);
  const v1::ListWorldsResponse list = Must(player.ListWorlds());
  ASSERT_EQ(list.worlds_size(), 1);
  EXPECT_EQ(list.worlds(0).actor_count(), 0);
  EXPECT_TRUE(Fails(player.GetWorld(Text("name: 'hidden'")), Code::kPermissionDenied));
}

}  // namespace
}  // namespace posed::test

// TLS, probes, and what the daemon refuses to start with.

#include <csignal>

#include <absl/strings/str_replace.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include "server/access/access.h"
#include "tests/access/guarded.h"
#include "tests/access/pki.h"

namespace posed::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

// A connection to the HTTP side.
class Https {
 public:
  Https(uint16_t port, const client::Tls& tls) {
    const ScratchFolder folder;
    const std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
    SSL_CTX_load_verify_file(context.get(), folder.Write("ca", tls.authority).c_str());
    SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
    if (!tls.key.empty()) {
      SSL_CTX_use_certificate_chain_file(context.get(),
                                         folder.Write("cert", tls.certificate).c_str());
      SSL_CTX_use_PrivateKey_file(context.get(), folder.Write("key", tls.key).c_str(),
                                  SSL_FILETYPE_PEM);
    }
    std::signal(SIGPIPE, SIG_IGN);
    stream_ = {BIO_new_ssl_connect(context.get()), BIO_free_all};
    BIO_set_conn_hostname(stream_.get(), fmt::format("127.0.0.1:{}", port).c_str());
  }

  // What comes back, up to the first `end`. Empty if the handshake fails.
  std::string Exchange(const std::string& bytes, const std::string& end) const {
    std::string reply;
    if (BIO_write(stream_.get(), bytes.data(), static_cast<int>(bytes.size())) <= 0) return reply;
    for (char c = 0; !reply.ends_with(end) && BIO_read(stream_.get(), &c, 1) == 1;) reply += c;
    return reply;
  }

  std::string Session(const std::string& headers = "") const {
    return Exchange("POST /session HTTP/1.1\r\nHost: localhost\r\n" + headers + "\r\n",
                    "\r\n\r\nok\n");
  }

 private:
  std::shared_ptr<BIO> stream_;
};

class Secured : public ::testing::Test {
 protected:
  std::vector<std::string> Serving(const Identity& own, std::vector<std::string> more = {}) const {
    more.insert(more.end(), {"--tls-cert", folder_.Write("own.crt", own.certificate()), "--tls-key",
                             folder_.Write("own.key", own.key())});
    return WithHttp(std::move(more));
  }

  static bool ReachesGrpc(Daemon& daemon, const std::optional<client::Tls>& tls) {
    const auto credentials =
        tls ? grpc::SslCredentials({tls->authority, tls->key, tls->certificate})
            : grpc::InsecureChannelCredentials();
    return RawCall(NewChannel(daemon.address(), credentials), "DaemonService/GetDaemon")
        .Ask("")
        .has_value();
  }

  // How many of the two sides serve a new connection.
  static int Reaches(Daemon& daemon, const client::Tls& tls) {
    const std::string reply = Https(PortAfter(daemon, "viewer on"), tls).Session();
    return (ReachesGrpc(daemon, tls) ? 1 : 0) + (reply.starts_with("HTTP/1.1 200") ? 1 : 0);
  }

  const ScratchFolder folder_;
  const Identity authority_{"authority"};
  const Identity server_{"server", &authority_};
  const Identity stranger_{"stranger"};
  const std::string authority_file_ = folder_.Write("ca.crt", authority_.certificate());
  const client::Tls trusting_{authority_.certificate()};
};

TEST_F(Secured, BothSidesSpeakOnlyTls) {
  Daemon daemon(Serving(server_));
  EXPECT_EQ(Reaches(daemon, trusting_), 2);
  EXPECT_EQ(Reaches(daemon, {stranger_.certificate()}), 0);
  EXPECT_FALSE(ReachesGrpc(daemon, std::nullopt));
  const Line plain(PortAfter(daemon, "viewer on"));
  plain.Send("GET /session HTTP/1.1\r\nHost: localhost\r\n\r\n");
  EXPECT_THAT(plain.Receive(100), Not(HasSubstr("HTTP")));
}

TEST_F(Secured, AWebSocketCarriesCallsAndTheCookieIsSecure) {
  Daemon daemon(Serving(server_, {"--demo", "--token-key-file", folder_.Write("key", kKey)}));
  const Https line(PortAfter(daemon, "viewer on"), trusting_);
  const std::string token = Authorization(Grant().Token());
  EXPECT_THAT(line.Session(token), HasSubstr("; HttpOnly; SameSite=Strict; Secure\r\n"));
  EXPECT_THAT(line.Exchange(fmt::format("GET /rpc HTTP/1.1\r\nHost: localhost\r\n{}{}"
                                        "Sec-WebSocket-Protocol: posed.v1\r\n\r\n",
                                        kUpgradeHeaders, token),
                            "\r\n\r\n"),
              StartsWith("HTTP/1.1 101"));
  const std::string call =
      As<v1::BridgeRequest>("method: '/posed.v1.WorldService/ListWorlds' message: '' finish: true")
          .SerializeAsString();
  EXPECT_THAT(line.Exchange(WebSocket::FrameHead(WebSocket::kBinary, call.size()) + call, "demo"),
              HasSubstr("demo"));
}

TEST_F(Secured, MutualTlsTakesOnlyTheAuthoritysClientsAndMakesThemAdmins) {
  Daemon daemon(Serving(server_, {"--tls-client-ca", authority_file_}));
  const auto showing = [&](const Identity& own) {
    return client::Tls{authority_.certificate(), own.certificate(), own.key()};
  };
  EXPECT_EQ(Reaches(daemon, showing(Identity("client", &authority_))), 2);
  EXPECT_EQ(Reaches(daemon, trusting_), 0);
  EXPECT_EQ(Reaches(daemon, showing(Identity("client", &stranger_))), 0);
  EXPECT_EQ(Reaches(daemon, showing(Identity("client", &authority_, -60))), 0);

  folder_.Write("ca.crt", stranger_.certificate());
  Reload(daemon);
  EXPECT_EQ(Reaches(daemon, showing(Identity("client", &authority_))), 0);
  EXPECT_EQ(Reaches(daemon, showing(Identity("client", &stranger_))), 2);
}

TEST_F(Secured, AReloadKeepsConnectionsAndABadFileChangesNothing) {
  Daemon daemon(Serving(server_, {"--demo"}));
  client::Watcher watcher =
      client::Client(daemon.address(), {.tls = trusting_}).Watch(Text("world: 'demo'"));
  NextFrame(watcher);
  const Https kept(PortAfter(daemon, "viewer on"), trusting_);
  EXPECT_THAT(kept.Session(), StartsWith("HTTP/1.1 200"));

  const Identity renewed("renewed", &stranger_);
  folder_.Write("own.crt", renewed.certificate());
  EXPECT_THAT(Reload(daemon),
              AllOf(HasSubstr("nothing is reloaded"), HasSubstr("does not belong")));
  EXPECT_EQ(Reaches(daemon, trusting_), 2);

  folder_.Write("own.key", renewed.key());
  EXPECT_THAT(Reload(daemon), HasSubstr("are reloaded"));
  EXPECT_EQ(Reaches(daemon, trusting_), 0);
  EXPECT_EQ(Reaches(daemon, {stranger_.certificate()}), 2);
  EXPECT_THAT(kept.Session(), StartsWith("HTTP/1.1 200"));
  const client::Client fresh(daemon.address(), {.tls = client::Tls{stranger_.certificate()}});
  const uint64_t now = Must(fresh.GetWorld(Text("name: 'demo'"))).world().tick();
  while (NextFrame(watcher).tick() <= now) continue;
}

TEST_F(Secured, FilesFromWindowsReadLikeAnyOthers) {
  const std::vector<std::string> arguments = Serving(server_);
  for (const char* file : {"own.crt", "own.key"}) {
    folder_.Write(file, "\xEF\xBB\xBF" +
                            absl::StrReplaceAll(ReadFile(folder_.path() / file), {{"\n", "\r\n"}}));
  }
  Daemon daemon(arguments);
  EXPECT_EQ(Reaches(daemon, trusting_), 2);
}

TEST_F(Secured, ABadFileStopsTheStartAndIsNamed) {
  struct Case {
    std::string file;
    std::string contents;
    std::string complaint;
  };
  const std::string chain = server_.certificate() + authority_.certificate();
  const std::vector<Case> cases = {
      {"own.crt", "", "holds no certificate"},
      {"own.crt", server_.key(), "holds no certificate"},
      {"own.crt", chain.substr(0, chain.size() - 100), "is damaged"},
      {"own.crt", Identity("old", &authority_, -60).certificate(), "has expired"},
      {"own.key", stranger_.key(), "does not belong"},
      {"own.key", server_.key("password"), "needs a password"},
      {"ca.crt", "no", "holds no certificate"},
      {"key", "hunter2\n", "has 7 bytes"}};
  for (const auto& [file, contents, complaint] : cases) {
    const std::vector<std::string> arguments =
        Serving(server_, {"--listen", "127.0.0.1:0", "--token-key-file", folder_.Write("key", kKey),
                          "--tls-client-ca", folder_.Write("ca.crt", authority_.certificate())});
    folder_.Write(file, contents);
    const Exit exit = Process("posed", arguments).Wait();
    EXPECT_EQ(exit.code, 1) << complaint;
    EXPECT_THAT(exit.err, AllOf(HasSubstr(file + "'"), HasSubstr(complaint),
                                Not(HasSubstr("hunter2")), Not(HasSubstr("BEGIN"))));
  }
  EXPECT_EQ(
      Process("posed", {"--listen", "127.0.0.1:0", "--tls-client-ca", authority_file_}).Wait().code,
      2);
}

TEST_F(Secured, ProbesNeedNeitherTlsNorATokenAndGetNothingElse) {
  Daemon daemon(Serving(
      server_, {"--probe-listen", "127.0.0.1:0", "--token-key-file", folder_.Write("key", kKey)}));
  const auto probes = NewChannel(fmt::format("127.0.0.1:{}", PortAfter(daemon, "probes on")));
  const auto main = NewChannel(daemon.address(), grpc::SslCredentials({trusting_.authority}));
  const std::string liveness = "\x0A\x08liveness";
  const std::string serving = "\x08\x01";
  for (const auto& channel : {probes, main}) {
    EXPECT_EQ(Must(RawCall(channel, "/grpc.health.v1.Health/Check").Ask("")), serving);
    EXPECT_EQ(Must(RawCall(channel, "/grpc.health.v1.Health/Check").Ask(liveness)), serving);
  }
  for (const char* path : {"WorldService/ListWorlds",
                           "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"}) {
    EXPECT_TRUE(Fails(RawCall(probes, path, Grant().Token()).Ask(""), Code::kUnimplemented));
  }

  RawCall ready(probes, "/grpc.health.v1.Health/Watch");
  RawCall alive(main, "/grpc.health.v1.Health/Watch");
  EXPECT_EQ(Must(ready.Ask("")), serving);
  EXPECT_EQ(Must(alive.Ask(liveness)), serving);
  daemon.process().Signal(SIGTERM);
  EXPECT_EQ(ready.Receive(), "\x08\x02");
  EXPECT_EQ(alive.Receive(), std::nullopt);
  EXPECT_EQ(daemon.process().Wait().code, 0);
}

// The address is one for documentation, so the daemon can never serve on it.
TEST_F(Secured, BeyondLoopbackItStartsOnlyWithAuthenticationOrInsecure) {
  const std::string key = folder_.Write("key", kKey);
  for (const std::string flag : {"--listen", "--http"}) {
    const auto complaint = [&](std::vector<std::string> arguments) {
      arguments.insert(arguments.end(), {flag, "192.0.2.1:0"});
      if (flag != "--listen") arguments.insert(arguments.end(), {"--listen", "127.0.0.1:0"});
      const Exit exit = Process("posed", arguments).Wait();
      EXPECT_EQ(exit.code, 1);
      return exit.err;
    };
    std::vector<std::string> tls = Serving(server_);
    tls.resize(4);
    const auto with_tls = [&](const std::string& name, const std::string& file) {
      return complaint({tls[0], tls[1], tls[2], tls[3], name, file});
    };
    const auto refused = HasSubstr("'192.0.2.1:0' is not a loopback address");
    const auto tried = AllOf(Not(refused), HasSubstr("posed: cannot"));
    EXPECT_THAT(complaint({}), AllOf(refused, HasSubstr("--insecure")));
    EXPECT_THAT(complaint(tls), refused);
    EXPECT_THAT(complaint({"--insecure"}), AllOf(tried, HasSubstr("may make every call")));
    EXPECT_THAT(complaint({"--token-key-file", key}), AllOf(tried, HasSubstr("without TLS")));
    EXPECT_THAT(with_tls("--token-key-file", key), AllOf(tried, Not(HasSubstr("without TLS"))));
    EXPECT_THAT(with_tls("--tls-client-ca", authority_file_), tried);
  }
}

// Opening binds nothing.
TEST(Loopback, IsToldFromEveryOtherAddress) {
  for (const char* address :
       {"127.0.0.1:1", "127.9.9.9:1", "localhost:1", "[::1]:1", "[::ffff:127.0.0.1]:1"}) {
    EXPECT_TRUE(Access::Open({}, {address})) << address;
  }
  for (const char* address :
       {"0.0.0.0:1", "0:1", "[::]:1", "[2001:db8::1]:1", "[::ffff:192.0.2.1]:1"}) {
    EXPECT_TRUE(Fails(Access::Open({}, {address}), ErrorCode::kInvalid, "not a loopback"))
        << address;
  }
}

TEST_F(Secured, ADaemonsOwnCredentialsLetItIntoAnother) {
  const std::string key = folder_.Write("key", kKey);
  Daemon daemon(Serving(server_, {"--tls-client-ca", authority_file_, "--token-key-file", key}));
  AccessOptions options{{key},
                        {folder_.path() / "own.crt", folder_.path() / "own.key", authority_file_}};
  const auto access = Must(Access::Open(options, {}));
  const Access::Credentials own = access->PeerCredentials();
  const auto channel =
      NewChannel(daemon.address(), grpc::SslCredentials({own.authority, own.key, own.certificate}));
  v1::ListDaemonsResponse list;
  list.ParseFromString(
      Must(RawCall(channel, "DaemonService/ListDaemons", access->PeerToken()).Ask("")));
  EXPECT_EQ(list.daemons(0).address(), daemon.address());
  // Where there are keys, a certificate is not enough.
  EXPECT_TRUE(Fails(RawCall(channel, "DaemonService/ListDaemons").Ask(""), Code::kUnauthenticated));

  options.tls.peer_authority = folder_.Write("peers.crt", stranger_.certificate());
  EXPECT_EQ(Must(Access::Open(options, {}))->PeerCredentials().authority, stranger_.certificate());
  EXPECT_EQ(Must(Access::Open({}, {}))->PeerCredentials(), Access::Credentials());
}

TEST_F(Secured, PosectlShowsItsTokenAndCertificateWithEveryKindOfCommand) {
  const std::string key = folder_.Write("key", kKey);
  Daemon daemon(
      Serving(server_, {"--demo", "--tls-client-ca", authority_file_, "--token-key-file", key}));
  const Exit minted =
      Posectl({"token", "--key-file", key, "--subject", "ops", "--role", "admin", "--worlds", "*"});
  const std::vector<std::vector<std::string>> commands = {
      {"world", "list"},
      {"watch", "demo", "--frames", "2"},
      {"run", POSED_SCRIPT},
      {"load", "--scenario", "mixer", "--actors", "4", "--subscribers", "2", "--seconds", "0.3",
       "--encoding", "float"},
      {"load", "--scenario", "mixer", "--actors", "4", "--subscribers", "2", "--seconds", "0.3",
       "--encoding", "recipe"}};
  for (std::vector<std::string> command : commands) {
    command.insert(command.end(),
                   {"--tls-ca", authority_file_, "--tls-cert", folder_.path() / "own.crt",
                    "--tls-key", folder_.path() / "own.key"});
    const Exit refused = daemon.Posectl(command);
    EXPECT_THAT(refused.err + refused.out, HasSubstr("needs a token")) << command[0];
    command.insert(command.end(), {"--token-file", folder_.Write("token", minted.out)});
    const Exit exit = daemon.Posectl(command);
    EXPECT_EQ(exit.code, 0) << command[0] << ": " << exit.err;
  }
}

}  // namespace
}  // namespace posed::test

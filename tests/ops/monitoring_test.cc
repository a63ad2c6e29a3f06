#include <array>
#include <csignal>
#include <regex>
#include <set>
#include <sstream>
#include <thread>

#include <nlohmann/json.hpp>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "tests/e2e/web_client.h"
#include "tests/ops/launch.h"

namespace posed::test {
namespace {

constexpr const char* kAlerts = POSED_ROOT "/deploy/prometheus/alerts.yaml";
constexpr const char* kDashboard = POSED_ROOT "/deploy/grafana/posed.json";

void ExpectPromtoolPasses(const std::string& arguments, const Words& files) {
  Words words{"-c", "promtool " + arguments, "sh"};
  words.insert(words.end(), files.begin(), files.end());
  const Exit exit = Process("/bin/sh", words).Wait();
  EXPECT_EQ(exit.code, 0) << exit.out << exit.err;
}

std::set<std::string> MetricsNamedIn(const std::string& text) {
  const std::regex name(R"(\b(posed|process)_[a-z_]+)");
  return {std::sregex_token_iterator(text.begin(), text.end(), name), {}};
}

class Scraping : public DaemonTest {
 protected:
  Scraping() : DaemonTest(WithHttp({"--max-world-actors=3"})) {}

  std::string Page() { return Get(HttpPort(daemon_), "/metrics").body; }

  double Value(const std::string& series) {
    const std::string page = Page();
    const size_t start = page.find("\n" + series + " ");
    if (start == std::string::npos) throw std::runtime_error("there is no " + series);
    return std::stod(page.substr(start + series.size() + 1));
  }

  // Streams are counted on threads of their own.
  void Await(const std::string& series, double value) {
    for (int tries = 0; Value(series) != value; ++tries) {
      ASSERT_LT(tries, 6000) << series << " is " << Value(series);
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }

  ScratchFolder folder_;
};

TEST_F(Scraping, TheFiguresFollowWhatHappensAndTotalsOutlastTheirWorld) {
  CreateArm();
  CreateWorld();
  SpawnCrowd(3, "arm");
  client::Batch fourth;
  fourth.Spawn(4, "arm");
  EXPECT_TRUE(Fails(client_.Apply("w", fourth), Code::kResourceExhausted));
  Step(7);
  client::Subscription subscription = client_.Subscribe(Text("world: 'w' interest { all: true }"));
  const uint64_t bytes = Must(subscription.Next())->bytes;
  Await("posed_frames_sent_total", 1);
  Await("posed_tick_duration_seconds_count", 7);
  EXPECT_EQ(Value("posed_worlds"), 1);
  EXPECT_EQ(Value("posed_actors"), 3);
  EXPECT_EQ(Value("posed_assets"), 1);
  EXPECT_EQ(Value("posed_subscribers"), 1);
  EXPECT_EQ(Value(R"(posed_refusals_total{limit="actors"})"), 1);
  EXPECT_NEAR(Value("posed_sent_bytes_total"), static_cast<double>(bytes), 64);  // A greeting's.
  EXPECT_GT(Value("posed_asset_bytes"), 0);
  EXPECT_GT(Value("process_resident_memory_bytes"), 1 << 20);

  Must(client_.DeleteWorld(Text("name: 'w'")));
  Await("posed_subscribers", 0);
  EXPECT_EQ(Value("posed_worlds") + Value("posed_actors"), 0);
  EXPECT_EQ(Value(R"(posed_tick_duration_seconds_bucket{le="+Inf"})"), 7);
  for (const std::string phase : {"commands", "update", "record", "publish", "encode"}) {
    EXPECT_GT(Value("posed_tick_phase_seconds_total{phase=\"" + phase + "\"}"), 0) << phase;
  }
}

TEST_F(Scraping, ProbesSayYes) {
  EXPECT_EQ(Get(HttpPort(daemon_), "/readyz").status, 200);
  EXPECT_EQ(Get(HttpPort(daemon_), "/livez").status, 200);
  EXPECT_EQ(Value("posed_ready"), 1);
}

TEST_F(Scraping, PromtoolFindsNoFault) {
  ExpectPromtoolPasses("check metrics <\"$1\"", {folder_.Write("page", Page())});
}

TEST_F(Scraping, AlertsAndTheDashboardNameOnlyWhatIsExportedAndTheDocsNameItAll) {
  const std::string page = Page();
  for (const char* file : {kAlerts, kDashboard}) {
    const std::set<std::string> named = MetricsNamedIn(ReadFile(file));
    EXPECT_GT(named.size(), 5) << file;
    for (const std::string& name : named) {
      EXPECT_THAT(page, ::testing::ContainsRegex("\n" + name + "[ {]")) << file;
    }
  }
  const std::set<std::string> documented =
      MetricsNamedIn(ReadFile(POSED_ROOT "/docs/operations.md"));
  std::istringstream lines(page);
  for (std::string hash, kind, name, rest; lines >> hash >> kind && std::getline(lines, rest);) {
    if (kind != "TYPE") continue;
    std::istringstream(rest) >> name;
    EXPECT_TRUE(documented.contains(name)) << name;
  }
}

TEST(Alerts, EachFiresForItsTroubleAndNotJustShortOfIt) {
  ExpectPromtoolPasses("check rules \"$1\"", {kAlerts});
  ExpectPromtoolPasses("test rules \"$1\"", {POSED_ROOT "/tests/ops/alerts_test.yaml"});
}

TEST(Dashboard, PrometheusCanParseEveryQuery) {
  const auto dashboard = nlohmann::json::parse(ReadFile(kDashboard));
  nlohmann::json rules;
  for (const auto& panel : dashboard.at("panels")) {
    for (const auto& target : panel.at("targets")) {
      const std::string query = std::regex_replace(target.at("expr").get<std::string>(),
                                                   std::regex(R"(\$__rate_interval)"), "1m");
      rules.push_back({{"record", fmt::format("query{}", rules.size())}, {"expr", query}});
    }
  }
  ASSERT_GT(rules.size(), 10);
  const ScratchFolder folder;
  const std::string file = R"({"groups": [{"name": "panels", "rules": )" + rules.dump() + "}]}";
  ExpectPromtoolPasses("check rules \"$1\"", {folder.Write("rules.yaml", file)});
}

// In systemd's place.
class NotifySocket {
 public:
  explicit NotifySocket(const std::string& name) {
    sockaddr_un address{.sun_family = AF_UNIX};
    name.copy(address.sun_path, sizeof(address.sun_path) - 1);
    if (name.starts_with('@')) address.sun_path[0] = '\0';
    if (bind(descriptor_, reinterpret_cast<const sockaddr*>(&address),
             offsetof(sockaddr_un, sun_path) + name.size()) != 0) {
      throw std::runtime_error("cannot bind " + name);
    }
  }
  NotifySocket(const NotifySocket&) = delete;
  NotifySocket& operator=(const NotifySocket&) = delete;
  ~NotifySocket() { close(descriptor_); }

  std::string Next() const {
    pollfd wanted{descriptor_, POLLIN};
    if (poll(&wanted, 1, 60'000) != 1) throw std::runtime_error("no message came");
    std::array<char, 256> bytes{};
    recv(descriptor_, bytes.data(), bytes.size() - 1, 0);
    return bytes.data();
  }

 private:
  int descriptor_ = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
};

TEST(Systemd, HearsOfReadinessReloadsAndTheStop) {
  const ScratchFolder folder;
  const std::string path = folder.path() / "notify";
  const NotifySocket systemd(path);
  // The watchdog is another process's.
  Process daemon = PosedWith({"NOTIFY_SOCKET=" + path, "WATCHDOG_USEC=3000", "WATCHDOG_PID=1"},
                             {"--listen=127.0.0.1:0"});
  EXPECT_EQ(systemd.Next(), "READY=1");
  EXPECT_THAT(daemon.err(), ::testing::HasSubstr("listening on "));
  daemon.Signal(SIGHUP);
  EXPECT_THAT(systemd.Next(), ::testing::MatchesRegex("RELOADING=1\nMONOTONIC_USEC=[0-9]+"));
  EXPECT_EQ(systemd.Next(), "READY=1");
  daemon.Signal(SIGTERM);
  EXPECT_EQ(systemd.Next(), "STOPPING=1");
  EXPECT_EQ(daemon.Wait().code, 0);
}

TEST(Systemd, ItsWatchdogIsFedOverAnAbstractSocket) {
  const std::string name = fmt::format("@posed-test-{}", getpid());
  const NotifySocket systemd(name);
  const Process daemon =
      PosedWith({"NOTIFY_SOCKET=" + name, "WATCHDOG_USEC=60000"}, {"--listen=127.0.0.1:0"});
  std::multiset<std::string> heard;
  for (int i = 0; i < 4; ++i) heard.insert(systemd.Next());
  EXPECT_GE(heard.count("WATCHDOG=1"), 3);
}

}  // namespace
}  // namespace posed::test

// What the tests that freeze or kill a daemon take for granted.

#include "tests/support/process.h"

#include <csignal>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace posed::test {
namespace {

using ::testing::MatchesRegex;

// A letter of proc(5) for each thread that is not on its way out: T is stopped.
std::string ThreadStates(const Process& process) {
  constexpr int64_t kExiting = 4;  // The kernel's PF_EXITING.
  std::string states;
  for (const auto& thread :
       std::filesystem::directory_iterator("/proc/" + std::to_string(process.pid()) + "/task")) {
    std::ifstream file(thread.path() / "stat");
    std::string line;
    if (!std::getline(file, line)) continue;
    std::istringstream fields(line.substr(line.rfind(')') + 1));
    char state = 0;
    int64_t flags = 0;  // The sixth number after the state.
    fields >> state;
    for (int field = 0; field < 6; ++field) fields >> flags;
    if ((flags & kExiting) == 0) states += state;
  }
  return states;
}

TEST(Signal, ReturnsOnceEveryThreadHasStopped) {
  Daemon daemon({"--demo"});
  for (int round = 0; round < 100 && !HasFailure(); ++round) {
    daemon.process().Signal(SIGSTOP);
    EXPECT_THAT(ThreadStates(daemon.process()), MatchesRegex("TT+"));
    daemon.process().Signal(SIGCONT);
  }
}

TEST(Signal, ReturnsOnceAKilledChildHasGoneAndKeepsItsExit) {
  Process daemon("posed", {"--listen", "127.0.0.1:0"});
  daemon.AwaitAddress();
  daemon.Signal(SIGKILL);
  EXPECT_EQ(ThreadStates(daemon), "");
  daemon.Signal(SIGSTOP);
  EXPECT_EQ(daemon.Wait().code, 128 + SIGKILL);
}

TEST(StoppedDaemon, KeepsItsPortForASuccessorThatNamesIt) {
  Daemon daemon;
  daemon.Stop();
  const std::string& address = daemon.address();
  const auto port = static_cast<uint16_t>(std::stoi(address.substr(address.find(':') + 1)));
  const sockaddr_in place{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int stranger = socket(AF_INET, SOCK_STREAM, 0);
  EXPECT_NE(bind(stranger, reinterpret_cast<const sockaddr*>(&place), sizeof place), 0);
  close(stranger);
  EXPECT_EQ(Process("posed", {"--listen", address}).AwaitAddress(), address);
}

}  // namespace
}  // namespace posed::test

#include "tests/support/process.h"

#include <cerrno>
#include <csignal>
#include <stdexcept>
#include <thread>

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace posed::test {
namespace {

using Clock = std::chrono::steady_clock;
constexpr auto kPoll = std::chrono::milliseconds(5);

// Tests are built into test/, beside bin/.
std::string Locate(std::string_view program) {
  if (program.find('/') != std::string_view::npos) return std::string(program);
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "bin" /
         program;
}

}  // namespace

Process::Process(std::string_view program, const std::vector<std::string>& arguments) {
  std::vector<std::string> words = {Locate(program)};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  const std::string out_path = folder_.Write("out", "");
  const std::string err_path = folder_.Write("err", "");

  pid_ = fork();
  if (pid_ < 0) throw std::runtime_error("cannot start " + words[0]);
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(open(out_path.c_str(), O_WRONLY), STDOUT_FILENO);
    dup2(open(err_path.c_str(), O_WRONLY), STDERR_FILENO);
    execv(argv[0], argv.data());
    _exit(127);
  }
}

Process::~Process() {
  if (!Running()) return;
  Signal(SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool Process::Running() {
  if (int status = 0; code_ < 0 && waitpid(pid_, &status, WNOHANG) == pid_) {
    code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return code_ < 0;
}

void Process::Signal(int signal) const {
  if (code_ >= 0) return;
  kill(pid_, signal);
  if (signal != SIGSTOP && signal != SIGKILL) return;
  // kill() only queues the signal, and other threads serve on until one has taken it. The kernel
  // tells the parent when the last has stopped. WNOWAIT leaves an exit for Running to collect.
  const int changes = signal == SIGSTOP ? WSTOPPED | WEXITED : WEXITED;
  siginfo_t info{};
  while (waitid(P_PID, static_cast<id_t>(pid_), &info, changes | WNOWAIT) != 0 && errno == EINTR) {
  }
}

Exit Process::Wait(std::chrono::seconds patience) {
  const Clock::time_point deadline = Clock::now() + patience;
  while (Running()) {
    if (Clock::now() > deadline) throw std::runtime_error("still running: " + err());
    std::this_thread::sleep_for(kPoll);
  }
  return {code_, out(), err()};
}

std::string Process::AwaitAddress() {
  constexpr std::string_view kReady = "listening on ";
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(200);
  while (true) {
    const std::string log = err();
    if (!Running() || Clock::now() > deadline)
      throw std::runtime_error("it did not start: " + err());
    const size_t start = log.find(kReady);
    const size_t end = log.find('\n', start);
    if (end != std::string::npos)
      return log.substr(start + kReady.size(), end - start - kReady.size());
    std::this_thread::sleep_for(kPoll);
  }
}

std::vector<std::string> Prepend(std::vector<std::string> arguments, const std::string& flag,
                                 const std::string& value) {
  arguments.insert(arguments.begin(), {flag, value});
  return arguments;
}

Exit Posectl(const std::vector<std::string>& arguments) {
  return Process("posectl", arguments).Wait();
}

Daemon::Daemon(std::vector<std::string> arguments)
    : process_("posed", Prepend(std::move(arguments), "--listen", address())) {
  process_.AwaitAddress();
}

Daemon::~Daemon() {
  try {
    const Exit exit = Stop();
    EXPECT_EQ(exit.code, 0) << exit.err;
  } catch (const std::runtime_error& error) {
    ADD_FAILURE() << error.what();
  }
}

Exit Daemon::Posectl(std::vector<std::string> arguments) const {
  return test::Posectl(Prepend(std::move(arguments), "--server", address()));
}

Exit Daemon::Stop() {
  process_.Signal(SIGTERM);
  return process_.Wait(std::chrono::seconds(60));
}

}  // namespace posed::test

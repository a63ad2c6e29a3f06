// The project's real programs, run as child processes.

#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

#include "tests/support/held_port.h"
#include "tests/support/scratch_folder.h"

namespace posed::test {

struct Exit {
  int code = 0;  // 128 plus the signal's number if one ended it.
  std::string out;
  std::string err;
};

// A child that is killed at the end of the scope, or if the test dies.
class Process {
 public:
  // `program` is "posed", "posectl" or a path.
  Process(std::string_view program, const std::vector<std::string>& arguments);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  std::string out() const { return ReadFile(folder_.path() / "out"); }
  std::string err() const { return ReadFile(folder_.path() / "err"); }

  bool Running();

  // After SIGSTOP or SIGKILL, it returns when none of the child's threads runs any more.
  void Signal(int signal) const;

  // Until its log says where it is listening.
  std::string AwaitAddress();

  // Throws if it runs for longer than `patience`.
  Exit Wait(std::chrono::seconds patience = std::chrono::seconds(200));

 private:
  ScratchFolder folder_;
  pid_t pid_ = 0;
  int code_ = -1;  // Negative while it runs.
};

std::vector<std::string> Prepend(std::vector<std::string> arguments, const std::string& flag,
                                 const std::string& value);

Exit Posectl(const std::vector<std::string>& arguments);

// A daemon that is ready for calls, on a loopback port that stays its own after it has stopped.
class Daemon {
 public:
  explicit Daemon(std::vector<std::string> arguments = {});

  // Stops it cleanly, and fails the test unless it exits 0: that is where sanitizers report.
  ~Daemon();

  const std::string& address() const { return port_.address(); }
  Process& process() { return process_; }

  // posectl, aimed at this daemon.
  Exit Posectl(std::vector<std::string> arguments) const;

  // Sends SIGTERM and waits.
  Exit Stop();

 private:
  HeldPort port_;
  Process process_;
};

}  // namespace posed::test

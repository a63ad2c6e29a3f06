#include "client/cli/interrupt.h"

#include <atomic>
#include <csignal>

namespace posed::cli {
namespace {

// Not two, because one Ctrl-C often arrives both directly and through a wrapper script.
constexpr int kSignalsToKill = 3;

std::atomic<int> signals_seen = 0;

void OnSignal(int number) {
  if (++signals_seen < kSignalsToKill) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void CatchInterrupts() {
  struct sigaction action = {};
  action.sa_handler = OnSignal;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaction(number, &action, nullptr);
}

bool Interrupted() { return signals_seen > 0; }

}  // namespace posed::cli

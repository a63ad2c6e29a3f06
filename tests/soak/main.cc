// posed_soak [MINUTES] churns a daemon of its own, and says whether its memory stays flat.

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <span>

#include <fmt/core.h>

#include "tests/soak/churn.h"
#include "tests/support/process.h"
#include "tests/support/results.h"

namespace posed::soak {
namespace {

using Minutes = std::chrono::duration<double, std::ratio<60>>;

constexpr double kDefaultMinutes = 15;
constexpr double kLeastMinutesJudged = 3;
constexpr int kRows = 15;
constexpr int kSamplesInARow = 20;
constexpr int kWarmUpRows = 5;
constexpr double kMostGrowth = 0.05;  // Of the mean, over all the rows after those.

struct Sample {
  double minute = 0;
  double mib = 0;
};

Sample MeanOf(std::span<const Sample> samples) {
  const auto count = static_cast<double>(samples.size());
  Sample mean;
  for (const auto& [minute, mib] : samples)
    mean = {mean.minute + minute / count, mean.mib + mib / count};
  return mean;
}

// MiB a minute, by least squares.
double SlopeOf(std::span<const Sample> samples) {
  const Sample mean = MeanOf(samples);
  double rise = 0;
  double run = 0;
  for (const auto& [minute, mib] : samples) {
    rise += (minute - mean.minute) * (mib - mean.mib);
    run += (minute - mean.minute) * (minute - mean.minute);
  }
  return rise / run;
}

std::vector<Sample> Observe(const std::string& address, const Churn& churn, double minutes) {
  const client::Client client(address);
  const auto start = std::chrono::steady_clock::now();
  const Churn::Tally& tally = churn.tally();
  std::vector<Sample> samples;
  v1::GetDaemonResponse before = test::Must(client.GetDaemon());
  fmt::print("minute     MiB  cores  worlds   actors  versions  streams  stalls   frames\n");
  for (int i = 1; i <= kRows * kSamplesInARow; ++i) {
    const double minute = minutes * i / (kRows * kSamplesInARow);
    std::this_thread::sleep_until(start + Minutes(minute));
    if (const auto failure = churn.failure()) throw std::runtime_error(*failure);
    const v1::GetDaemonResponse now = test::Must(client.GetDaemon());
    samples.push_back({minute, static_cast<double>(now.resident_bytes()) / (1 << 20)});
    if (i % kSamplesInARow != 0) continue;
    fmt::print("{:6.1f} {:7.1f} {:6.2f} {:7} {:8} {:9} {:8} {:7} {:8}\n", minute,
               MeanOf(std::span(samples).last(kSamplesInARow)).mib,
               (now.cpu_seconds() - before.cpu_seconds()) /
                   (now.uptime_seconds() - before.uptime_seconds()),
               tally.worlds.load(), tally.actors.load(), tally.versions.load(),
               tally.streams.load(), tally.stalls.load(), tally.frames.load());
    std::fflush(stdout);
    before = now;
  }
  return samples;
}

bool Judge(std::span<const Sample> samples) {
  if (samples.back().minute < kLeastMinutesJudged) {
    fmt::print("no verdict: that takes {} minutes\n", kLeastMinutesJudged);
    return true;
  }
  const std::span<const Sample> warm = samples.subspan(size_t{kWarmUpRows} * kSamplesInARow);
  const double slope = SlopeOf(warm);
  const double growth = slope * (warm.back().minute - warm.front().minute) / MeanOf(warm).mib;
  const bool flat = growth <= kMostGrowth;
  fmt::print("{}: {:+.3f} MiB a minute after the warm-up, or {:+.1f}% in all; {:g}% is allowed\n",
             flat ? "flat" : "GROWING", slope, 100 * growth, 100 * kMostGrowth);
  return flat;
}

bool Soak(double minutes) {
  const test::ScratchFolder folder;
  test::Process daemon("posed", {"--listen=127.0.0.1:0", "--demo", "--ack-timeout-seconds=8",
                                 "--data-dir", folder.path() / "data", "--recording-mib=16"});
  const std::string address = daemon.AwaitAddress();
  const std::vector<Sample> samples = Observe(address, Churn(address, folder.path()), minutes);
  daemon.Signal(SIGTERM);
  if (const test::Exit exit = daemon.Wait(); exit.code != 0) throw std::runtime_error(exit.err);
  return Judge(samples);
}

}  // namespace
}  // namespace posed::soak

int main(int argc, char** argv) {
  char* end = nullptr;
  const double minutes = argc == 2 ? std::strtod(argv[1], &end) : posed::soak::kDefaultMinutes;
  if (argc > 2 || (end != nullptr && *end != '\0') || !(minutes > 0 && minutes <= 10'000)) {
    std::fputs("usage: posed_soak [MINUTES], with up to 10000. The default is 15.\n", stderr);
    return 2;
  }
  try {
    return posed::soak::Soak(minutes) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "posed_soak: %s\n", error.what());
    return 1;
  }
}

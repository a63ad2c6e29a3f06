// What the load tester concludes from its figures, and the paths that it plans.

#include <array>
#include <cmath>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "client/cli/load/capacity.h"
#include "client/cli/load/ramp.h"
#include "client/cli/load/stroll.h"
#include "client/cli/load/verdict.h"
#include "tests/support/results.h"

namespace posed::cli {
namespace {

using test::Fails;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// A sound run on four cores, with room on both sides.
class Judgement : public ::testing::Test {
 protected:
  Judgement() {
    report.traffic.measured = {.frames = 99, .poses = 9, .bytes = 300};
    report.traffic.warm_up = {.frames = 1, .poses = 1, .bytes = 200};
    report.audit = {10, 0.0005};
    report.attendance = {100, 0};
    report.latencies_ms = {10, 30};
    report.usage = {.tester_cores = 1,
                    .daemon_cores = 1,
                    .daemon_threads = 4,
                    .machine_cores = 4,
                    .machine_busy = 0.5,
                    .shared_machine = true};
  }

  std::vector<std::string> Missed() const {
    std::vector<std::string> names;
    for (const Miss& miss : Misses(plan, report)) names.push_back(miss.name);
    return names;
  }

  LoadPlan plan{.encoding = "compact", .subscribers = 2};
  LoadReport report{.tick_rate = 60, .batches = 100};
};

TEST_F(Judgement, EachFaultFailsARun) {
  const auto complains = [&](std::string_view words) {
    return Fails(Verdict(Misses(plan, report)), ErrorCode::kInvalid, words);
  };
  report.audit.inexact = 10;
  EXPECT_THAT(Missed(), IsEmpty());
  plan.encoding = "recipe";
  EXPECT_TRUE(complains("10 local poses differed"));
  report.audit.largest_error = 0.002;
  EXPECT_TRUE(complains("off by 2 mm"));
  report.audit = {};
  EXPECT_TRUE(complains("no streamed pose"));
  report.traffic.measured.frames = 0;
  EXPECT_TRUE(complains("no frame"));
  report.traffic.events_lost_silently = 3;
  EXPECT_TRUE(complains("3 events lost"));
  report.traffic.events_duplicated = 1;
  EXPECT_TRUE(complains("1 event duplicated"));
  report.failed_commands.Add("stale");
  report.failed_commands.Add("later");
  EXPECT_TRUE(complains("2 failed commands; the first: stale"));
  report.traffic.decode_errors.Add("torn");
  EXPECT_TRUE(complains("1 decode error"));
  report.stall = {.stalled = 2, .recovered = 1};
  EXPECT_TRUE(complains("1 stalled subscriber never caught up"));
}

TEST_F(Judgement, AGapIsExcusedOnlyByAStall) {
  report.traffic.events_in_gaps = 500;
  EXPECT_THAT(Missed(), ElementsAre("events_lost"));
  report.traffic.events_excused = 500;
  EXPECT_THAT(Missed(), IsEmpty());
}

TEST_F(Judgement, AThresholdMayBeReachedAndNotPassed) {
  report.tick_overruns = 2;
  report.attendance.missed = 5;
  report.traffic.staleness.far.longest = 30;
  plan.most = {30, 50, 2, 5, 500};
  EXPECT_THAT(Missed(), IsEmpty());
  plan.most = {29, 49, 1, 4, 499};
  EXPECT_THAT(Missed(), ElementsAre("--max-overruns", "--max-bytes-per-pose", "--max-latency-ms",
                                    "--max-missed-percent", "--max-stale-ms"));
  plan.most = {.latency_ms = 1000};
  report.latencies_ms.clear();
  EXPECT_THAT(Missed(), ElementsAre("--max-latency-ms"));
}

TEST_F(Judgement, TheTesterSaysWhoFilledItsMachine) {
  const auto says = [](const char* words) { return ElementsAre(HasSubstr(words)); };
  EXPECT_THAT(TesterLimits(plan, report), IsEmpty());
  report.usage.daemon_cores = 2.9;
  EXPECT_THAT(TesterLimits(plan, report), says("shares 4 cores with the daemon"));
  report.usage.shared_machine = false;
  EXPECT_THAT(TesterLimits(plan, report), IsEmpty());
  report.usage.machine_busy = 0.99;
  EXPECT_THAT(TesterLimits(plan, report), says("99% busy, and the test took only 25%"));
  report.usage.tester_cores = 3.8;
  EXPECT_THAT(TesterLimits(plan, report), says("3.80 of its 4 cores"));
}

TEST_F(Judgement, MissedFramesAreTheTestersOnlyWhileTheDaemonHasRoom) {
  report.attendance.missed = 20;
  EXPECT_THAT(TesterLimits(plan, report), ElementsAre(HasSubstr("missed 20.0%")));
  report.tick_overruns = 1;
  EXPECT_THAT(TesterLimits(plan, report), IsEmpty());
  report.busiest_reader_cores = 0.95;
  report.late_batches = 10;
  EXPECT_THAT(TesterLimits(plan, report), ElementsAre(HasSubstr("95%"), HasSubstr("10 of 100")));
}

TEST(Usage, IsInCores) {
  Gauges first{.tester_cpu = 1, .machine_total = 100, .machine_idle = 50};
  Gauges last{After(first.time, 2), 2, 500, 150};
  EXPECT_FALSE(UsageBetween(first, last, "127.0.0.1:1").daemon_cores);
  first.daemon.emplace().set_uptime_seconds(10);
  last.daemon.emplace().set_uptime_seconds(12);
  last.daemon->set_cpu_seconds(3);
  const Usage usage = UsageBetween(first, last, "127.0.0.1:1");
  EXPECT_EQ(usage.tester_cores, 0.5);
  EXPECT_EQ(usage.daemon_cores, 1.5);
  EXPECT_EQ(usage.machine_busy, 0.75);
  EXPECT_TRUE(usage.shared_machine);
}

std::vector<uint32_t> SizesTried(Ramp ramp, uint32_t capacity) {
  std::vector<uint32_t> sizes;
  for (; ramp.next(); ramp.Record(sizes.back() <= capacity)) sizes.push_back(*ramp.next());
  return sizes;
}

TEST(Ramp, DoublesAndThenBisects) {
  EXPECT_THAT(SizesTried({100, 9999, 3}, 570), ElementsAre(100, 200, 400, 800, 600, 500, 550));
  EXPECT_THAT(SizesTried({100, 500, 3}, 570), ElementsAre(100, 200, 400, 500));
  EXPECT_THAT(SizesTried({100, 500, 2}, 30), ElementsAre(100, 50, 25));
  EXPECT_THAT(SizesTried({1, 500, 3}, 0), ElementsAre(1));
}

TEST(Ramp, FindsEveryCapacityGivenStepsEnough) {
  for (uint32_t capacity = 0; capacity <= 110; ++capacity) {
    Ramp ramp(7, 100, 20);
    while (ramp.next()) ramp.Record(*ramp.next() <= capacity);
    EXPECT_EQ(ramp.largest_passed().value_or(0), std::min(capacity, 100U));
    EXPECT_EQ(ramp.smallest_failed().value_or(101), std::min(capacity, 100U) + 1);
  }
}

TEST(Ramp, FailsForWrongDataAndNotForFindingTheLimit) {
  Capacity capacity{{{.size = 1}, {.size = 2, .misses = {{"--max-overruns", "late"}}}}, 0, 1};
  EXPECT_TRUE(Verdict(capacity));
  capacity.trials[1].misses.push_back({"decode_errors", "torn", true});
  EXPECT_TRUE(Fails(Verdict(capacity), ErrorCode::kInvalid, "torn"));
}

TEST(Stroll, KeepsItsPaceAndACrowdStaysEvenWithinTheSquare) {
  constexpr int kCrowd = 2500;
  const double side = PlazaSide(kCrowd);
  EXPECT_DOUBLE_EQ(side, 100);
  std::array<int, 5> strips{};
  for (int walker = 0; walker < kCrowd; ++walker) {
    Dice dice(1, "test", walker);
    const Stroll stroll(side, 3, dice);
    const client::Vector from = stroll.At(1000);
    const client::Vector to = stroll.At(1001);
    ASSERT_NEAR(std::hypot(to[0] - from[0], to[2] - from[2]), 3, 1e-6);
    ASSERT_TRUE(to[0] >= 0 && to[0] < side && to[2] >= 0 && to[2] < side);
    ++strips[static_cast<size_t>(to[0] / 20)];
  }
  for (const int count : strips) EXPECT_NEAR(count, 500, 80);  // Four standard deviations.
}

}  // namespace
}  // namespace posed::cli

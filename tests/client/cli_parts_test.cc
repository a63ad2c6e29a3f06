// The parts of posectl whose faults a sound daemon, or a pipe in place of a terminal, would hide.

#include <cmath>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "client/cli/load/event_tally.h"
#include "client/cli/load/frame_check.h"
#include "client/cli/load/report.h"
#include "client/cli/output/table.h"
#include "client/cli/output/units.h"
#include "client/cli/watch/figure.h"
#include "tests/support/results.h"

namespace posed::cli {
namespace {

using test::Fails;
using ::testing::DoubleEq;
using ::testing::ElementsAre;

TEST(Json, EscapesTextAndHasNoNan) {
  const Json document = Json::Object({{"a\"", "\\\n\xe9"},
                                      {"b", Json::Array(std::vector{0.1F, NAN})},
                                      {"c", UINT64_MAX},
                                      {"d", std::optional<int>()},
                                      {"e", Json::Object()}});
  EXPECT_EQ(document.text(),
            R"({"a\"": "\\\u000aé", "b": [0.1, null], "c": 18446744073709551615, "d": null, )"
            R"("e": {}})");
}

TEST(Table, AlignsByWhatTheEyeSees) {
  Table table{"NAME", ">N"};
  table.Add({"é", "100"});
  table.Add({"左手首", "2"});
  EXPECT_EQ(table.Text(), "NAME      N\né       100\n左手首    2\n");
}

TEST(Units, RoundWithoutOddities) {
  EXPECT_EQ(Bytes(999), "999 B");
  EXPECT_EQ(Bytes(999'999), "1.0 MB");
  EXPECT_EQ(Fixed(-1e-9, 2), "0.00");
  EXPECT_EQ(Fixed(-0.5, 2), "-0.50");
}

TEST(Canvas, DrawsBrailleAndDropsWhatIsOutside) {
  Canvas canvas(3, 1);
  canvas.Line({0, -50}, {0, 50});
  canvas.Dot({5, 3});
  canvas.Dot({6, 0});
  canvas.Line({NAN, 0}, {1e300, 0});
  EXPECT_EQ(canvas.Row(0), "⡇ ⢀");
}

TEST(Figure, FollowsTheBodyAndLeavesOutTheJointsAboveIt) {
  // A root that stays behind, hips, and two limbs of two joints.
  v1::Skeleton skeleton;
  skeleton.add_joints();
  for (const uint32_t parent : {0, 1, 2, 1, 4}) skeleton.add_joints()->set_parent(parent);
  const auto draw = [&](float travelled) {
    v1::Pose pose;
    for (const float y : {-5.0F, 1.0F, 1.5F, 2.0F, 0.5F, 0.0F}) {
      for (int n = 0; n < 10; ++n) pose.add_model(0);
      pose.add_model(y);
      pose.add_model(y < 0 ? 0 : travelled);
    }
    Figure figure(skeleton);
    figure.Include(pose);
    Canvas canvas(3, 3);
    figure.Draw(pose, canvas);
    return canvas.Row(1);
  };
  EXPECT_EQ(draw(0), " ⢸ ");
  EXPECT_EQ(draw(100), " ⢸ ");
}

TEST(Statistics, PercentilesAreByNearestRank) {
  std::vector<double> values;
  for (int value = 1; value <= 200; ++value) values.push_back(value);
  EXPECT_EQ(Percentile(values, 500), 100);
  EXPECT_EQ(Percentile(values, 990), 198);
  EXPECT_EQ(Percentile(values, 999), 200);
  EXPECT_FALSE(Percentile({}, 500));
}

TEST(Statistics, LatencyRunsToTheFirstFrameAtOrAfterTheBatchsTick) {
  const auto at = [](uint64_t tick, int ms) {
    return Stamp{tick, Clock::time_point(std::chrono::milliseconds(ms))};
  };
  std::vector<double> latencies;
  AddLatencies(std::vector{at(4, 10), at(5, 20), at(9, 30)},
               std::vector{at(3, 15), at(4, 35), at(8, 70)}, latencies);
  EXPECT_THAT(latencies, ElementsAre(DoubleEq(25), DoubleEq(50)));
}

TEST(PoseAudit, ComparesPosesOfOneTickWhicheverComesFirst) {
  const auto at_x = [](double x) { return PoseAudit::Model{{.origin = {x, 0, 0}}}; };
  PoseAudit audit(10);
  audit.AddStreamed(1, at_x(50));  // Never asked for.
  audit.AddStreamed(2, at_x(0.25));
  audit.AddReference(2, at_x(0));
  audit.AddReference(4, at_x(1));
  audit.AddStreamed(3, at_x(50));
  audit.AddStreamed(4, at_x(1.125));
  EXPECT_EQ(audit.findings().compared, 2);
  EXPECT_EQ(audit.findings().largest_error, 0.25);
}

TEST(PoseAudit, SeesATurnThatMovesNoJoint) {
  PoseAudit audit(1);
  audit.AddReference(1, {client::Matrix()});
  audit.AddStreamed(1, {{.x = {-1, 0, 0}, .y = {0, -1, 0}}});
  EXPECT_DOUBLE_EQ(audit.findings().largest_error.value(), 0.06);
}

TEST(CheckFrame, FindsEachKindOfDamage) {
  v1::Skeleton skeleton;
  skeleton.add_joints();
  client::Frame frame;
  v1::ActorFrame& entry = *frame.add_actors();
  entry.mutable_actor()->set_id(1);
  v1::Pose& pose = *entry.mutable_pose();
  for (const float n : {0, 0, 0, 0, 0, 0, 1, 1, 1, 1}) pose.add_local(n);
  const auto complains = [&](std::string_view words) {
    return Fails(CheckFrame(frame, 1, skeleton), ErrorCode::kInvalid, words);
  };

  EXPECT_TRUE(CheckFrame(frame, 1, skeleton));
  pose.set_local(6, 0.9F);
  EXPECT_TRUE(complains("rotation of joint 0"));
  pose.set_local(0, NAN);
  EXPECT_TRUE(complains("not finite"));
  pose.add_local(0);
  EXPECT_TRUE(complains("11 numbers"));
  entry.mutable_actor()->set_id(2);
  EXPECT_TRUE(complains("lacks actor 1"));
  frame.add_actors();
  EXPECT_TRUE(complains("has 2 actors"));
}

TEST(TallyEvents, CountsTheNumbersThatAreMissingOrRepeated) {
  client::Frame frame;
  frame.set_first_sequence(10);
  frame.set_end_sequence(20);
  for (const int number : {9, 11, 12, 12, 16, 20}) frame.add_events()->set_sequence(number);
  Traffic traffic;
  TallyEvents(frame, traffic);
  EXPECT_EQ(traffic.events_lost, 7);        // 10, 13 to 15, and 17 to 19.
  EXPECT_EQ(traffic.events_duplicated, 2);  // 9 was the last frame's.
  EXPECT_EQ(traffic.decode_errors.count, 1);
}

TEST(Verdict, FailsARunForEachFault) {
  LoadPlan plan{.subscribers = 1};
  LoadReport report{.traffic = {.frames = 1}, .audit = {1, 0.002}};
  const auto complains = [&](std::string_view words) {
    return Fails(Verdict(plan, report), ErrorCode::kInvalid, words);
  };

  EXPECT_TRUE(Verdict(plan, report));
  plan.error_mm = 1;
  EXPECT_TRUE(complains("off by 2 mm"));
  report.audit = {};
  EXPECT_TRUE(complains("no streamed pose"));
  report.traffic.frames = 0;
  EXPECT_TRUE(complains("no frame"));
  report.traffic.events_lost = 3;
  EXPECT_TRUE(complains("3 events lost"));
  report.failed_commands.Add("stale");
  report.failed_commands.Add("later");
  EXPECT_TRUE(complains("2 failed commands; the first: stale"));
  report.traffic.decode_errors.Add("torn");
  EXPECT_TRUE(complains("1 decode error"));
}

}  // namespace
}  // namespace posed::cli

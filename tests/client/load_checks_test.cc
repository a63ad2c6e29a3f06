// The load tester's checks, on faults that a sound daemon never shows it.

#include <cmath>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "client/cli/load/event_tally.h"
#include "client/cli/load/frame_check.h"
#include "client/cli/load/pose_audit.h"
#include "tests/support/results.h"

namespace posed::cli {
namespace {

using test::Fails;
using ::testing::DoubleEq;
using ::testing::ElementsAre;
using Kind = Sighting::Kind;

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

TEST(Statistics, AFrameIsMissedWhereItsShareOfASecondHasNone) {
  // At 20 Hz of 60, ticks 30 to 45 hold the five shares that start at 33, 36, 39, 42 and 45.
  const std::vector<Stamp> frames{{27}, {30}, {33}, {35}, {40}, {42}, {48}};
  Attendance attendance;
  AddAttendance(frames, 30, 45, 20, 60, attendance);
  EXPECT_EQ(attendance.due, 5);
  EXPECT_EQ(attendance.missed, 2);
  AddAttendance({}, 30, 45, 0, 60, attendance);
  EXPECT_EQ(attendance.missed, 2 + 15);
}

// One joint, which the daemon has at rest at x = 100.
class PoseAuditTest : public ::testing::Test {
 protected:
  PoseAuditTest() {
    skeleton.add_joints();
    for (const float n : {0, 0, 0, 0, 0, 0, 1, 1, 1, 1}) reference.add_local(n);
    right.pose = reference;
    right.placement.mutable_position()->set_x(100);
    for (const double n : {1, 0, 0, 0, 1, 0, 0, 0, 1, 100, 0, 0}) reference.add_world(n);
  }

  PoseAudit::Streamed Moved(double x) const {
    PoseAudit::Streamed moved = right;
    moved.placement.mutable_position()->set_x(100 + x);
    return moved;
  }

  PoseAudit::Findings Audit(const PoseAudit::Streamed& streamed) const {
    PoseAudit audit(skeleton, graph);
    audit.AddReference(1, 1, reference);
    audit.AddStreamed(1, 1, streamed);
    return audit.findings();
  }

  v1::Skeleton skeleton;
  v1::Graph graph;
  v1::Pose reference;
  PoseAudit::Streamed right;
};

TEST_F(PoseAuditTest, ComparesPosesOfOneTickAndActorWhicheverComesFirst) {
  PoseAudit audit(skeleton, graph);
  audit.AddStreamed(1, 7, Moved(50));  // Never asked for.
  audit.AddStreamed(2, 7, Moved(0.25));
  audit.AddStreamed(2, 8, Moved(0));
  audit.AddStreamed(2, 9, Moved(50));
  audit.AddReference(2, 8, reference);
  audit.AddReference(2, 7, reference);
  audit.AddReference(4, 7, reference);
  audit.AddStreamed(3, 7, Moved(50));
  audit.AddStreamed(4, 7, Moved(0.125));
  EXPECT_EQ(audit.findings().compared, 3);
  EXPECT_EQ(audit.findings().largest_error, 0.25);
  EXPECT_EQ(audit.findings().inexact, 0);
}

TEST_F(PoseAuditTest, SeesATurnThatMovesNoJointAndMoreOfItAtASocket) {
  PoseAudit::Streamed turned = right;
  turned.placement.mutable_rotation()->set_z(1);
  EXPECT_DOUBLE_EQ(Audit(turned).largest_error.value(), 0.06);
  graph.add_sockets()->mutable_offset()->mutable_translation()->set_y(2);
  EXPECT_DOUBLE_EQ(Audit(turned).largest_error.value(), 4);
  EXPECT_EQ(Audit(right).largest_error, 0);
}

TEST_F(PoseAuditTest, SeesOneWrongBitAndAPoseThatIsNoPose) {
  right.pose.set_local(0, -0.0F);
  EXPECT_EQ(Audit(right).largest_error, 0);
  EXPECT_EQ(Audit(right).inexact, 1);
  right.pose.set_local(0, NAN);
  EXPECT_EQ(Audit(right).largest_error, INFINITY);
  EXPECT_EQ(Audit({}).largest_error, INFINITY);
}

TEST_F(PoseAuditTest, ALateReaderFindsThePanelOfItsOwnTick) {
  PoseAudit audit(skeleton, graph);
  for (const uint64_t actor : {5, 6, 7, 6}) audit.Nominate(actor);
  EXPECT_THAT(audit.Appoint(10, 2), ElementsAre(6, 7));
  audit.Nominate(9);
  audit.Appoint(20, 1);
  EXPECT_THAT(audit.PanelAt(9), ElementsAre());
  EXPECT_THAT(audit.PanelAt(19), ElementsAre(6, 7));
  EXPECT_THAT(audit.PanelAt(20), ElementsAre(9));
}

TEST(CheckFrame, FindsEachKindOfDamage) {
  v1::Skeleton skeleton;
  skeleton.add_joints();
  client::WatchFrame frame;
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

TEST(EventTally, CountsTheNumbersThatAreMissingOrRepeated) {
  Traffic traffic;
  EventTally().Add({10, 20, 0, {{9}, {11}, {12}, {12}, {16}, {20}}}, traffic);
  EXPECT_EQ(traffic.events_lost(), 7);      // 10, 13 to 15, and 17 to 19.
  EXPECT_EQ(traffic.events_duplicated, 2);  // 9 was the last frame's.
  EXPECT_EQ(traffic.decode_errors.count, 1);
}

TEST(EventTally, SeesAStreamResumeTooEarlyOrTooLate) {
  Traffic traffic;
  EventTally tally;
  tally.Add({1, 3, 0, {{1}, {2}}}, traffic);
  tally.Add({2, 4, 0, {{2}, {3}}}, traffic);
  EXPECT_EQ(traffic.events_duplicated, 1);
  EXPECT_EQ(traffic.events_lost_silently, 0);
  tally.Add({7, 8, 0, {{7}}}, traffic);
  EXPECT_EQ(traffic.events_lost_silently, 3);
}

TEST(EventTally, TellsAnAnnouncedGapFromASilentLoss) {
  Traffic traffic;
  EventTally().Add({1, 104, 100, {{101}, {103}}}, traffic);
  EXPECT_EQ(traffic.gap_notices, 1);
  EXPECT_EQ(traffic.events_in_gaps, 100);
  EXPECT_EQ(traffic.events_lost_silently, 1);
}

TEST(EventTally, AFilteredStreamMayLackOnlyTheEventsOfActorsOutOfView) {
  Traffic traffic;
  EventLedger ledger;
  View view(9);
  EventTally tally(ledger, view);
  tally.Add({1, 6, 0, {{2, 7}}}, traffic);
  view.Update(1, std::vector<Sighting>{{7, Kind::kFar}}, traffic.staleness);

  // Another subscriber hears more. Nobody hears 5.
  const View other(9);
  EventTally(ledger, other).Add({1, 6, 0, {{1, 8}, {2, 7}, {3, 7}, {4, 9}}}, traffic);
  tally.Add({6, 6}, traffic);
  EXPECT_EQ(traffic.events_lost_silently, 1);
}

TEST(View, TimesTheWaitsOfNearAndFarActorsAndOfOneThatStarves) {
  View view(3);
  Staleness staleness;
  const auto frame = [&](uint64_t tick, const std::vector<Sighting>& sightings) {
    view.Update(tick, sightings, staleness);
  };
  frame(100, {{1, Kind::kNear}, {2, Kind::kFar}, {3, Kind::kFar}});
  frame(102, {{1, Kind::kNear}});
  frame(106, {{1, Kind::kNear}, {2, Kind::kFar}});
  frame(107, {{1, Kind::kLeft}, {2, Kind::kLeft}});
  EXPECT_EQ(staleness.near.count, 2);
  EXPECT_EQ(staleness.near.sum, 6);
  EXPECT_EQ(staleness.far.longest, 6);
  frame(400, {{1, Kind::kNear}});
  EXPECT_EQ(staleness.near.longest, 4);
  EXPECT_EQ(staleness.far.longest, 300);
  EXPECT_EQ(view.size(), 2);
}

}  // namespace
}  // namespace posed::cli

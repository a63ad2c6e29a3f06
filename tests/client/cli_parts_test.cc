// The parts of posectl whose faults a sound daemon, or a pipe in place of a terminal, would hide.

#include <cmath>
#include <vector>

#include <gtest/gtest.h>

#include "client/cli/output/json.h"
#include "client/cli/output/table.h"
#include "client/cli/output/units.h"
#include "client/cli/watch/figure.h"

namespace posed::cli {
namespace {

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

}  // namespace
}  // namespace posed::cli

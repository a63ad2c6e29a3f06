// A game that embeds the engine poses its meshes by its actors.

#include "engine/pose/skinning.h"

#include <vector>

#include <gtest/gtest.h>

#include "tests/support/near.h"
#include "tests/support/rigs.h"
#include "tests/support/stage.h"

namespace posed::test {
namespace {

TEST(Skinning, AMeshFollowsALiveActor) {
  MeshDefinition boot;
  boot.name = "boot";
  boot.positions = {Vec3(0, 0, 0), Vec3(1, 0, 0), Vec3(0, 0, 1)};
  boot.triangles.push_back(Triangle{0, 1, 2});
  boot.rigging = Attachment{.joint = kLeg};
  const std::shared_ptr<const Mesh> mesh = Must(Mesh::Create(Stick(), boot));

  Stage stage(StickCharacter({MakeClip("lift", {Moves(kLeg, {{0, {1, 0, 0}}, {1, {1, 2, 0}}})})}));
  stage.Do(command::Play{"lift"});
  stage.Run(30);  // Half a second, so the leg is at (1, 1, 0).
  const Pose pose = stage.pose();

  std::vector<Vec3> positions(3);
  EXPECT_EQ(SkinMesh(*mesh, pose.model, pose.curves, {positions}), Winding::kCounterclockwise);
  EXPECT_TRUE(Near(DVec3(positions[0]), DVec3(1, 1, 0), 1e-3));
  EXPECT_TRUE(Near(DVec3(positions[1]), DVec3(2, 1, 0), 1e-3));
  EXPECT_TRUE(Near(DVec3(positions[2]), DVec3(1, 1, 1), 1e-3));
}

}  // namespace
}  // namespace posed::test

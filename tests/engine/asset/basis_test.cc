#include "engine/asset/basis.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/results.h"

namespace posed {
namespace {

using test::Must;

const Basis kCentimetresZUp{0.01, kAxisZ, -kAxisY};

Vec3 ByHand(Vec3 point) { return Vec3(point.x, point.z, -point.y) * 0.01F; }

TEST(Basis, ASkinnedVertexLandsWhereItDidInTheFile) {
  const Affine bind = ToAffine({{5, 6, 7}, AxisAngle(kAxisX, 0.7), {2, 1, 3}});
  const auto before = Must(Skeleton::Create(
      {.name = "s",
       .joints = {{"a", kNoJoint, {{1, 2, 3}, AxisAngle(Vec3(0.6F, 0, 0.8F), 1), {1, 2, 3}}},
                  {"b", 0, {{4, 5, 6}, AxisAngle(kAxisY, 2), {3, 1, 2}}, bind}},
       .skins = {{"skin", {1}, {bind}}}}));
  const auto after = Must(Convert(*before, kCentimetresZUp));
  const Vec3 vertex(10, 20, 30);
  const Vec3 want = ByHand(TransformPoint(before->rest_model()[1] * bind, vertex));
  for (const Affine& converted : {after->inverse_binds()[1], after->skins()[0].inverse_binds[0]}) {
    const Vec3 got = TransformPoint(after->rest_model()[1] * converted, ByHand(vertex));
    EXPECT_LT(glm::distance(got, want), 1e-5);
  }
}

TEST(Basis, TangentsGoTheWayOfValuesAndCurvesStay) {
  Clip clip{"c"};
  for (const Channel channel : {Channel::kTranslation, Channel::kScale, Channel::kCurves}) {
    Track& track = clip.tracks.emplace_back(MakeTrack({"a"}, channel, 3));
    track.interpolation = Interpolation::kCubic;
    track.times = {0};
    track.values = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  }
  Convert(clip, {2, kAxisZ, -kAxisY});
  using ::testing::ElementsAre;
  EXPECT_THAT(clip.tracks[0].values, ElementsAre(2, 6, -4, 8, 12, -10, 14, 18, -16));
  EXPECT_THAT(clip.tracks[1].values, ElementsAre(1, 3, 2, 4, 6, 5, 7, 9, 8));
  EXPECT_THAT(clip.tracks[2].values, ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9));
}

}  // namespace
}  // namespace posed

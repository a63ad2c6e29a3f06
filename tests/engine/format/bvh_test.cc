#include "engine/asset/limits.h"
#include "tests/engine/format/samples.h"
#include "tests/support/near.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

Result<SourceAsset> ImportBvh(std::string_view text) { return ImportBytes("takes/hop.bvh", text); }

Result<SourceAsset> ImportChanged(std::string_view from, std::string_view to) {
  return ImportBvh(Replaced(kBvh, from, to));
}

// The tracks of one joint at (7, 8, 9) in one frame.
std::vector<Track> TracksOf(std::string_view channels, std::string_view row) {
  const std::string text = fmt::format(
      "HIERARCHY ROOT a {{ OFFSET 7 8 9 CHANNELS {} }} MOTION Frames: 1 Frame Time: 1\n{}",
      channels, row);
  return Must(ImportBvh(text)).clips.at(0).tracks;
}

void ExpectLikeClean(std::string_view text) {
  SCOPED_TRACE(text);
  const SourceAsset clean = Must(ImportBvh(kBvh));
  const SourceAsset asset = Must(ImportBvh(text));
  EXPECT_EQ(asset.skeleton->hash(), clean.skeleton->hash());
  EXPECT_TRUE(asset.clips == clean.clips);
  EXPECT_THAT(asset.warnings, IsEmpty());
}

TEST(Bvh, GivesJointsWithoutEndSitesAndOneClipNamedForTheFile) {
  const SourceAsset asset = Must(ImportBvh(kBvh));
  ASSERT_EQ(asset.skeleton->joint_count(), 2);
  EXPECT_EQ(asset.skeleton->name(), "hop");
  EXPECT_EQ(asset.skeleton->path(1), "Hips/Left Leg");
  EXPECT_EQ(asset.skeleton->joints()[1].rest.translation, Vec3(0.5, -2, 0));
  ASSERT_EQ(asset.clips.size(), 1U);
  const Clip& clip = asset.clips[0];
  EXPECT_EQ(clip.name, "hop");
  EXPECT_EQ(clip.duration, 0.25);
  EXPECT_EQ(clip.frame_rate, 4);
  ASSERT_EQ(clip.tracks.size(), 3U);
  EXPECT_THAT(clip.tracks[0].values, ElementsAre(1, 2, 3, 4, 5, 6.5));
}

TEST(Bvh, RotationsComposeInTheOrderListed) {
  // X takes +Y to +Z, and then Z leaves it. The other way, Z takes +Y to -X, and X leaves it.
  const Quat zx = SampleRotation(TracksOf("2 Zrotation Xrotation", "90 90").at(0), 0);
  const Quat xz = SampleRotation(TracksOf("2 Xrotation Zrotation", "90 90").at(0), 0);
  EXPECT_TRUE(Near(zx * kAxisY, kAxisZ));
  EXPECT_TRUE(Near(xz * kAxisY, -kAxisX));
}

TEST(Bvh, APositionChannelReplacesItsOwnPartOfTheOffset) {
  EXPECT_THAT(TracksOf("2 Zposition Xposition", "3 1").at(0).values, ElementsAre(1, 8, 3));
}

TEST(Bvh, ScaleChannelsAreRead) {
  const Track track = TracksOf("1 Yscale", "2").at(0);
  EXPECT_EQ(track.channel, Channel::kScale);
  EXPECT_THAT(track.values, ElementsAre(1, 2, 1));
}

TEST(Bvh, TakesSeveralRootsAndNamesThatRepeatOrHoldPunctuation) {
  const SourceAsset asset = Must(ImportBvh(
      "HIERARCHY\nROOT a { CHANNELS 0 JOINT rig:b { CHANNELS 1 Xposition } }\n"
      "ROOT a { CHANNELS 1 Yposition\nJOINT c{1}\n{ } }\nMOTION\nFrames: 1\nFrame Time: 1\n5 6"));
  EXPECT_THAT(asset.skeleton->parents(), ElementsAre(kNoJoint, 0, kNoJoint, 2));
  EXPECT_EQ(asset.skeleton->path(3), "a~2/c{1}");
  const std::vector<Track>& tracks = asset.clips.at(0).tracks;
  EXPECT_EQ(tracks.at(0).target.path, "a/rig:b");
  EXPECT_EQ(tracks.at(1).target.path, "a~2");
  EXPECT_THAT(tracks.at(1).values, ElementsAre(0, 6, 0));
}

TEST(Bvh, ReadsTheSameHoweverItIsSpelled) {
  const std::pair<std::string_view, std::string_view> changes[] = {
      {"\n", "\r\n"},
      {"\n", "\r"},
      {"\n", " \t\n\n"},
      {".0 ", ".0\t"},
      {".0 ", ".0\xc2\xa0"},
      {"HIERARCHY", "\xef\xbb\xbfHierarchy"},
      {"HIERARCHY", "# Take 3\nHIERARCHY"},
      {"OFFSET", "offset"},
      {"rotation", "ROTATION"},
      {"End Site", "end site"},
      {"End Site", "EndSite"},
      {"Hips\n{", "Hips{"},
      {"Leg\n  {\n", "Leg {"},
      {"Frames: 2", "frames :2"},
      {"Frames: 2", "Frames 2"},
      {"Frame Time: 0.25", "Frame  time : .25"},
      {"Frame Time: 0.25", "FrameTime:2.5E-1"},
      {"90.0", "+9e+01"},
      {"3.0 0.0", "3.0\n0.0"},
      {"0.0\n4.0 5.0", "0.0 4.0\n5.0"},
      {"-10.0\n", "-10"},
      {"-10.0\n", "-10.0\n\x1a"},
      {".", ","},
      {"6.5 90.0", "6,500 90,0"},
  };
  for (const auto& [from, to] : changes) ExpectLikeClean(Replaced(kBvh, from, to));
}

TEST(Bvh, ReadsUtf16OfEitherByteOrder) {
  std::string little, big;
  for (const char c : kBvh) {
    little += {c, '\0'};
    big += {'\0', c};
  }
  for (const std::string& text : {little, big, "\xff\xfe" + little, "\xfe\xff" + big}) {
    ExpectLikeClean(text);
  }
  const std::string named = Replaced(little, std::string_view("H\0i\0", 4), "\x3d\xd8\x7a\xdd");
  EXPECT_EQ(Must(ImportBvh(named)).skeleton->path(0), "\U0001F57Aps");
}

TEST(Bvh, NamesBecomeUtf8AndAreCutBetweenCharacters) {
  EXPECT_EQ(Must(ImportChanged("Hips",
                               "H\xfc"
                               "fte"))
                .skeleton->path(0),
            "Hüfte");
  const std::string start(limits::kLabelBytes - 1, 'a');
  EXPECT_EQ(Must(ImportChanged("Hips", start + "üb")).skeleton->path(0), start);
}

TEST(Bvh, KeysLieAtMultiplesOfTheFrameTimeAsWritten) {
  const Clip clip = Must(ImportChanged("0.25", "0.0333")).clips.at(0);
  EXPECT_THAT(clip.tracks[0].times, ElementsAre(0, 0.0333));
  EXPECT_EQ(clip.frame_rate, 1 / 0.0333);
}

TEST(Bvh, AFrameTimeOfZeroHoldsTheFirstPose) {
  const Clip clip = Must(ImportChanged("0.25", "0")).clips.at(0);
  EXPECT_EQ(clip.frame_rate, 0);
  EXPECT_EQ(clip.duration, 0);
  EXPECT_THAT(clip.tracks[0].values, ElementsAre(1, 2, 3));
}

TEST(Bvh, TheRowsWinOverTheFrameCount) {
  for (const char* count : {"0", "1", "3", "999999999"}) {
    const SourceAsset asset = Must(ImportChanged("Frames: 2", std::string("Frames: ") + count));
    EXPECT_EQ(asset.clips.at(0).duration, 0.25);
    EXPECT_THAT(asset.warnings, WarnsOnce(fmt::format("{} frames, but there are 2 rows", count)));
  }
}

TEST(Bvh, NoFramesGiveNoClip) {
  const std::string hierarchy(kBvh.substr(0, kBvh.find("MOTION")));
  const SourceAsset empty = Must(ImportBvh(hierarchy + "MOTION\nFrames: 0\nFrame Time: 1\n"));
  EXPECT_TRUE(empty.clips.empty());
  EXPECT_THAT(empty.warnings, IsEmpty());
  EXPECT_THAT(Must(ImportBvh(hierarchy)).warnings, WarnsOnce("no MOTION"));
}

TEST(Bvh, ErrorsNameTheLineAndTheCause) {
  EXPECT_TRUE(IsInvalid(ImportChanged(" -10.0", ""), "takes/hop.bvh:20:", "truncated", "8 of 9"));
  EXPECT_TRUE(IsInvalid(ImportChanged("2.0 3.0", "2.0"), ":19:", "8 numbers", "9 channels"));
  EXPECT_TRUE(IsInvalid(ImportChanged("2.0 3.0", "2 3 4"), ":19:", "10 numbers", "9 channels"));
  EXPECT_TRUE(IsInvalid(ImportChanged("90.0", "nan"), ":20:", "NaN"));
  EXPECT_TRUE(IsInvalid(ImportChanged("90.0", "-1.#IND"), ":20:", "NaN"));
  EXPECT_TRUE(IsInvalid(ImportChanged("90.0", "9o"), ":20:", "a number", "'9o'"));
  EXPECT_TRUE(IsInvalid(ImportChanged("90.0", "1,234"), ":20:", "decimals or thousands"));
  EXPECT_TRUE(IsInvalid(ImportChanged("Yposition", "Wposition"), ":5:", "'Wposition'"));
  EXPECT_TRUE(IsInvalid(ImportChanged("CHANNELS 3", "CHANNELS 40"), ":9:", "not 40"));
  EXPECT_TRUE(IsInvalid(ImportChanged("}\nMOTION", "MOTION"), ":15:", "closes joint 'Hips'"));
  EXPECT_TRUE(IsInvalid(ImportChanged("0.25", "-1"), ":18:", "negative"));
  EXPECT_TRUE(IsInvalid(ImportBvh(kBvh.substr(0, kBvh.find("-2.0"))), ":8:", "truncated"));
  EXPECT_TRUE(IsInvalid(ImportBvh(Replaced(Replaced(kBvh, "\n", "\r\n"), "6.5", "x")), ":20:"));
}

TEST(Bvh, RefusesPastTheLimits) {
  std::string deep = "ROOT a {", wide = "ROOT a {";
  for (int i = 0; i < 100'000; ++i) deep += "JOINT b {\n";
  for (size_t i = 0; i < limits::kJoints; ++i) wide += "JOINT b { }\n";
  EXPECT_TRUE(IsOverLimit(ImportBvh(deep), "nested deeper"));
  EXPECT_TRUE(IsOverLimit(ImportBvh(wide), "more joints"));
  EXPECT_TRUE(IsOverLimit(ImportChanged("0.25", "1e-9"), ":18:", "frames a second"));
  EXPECT_TRUE(IsOverLimit(ImportChanged("0.25", "1e6"), ":18:", "last longer"));
  EXPECT_TRUE(IsOverLimit(ImportChanged("90.0", "1e30"), ":20:", "beyond the limit"));
}

}  // namespace
}  // namespace posed::test

#include "engine/demo/mannequin.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/core/trig.h"
#include "tests/engine/demo/film.h"
#include "tests/support/near.h"

namespace posed {
namespace {

using test::Film;
using test::kFootTolerance;
using test::Must;
using test::Near;
using ::testing::DoubleEq;
using ::testing::ElementsAre;

const SourceAsset& Asset() {
  static const SourceAsset asset = MakeMannequin();
  return asset;
}
const Skeleton& Rig() { return *Asset().skeleton; }

size_t IndexOf(const std::string& name) {
  return std::ranges::find(Asset().clips, name, &Clip::name) - Asset().clips.begin();
}
const Clip& ClipNamed(const std::string& name) { return Asset().clips.at(IndexOf(name)); }
MannequinTiming TimingOf(const std::string& name) { return MannequinTimings().at(IndexOf(name)); }
Film Shoot(const std::string& name) { return {Rig(), ClipNamed(name)}; }

const std::vector<std::string> kGaits{"walk", "run", "walk_back", "step_left", "step_right"};

// Degrees about X at each key. A hinge turns about nothing else.
std::vector<double> HingeAngles(const Clip& clip, const std::string& joint) {
  const Track& track =
      *oracle::BoundClip(Rig(), clip).track(Must(Rig().Find(joint)), Channel::kRotation);
  std::vector<double> angles;
  for (size_t key = 0; key < track.times.size(); ++key) {
    const std::span<const float> q = track.value(key);
    EXPECT_NEAR(std::hypot(q[1], q[2]), 0, 1e-6) << joint;
    angles.push_back(Degrees(2 * std::atan2(q[0], q[3])));
  }
  return angles;
}

TEST(Mannequin, HasTheJointsOfAHumanoidInACape) {
  std::string names;
  for (const Joint& joint : Rig().joints()) {
    names += joint.name + " ";
    EXPECT_EQ(joint.rest.rotation, kNoRotation);
  }
  EXPECT_EQ(Rig().name(), "mannequin");
  EXPECT_EQ(names,
            "root hips spine chest neck head head_top "
            "shoulder_l upper_arm_l forearm_l hand_l fingers_l "
            "shoulder_r upper_arm_r forearm_r hand_r fingers_r "
            "thigh_l shin_l foot_l toe_l thigh_r shin_r foot_r toe_r "
            "cape_l_0 cape_l_1 cape_l_2 cape_l_3 cape_m_0 cape_m_1 cape_m_2 cape_m_3 "
            "cape_r_0 cape_r_1 cape_r_2 cape_r_3 ");
  const auto rest = [](const char* joint) {
    return Rig().rest_model()[Must(Rig().Find(joint))].origin;
  };
  EXPECT_NEAR(rest("head_top").y, 1.75, 0.005);
  EXPECT_GT(rest("hand_l").x, 0);
  EXPECT_GT(rest("toe_l").z, rest("foot_l").z);
  EXPECT_TRUE(Near(rest("hand_r"), rest("hand_l") * Vec3(-1, 1, 1)));
  EXPECT_TRUE(Near(rest("cape_r_3"), rest("cape_l_3") * Vec3(-1, 1, 1)));
  EXPECT_GT(rest("cape_l_0").x, 0);
  EXPECT_LT(rest("cape_m_0").z, rest("chest").z);
  EXPECT_LT(rest("cape_m_3").y, rest("hips").y);
}

TEST(Mannequin, TravelsAtTheSpeedOfEachGait) {
  const auto velocity = [](const std::string& name) {
    const Film film = Shoot(name);
    return (film.Point(film.last(), "root") - film.Point(0, "root")) / ClipNamed(name).duration;
  };
  EXPECT_TRUE(Near(velocity("walk"), {0, 0, 1.4}));
  EXPECT_TRUE(Near(velocity("run"), {0, 0, 3.8}));
  EXPECT_TRUE(Near(velocity("walk_back"), {0, 0, -1}));
  EXPECT_TRUE(Near(velocity("step_left"), {0.6, 0, 0}));
  EXPECT_TRUE(Near(velocity("step_right"), {-0.6, 0, 0}));
  for (const char* name : {"idle", "jump", "wave"}) EXPECT_TRUE(Near(velocity(name), DVec3(0)));
}

TEST(Mannequin, StrikesLeftAtTheStartOfEveryGaitAndRightAtItsMiddle) {
  for (const std::string& name : kGaits) {
    const MannequinTiming timing = TimingOf(name);
    EXPECT_THAT(timing.left.strikes, ElementsAre(0)) << name;
    EXPECT_THAT(timing.right.strikes, ElementsAre(DoubleEq(ClipNamed(name).duration / 2))) << name;
  }
}

TEST(Mannequin, LeavesTheGroundOnlyToRunOrJump) {
  for (const Clip& clip : Asset().clips) {
    const Film film(Rig(), clip);
    double highest = 0;
    for (int shot = 0; shot <= film.last(); ++shot) {
      highest = std::max(highest, film.Clearance(shot));
    }
    if (clip.name.starts_with("run") || clip.name == "jump") {
      EXPECT_GT(highest, 0.05) << clip.name;
    } else {
      EXPECT_LT(highest, kFootTolerance) << clip.name;
    }
  }
}

TEST(Mannequin, FallsFreelyInTheJump) {
  const Film film = Shoot("jump");
  const std::vector<MannequinTiming::Interval> contacts = TimingOf("jump").left.contacts;
  ASSERT_EQ(contacts.size(), 2);
  ASSERT_GT(contacts[1].begin - contacts[0].end, 0.4);
  constexpr int kFrame = Film::kShotsPerFrame;
  const auto height = [&](int shot) { return film.Point(shot, "hips").y; };
  for (int shot = Film::ShotAt(contacts[0].end) + kFrame; shot < Film::ShotAt(contacts[1].begin);
       shot += kFrame) {
    const double fall = height(shot - kFrame) - 2 * height(shot) + height(shot + kFrame);
    EXPECT_NEAR(fall * 30 * 30, -9.81, 0.01) << "shot " << shot;
  }
}

TEST(Mannequin, SwingsEachArmAgainstItsLeg) {
  for (const char* name : {"walk", "run"}) {
    const Film film = Shoot(name);
    EXPECT_GT(film.Point(0, "hand_r").z, film.Point(0, "hand_l").z + 0.2) << name;
    const int half = film.last() / 2;
    EXPECT_GT(film.Point(half, "hand_l").z, film.Point(half, "hand_r").z + 0.2) << name;
  }
}

TEST(Mannequin, WavesWithItsHandAboveTheShoulder) {
  const Film film = Shoot("wave");
  std::vector<double> across;
  for (int shot = film.last() / 4; shot <= film.last() * 3 / 4; ++shot) {
    ASSERT_GT(film.Point(shot, "hand_r").y, film.Point(shot, "shoulder_r").y + 0.1);
    across.push_back(film.Point(shot, "hand_r").x);
  }
  EXPECT_GT(std::ranges::max(across) - std::ranges::min(across), 0.15);
}

TEST(Mannequin, CutsThroughTheSpaceInFrontDuringTheHit) {
  const Film film = Shoot("attack");
  const MannequinTiming::Interval hit = TimingOf("attack").hit.value();
  const auto hand = [&](double seconds) {
    return film.Point(Film::ShotAt(seconds), "hand_r") - film.Point(Film::ShotAt(seconds), "root");
  };
  EXPECT_LT(hand(hit.begin).x, -0.15);
  EXPECT_GT(hand((hit.begin + hit.end) / 2).z, 0.6);
  EXPECT_GT(hand(hit.end).x, 0.15);
  EXPECT_GT(film.Point(film.last(), "root").z, 0.2);
}

TEST(Mannequin, SpreadsAnAimOverItsSpineAndLeavesTheRestAlone) {
  const oracle::Pose level = oracle::Sample(Rig(), ClipNamed("aim_level"), 0);
  for (const Clip& clip : Asset().clips) {
    if (!clip.name.starts_with("aim_") || clip.name == "aim_level") continue;
    Must(Validate(clip));
    EXPECT_EQ(clip.duration, 0);
    const oracle::Pose pose = oracle::Sample(Rig(), clip, 0);
    std::string turned;
    for (int joint = 0; joint < Rig().joint_count(); ++joint) {
      if (!Near(Quat(pose.joints[joint].rotation), Quat(level.joints[joint].rotation))) {
        turned += Rig().joints()[joint].name + " ";
      }
    }
    EXPECT_EQ(turned, "spine chest neck head ") << clip.name;
  }
}

class EveryClip : public ::testing::TestWithParam<std::string> {
 protected:
  const Clip& clip_ = ClipNamed(GetParam());
  const MannequinTiming timing_ = TimingOf(GetParam());
};

INSTANTIATE_TEST_SUITE_P(Mannequin, EveryClip,
                         ::testing::Values("idle", "walk", "run", "walk_back", "step_left",
                                           "step_right", "jump", "wave", "attack"),
                         [](const auto& test) { return test.param; });

TEST_P(EveryClip, IsValidAndKeysEveryRotationOfTheBodyOnEveryFrame) {
  Must(Validate(clip_));
  EXPECT_EQ(timing_.clip, clip_.name);
  EXPECT_EQ(clip_.frame_rate, 30);
  const oracle::BoundClip bound(Rig(), clip_);
  for (int joint = 0; joint < Rig().joint_count(); ++joint) {
    const Track* track = bound.track(joint, Channel::kRotation);
    const bool is_cape = Rig().joints()[joint].name.starts_with("cape");
    ASSERT_EQ(track == nullptr, is_cape) << Rig().path(joint);
    if (is_cape) continue;
    EXPECT_EQ(track->interpolation, Interpolation::kLinear);
    EXPECT_EQ(track->times.size(), std::lround(clip_.duration * 30) + 1);
  }
}

TEST_P(EveryClip, LoopsOrElseBeginsAndEndsInTheIdleStance) {
  EXPECT_EQ(timing_.loops, clip_.name == "idle" || std::ranges::count(kGaits, clip_.name) == 1);
  const oracle::Pose want = oracle::Sample(Rig(), timing_.loops ? clip_ : ClipNamed("idle"), 0);
  for (const double seconds : {0.0, clip_.duration}) {
    const oracle::Pose got = oracle::Sample(Rig(), clip_, seconds);
    for (int joint = 1; joint < Rig().joint_count(); ++joint) {
      EXPECT_TRUE(Near(got.joints[joint].translation, want.joints[joint].translation));
      EXPECT_TRUE(Near(Quat(got.joints[joint].rotation), Quat(want.joints[joint].rotation)))
          << Rig().path(joint) << " at " << seconds;
    }
  }
}

// A loop may change pace across its wrap only as it does elsewhere. A one-shot starts and ends at
// rest, so the same holds for it.
TEST_P(EveryClip, HasNoJoltAtItsEnds) {
  for (const Track& track : clip_.tracks) {
    const size_t last = track.times.size() - 1;
    const auto jolt = [&](size_t arrives, size_t leaves) {
      double squared = 0;
      for (int i = 0; i < track.width; ++i) {
        const double in = track.value(arrives)[i] - track.value(arrives - 1)[i];
        const double out = track.value(leaves + 1)[i] - track.value(leaves)[i];
        squared += (out - in) * (out - in);
      }
      return std::sqrt(squared);
    };
    double elsewhere = 0;
    for (size_t key = 1; key < last; ++key) elsewhere = std::max(elsewhere, jolt(key, key));
    EXPECT_LE(jolt(last, 0), 1.5 * elsewhere + 1e-5) << Describe(track);
  }
}

TEST_P(EveryClip, NeitherSlidesNorSinksAFoot) {
  const Film film(Rig(), clip_);
  EXPECT_LT(film.Slide("_l"), kFootTolerance);
  EXPECT_LT(film.Slide("_r"), kFootTolerance);
  for (int shot = 0; shot <= film.last(); ++shot) {
    ASSERT_GT(film.Clearance(shot), -kFootTolerance) << "shot " << shot;
  }
}

TEST_P(EveryClip, TouchesTheGroundExactlyWhenItsTimingSays) {
  const Film film(Rig(), clip_);
  for (const auto& [side, foot] : {std::pair("_l", timing_.left), {"_r", timing_.right}}) {
    for (int shot = 0; shot < film.last(); shot += Film::kShotsPerFrame) {
      const bool down = std::ranges::any_of(foot.contacts, [shot](const auto& contact) {
        return Film::ShotAt(contact.begin) <= shot && shot <= Film::ShotAt(contact.end);
      });
      EXPECT_EQ(film.SoleHeight(shot, side) < kFootTolerance, down) << side << ", shot " << shot;
    }
  }
}

TEST_P(EveryClip, CarriesItsTimingAsLoopAndEvents) {
  EXPECT_EQ(clip_.loop, timing_.loops ? Loop::kRepeat : Loop::kOnce);
  std::map<Payload, std::vector<double>> times;
  for (const ClipEvent& event : clip_.events) {
    times[event.payload].push_back(event.time);
    if (event.end) times[event.payload].push_back(*event.end);
  }
  EXPECT_EQ(times["footstep_left"], timing_.left.strikes);
  EXPECT_EQ(times["footstep_right"], timing_.right.strikes);
  EXPECT_EQ(times["hit"], (timing_.hit ? std::vector{timing_.hit->begin, timing_.hit->end}
                                       : std::vector<double>()));
}

TEST_P(EveryClip, KeepsItsFeetApartAndUncrossed) {
  const Film film(Rig(), clip_);
  for (int shot = 0; shot <= film.last(); ++shot) {
    ASSERT_GT(film.Point(shot, "foot_l").x - film.Point(shot, "foot_r").x, 0.1) << "shot " << shot;
  }
}

TEST_P(EveryClip, BendsKneesAndElbowsOnlyTheRightWay) {
  using ::testing::AllOf, ::testing::Each, ::testing::Gt, ::testing::Lt;
  for (const std::string side : {"_l", "_r"}) {
    // A positive turn about X takes a hanging limb backwards.
    EXPECT_THAT(HingeAngles(clip_, "shin" + side), Each(AllOf(Gt(7), Lt(140))));
    EXPECT_THAT(HingeAngles(clip_, "forearm" + side), Each(AllOf(Lt(0), Gt(-140))));
  }
}

}  // namespace
}  // namespace posed

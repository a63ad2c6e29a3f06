#include "engine/world/cloth.h"

#include <algorithm>
#include <cmath>
#include <random>

#include <gtest/gtest.h>

#include "tests/engine/world/curtain.h"
#include "tests/support/near.h"
#include "tests/support/rigs.h"

namespace posed::test {
namespace {

constexpr double kGravity = 9.81;
constexpr Vec3 kDown{0, -0.2F, 0};
constexpr Vec3 kForward{0, 0, 0.2F};

double LeanOf(double acceleration) { return Degrees(std::atan(acceleration / kGravity)); }

uint64_t HashOf(const Curtain& curtain) {
  Hasher hasher;
  curtain.cloth->Hash(hasher);
  return hasher.value();
}

// The farthest that the first chain's tip gets from where it is now.
float Swing(Curtain& curtain, double seconds, const std::function<void(double)>& move) {
  const Vec3 start = curtain.Tip() - curtain.At(0, 0);
  float farthest = 0;
  curtain.Run(seconds, [&](double time) {
    farthest = std::max(farthest, glm::distance(curtain.Tip() - curtain.At(0, 0), start));
    move(time);
  });
  return farthest;
}

// The parameter is ticks a second.
class ClothAtAnyRate : public ::testing::TestWithParam<int> {
 protected:
  static Curtain Make(int chains, int rows, Vec3 bone) {
    Curtain curtain(chains, rows, bone);
    curtain.step = kSecond / GetParam();
    return curtain;
  }
};
INSTANTIATE_TEST_SUITE_P(, ClothAtAnyRate, ::testing::Values(1, 7, 30, 60, 144, 1000));

TEST_P(ClothAtAnyRate, HangsAlongGravityHoweverTheActorLies) {
  Curtain curtain = Make(1, 4, kForward);
  curtain.placement.rotation = Rz(90);  // Its +X is up.
  curtain.Run(6);
  EXPECT_TRUE(Near(curtain.Tip(), {-0.6, 0, 0}, 1e-3));
}

TEST_P(ClothAtAnyRate, LeansInWindByDragOverGravity) {
  Curtain curtain = Make(2, 4, kDown);
  curtain.garment.drag = 2;
  curtain.wind = {0, 0, 3};
  curtain.Run(4);
  EXPECT_NEAR(curtain.Lean(), LeanOf(2 * 3), 0.1);
}

TEST_P(ClothAtAnyRate, TrailsBehindASteadyRunByDragAlone) {
  Curtain curtain = Make(1, 4, kDown);
  curtain.garment.damping = 0.3F;
  curtain.Run(6, [&](double time) { curtain.placement.position.z = 5 * time; });
  EXPECT_NEAR(curtain.Lean(), -LeanOf(5), 0.1);
}

TEST_P(ClothAtAnyRate, SagsByGravityOverItsSpring) {
  Curtain curtain = Make(1, 2, kForward);
  curtain.garment.stiffness = 0.5F;
  curtain.garment.damping = 0.5F;
  curtain.Run(3);
  EXPECT_NEAR(curtain.Tip().y / curtain.Tip().z, -kGravity / 400 / 0.2, 1e-3);
}

TEST_P(ClothAtAnyRate, APendulumHasItsPeriodAndDecaysAtItsRate) {
  Curtain curtain = Make(1, 2, Rx(-5) * Vec3(0, -1, 0));
  curtain.garment.damping = 0.05F;
  curtain.garment.drag = 0;
  const double decay = 20 * 0.05 / 2;
  const double frequency = std::sqrt(kGravity - decay * decay);
  for (int second = 1; second <= 4; ++second) {
    curtain.Run(1);
    const double phase = frequency * second;
    const double wave = std::cos(phase) + decay / frequency * std::sin(phase);
    // Sub-steps of 1/60 s add g / 120 to the decay, which takes up to 0.3 degrees off.
    EXPECT_NEAR(curtain.Lean(), 5 * std::exp(-decay * second) * wave, 0.3) << second;
  }
}

TEST_P(ClothAtAnyRate, KeepsItsAnimatedShapeAtFullStiffness) {
  Curtain curtain = Make(2, 3, kForward);
  curtain.garment.stiffness = 1;
  curtain.wind = {40, 0, 0};
  curtain.Run(2, [&](double time) {
    curtain.placement.position.x = time * time;
    curtain.placement.rotation = Ry(100 * time);
    curtain.animated[2].rotation = Rx(-45 * time);
  });
  EXPECT_TRUE(Near(curtain.Tip(0), {0, 0.2, 0.2}));
  EXPECT_TRUE(Near(curtain.Tip(1), {0.2, 0, 0.4}));
}

TEST_P(ClothAtAnyRate, ComesToRestOnACapsule) {
  Curtain curtain = Make(1, 2, {0, 0, 1});
  curtain.Add({.from = {-1, -1, 0}, .to = {1, -1, 0}, .radius = 0.98F});
  curtain.Run(3);
  // The rail, the capsule's axis and the tip are 1 m from each other.
  EXPECT_NEAR(curtain.Lean(), 60, 0.1);
}

TEST_P(ClothAtAnyRate, IsCarriedThroughTeleportsHalfTurnsAndChangesOfScale) {
  Curtain curtain = Make(3, 4, kDown);
  curtain.animated[Curtain::kRail].translation = {0, 1.5, -0.2};
  curtain.Run(1);
  const auto after = [&](auto&& change) {
    change();
    return Swing(curtain, 2, [](double) {});
  };
  EXPECT_LT(after([&] { curtain.placement.position = {1e5, 30, -50}; }), 1e-4);
  EXPECT_LT(after([&] { curtain.placement.rotation = Ry(180); }), 1e-4);
  EXPECT_LT(after([&] { curtain.placement.scale = 3; }), 1e-4);
  EXPECT_LT(after([&] { curtain.animated[Curtain::kRail] = {{0, 0, 1}, Ry(170)}; }), 1e-4);
}

TEST_P(ClothAtAnyRate, ALongChainStreamsSteadilyInAHurricane) {
  Curtain curtain = Make(1, 20, {0, -0.03, 0});
  curtain.wind = {0, 0, 1000};
  curtain.Run(6);
  EXPECT_NEAR(curtain.Lean(), LeanOf(1000), 0.1);
  EXPECT_NEAR(glm::length(curtain.Tip()), 19 * 0.03, 1e-3);
}

TEST_P(ClothAtAnyRate, FollowsMuchTheSamePathThroughAGust) {
  const auto tip_after_gust = [](Curtain curtain) {
    curtain.garment.stiffness = Garment().stiffness;
    curtain.wind = {4, 0, 12};
    curtain.Run(1);
    return curtain.Tip(2);
  };
  Curtain fine(3, 4, kDown);
  fine.step = kSecond / 2000;
  EXPECT_TRUE(Near(tip_after_gust(Make(3, 4, kDown)), tip_after_gust(fine), 0.03));
}

TEST(Cloth, HasNoJointsUntilItAdvancesAndStartsAsAnimated) {
  Curtain curtain(2, 3, kForward);
  EXPECT_TRUE(Cloth(curtain.garment).joints().empty());
  curtain.placement.position = {3, 4, 5};
  curtain.step = Time(0);
  curtain.Tick();
  EXPECT_EQ(curtain.cloth->joints().size(), 6U);
  EXPECT_TRUE(Near(curtain.Tip(1), {0.2, 0, 0.4}));
}

TEST(Cloth, FeelsAccelerationOfTheActorAndOfTheAnimationAlike) {
  for (const bool animated : {false, true}) {
    Curtain curtain(1, 4, kDown);
    curtain.garment.drag = 0;
    curtain.garment.damping = 0.3F;
    curtain.Run(4, [&](double time) {
      if (animated) {
        curtain.animated[Curtain::kRail].translation.z = static_cast<float>(time * time);
      } else {
        curtain.placement.position.z = time * time;
      }
    });
    EXPECT_NEAR(curtain.Lean(), -LeanOf(2), 0.1);
  }
}

TEST(Cloth, FliesOutOnASpinningActor) {
  Curtain curtain(1, 2, kDown);
  curtain.animated[Curtain::kRail].translation.z = 0.4F;
  curtain.garment.drag = 0;
  curtain.garment.damping = 0.3F;
  // At 30 degrees, the tip goes round a circle of 0.5 m.
  const double spin = std::sqrt(kGravity * std::tan(Radians(30)) / 0.5);
  curtain.Run(5, [&](double time) { curtain.placement.rotation = AxisAngle(kAxisY, spin * time); });
  EXPECT_NEAR(curtain.Lean(), 30, 0.5);
}

TEST(Cloth, SwingsHalfAsFastOnAnActorFourTimesTheSize) {
  Curtain small(1, 4, kForward);
  small.garment.drag = small.garment.damping = 0;
  small.step = kSecond / 120;
  Curtain giant = small;
  giant.placement.scale = 4;
  giant.step = kSecond / 60;
  small.Run(0.5);
  giant.Run(1);
  EXPECT_LT(small.Tip().y, -0.3);
  EXPECT_TRUE(Near(giant.Tip(), small.Tip()));
}

TEST(Cloth, IsAsSharpFarFromTheOrigin) {
  const auto tip_from = [](double start) {
    Curtain curtain(3, 4, kDown);
    curtain.Run(1, [&](double time) { curtain.placement.position.z = start + time * time; });
    return curtain.Tip();
  };
  EXPECT_TRUE(Near(tip_from(1e5), tip_from(0), 1e-6));
}

TEST(Cloth, IsBarelyStirredByAJumpTooShortToTellFromADash) {
  Curtain curtain(1, 4, kDown);
  curtain.Run(1);
  curtain.placement.position.z = 0.2;
  EXPECT_LT(Swing(curtain, 2, [](double) {}), 0.03);
}

TEST(Cloth, KeepsTrailingThroughATeleportAndAtAnySteadySpeed) {
  Curtain curtain(1, 4, kDown);
  curtain.garment.drag = 0.1F;
  const auto drive = [&](double) { curtain.placement.position.z += 100.0 / 60; };
  curtain.Run(10, drive);
  EXPECT_NEAR(curtain.Lean(), -LeanOf(0.1 * 100), 0.1);
  curtain.placement.position.x = 500;
  EXPECT_LT(Swing(curtain, 1, drive), 1e-3);
}

TEST(Cloth, KeepsTrailingWhenARunnerTurnsAboutInOneTick) {
  Curtain curtain(1, 4, kDown);
  const auto run = [&](double) { curtain.placement.Move({{0, 0, 4.0 / 60}}); };
  curtain.Run(5, run);
  curtain.placement.rotation = Ry(180);
  EXPECT_LT(Swing(curtain, 2, run), 0.05);
}

TEST(Cloth, TakesAPopInTheScaleOfItsBonesWithoutSwinging) {
  Curtain curtain(1, 4, kDown);
  curtain.wind = {0, 0, 5};
  curtain.Run(8);
  const Vec3 before = curtain.Tip();
  curtain.animated[Curtain::kRail].scale = Vec3(2);
  for (int tick = 0; tick < 30; ++tick) {
    curtain.Tick();
    ASSERT_TRUE(Near(curtain.Tip(), before * 2.0F, 1e-3));
  }
}

TEST(Cloth, ASheetKeepsItsChainsApartAndARingItsEnds) {
  // Three chains flare from the corners of a triangle, and only their ties hold them out.
  const auto gap = [](bool closed, int a, int b) {
    Curtain curtain(3, 2, {0, -0.2, 0.2});
    for (int i = 0; i < 3; ++i) {
      curtain.animated[curtain.garment.chains[i][0]] = {Ry(120 * i) * kForward, Ry(120 * i)};
    }
    curtain.garment.closed = closed;
    curtain.step = kSecond / 240;
    curtain.Run(4);
    return glm::distance(curtain.Tip(a), curtain.Tip(b));
  };
  const double side = 0.4 * std::sqrt(3.0);
  EXPECT_NEAR(gap(true, 0, 1), side, 0.005);
  EXPECT_NEAR(gap(true, 2, 0), side, 0.005);
  EXPECT_NEAR(gap(false, 0, 1), side, 0.005);
  EXPECT_LT(gap(false, 2, 0), side - 0.1);
}

TEST(Cloth, StaysOutOfAKickingLegAndKeepsItsLengths) {
  Curtain curtain(3, 5, kDown);
  curtain.Add({.from = {-1, -0.6, 0}, .to = {1, -0.6, 0}, .radius = 0.15F});
  for (int tick = 0; tick < 180; ++tick) {
    Capsule& leg = curtain.capsules[0];
    leg.from.z = leg.to.z = static_cast<float>(0.4 * std::cos(tick * 0.1));
    curtain.Tick();
    for (int row = 1; row < 5; ++row) {
      const Vec3 joint = curtain.At(1, row);
      ASSERT_GT(std::hypot(joint.y - leg.from.y, joint.z - leg.from.z), 0.17 - 1e-4);
      ASSERT_NEAR(glm::distance(joint, curtain.At(1, row - 1)), 0.2, 1e-5);
    }
  }
}

TEST(Cloth, LeavesACapsulesAxisWithoutBeingThrown) {
  Curtain curtain(1, 4, kDown);
  curtain.step = kSecond / 1000;
  curtain.Add({.from = {0, -0.2, 0}, .to = {0, -2, 0}, .radius = 0.08F});
  for (int tick = 0; tick < 500; ++tick) {
    curtain.Tick();
    const double off_axis = std::hypot(curtain.Tip().x, curtain.Tip().z);
    ASSERT_GT(off_axis, 0.1 - 1e-4);
    ASSERT_LT(off_axis, 0.15);
  }
}

TEST(Cloth, TurnsAJointTheLeastFromItsAnimatedRotation) {
  Curtain curtain(1, 2, kForward);
  curtain.animated[1].rotation = Rz(40);  // A twist about the bone.
  curtain.animated[2].rotation = Ry(25);
  curtain.Run(8);
  EXPECT_TRUE(Near(curtain.cloth->joints()[0].rotation, Rx(90) * Rz(40)));
  EXPECT_TRUE(Near(curtain.cloth->joints()[1].rotation, Ry(25)));
  EXPECT_TRUE(Near(curtain.cloth->joints()[1].translation, kForward));
}

TEST(Cloth, HangsTrueUnderUnevenAndMirroredScales) {
  Curtain curtain(1, 3, kForward);
  curtain.animated[Curtain::kRail] = {.rotation = Ry(30), .scale = {1, -3, 2}};
  curtain.animated[2].scale = {-1, 2, 0.5};
  curtain.Run(8);
  EXPECT_TRUE(Near(curtain.At(0, 1), {0, -0.4, 0}));
  EXPECT_TRUE(Near(curtain.At(0, 2), {0, -0.6, 0}));
}

TEST(Cloth, RecoversFromAPoseThatOverflowed) {
  Curtain curtain(1, 3, kDown);
  curtain.animated[0].scale = curtain.animated[1].scale = Vec3(1e30F);
  curtain.Run(0.1);
  curtain.animated[0].scale = curtain.animated[1].scale = Vec3(1);
  curtain.wind = {0, 0, 2};
  curtain.Run(6);
  EXPECT_NEAR(curtain.Lean(), LeanOf(2), 0.1);
}

TEST(Cloth, ACopyGoesOnAlikeAndHashesApartOnceItDoesNot) {
  Curtain one(3, 4, kForward);
  one.Run(0.2);
  Curtain other = one;
  one.Run(0.2);
  other.Run(0.2);
  EXPECT_EQ(HashOf(one), HashOf(other));
  other.wind.x = 0.01F;
  one.Tick();
  other.Tick();
  EXPECT_NE(HashOf(one), HashOf(other));
}

TEST(Cloth, StaysFiniteWhateverItIsGiven) {
  std::mt19937 random(4);
  const auto pick = [&](std::initializer_list<float> values) {
    return values.begin()[random() % values.size()];
  };
  const auto number = [&] { return pick({0, 0, 1, 1, -1, 0.2F, 1e-20F, 1e6F, -1e-3F}); };
  const auto vector = [&] { return Vec3{number(), number(), number()}; };
  const auto rotation = [&] { return Rx(pick({0, 90, 180, 33})) * Ry(pick({0, 180, 71})); };

  for (int round = 0; round < 200; ++round) {
    Curtain curtain(1 + round % 3, 2 + round % 4, round % 5 == 0 ? Vec3(0) : kDown);
    curtain.garment.closed = round % 2 == 0;
    curtain.garment.stiffness = pick({0, 0.5F, 1});
    curtain.garment.damping = pick({0, 1});
    curtain.garment.drag = pick({0, 1, 1000});
    curtain.garment.gravity = vector();
    curtain.Add({.from = vector(), .to = vector(), .radius = pick({0, 0.3F, 100})});
    curtain.Add({.to = kDown * 5.0F, .radius = 0.1F});
    for (int tick = 0; tick < 30; ++tick) {
      curtain.animated[random() % curtain.animated.size()] = {
          vector(), rotation(), random() % 4 == 0 ? vector() : Vec3(1)};
      curtain.placement = {DVec3(vector()) * double{number()}, rotation(), pick({1, 1e-6F, 1e6F})};
      curtain.wind = vector() * 1000.0F;
      curtain.step = FromSeconds(pick({0, 1e-8F, 0.001F, 0.016F, 0.016F, 0.1F, 1e5F}));
      curtain.Tick();
      for (const SetLocal& set : curtain.cloth->joints()) {
        ASSERT_TRUE(IsFinite(set.translation)) << round;
        ASSERT_NEAR(glm::length(set.rotation), 1, 1e-5) << round;
      }
    }
  }
}

}  // namespace
}  // namespace posed::test

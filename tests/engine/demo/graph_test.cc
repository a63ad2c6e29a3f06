#include <cmath>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/core/trig.h"
#include "engine/demo/mannequin.h"
#include "engine/graph/character.h"
#include "tests/engine/demo/film.h"
#include "tests/support/near.h"

namespace posed::test {
namespace {

const std::shared_ptr<const Character>& Mannequin() {
  static const auto character = Must(Character::Create("mannequin", MakeMannequin()));
  return character;
}

const BlendSpace& SpaceNamed(std::string_view name) {
  const auto& spaces = Mannequin()->graph().blend_spaces;
  return *spaces[Must(spaces.Find("blend space", name))];
}

// Degrees towards +X, and up.
DVec3 Heading(double yaw, double pitch) {
  const double level = std::cos(Radians(pitch));
  return {level * std::sin(Radians(yaw)), std::sin(Radians(pitch)), level * std::cos(Radians(yaw))};
}

TEST(MannequinGraph, CompilesWithNoWarnings) {
  EXPECT_THAT(Mannequin()->warnings(), ::testing::IsEmpty());
  EXPECT_EQ(Mannequin()->graph().machines.size(), 2);
}

TEST(MannequinGraph, PlacesEachGaitAtItsVelocity) {
  const BlendSpace& space = SpaceNamed("locomotion");
  ASSERT_EQ(space.samples.size(), 6);
  for (size_t i = 0; i < space.samples.size(); ++i) {
    const Clip& clip = space.samples[i].animation->source();
    const Film film(Mannequin()->skeleton(), clip);
    const Vec2 at = space.map.points()[i];
    EXPECT_TRUE(Near(film.Point(film.last(), "root") / clip.duration, {at.x, 0, at.y}));
  }
}

TEST(MannequinGraph, PlacesEachAimPoseWhereItLooks) {
  const BlendSpace& space = SpaceNamed("aim");
  ASSERT_EQ(space.samples.size(), 9);
  for (size_t i = 0; i < space.samples.size(); ++i) {
    const Film film(Mannequin()->skeleton(), space.samples[i].animation->source());
    const Vec2 at = space.map.points()[i];
    EXPECT_TRUE(Near(film.Point(0, "head", kAxisZ) - film.Point(0, "head"), Heading(at.x, at.y)));
  }
}

}  // namespace
}  // namespace posed::test

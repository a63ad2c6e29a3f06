// Histories of worlds under random commands, against whole frames and brute force.

#include "engine/world/rewind.h"

#include <deque>

#include <glm/gtc/quaternion.hpp>

#include "engine/graph/hitbox.h"
#include "tests/engine/world/random_commands.h"
#include "tests/support/shooter_crowd.h"

namespace posed::test {
namespace {

constexpr int kActors = 24;

// The commands' character, or the same with no scale anywhere, whose bounds are finite and tight.
std::shared_ptr<const Character> Subject(bool scaled) {
  if (scaled) return EveryFeature();
  const auto original = EveryFeature();
  SkeletonDefinition definition = original->skeleton().definition();
  for (Joint& joint : definition.joints) joint.rest.scale = Vec3(1);
  SourceAsset asset{Must(Skeleton::Create(std::move(definition)))};
  for (const auto& [name, animation] : original->animations()) {
    std::erase_if(asset.clips.emplace_back(animation->source()).tracks,
                  [](const Track& track) { return track.channel == Channel::kScale; });
  }
  return WithGraph(std::move(asset), std::string(kEveryFeature) + R"(hitboxes:
  tip: {joint: k3, at: [0.1, 0.2, 0], size: [0.3, 0.2, 0.1], rotation: [1, 2, 3, 4]}
  mid: {joint: k1, to: k2, radius: 0.1}
  top: {joint: j0, radius: 0.2}
  leaf: {joint: j11, to: [0, 0.3, 0], radius: 0.05})");
}

// Every hitbox of every actor, with no broad phase.
template <typename Visit>
void ForEachHitbox(const History& history, double tick, uint32_t rate, Visit visit) {
  const posed::Stage stage = Must(posed::Stage::At(history.archive(), tick, rate));
  for (uint32_t row = 0; row < stage.earlier().rows.size(); ++row) {
    const Sighting sighting = stage.See(row);
    const Answer answer =
        Must(Ask(history, {query::ReadHitboxes{sighting.member->id}, tick, rate}));
    for (const PlacedHitbox& placed : answer.hitboxes) {
      if (HasSubstance(placed.shape))
        visit(sighting.member->id, placed, sighting.BoundAt(stage.FractionOf(tick)));
    }
  }
}

double Farthest(const Shape& solid, DVec3 from) {
  if (const auto* capsule = std::get_if<shape::Capsule>(&solid)) {
    return std::max(glm::distance(capsule->from, from), glm::distance(capsule->to, from)) +
           capsule->radius;
  }
  const auto& box = std::get<shape::Box>(solid);
  return glm::length(glm::abs(glm::conjugate(box.rotation) * (from - box.center)) + box.half);
}

// Aims a ray and a ball at a hitbox, and returns how many hitboxes the ray met.
size_t CompareWithBruteForce(const History& history, std::mt19937& random) {
  const uint32_t rate = std::array{0, 0, 20, 7}[random() % 4];
  const double tick = static_cast<double>(Number(history.latest())) - Uniform(random, 0, 10);
  std::vector<std::pair<ActorId, PlacedHitbox>> all;
  ForEachHitbox(history, tick, rate,
                [&](ActorId id, const PlacedHitbox& placed, const Ball& bound) {
                  // Far out, a position is rounded.
                  EXPECT_LE(Farthest(placed.shape, bound.center),
                            bound.radius + 1e-15 * glm::length(bound.center))
                      << "actor " << Number(id) << " at " << tick;
                  all.emplace_back(id, placed);
                });
  const auto jitter = [&] {
    return DVec3{Uniform(random, -1, 1), Uniform(random, -1, 1), Uniform(random, -1, 1)};
  };
  const DVec3 aim = BallAround(all.at(random() % all.size()).second.shape).center;
  if (glm::length(aim) > 1e8) return 0;
  const DVec3 direction = glm::normalize(jitter() * DVec3(1, 0.2, 1));
  const Ball ball{aim - direction * double{Uniform(random, 0, 60)}, random() % 2 == 0 ? 0 : 0.2};
  const DVec3 center = aim + jitter();
  const Shape probe = shape::Capsule{center, center + jitter(), 0.5};

  std::vector<std::tuple<double, ActorId, const Hitbox*>> met;
  size_t touched = 0;
  for (const auto& [id, placed] : all) {
    if (const auto distance = Cast(ball, direction, placed.shape); distance && *distance <= 200) {
      met.emplace_back(*distance, id, placed.hitbox);
    }
    touched += Touching(probe, placed.shape) ? 1 : 0;
  }
  std::ranges::sort(met);
  for (const query::Mode mode : {query::Mode::kFirst, query::Mode::kAll}) {
    const query::Ray ray{ball.center, direction, 200, ball.radius};
    const std::vector<Hit> hits = Must(Ask(history, {ray, tick, rate, {}, mode})).hits;
    EXPECT_EQ(hits.size(),
              mode == query::Mode::kAll ? met.size() : std::min<size_t>(met.size(), 1));
    for (size_t i = 0; i < std::min(hits.size(), met.size()); ++i) {
      EXPECT_NEAR(hits[i].distance, std::get<double>(met[i]), 1e-4);
    }
  }
  const Answer overlap =
      Must(Ask(history, {query::Overlap{probe}, tick, rate, {}, query::Mode::kAll}));
  EXPECT_EQ(overlap.hits.size() + overlap.hits_omitted, touched);
  return met.size();
}

class RandomHistory : public ::testing::TestWithParam<bool> {
 protected:
  RandomHistory() {
    Batch batch;
    for (uint64_t id = 1; id <= kActors; ++id) {
      batch.commands.push_back(
          {ActorId{id}, command::Spawn{"subject", {DVec3(3 * id, 0, id % 5 * 9)}}});
    }
    Must(world_.Apply(batch));
  }

  const Frame& Step() {
    Batch batch;
    for (int i = 0; i < 6; ++i) batch.commands.push_back(commands_.Next());
    Must(world_.Apply(batch));
    world_.Step(frame_);
    history_.Record(frame_);
    return frame_;
  }

  World world_{60, LibraryOf(Subject(GetParam()))};
  RandomCommands commands_{11, kActors};
  Frame frame_;
  History history_{60, kSecond / 3};
};

TEST_P(RandomHistory, ARewoundPoseIsTheLiveOneToTheBit) {
  struct Live {
    ActorId id;
    Placement placement;
    Pose pose;
  };
  const auto bytes = [](const auto& items) {
    return std::string(reinterpret_cast<const char*>(items.data()), std::span(items).size_bytes());
  };
  std::deque<std::vector<Live>> kept;
  for (int tick = 1; tick <= 1000; ++tick) {
    const Frame& frame = Step();
    std::vector<Live>& now = kept.emplace_back();
    for (size_t i = 0; i < frame.size(); ++i) {
      now.push_back({frame.actor(i).id, frame.actor(i).placement, Evaluate(frame.recipe(i))});
    }
    if (kept.size() <= 20) continue;
    for (const auto& [id, placement, pose] : kept.front()) {
      const Answer answer = Must(Ask(history_, {query::ReadPose{id}, tick - 20}));
      ASSERT_TRUE(answer.actor && answer.actor->placement == placement) << tick;
      ASSERT_TRUE(bytes(answer.pose.local) == bytes(pose.local) &&
                  bytes(answer.pose.model) == bytes(pose.model) &&
                  bytes(answer.pose.curves) == bytes(pose.curves))
          << tick;
    }
    kept.pop_front();
  }
}

TEST_P(RandomHistory, TheBroadPhaseLosesNoHit) {
  std::mt19937 random(5);
  size_t met = 0;
  for (int tick = 1; tick <= 1500 && !HasFailure(); ++tick) {
    Step();
    if (tick > 20) met += CompareWithBruteForce(history_, random);
  }
  EXPECT_GT(met, 1000);
}

INSTANTIATE_TEST_SUITE_P(ScaledOrNot, RandomHistory, ::testing::Bool());

// Here the grid is large, and rays cross many cells.
TEST(CrowdHistory, TheBroadPhaseLosesNoHitAndItsBoundsAreNotWild) {
  ShooterCrowd crowd(150);
  History history(ShooterCrowd::kTickRate, kSecond);
  std::mt19937 random(6);
  size_t met = 0;
  for (int tick = 1; tick <= 170 && !HasFailure(); ++tick) {
    history.Record(crowd.Step());
    if (tick > 20) met += CompareWithBruteForce(history, random);
  }
  EXPECT_GT(met, 150);
  const Slice& last = history.archive().at(170);
  EXPECT_TRUE(last.giants.empty());
  EXPECT_LT(last.radius, 4.5);
}

TEST(CrowdHistory, TakesUnder256BytesForEachActorAndTick) {
  ShooterCrowd crowd(64);
  History history(ShooterCrowd::kTickRate, kSecond);
  for (int tick = 1; tick <= 640; ++tick) {
    history.Record(crowd.Step());
    ASSERT_LT(history.bytes(), 256 * 64 * 65) << tick;
  }
  EXPECT_EQ(history.oldest(), Tick{640 - 64});
}

}  // namespace
}  // namespace posed::test

// The poses of a subscription and of an interpolator, against the real daemon.

#include <bit>
#include <cmath>
#include <cstring>
#include <filesystem>

#include "engine/pose/recipe.h"
#include "posed/client/interpolator.h"
#include "tests/client/subscription_fixture.h"
#include "tests/e2e/graph_rig.h"

namespace posed::test {
namespace {

namespace fs = std::filesystem;
using client::ActorPose;
using client::Detail;
using client::Subscription;
using ::testing::ElementsAre;

constexpr const char* kRecipes = "encoding: ENCODING_RECIPE";

template <typename Item>
bool SameBits(const std::vector<Item>& ours, const google::protobuf::RepeatedField<float>& theirs) {
  const size_t bytes = ours.size() * sizeof(Item);
  return bytes == theirs.size() * sizeof(float) &&
         (bytes == 0 || std::memcmp(ours.data(), theirs.data(), bytes) == 0);
}

// Waits for its packs.
ActorPose PoseOf(const Subscription& subscription, uint64_t actor) {
  ActorPose pose;
  Await([&] {
    const auto read = subscription.Find(actor).value().ReadPose(pose, Detail::kSkinning);
    if (!read && read.error().code != Code::kUnavailable) Must(read);
    return read.has_value();
  });
  return pose;
}

// Actors 1 to 6 between them use every kind of step.
class Troupe : public GraphRig {
 protected:
  Troupe() {
    PutBend(0.6);
    PutClip("stroll", "root", "0,0,0, 0,0,1", "loop: LOOP_REPEAT");
    std::string graph(kRigGraph);
    graph.insert(graph.find("sockets:"), "  lean: {mode: additive}\n");
    Must(PutGraph("rig", graph + R"(motion_sets:
      roam: {clips: [stroll, near, bend], features: {path: {future: positions}}})"));
    Must(Do(1, "despawn {}"));
    for (int actor = 1; actor <= 6; ++actor) batch_.Spawn(actor, "rig").set_bare(actor == 1);
    batch_.Play(1, "bend").set_weight(0.37F);
    batch_.Play(1, "slide", 0.7).set_weight(0.21F);
    batch_.LoopClip(2, "poke").set_layer("wrist");
    batch_.LoopClip(2, "bend").set_layer("lean");
    batch_.SetLayerWeight(2, "lean", 0.6F);
    batch_.SetInertialization(3, true).set_settle_time(1);
    batch_.BeginDrivenOneShot(4, "bend");
    batch_.SetIk(5, "arm", {{0.5, 1.2, 0.4}}).set_weight(0.8F);
    batch_.SetJointOffset(5, "elbow", {0.1, 0, 0});
    batch_.SetJointRotation(5, "hand", 0.5F).set_x(0.3F);
    batch_.SetGarment(5, "tail").set_active(true);
    batch_.SetRootMotion(6, v1::ROOT_MOTION_MODE_APPLIED);
    batch_.StartMatching(6);
    batch_.SetIntent(6, {.velocity = {0.3, 0, 1}});
    Run();
  }

  void PutBend(double x) {
    Must(client_.PutClip(Text(R"(asset: 'rig' clip: 'bend' loop: LOOP_REPEAT
      tracks { joint: 'elbow' channel: CHANNEL_ROTATION times: [0, 1]
               values: [0,0,0,1, $,0.1,0,0.8] }
      tracks { joint: 'hand' channel: CHANNEL_SCALE times: [0, 1] values: [1,1,1, 1,2,1] })",
                              x)));
  }

  // Goes on for twenty ticks, and calls `check` for each actor on each.
  void Perform(Subscription& subscription, const std::function<void(int actor)>& check) {
    for (int tick = 0; tick < 20; ++tick) {
      batch_.DriveOneShot(4, 0.043 * tick, {0, 0, 0.1 * tick});
      if (tick == 3) {
        batch_.Inertialize(3);
        batch_.SetNumber(3, "speed", 1.7);
        *batch_.SetPoseOverride(4).add_joints() =
            Text("joint: 'hand' position { x: 0.4 y: 2 } rotation { x: 0.6 w: 0.8 }");
      }
      if (tick == 9) batch_.ClearPoseOverride(4).set_fade(0.5);
      Run();
      CatchUp(subscription, tick + 2);
      for (int actor = 1; actor <= 6; ++actor) {
        SCOPED_TRACE(fmt::format("actor {} on tick {}", actor, tick + 2));
        check(actor);
      }
      if (tick != 4) continue;
      EXPECT_TRUE(State(3).inertialization().active());
      EXPECT_TRUE(State(4).one_shot().driven() && State(4).has_pose_override());
      EXPECT_TRUE(State(5).garments(0).active() && State(6).has_matching());
    }
  }

  v1::Pose Truth(int actor) const {
    const Text request(
        "world: 'w' actor: $ spaces: [SPACE_LOCAL, SPACE_MODEL, SPACE_WORLD, SPACE_SKINNING]",
        actor);
    return Must(client_.GetPose(request)).pose();
  }

  void ExpectExact(const Subscription& subscription, int actor) const {
    const ActorPose pose = PoseOf(subscription, actor);
    const v1::Pose truth = Truth(actor);
    EXPECT_TRUE(SameBits(pose.local, truth.local()));
    EXPECT_TRUE(SameBits(pose.model, truth.model()));
    EXPECT_TRUE(SameBits(pose.skinning, truth.skinning()));
    EXPECT_TRUE(SameBits(pose.curves, truth.curves()));
  }

  // The farthest that a joint is from the daemon's, in the world.
  double ErrorOf(const Subscription& subscription, int actor) const {
    const ActorPose pose = PoseOf(subscription, actor);
    const v1::Pose truth = Truth(actor);
    const auto [position, q, scale] = pose.placement;
    double worst = 0;
    for (int joint = 0; joint <= kTailTip; ++joint) {
      const client::FloatMatrix& m = pose.model.at(joint);
      const DVec3 ours =
          std::bit_cast<DVec3>(position) +
          DQuat(std::bit_cast<Quat>(q)) * (DVec3(m[9], m[10], m[11]) * static_cast<double>(scale));
      const auto theirs = client::JointMatrix(truth, v1::SPACE_WORLD, joint).value().origin;
      worst = std::max(worst, glm::distance(ours, std::bit_cast<DVec3>(theirs)));
    }
    return worst;
  }
};

TEST_F(Troupe, CompactPosesAreWithinTheBound) {
  Must(Do(1, "place { placement { position { x: 9000 } rotation { y: 0.6 w: 0.8 } scale: 2 } }"));
  Subscription subscription = SubscribeToAll(client_, "error_mm: 2");
  Perform(subscription, [&](int actor) { EXPECT_LE(ErrorOf(subscription, actor), 0.002); });
}

TEST_F(Troupe, RecipesGiveTheDaemonsFloatsBitForBit) {
  Subscription subscription = SubscribeToAll(client_, kRecipes);
  EXPECT_EQ(subscription.status().subscribed.encoding(), v1::ENCODING_RECIPE);
  Perform(subscription, [&](int actor) { ExpectExact(subscription, actor); });
}

TEST_F(Troupe, AnEditedClipIsAnotherPackBesideTheOneThatPlays) {
  Subscription subscription = SubscribeToAll(client_, kRecipes);
  CatchUp(subscription, Step(3));
  ExpectExact(subscription, 1);
  PutBend(-0.6);
  Must(Do(7, "spawn { asset: 'rig' bare: true }"));
  Must(Do(7, "play { clip: 'bend' }"));
  CatchUp(subscription, Step());
  // A newcomer needs the old clip too, which its asset no longer has.
  const Subscription late = SubscribeToAll(client::Client(daemon_.address()), kRecipes);
  for (const Subscription* each : {&std::as_const(subscription), &late}) {
    ExpectExact(*each, 1);
    ExpectExact(*each, 7);
    EXPECT_GT(PoseOf(*each, 1).local[kElbow].rotation[0], 0);
    EXPECT_LT(PoseOf(*each, 7).local[kElbow].rotation[0], 0);
  }
}

TEST_F(Troupe, AnotherSimulationVersionGetsCompactPoses) {
  const uint32_t version = Must(client_.GetDaemon()).simulation_version();
  EXPECT_EQ(version, kSimulationVersion);
  const Subscription subscription =
      SubscribeToAll(client_, fmt::format("{} simulation_version: {}", kRecipes, version + 1));
  EXPECT_EQ(subscription.status().subscribed.encoding(), v1::ENCODING_COMPACT);
  EXPECT_LE(ErrorOf(subscription, 5), 0.001);
}

TEST_F(Troupe, PacksInTheFolderNeedNoDownload) {
  const ScratchFolder folder;
  // With no time for a download, such a client has only its folder.
  const auto offline = [&] {
    const client::Options options{.long_timeout = -kPatience, .pack_folder = folder.path()};
    return SubscribeToAll(client::Client(daemon_.address(), options), kRecipes);
  };
  ActorPose pose;
  EXPECT_TRUE(Fails(offline().Find(1)->ReadPose(pose), Code::kUnavailable, "until its packs"));
  EXPECT_TRUE(pose.local.empty());

  const auto online = [&] {
    return SubscribeToAll(client::Client(daemon_.address(), {.pack_folder = folder.path()}),
                          kRecipes);
  };
  ExpectExact(online(), 1);
  ExpectExact(offline(), 1);
  for (const auto& file : fs::directory_iterator(folder.path())) fs::resize_file(file, 10);
  ExpectExact(online(), 1);
  ExpectExact(offline(), 1);
}

// Actor 1 has one joint. In the first second it slides to x = 1, and its curve goes to 1.
class Interpolating : public DaemonTest, public ::testing::WithParamInterface<const char*> {
 protected:
  Interpolating() {
    Must(client_.CreateAsset(Text(R"(name: 'dot' skeleton {
      joints { name: 'base' inverse_bind: [1,0,0, 0,1,0, 0,0,1, 0,0,5] }
      curves { name: 'glow' }
      fields { component: 'stats' name: 'health' initial { i32_value: 100 } } })")));
    Must(client_.PutClip(Text(R"(asset: 'dot' clip: 'slide' loop: LOOP_ONCE
      tracks { joint: 'base' channel: CHANNEL_TRANSLATION times: [0, 1] values: [0,0,0, 1,0,0] }
      tracks { joint: 'base' channel: CHANNEL_CURVES times: [0, 1] values: [0, 1] })")));
    CreateWorld();
    Must(Do(1, "spawn { asset: 'dot' }"));
    Must(Do(1, "play { clip: 'slide' }"));
    Step();
    subscription_.emplace(
        client_.Subscribe(Text("world: 'w' error_mm: 0.01 interest { all: true } $", GetParam())));
    buffer_.Add(NextFrame(*subscription_));
    PoseOf(*subscription_, 1);
  }

  // Does `action` to actor 1, and takes one frame so many ticks later.
  void Advance(int ticks, const std::string& action = "") {
    if (!action.empty()) Must(Do(1, action));
    if (ticks > 1) subscription_->Reconnect();
    Step(ticks);
    buffer_.Add(NextFrame(*subscription_));
  }

  ActorPose At(double time) {
    ActorPose pose;
    Must(buffer_.Sample(1, time, pose, Detail::kSkinning));
    return pose;
  }

  std::optional<Subscription> subscription_;
  client::Interpolator buffer_;
};

TEST_P(Interpolating, GoesStraightBetweenUnevenUpdatesAndHoldsAtTheEnds) {
  Advance(1, "place { placement { position { z: 2 } scale: 3 } }");
  Advance(4, "place { placement { position { z: 4 } } }");
  for (const auto& [time, x, z, scale] :
       std::vector<std::array<double, 4>>{{-5, 0.1, 0, 1},
                                          {0.125, 0.125, 0.5, 1.5},
                                          {0.5, 0.5, 3.5, 3},
                                          {0.15, 0.15, 1, 2},
                                          {9, 0.6, 4, 3}}) {
    SCOPED_TRACE(time);
    const ActorPose pose = At(time);
    EXPECT_THAT(pose.placement.position, Numbers({0, 0, z}));
    EXPECT_NEAR(pose.placement.scale, scale, 1e-5);
    EXPECT_THAT(pose.local.at(0).translation, Numbers({x, 0, 0}));
    EXPECT_THAT(pose.curves, Numbers({x}));
    EXPECT_THAT(pose.model.at(0), Numbers({1, 0, 0, 0, 1, 0, 0, 0, 1, x, 0, 0}));
    EXPECT_THAT(pose.skinning.at(0), Numbers({1, 0, 0, 0, 1, 0, 0, 0, 1, x, 0, 5}));
  }
  EXPECT_EQ(subscription_->Find(1)->field(0).i32_value(), 100);
  EXPECT_EQ(subscription_->Find(1)->field(1).kind_case(), v1::Value::KIND_NOT_SET);
}

TEST_P(Interpolating, TurnsTheShorterWay) {
  Advance(1, "place { placement { rotation { y: 0.8 w: 0.6 } } }");
  Advance(1, "place { placement { rotation { y: -0.8 w: 0.6 } } }");
  // A quarter of the way to (0.8, -0.6) is (0.8, 0.3), before it is normalized.
  const auto rotation = At(0.225).placement.rotation;
  EXPECT_NEAR(rotation[3] / rotation[1], 0.3 / 0.8, 1e-3);
  EXPECT_NEAR(std::hypot(rotation[1], rotation[3]), 1, 1e-6);
}

TEST_P(Interpolating, DoesNotSmearAcrossATeleportOrARespawn) {
  Advance(1, "place { placement { position { z: 1 } } teleport: true }");
  EXPECT_EQ(subscription_->Find(1)->teleports(), 1);
  EXPECT_THAT(At(0.19).placement.position, Numbers({0, 0, 0}));
  EXPECT_THAT(At(0.19).curves, Numbers({0.1}));
  EXPECT_THAT(At(0.2).placement.position, Numbers({0, 0, 1}));

  Must(Do(1, "despawn {}"));
  Advance(1, "spawn { asset: 'dot' placement { position { z: 2 } } }");
  Must(Do(1, "despawn {}"));
  Advance(1, "spawn { asset: 'dot' placement { position { z: 3 } } }");
  EXPECT_THAT(At(0.39).placement.position, Numbers({0, 0, 2}));
  EXPECT_THAT(At(0.4).placement.position, Numbers({0, 0, 3}));
  EXPECT_LT(At(0.39).generation, At(0.4).generation);
}

TEST_P(Interpolating, AnActorIsGoneFromWhenItLeftAndThenForgotten) {
  Advance(1, "despawn {}");
  ActorPose pose;
  EXPECT_THAT(buffer_.ActorsAt(0.19), ElementsAre(1));
  EXPECT_THAT(At(0.19).curves, Numbers({0.1}));
  EXPECT_THAT(buffer_.ActorsAt(0.2), ElementsAre());
  EXPECT_TRUE(Fails(buffer_.Sample(1, 0.2, pose), Code::kNotFound, "left"));
  Advance(30);
  EXPECT_TRUE(Fails(buffer_.Sample(1, 0.19, pose), Code::kNotFound, "not in view"));
}

TEST_P(Interpolating, KeepsOnlyItsHistory) {
  for (int tick = 2; tick <= 25; ++tick) {
    Advance(1, fmt::format("place {{ placement {{ position {{ z: {} }} }} }}", tick));
  }
  EXPECT_THAT(At(1.55).placement.position, Numbers({0, 0, 15.5}));
  EXPECT_THAT(At(0.5).placement.position, Numbers({0, 0, 15}));
}

class RecipeCurves : public Interpolating {};

TEST_P(RecipeCurves, AreTheDaemonsBitForBit) {
  Advance(2);
  const v1::Pose truth = Must(client_.GetPose(Text("world: 'w' actor: 1"))).pose();
  EXPECT_THAT(truth.curves(), Numbers({0.3}));
  EXPECT_TRUE(SameBits(At(0.3).curves, truth.curves()));
}

INSTANTIATE_TEST_SUITE_P(Encodings, RecipeCurves, ::testing::Values(kRecipes));
INSTANTIATE_TEST_SUITE_P(Encodings, Interpolating, ::testing::Values("", kRecipes));

}  // namespace
}  // namespace posed::test

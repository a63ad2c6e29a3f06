// Rewinds of a real daemon, against its live poses and against what its subscribers drew.

#include <bit>

#include <glm/gtc/quaternion.hpp>
#include <nlohmann/json.hpp>

#include "engine/graph/hitbox.h"
#include "posed/client/interpolator.h"
#include "proto/convert/shapes.h"
#include "tests/client/subscription_fixture.h"
#include "tests/e2e/skirmish_world.h"

namespace posed::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

constexpr int kActors = 8;

class Rewind : public ::testing::Test {
 protected:
  Rewind() { StageSkirmish(client_, "w", skirmish_); }

  // Now and then an actor attacks, reaches with a foot, or jumps to another place.
  uint64_t Step() {
    v1::StepRequest request;
    skirmish_.Play(request);
    request.set_world("w");
    const int actor = 1 + steps_ / 5 % kActors;
    const std::array<std::string, 3> extras = {
        "trigger { name: 'attack' }", "set_ik { name: 'foot_l' target { y: 0.4 } weight: 0.4 }",
        "place { placement { position { x: 3 } } teleport: true }"};
    if (++steps_ % 5 == 0) {
      *request.mutable_batch()->add_commands() =
          v1::Command(Text("actor: $ $", actor, extras[steps_ % 3]));
    }
    return Must(client_.Step(request)).tick();
  }

  v1::QueryResult Ask(const v1::Query& query) const {
    v1::RewindRequest request = Text("world: 'w'");
    *request.add_queries() = query;
    return Must(client_.Rewind(request)).answers(0);
  }

  // "X,Y,Z", so far above the middle of actor 2's head.
  std::string OverHead(double tick, double by) const {
    const v1::Vec3 at =
        Ask(Text("tick: $ hitboxes { actor: 2 }", tick)).hitboxes(0).shape().sphere().center();
    return fmt::format("{},{},{}", at.x(), at.y() + by, at.z());
  }

  ScratchFolder data_;
  Daemon daemon_{{"--data-dir", data_.path()}};
  client::Client client_{daemon_.address()};
  cli::Skirmish skirmish_{kActors, /*seed=*/3};
  int steps_ = 0;
};

TEST_F(Rewind, APoseIsTheOneThatWasLiveToTheBit) {
  const std::string spaces = "spaces: [SPACE_LOCAL, SPACE_MODEL, SPACE_WORLD, SPACE_SKINNING]";
  std::vector<v1::GetPoseResponse> live;
  for (int tick = 1; tick <= 100; ++tick) {
    Step();
    for (int actor = 1; tick >= 40 && actor <= kActors; ++actor) {
      live.push_back(Must(client_.GetPose(Text("world: 'w' actor: $ $", actor, spaces))));
    }
  }
  for (const v1::GetPoseResponse& then : live) {
    const v1::QueryResult now =
        Ask(Text("tick: $ pose { actor: $ $ }", then.tick(), then.actor().id(), spaces));
    ASSERT_EQ(now.code(), 0) << now.message();
    ASSERT_TRUE(now.pose().SerializeAsString() == then.pose().SerializeAsString()) << then.tick();
    ASSERT_EQ(now.actor().placement().SerializeAsString(),
              then.actor().placement().SerializeAsString());
    ASSERT_EQ(now.actor().asset_version(), then.actor().asset_version());
  }
}

// How far apart the surfaces of two placings of a hitbox can be.
double Difference(const Shape& one, const Shape& other) {
  if (const auto* a = std::get_if<shape::Capsule>(&one)) {
    const auto& b = std::get<shape::Capsule>(other);
    return std::max(glm::distance(a->from, b.from), glm::distance(a->to, b.to)) +
           std::abs(a->radius - b.radius);
  }
  double most = 0;
  for (int i = 0; i < 8; ++i) {
    const auto corner = [&](const Shape& solid) {
      const auto& box = std::get<shape::Box>(solid);
      return box.center +
             box.rotation * (box.half * (DVec3(i & 1, i >> 1 & 1, i >> 2) * 2.0 - 1.0));
    };
    most = std::max(most, glm::distance(corner(one), corner(other)));
  }
  return most;
}

class RewindAtRate : public Rewind, public ::testing::WithParamInterface<int> {};

TEST_P(RewindAtRate, HitboxesAreWithin2mmOfWhatA1mmSubscriberInterpolated) {
  const int rate = GetParam();
  const v1::GetAssetResponse asset = Must(client_.GetAsset(Text("name: 'mannequin'")));
  client::Subscription subscription = client_.Subscribe(Text(
      "world: 'w' encoding: ENCODING_COMPACT error_mm: 1 interest { all: true rate: $ }", rate));
  client::Interpolator drawn(/*history=*/10);
  drawn.Add(NextFrame(subscription));
  constexpr int kTickRate = cli::Skirmish::kTickRate;
  double worst = 0;
  int compared = 0;
  for (int tick = 1, last_frame = 0; tick <= 200; ++tick) {
    Step();
    if (rate != 0 && tick * rate / kTickRate == (tick - 1) * rate / kTickRate) continue;
    drawn.Add(CatchUp(subscription, tick));
    for (const double part : {0.0, 0.3, 0.5, 0.95}) {
      const double moment = last_frame + part * (tick - last_frame);
      for (int actor = 1; last_frame > 0 && actor <= kActors; ++actor) {
        client::ActorPose pose;
        Must(drawn.Sample(actor, moment / kTickRate, pose, client::Detail::kModel));
        const auto& [position, rotation, scale] = pose.placement;
        const Placement placement{std::bit_cast<DVec3>(position), std::bit_cast<Quat>(rotation),
                                  scale};
        const v1::QueryResult rewound =
            Ask(Text("tick: $ stream_rate: $ hitboxes { actor: $ }", moment, rate, actor));
        ASSERT_EQ(rewound.hitboxes_size(), asset.hitboxes_size()) << rewound.message();
        for (int i = 0; i < asset.hitboxes_size(); ++i) {
          const Hitbox hitbox{.shape = Must(convert::Read(asset.hitboxes(i).shape()))};
          const auto model = std::bit_cast<Affine>(pose.model[asset.hitboxes(i).joint()]);
          worst = std::max(worst, Difference(hitbox.Place(model, placement),
                                             Must(convert::Read(rewound.hitboxes(i).shape()))));
          ++compared;
        }
      }
    }
    last_frame = tick;
  }
  RecordProperty("worst_mm", fmt::format("{:.3f}", worst * 1000));
  EXPECT_LE(worst, 0.002);
  EXPECT_GT(compared, 10'000);
}

INSTANTIATE_TEST_SUITE_P(Rates, RewindAtRate, ::testing::Values(0, 20, 10));

TEST_F(Rewind, EachQueryOfAStepFailsOrIsAnsweredByItself) {
  while (Step() < 100) {
  }
  const v1::StepResponse reply = Must(client_.Step(Text(R"(world: 'w'
      queries { tick: 3 hitboxes { actor: 1 } }
      queries { tick: 102 hitboxes { actor: 1 } }
      queries { ray { direction { x: nan } } }
      queries { }
      queries { sockets { actor: 99 } }
      queries { tick: 101 sockets { actor: 1 } }
      queries { ray { origin { y: 50 } direction { y: 1 } } }
      queries { overlap { box { size { x: 1e6 y: 1e6 z: 1e6 } } } mode: HIT_MODE_EACH_ACTOR }
      queries { sweep { actor: 1 socket: 'weapon' blade { radius: 1000 } from_tick: 99.5 } })")));
  std::vector<int> codes;
  for (const v1::QueryResult& answer : reply.answers()) codes.push_back(answer.code());
  ASSERT_THAT(codes, ::testing::ElementsAre(11, 11, 3, 3, 5, 0, 0, 0, 0));
  EXPECT_THAT(reply.answers(0).message(), HasSubstr("ticks 37 to 101"));
  EXPECT_EQ(reply.answers(5).sockets(0).name(), "weapon");
  EXPECT_EQ(reply.answers(6).hits_size(), 0);
  EXPECT_EQ(reply.answers(7).hits_size(), kActors);
  EXPECT_EQ(reply.answers(8).hits(0).actor(), 2);
  EXPECT_EQ(reply.answers(8).hits(0).tick(), 99.5);
}

TEST_F(Rewind, AReplyIsKeptSmallAndTooManyQueriesAreRefused) {
  Step();
  v1::RewindRequest request = Text("world: 'w'");
  const v1::Query query = Text("pose { actor: 1 spaces: [SPACE_WORLD, SPACE_MODEL] }");
  for (int i = 0; i < 1024; ++i) *request.add_queries() = query;
  const v1::RewindResponse reply = Must(client_.Rewind(request));
  EXPECT_EQ(reply.answers(0).code(), 0);
  EXPECT_EQ(reply.answers(1023).code(), 8);
  EXPECT_LT(reply.ByteSizeLong(), 2'200'000);
  *request.add_queries() = query;
  EXPECT_TRUE(Fails(client_.Rewind(request), Code::kResourceExhausted, "1024"));
}

TEST_F(Rewind, PosectlExplainsAShotFromAWorldAndFromItsRecordingAlike) {
  while (Step() < 100) {
  }
  const auto shoot = [&](std::vector<std::string> words, const std::vector<std::string>& more) {
    words.insert(words.end(), {"--tick", "90.5", "--ignore", "1,3,4,5,6,7,8"});
    words.insert(words.end(), more.begin(), more.end());
    const Exit exit = daemon_.Posectl(words);
    return exit.code == 0 ? exit.out : fmt::format("{} {}", exit.code, exit.err);
  };
  // The head's radius is 0.11.
  const std::vector<std::string> down = {"--from", OverHead(90.5, 2), "--to", OverHead(90.5, 1)};
  const std::vector<std::string> over = {"--from", OverHead(90.5, 0.15), "--direction", "0,1,0"};
  EXPECT_THAT(shoot({"shot", "w"}, down), HasSubstr("Hit actor 2 on 'head' at tick 90.5: 1.890 m"));
  const std::string miss = shoot({"shot", "w"}, over);
  EXPECT_THAT(miss,
              AllOf(HasSubstr("it passed 0.0400 m from 'head' of actor 2"),
                    ContainsRegex("91 +0.500 +aim_.* additive, masked"), HasSubstr("foot_r")));
  const auto json = nlohmann::json::parse(shoot({"shot", "w", "--json"}, over));
  EXPECT_NEAR(json["explanation"]["hitboxes"][0]["missed_by"].get<double>(), 0.04, 1e-5);
  EXPECT_THAT(shoot({"shot", "w", "--target", "99"}, over), HasSubstr("no actor 99 on tick 90"));
  EXPECT_THAT(shoot({"shot"}, over), AllOf(::testing::StartsWith("2 "), HasSubstr("either WORLD")));

  const ScratchFolder folder;
  const std::string file = folder.path() / "match";
  while (Step() < 300) {
  }
  Must(client_.SaveRecording("w", file));
  EXPECT_THAT(shoot({"shot", "w"}, over), HasSubstr("tick 90.5 has expired"));
  daemon_.Stop();
  EXPECT_EQ(shoot({"shot", "--recording", file}, over), miss);
}

}  // namespace
}  // namespace posed::test

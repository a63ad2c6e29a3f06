#include "engine/world/query.h"

#include <gmock/gmock.h>

#include "engine/graph/hitbox.h"
#include "tests/support/graph_stage.h"

namespace posed::test {
namespace {

using query::Mode;
using query::Ray;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// A head at a height of 1.7, over a box for a body. "duck" lowers the head by 0.7 in ten ticks, and
// "swing" turns the arm from 45 degrees left of upright to 45 right in one.
constexpr std::string_view kDummy = R"(
hitboxes:
  head: {joint: hand, at: [0, -0.3, 0], radius: 0.1, tags: [head, soft]}
  body: {joint: root, at: [0, 0.4, 0], size: [0.4, 0.8, 0.2], tags: torso}
sockets: {grip: {joint: arm, translation: [0, 0.5, 0]}}
layers: {upper: {mask: arm}}
)";

class Queries : public ::testing::Test {
 protected:
  Queries() {
    Frame frame;
    world_.Capture(frame);
    history_.Record(frame);
  }

  void Do(uint64_t actor, command::Action action) {
    Must(Must(world_.Apply({{{ActorId{actor}, std::move(action)}}})).outcomes[0]);
  }
  void Spawn(uint64_t actor, DVec3 at, std::vector<std::string> tags = {}) {
    Do(actor, command::Spawn{.asset = dummy_->name(), .placement = {at}, .tags = std::move(tags)});
  }
  void Move(uint64_t actor, DVec3 to, bool teleport = false) {
    Do(actor, command::Place{{to}, teleport});
  }
  void RunTo(uint64_t tick) {
    for (Frame frame; Number(world_.tick()) < tick;) {
      world_.Step(frame);
      history_.Record(frame);
    }
  }

  Result<Answer> Try(const Query& query) const { return Ask(history_, query); }

  // As "ACTOR HITBOX".
  Lines Hits(const Query& query) const {
    Lines lines;
    for (const Hit& hit : Must(Try(query)).hits) {
      lines.push_back(fmt::format("{} {}", Number(hit.actor), hit.hitbox->name));
    }
    return lines;
  }

  DVec3 Position(uint64_t actor, double tick, uint32_t rate = 0) const {
    const Answer answer = Must(Try({query::ReadPose{ActorId{actor}}, tick, rate}));
    return answer.actor.value_or(RewoundActor{}).placement.position;
  }
  Explanation Explained(Query query, uint64_t target = 0) const {
    query.explain = ActorId{target};
    return Must(Try(query)).explanation.value_or(Explanation{});
  }

  static Ray Level(double height, double x = 0) { return {{x, height, -5}, {0, 0, 2}}; }

  std::shared_ptr<const Character> dummy_ = GraphStick(
      kDummy, {MakeClip("duck", {Moves(kArm, {{0, {0, 1, 0}}, {1.0 / 6, {0, 0.3, 0}}})}),
               MakeClip("swing", {Turns(kArm, {{1.0 / 60, Rz(45)}, {2.0 / 60, Rz(-45)}})}),
               MakeClip("grow", {Scales(kArm, {{0, Vec3(3)}})}),
               MakeClip("hide", {Scales(kHand, {{0, Vec3(0)}})})});
  World world_{60, LibraryOf(dummy_)};
  History history_{60, kSecond};
};

TEST_F(Queries, AHeadIsHitWhereItWasAndNotWhereItIs) {
  Spawn(7, {0, 0, 0});
  RunTo(100);
  Do(7, command::Play{"duck", Loop::kOnce});
  RunTo(110);
  const Answer answer = Must(Try({Level(1.7), 100}));
  ASSERT_EQ(answer.hits.size(), 1);
  const Hit& hit = answer.hits[0];
  EXPECT_EQ(hit.actor, ActorId{7});
  EXPECT_EQ(hit.generation, 1);
  EXPECT_THAT(hit.hitbox->tags, ElementsAre("head", "soft"));
  EXPECT_TRUE(Near(hit.point, {0, 1.7, -0.1}));
  EXPECT_TRUE(Near(hit.normal, {0, 0, -1}));
  EXPECT_NEAR(hit.distance, 4.9, 1e-5);
  EXPECT_EQ(hit.tick, 100);
  EXPECT_NEAR(hit.seconds, 100.0 / 60, 1e-9);
  EXPECT_THAT(Hits({Level(1.7), 110}), IsEmpty());
  EXPECT_THAT(Hits({Level(1.0)}), ElementsAre("7 head"));
  // It sinks 0.07 a tick, and so leaves the ray on tick 101.43.
  EXPECT_THAT(Hits({Level(1.7), 101.4}), ElementsAre("7 head"));
  EXPECT_THAT(Hits({Level(1.7), 101.45}), IsEmpty());
}

TEST_F(Queries, TimeOutsideTheHistoryIsOutOfRange) {
  EXPECT_THAT(Hits({Level(1)}), IsEmpty());
  RunTo(110);
  EXPECT_EQ(history_.oldest(), Tick{50});
  EXPECT_TRUE(Try({Level(1), 50}));
  const ErrorCode code = ErrorCode::kOutOfRange;
  EXPECT_TRUE(Fails(Try({Level(1), 49.9}), code, "expired", "ticks 50 to 110"));
  EXPECT_TRUE(Fails(Try({Level(1), 110.1}), code, "has not come yet"));
  EXPECT_TRUE(Fails(Try({Level(1), -1}), code));
  EXPECT_TRUE(Fails(Try({Level(1), 1e300}), code));
  EXPECT_TRUE(Fails(Try({Level(1), 51, 10}), code, "from tick 48"));
}

TEST_F(Queries, AHistoryOfNoLengthKeepsTheLastTickAndAFullOneSaysSo) {
  for (uint64_t id = 1; id <= 500; ++id) Spawn(id, {id, 0, 0});
  History none(60, Time(0));
  History capped(60, History::kLongest, 1 << 20);
  Frame frame;
  for (int tick = 1; tick <= 100; ++tick) {
    world_.Step(frame);
    none.Record(frame);
    capped.Record(frame);
    ASSERT_LE(capped.bytes(), 1 << 20);
  }
  EXPECT_EQ(none.oldest(), Tick{100});
  EXPECT_EQ(Must(Ask(none, {Level(1.7, 3)})).hits.size(), 1);
  EXPECT_GT(capped.bytes(), 900'000);
  EXPECT_EQ(Must(Ask(capped, {Level(1.7, 3), Number(capped.oldest())})).hits.size(), 1);
  EXPECT_TRUE(Fails(Ask(capped, {Level(1.7), 2}), ErrorCode::kOutOfRange, "fits in its 1 MiB"));
}

TEST_F(Queries, AStreamRateUsesOnlyTheTicksThatTheStreamCarries) {
  Spawn(1, {0, 0, 0});
  for (int tick = 1; tick <= 14; ++tick) {
    Move(1, {tick * tick / 100.0, 0, 0});
    RunTo(tick);
  }
  EXPECT_TRUE(Near(Position(1, 7.5), {(0.49 + 0.64) / 2, 0, 0}));
  EXPECT_TRUE(Near(Position(1, 7.5, 10), {0.36 + (1.44 - 0.36) / 4, 0, 0}));
  EXPECT_TRUE(Near(Position(1, 7.5, 1000), Position(1, 7.5)));
  // The frame of tick 18 is still to come.
  EXPECT_TRUE(Near(Position(1, 14, 10), {1.44, 0, 0}));
  EXPECT_THAT(Explained({Level(1), 14, 10}).held, HasSubstr("has not come"));
}

TEST_F(Queries, NothingIsInterpolatedAcrossATeleportOrARespawn) {
  for (const uint64_t id : {1, 2, 3, 4}) Spawn(id, {0, 0, id});
  RunTo(7);
  Move(1, {2, 0, 1}, true);
  for (const uint64_t id : {2, 3}) Do(id, command::Despawn{});
  Spawn(2, {2, 0, 2});
  Move(4, {2000, 0, 4});
  Spawn(5, {1, 0, 5});
  RunTo(12);
  for (const auto& [tick, rate, x] : {std::tuple(7.5, 0U, 1000), std::tuple(9.0, 10U, 1000)}) {
    EXPECT_THAT(Hits({Level(1.7), tick, rate, {}, Mode::kAll}),
                ElementsAre("1 head", "2 head", "3 head"));
    EXPECT_THAT(Hits({Level(1.7, 1), tick, rate}), IsEmpty());
    EXPECT_THAT(Hits({Level(1.7, x), tick, rate}), ElementsAre("4 head"));
  }
  EXPECT_THAT(Hits({Level(1.7, 2), 8, 0, {}, Mode::kAll}), ElementsAre("1 head", "2 head"));
  EXPECT_THAT(Explained({Level(1), 7.5}, 1).held, HasSubstr("teleported"));
  EXPECT_THAT(Explained({Level(1), 7.5}, 2).held, HasSubstr("respawned"));
  EXPECT_THAT(Explained({Level(1), 7.5}, 3).held, HasSubstr("despawned"));
  EXPECT_TRUE(
      Fails(Try({query::ReadPose{ActorId{5}}, 7.5}), ErrorCode::kNotFound, "actor 5 on tick 7"));
}

TEST_F(Queries, FiltersAndModesChooseTheHits) {
  Spawn(3, {0, 0, 0}, {"red"});
  Spawn(2, {0, 3, 0}, {"blue"});
  RunTo(1);
  Do(3, command::SetTags{{"dead"}});
  RunTo(2);
  const auto down = [&](query::Filter filter, Mode mode = Mode::kAll, double tick = 1) {
    return Hits({Ray{{0, 9, 0}, {0, -1, 0}}, tick, 0, std::move(filter), mode});
  };
  EXPECT_THAT(down({}), ElementsAre("2 head", "2 body", "3 head", "3 body"));
  EXPECT_THAT(down({}, Mode::kEachActor), ElementsAre("2 head", "3 head"));
  EXPECT_THAT(down({}, Mode::kFirst), ElementsAre("2 head"));
  EXPECT_THAT(down({.ignore = {ActorId{9}, ActorId{2}}}, Mode::kFirst), ElementsAre("3 head"));
  EXPECT_THAT(down({.actor_tags = {"red", "green"}}), ElementsAre("3 head", "3 body"));
  EXPECT_THAT(down({.actor_tags = {"red"}}, Mode::kAll, 2), IsEmpty());
  EXPECT_THAT(down({.without_actor_tags = {"red"}}), ElementsAre("2 head", "2 body"));
  EXPECT_THAT(down({.hitbox_tags = {"torso"}}), ElementsAre("2 body", "3 body"));
  EXPECT_THAT(down({.without_hitbox_tags = {"torso"}}), ElementsAre("2 head", "3 head"));
  EXPECT_THAT(Hits({Ray{{0, 9, 0}, {0, -1, 0}, 4.19}}), IsEmpty());
  EXPECT_THAT(Hits({Ray{{0, 9, 0}, {0, -1, 0}, 4.21}}), ElementsAre("2 head"));
}

TEST_F(Queries, ASweptSphereAndOverlapsTouchTheSurface) {
  Spawn(1, {1e7, 0, 0});
  RunTo(1);
  const Hit hit = Must(Try({Ray{{1e7 + 0.3, 1.7, -5}, {0, 0, 1}, {}, 0.4}})).hits.at(0);
  EXPECT_NEAR(hit.distance, 4.6, 1e-5);
  EXPECT_TRUE(Near(hit.normal, {0.6, 0, -0.8}));
  EXPECT_TRUE(Near(hit.point, {1e7 + 0.06, 1.7, -0.08}));

  const DVec3 beside(1e7 + 0.5, 0.4, 0);
  const Hit deep = Must(Try({query::Overlap{shape::Capsule{beside, beside, 0.35}}})).hits.at(0);
  EXPECT_NEAR(deep.distance, -0.05, 1e-5);
  EXPECT_TRUE(Near(deep.point, {1e7 + 0.2, 0.4, 0}));
  EXPECT_THAT(Hits({query::Overlap{shape::Capsule{beside, beside, 0.29}}}), IsEmpty());
  EXPECT_THAT(Hits({query::Overlap{shape::Capsule{beside, {1e7, 1.7, 0}, 0.01}}}),
              ElementsAre("1 head"));
  // Its edge reaches 0.25 * sqrt(2) when it is turned.
  EXPECT_THAT(Hits({query::Overlap{shape::Box{beside, DQuat(kNoRotation), DVec3(0.25)}}}),
              IsEmpty());
  EXPECT_THAT(Hits({query::Overlap{shape::Box{beside, DQuat(Ry(45)) * 3.0, DVec3(0.25)}}}),
              ElementsAre("1 body"));
}

TEST_F(Queries, HitboxesAndSocketsFollowScalesAndAdjustments) {
  Do(1, command::Spawn{dummy_->name(), {DVec3(1, 0, 0), Ry(90), 2.0F}});
  Do(1, command::Play{"grow"});
  RunTo(1);
  Do(1, command::SetJointOffset{"arm", {40, 0, 0}});
  RunTo(2);
  Do(1, command::ResetMixer{});
  Do(1, command::Play{"hide"});
  RunTo(3);
  const Answer answer = Must(Try({query::ReadHitboxes{ActorId{1}}, 1}));
  const auto& head = std::get<shape::Capsule>(answer.hitboxes.at(0).shape);
  EXPECT_TRUE(Near(head.from, {1, 2 * (1 + 3 * 0.7), 0}));
  EXPECT_NEAR(head.radius, 0.6, 1e-5);
  EXPECT_TRUE(Near(std::get<shape::Box>(answer.hitboxes.at(1).shape).half, {0.4, 0.8, 0.2}));
  EXPECT_THAT(Hits({Level(6.2, 21), 1.5}), ElementsAre("1 head"));
  EXPECT_THAT(Hits({Level(6.2, 41), 2}), ElementsAre("1 head"));
  EXPECT_THAT(Hits({Ray{{41, 4, -5}, {0, 0, 1}, {}, 1}, 3}), IsEmpty());

  const Answer sockets = Must(Try({query::ReadSockets{ActorId{1}, {"leg", "grip"}}, 1}));
  EXPECT_TRUE(Near(sockets.sockets.at(0).transform.position, {1, 0, -2}));
  EXPECT_TRUE(Near(sockets.sockets.at(1).transform.position, {1, 5, 0}));
  EXPECT_TRUE(Near(sockets.sockets.at(1).transform.rotation, Ry(90)));
  EXPECT_EQ(Must(Try({query::ReadSockets{ActorId{1}}})).sockets.at(0).name, "grip");
  EXPECT_TRUE(
      Fails(Try({query::ReadSockets{ActorId{1}, {"grap"}}}), ErrorCode::kNotFound, "'grip'"));
}

class Sweeps : public Queries {
 protected:
  // Actor 1's blade goes from 0.5 to 3 away from (0, 1, 0), through upright, between ticks 1 and 2.
  Sweeps() {
    Spawn(1, {0, 0, 0});
    Do(1, command::Play{"swing", Loop::kOnce});
  }

  static Query Swing(double to_tick = 2, std::optional<double> from_tick = {}) {
    return {query::Sweep{ActorId{1}, "grip", true, {{0, 0, 0}, {0, 2.5, 0}}, from_tick}, to_tick};
  }
};

TEST_F(Sweeps, ABladeHitsWhatLiesBetweenTwoTicks) {
  Spawn(2, {0, 2.2, 0.05});
  RunTo(3);
  EXPECT_THAT(Hits(Swing(1, 1)), IsEmpty());
  EXPECT_THAT(Hits(Swing(3)), IsEmpty());
  Query query = Swing(3, 1);
  query.mode = Mode::kAll;
  const Answer answer = Must(Try(query));
  ASSERT_THAT(Hits(query), ElementsAre("2 body", "2 head"));
  // The box's lower corner is 0.2 aside and 1.2 up. A normalized lerp that is `part` past its
  // middle has turned by 2 * atan(2 * part * tan(22.5 degrees)).
  const double part = std::tan(std::atan(0.2 / 1.2) / 2) / (2 * std::tan(Radians(22.5)));
  EXPECT_NEAR(answer.hits[0].tick, 1.5 - part, 1e-3);
  EXPECT_TRUE(Near(answer.hits[0].point, {-0.2, 2.2, 0}, 1e-3));
  EXPECT_NEAR(answer.hits[0].distance, std::hypot(0.2, 1.2) - 0.5, 1e-3);
  EXPECT_THAT(Hits(Swing(1.39, 1)), IsEmpty());
  EXPECT_NEAR(Explained(Swing()).tick, answer.hits[0].tick, 1e-9);
}

TEST_F(Sweeps, ATargetThatRunsThroughAStillBladeIsHitAndOneThatTeleportsIsNot) {
  Spawn(2, {1, 0.3, -3});
  Spawn(3, {1, 0.3, -3});
  RunTo(5);
  Move(2, {1, 0.3, 1});
  Move(3, {1, 0.3, 1}, true);
  RunTo(6);
  Query query = Swing(6);
  query.mode = Mode::kAll;
  ASSERT_THAT(Hits(query), ElementsAre("2 head"));
  EXPECT_NEAR(Must(Try(query)).hits[0].tick, 5 + 2.9 / 4, 1e-3);
  EXPECT_NEAR(Explained(query, 3).hitboxes.at(0).missed_by, 0.9, 1e-3);
  query.filter.ignore = {ActorId{2}};
  EXPECT_EQ(Explained(query).actor.id, ActorId{3});
}

TEST_F(Sweeps, ABladeDoesNotCutAlongItsHoldersTeleport) {
  Spawn(2, {1, 0.3, 2});
  RunTo(5);
  Move(1, {0, 0, 4}, true);
  RunTo(6);
  Move(1, {0, 0, 2}, true);
  RunTo(7);
  EXPECT_THAT(Hits(Swing(6)), IsEmpty());
  EXPECT_EQ(Must(Try(Swing(7, 3))).hits.at(0).tick, 7);
}

TEST_F(Queries, AnExplanationGivesClipsWeightsAndMisses) {
  Spawn(1, {0, 0, 0});
  Spawn(2, {0.8, 0, 30});
  Do(1, command::Play{"duck", Loop::kOnce, 0.25F});
  Do(1, command::Play{"rise", Loop::kOnce, 0.75F});
  Do(1, command::LoopClip{"ten", "upper", 0});
  Do(1, command::SetJointRotation{"leg", Ry(10)});
  RunTo(20);
  const Query shot{Level(1.525, 0.35), 12.25};
  const Explanation explanation = Explained(shot);
  EXPECT_EQ(explanation.actor.id, ActorId{1});
  ASSERT_EQ(explanation.sources.size(), 2);
  const Explanation::Source& later = explanation.sources[1];
  EXPECT_EQ(later.tick, Tick{13});
  EXPECT_EQ(later.share, 0.25);
  ASSERT_EQ(later.clips.size(), 3);
  EXPECT_EQ(later.clips[1].name, "rise");
  EXPECT_NEAR(later.clips[1].seconds, 13.0 / 60, 1e-5);
  EXPECT_EQ(later.clips[1].weight, 0.75F);
  EXPECT_TRUE(later.clips[2].masked);
  EXPECT_THAT(later.adjustments, ElementsAre("'leg' turned"));
  ASSERT_EQ(explanation.hitboxes.size(), 2);
  EXPECT_NEAR(explanation.hitboxes[0].missed_by, 0.25, 1e-3);
  EXPECT_TRUE(Near(explanation.hitboxes[0].nearest, {0.1, 1.525, 0}, 1e-3));
  EXPECT_NEAR(explanation.hitboxes[1].missed_by, std::hypot(0.15, 0.725), 1e-3);
  EXPECT_NEAR(Explained(shot, 2).hitboxes.at(0).missed_by, std::hypot(0.45, 0.175) - 0.1, 1e-3);
  EXPECT_EQ(Explained({Level(1.7, 0.8)}).hitboxes.at(0).missed_by, 0);
}

TEST_F(Queries, NonsenseIsRefusedByName) {
  Spawn(1, {0, 0, 0});
  RunTo(1);
  const auto sweep = [](std::string mount, double from) {
    return query::Sweep{ActorId{1}, std::move(mount), true, {}, from};
  };
  const std::vector<std::pair<Query, std::string>> invalid = {
      {{Level(1), NAN}, "tick"},
      {{Level(NAN)}, "origin"},
      {{Level(1e13)}, "origin"},
      {{Ray{{0, 0, 0}, {0, 0, 0}}}, "direction"},
      {{Ray{{0, 0, 0}, {1, NAN, 0}}}, "direction"},
      {{Ray{{0, 0, 0}, {INFINITY, 0, 0}}}, "direction"},
      {{Ray{{0, 0, 0}, {1, 0, 0}, -1}}, "max_distance"},
      {{Ray{{0, 0, 0}, {1, 0, 0}, {}, NAN}}, "radius"},
      {{Level(1), 1, 1001}, "stream rate"},
      {{query::Overlap{shape::Capsule{.radius = -1}}}, "radius"},
      {{query::Overlap{shape::Box{.rotation = {0, 0, 0, 0}}}}, "rotation"},
      {{query::Overlap{shape::Box{.half = DVec3(INFINITY)}}}, "side"},
      {{sweep("grip", 2)}, "after it ends"},
      {{sweep("grip", NAN)}, "from_tick"}};
  for (const auto& [query, cause] : invalid)
    EXPECT_TRUE(Fails(Try(query), ErrorCode::kInvalid, cause));
  EXPECT_TRUE(Fails(Try({sweep("grip", -300)}), ErrorCode::kOverLimit, "256"));
  EXPECT_TRUE(Fails(Try({sweep("hilt", 0)}), ErrorCode::kNotFound, "socket 'hilt'"));
  EXPECT_TRUE(Fails(Try({Level(1), 1, 0, {std::vector<ActorId>(257)}}), ErrorCode::kOverLimit));
  for (const double length : {1e-300, 1e300}) {
    EXPECT_THAT(Hits({Ray{{0, 1.7, -1e12}, {0, 0, length}}}), ElementsAre("1 head"));
  }
}

TEST_F(Queries, OnlyActorsNearAShotCostWorkAndTooMuchWorkIsRefused) {
  for (uint64_t id = 0; id < 4900; ++id) Spawn(id + 1, DVec3(id % 70, 0, uint64_t{id / 70}) * 5.0);
  Spawn(5000, {1e12, 0, -1e12});
  RunTo(2);
  const auto work = [&](const Query& query) {
    QueryBudget budget;
    Must(Ask(history_, query, budget));
    return QueryBudget().left - budget.left;
  };
  const int64_t one = work({query::ReadPose{ActorId{1}}, 1.5});
  EXPECT_LT(work({Level(1.7, 100), 1.5}), 3 * one);
  EXPECT_LT(work({Ray{{-1e12, 9, 1e12}, {1, 0, -1}}, 1.5}), one);
  EXPECT_LT(work({Ray{{-1e12, 0.5, 1e12}, {1, 0, -1}}, 1.5}), 100 * one);

  const Query everything{query::Overlap{shape::Capsule{.radius = 1e6}}, 2, 0, {}, Mode::kAll};
  const Answer answer = Must(Try(everything));
  EXPECT_EQ(answer.hits.size(), 1024);
  EXPECT_EQ(answer.hits_omitted, 2 * 4900 - 1024);
  QueryBudget little{100 * one};
  EXPECT_TRUE(Fails(Ask(history_, everything, little), ErrorCode::kOverLimit, "too many actors"));
}

TEST_F(Queries, AnAssetLivesAsLongAsATickThatUsesIt) {
  Spawn(1, {0, 0, 0});
  Do(1, command::Play{"duck"});
  RunTo(5);
  const std::weak_ptr<const Character> weak = std::exchange(dummy_, nullptr);
  Do(1, command::Despawn{});
  world_.SetLibrary(std::make_shared<Library>());
  RunTo(65);
  EXPECT_THAT(Hits({Level(1.35), 5}), ElementsAre("1 head"));
  RunTo(80);
  EXPECT_TRUE(weak.expired());
}

}  // namespace
}  // namespace posed::test

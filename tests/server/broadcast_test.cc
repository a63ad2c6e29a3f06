#include <gmock/gmock.h>

#include "engine/core/dice.h"
#include "engine/pose/evaluator.h"
#include "tests/server/audience.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::vector<uint64_t> Sequences(const std::vector<WorldEvent>& events) {
  std::vector<uint64_t> numbers;
  numbers.reserve(events.size());
  for (const WorldEvent& event : events) numbers.push_back(event.sequence);
  return numbers;
}

TEST_F(Audience, IdsAndTagsBringActorsIntoViewAndOutOfIt) {
  const Viewer& viewer = Watch({.actors = {ActorId{9}, ActorId{2}}, .tags = {"red", "boss"}});
  const auto next = [&] { return Step(), viewer.news; };
  Spawn(1);
  Spawn(2);
  Spawn(3, 0, {"red", "tall"});
  EXPECT_EQ(next(), "+2 +3");
  EXPECT_THAT(viewer.decoder.Find(3)->tags, ElementsAre("red", "tall"));
  Do(1, command::SetTags{{"boss"}});
  Do(2, command::SetTags{{"new"}});
  Do(3, command::SetTags{{"tall"}});
  EXPECT_EQ(next(), "+1 +2 -3");
  Do(1, command::SetTags{{"boss", "boss"}});
  Do(2, command::Despawn{});
  Spawn(9);
  EXPECT_EQ(next(), "1 x2 +9");
  Do(9, command::Despawn{});
  Spawn(9);
  Do(1, command::Despawn{});
  Spawn(1);
  EXPECT_EQ(next(), "x1 x9 +9");
  broadcast_->SetInterest(viewer.seat, {.actors = {ActorId{3}}});
  EXPECT_EQ(next(), "+3 -9");
}

TEST_F(Audience, AnActorEntersAnAreaAtItsRadiusAndLeavesOnlyBeyondTheHysteresis) {
  const Viewer& viewer = Watch({.area = Area{{100, 0, 0}, 10, 2}});
  Spawn(1);
  const std::vector<std::pair<double, std::string>> steps = {{110.1, ""}, {110, "+1"},  {112, "1"},
                                                             {88, "1"},   {87.9, "-1"}, {89, ""}};
  for (const auto& [x, news] : steps) {
    Move(1, x);
    Step();
    EXPECT_EQ(viewer.news, news) << x;
  }
}

TEST_F(Audience, TheSpatialIndexFindsWhatTryingEveryActorDoes) {
  Dice dice(1, "places", 0);
  const auto place = [&](double reach) {
    return DVec3(dice.Between(-reach, reach), dice.Between(-2, 2), dice.Between(-reach, reach));
  };
  for (uint64_t id = 1; id <= 500; ++id) {
    Do(id, command::Spawn{"dot", {place(id % 50 == 0 ? 1e12 : 60)}});
  }
  Step();
  SpatialIndex index;
  index.Reset(*frame_);
  size_t found = 0;
  for (const double radius : {0.0, 0.9, 3.0, 4.0, 15.9, 40.0, 2e12}) {
    for (int i = 0; i < 20; ++i) {
      const DVec3 center =
          i % 2 == 0 ? place(70) : frame_->actor(dice.Below(500)).placement.position;
      std::vector<SpatialIndex::Neighbour> near;
      index.Find(center, radius, near);
      std::vector<int> times(frame_->size());
      for (const auto& neighbour : near) ++times[neighbour.index];
      for (size_t actor = 0; actor < times.size(); ++actor) {
        const double distance = glm::distance(frame_->actor(actor).placement.position, center);
        ASSERT_EQ(times[actor], distance <= radius ? 1 : 0) << radius;
      }
      found += near.size();
    }
  }
  EXPECT_GT(found, 10'000U);
}

TEST_F(Audience, EachSubscriberGetsItsOwnQualityWhateverItsBase) {
  for (uint64_t id = 1; id <= 3; ++id) {
    Spawn(id, 12'345.678);
    Step();
  }
  for (const uint32_t rate : {0, 5, 3}) {
    for (const double error : {1e-4, 1e-2})
      Join({.error = error, .interest = {.all = true, .rate = rate}});
  }
  for (int tick = 0; tick < 30; ++tick) {
    Step();
    for (size_t i = 0; i < viewers_.size(); ++i) {
      if (viewers_[i].ticks.back() != Number(frame_->tick())) continue;
      for (size_t actor = 0; actor < frame_->size(); ++actor) {
        const wire::StreamActor& seen = *viewers_[i].decoder.Find(actor + 1);
        Transform local;
        seen.LocalPose({&local, 1});
        const DVec3 want =
            frame_->actor(actor).placement.Point(Evaluate(frame_->recipe(actor)).model[0].origin);
        ASSERT_LE(glm::distance(seen.root().position + DVec3(local.translation), want),
                  i % 2 == 0 ? 1e-4 : 1e-2);
      }
    }
  }
  EXPECT_GT(viewers_[0].bytes, viewers_[1].bytes);
  EXPECT_THAT(std::vector(viewers_[2].ticks.begin(), viewers_[2].ticks.begin() + 4),
              ElementsAre(4, 6, 8, 10));
  EXPECT_THAT(std::vector(viewers_[4].ticks.begin(), viewers_[4].ticks.begin() + 4),
              ElementsAre(4, 7, 10, 14));
}

TEST_F(Audience, SubscribersInStepShareAFrameAndPartWhenOneChangesItsMind) {
  Spawn(1);
  Spawn(2);
  const Viewer& first = Watch({.all = true});
  Step(2);
  const Viewer& second = Watch({.all = true});
  Step(11);  // On the first of these, they turn out to be alike.
  EXPECT_EQ(first.shared + second.shared, 10);
  broadcast_->SetInterest(second.seat, {.actors = {ActorId{2}}});
  Step();
  EXPECT_EQ(first.news, "1 2");
  EXPECT_EQ(second.news, "-1 2");
}

TEST_F(Audience, OnlyWhatSomeoneWantsIsCaptured) {
  Spawn(1);
  const Viewer& viewer = Join({.recipes = true});
  Step();
  EXPECT_EQ(packs_.shelf().size(), 0U);
  broadcast_->SetInterest(viewer.seat, {.all = true});
  Step();
  EXPECT_TRUE(viewer.decoder.Find(1)->state.is_recipe());
  EXPECT_EQ(packs_.shelf().size(), 2U);  // The skeleton and the clip.
}

TEST_F(Audience, AStalledSubscriberSkipsPosesKeepsEveryEventAndDelaysNobody) {
  Spawn(1);
  const Viewer& steady = Watch({.all = true});
  Viewer& stalled = Join({.interest = {.all = true}, .window = 2});
  Step(3);
  stalled.acknowledges = false;
  Step(3);
  const std::weak_ptr<const Frame> skipped = frame_;
  Step(197);
  EXPECT_TRUE(skipped.expired());
  EXPECT_EQ(steady.ticks.size(), 204U);
  EXPECT_THAT(stalled.ticks, ElementsAre(1, 2, 3, 4, 5, 6));

  broadcast_->Acknowledge(stalled.seat, Tick{6});
  Settle();
  EXPECT_EQ(stalled.ticks.back(), 204U);
  EXPECT_EQ(stalled.decoder.Find(1)->state, steady.decoder.Find(1)->state);
  EXPECT_EQ(Sequences(stalled.events), Sequences(steady.events));
  EXPECT_EQ(steady.events.size(), frame_->end_sequence() - 1);
  stalled.acknowledges = true;
  const int shared = steady.shared + stalled.shared;
  Step(5);
  EXPECT_EQ(steady.shared + stalled.shared, shared + 4);
}

TEST_F(Audience, AcknowledgingWithoutReadingOpensNoWindow) {
  Viewer& viewer = Join({.interest = {.all = true}, .window = 2});
  viewer.backlog = 2;
  Step(5);
  EXPECT_THAT(viewer.ticks, ElementsAre(1));
}

TEST_F(Audience, EventsAreThoseOfTheActorsInViewUpToTheirLast) {
  const Viewer& viewer = Watch({.actors = {ActorId{3}}, .area = Area{{}, 5, 0}, .rate = 1});
  const Viewer& deaf = Watch({.all = true, .without_events = true});
  const Viewer& everyone = Watch({.all = true});
  Spawn(1);
  Spawn(2, 100);
  Step(11);
  EXPECT_THAT(viewer.with_windows, ElementsAre(1));
  Spawn(3, 100);  // It comes and goes between two frames.
  Step(2);
  Do(1, command::Despawn{});
  Do(3, command::Despawn{});
  Step(6);
  std::vector<WorldEvent> wanted = everyone.events;
  std::erase_if(wanted, [](const WorldEvent& event) { return event.actor == ActorId{2}; });
  EXPECT_EQ(Sequences(viewer.events), Sequences(wanted));
  EXPECT_TRUE(viewer.events.back().what.interrupted);
  EXPECT_THAT(deaf.events, IsEmpty());
}

TEST_F(Audience, ACursorResumesEventsAndWhatTheLogHasDroppedIsCounted) {
  for (uint64_t id = 1; id <= 1000; ++id) Spawn(id);
  Step(5);
  const Viewer& resumed = Join({.interest = {.all = true}, .first_sequence = 1500});
  EXPECT_EQ(resumed.events.front().sequence, 1500U);
  EXPECT_EQ(resumed.events.size(), 4001 - 1500);  // Each opened, marked, closed and looped.
  broadcast_->Dismiss(resumed.seat, {});
  Step(85);
  const Viewer& late = Join({.interest = {.all = true}, .first_sequence = 1});
  EXPECT_EQ(late.lost, 72'000 - EventLog::kCapacity);
  EXPECT_EQ(late.events.front().sequence, late.lost + 1);
  EXPECT_EQ(late.events.size(), EventLog::kCapacity);
  EXPECT_TRUE(Fails(Join({.first_sequence = 72'002}).end.get_future().get(), ErrorCode::kOutOfRange,
                    "72001"));
}

TEST_F(Audience, ABudgetIsKeptNearActorsGoFirstAndNoneStarves) {
  constexpr uint32_t kBudget = 1500;
  for (uint64_t id = 1; id <= 100; ++id) Spawn(id, static_cast<double>(id - 1));
  Step();
  Viewer& viewer = Watch({.actors = {ActorId{99}},
                          .area = Area{{}, 99, 0},
                          .bytes_per_second = kBudget,
                          .without_events = true});
  Step(1000);
  EXPECT_NEAR(static_cast<double>(viewer.bytes), 100.0 * kBudget, 0.01 * 100 * kBudget);
  // Turns are whole frames, which blunts the tenfold difference in urgency.
  const auto turns = [&](uint64_t id) { return viewer.updates[id].size(); };
  EXPECT_GT(turns(1), 5 * turns(100));
  EXPECT_GT(turns(50), turns(100));
  EXPECT_NEAR(static_cast<double>(turns(99)), static_cast<double>(turns(1)), 30);
  for (size_t i = 1; i < turns(100); ++i) {
    EXPECT_LT(viewer.updates[100][i] - viewer.updates[100][i - 1], 2 * 1000 / turns(100) + 2);
  }
}

TEST_F(Audience, EventsAloneCannotStarveThePoses) {
  for (uint64_t id = 1; id <= 100; ++id) Spawn(id);
  const Viewer& viewer = Watch({.all = true, .bytes_per_second = 1000});  // Events take 9,600.
  Step(300);
  EXPECT_EQ(viewer.decoder.actors().size(), 100U);
  EXPECT_EQ(viewer.events.size(), frame_->end_sequence() - 1);
}

TEST_F(Audience, ANewVersionOfAnAssetEntersAfreshAndItsSchemasIdIsUsedAgain) {
  Spawn(1);
  const Viewer& viewer = Watch({.all = true});
  auto character = world_.List({}, 1)[0]->character().WithGraph(nullptr).value();
  for (int edit = 0; edit < 20; ++edit) {
    character = Must(character->WithClip({.name = fmt::format("clip{}", edit)}));
    world_.SetLibrary(std::make_shared<Library>(Library{{"dot", character}}));
    Step();
    EXPECT_EQ(viewer.news, "+1");
    EXPECT_EQ(viewer.decoder.Find(1)->schema->asset_version(), character->version());
    EXPECT_LT(viewer.decoder.Find(1)->schema_id, 4U);
  }
}

TEST_F(Audience, AcknowledgingNonsenseEndsTheStreamWithTheReason) {
  for (const uint64_t tick : {0, 1, 7}) {
    Viewer& viewer = Watch({.all = true});
    broadcast_->Acknowledge(viewer.seat, Tick{1});
    broadcast_->Acknowledge(viewer.seat, Tick{tick});
    EXPECT_TRUE(Fails(viewer.end.get_future().get(), ErrorCode::kInvalid,
                      fmt::format("tick {} was acknowledged", tick)));
  }
}

TEST_F(Audience, ClosingSendsWhatTheRateHeldBackAndThenTheReason) {
  Spawn(1);
  Viewer& viewer = Watch({.all = true, .rate = 1});
  Step(5);
  broadcast_->OnClose({ErrorCode::kNotFound, "gone"});
  EXPECT_TRUE(Fails(viewer.end.get_future().get(), ErrorCode::kNotFound, "gone"));
  EXPECT_THAT(viewer.ticks, ElementsAre(1, 6));
  EXPECT_EQ(viewer.events.size(), 4U);
  EXPECT_TRUE(Fails(Watch({}).end.get_future().get(), ErrorCode::kNotFound, "gone"));
}

}  // namespace
}  // namespace posed::test

// What a token for some actors or some worlds can learn of the others, and do to them.

#include <set>

#include "posed/client/subscription.h"
#include "tests/access/guarded.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using Ids = std::set<uint64_t>;

// Actor 3 is the hidden enemy.
class Player : public GuardedTest {
 protected:
  void Step() const { Must(admin_.Step(Text("world: 'w'"))); }

  const Grant grant_{"control", R"("w")", R"(,"see":[2],"drive":["1"])", "ann"};
  const client::Client player_ = As(grant_);
};

// A subscription, of which only the events and the size are read.
class Tap {
 public:
  Tap(const std::shared_ptr<grpc::Channel>& channel, const Grant& grant, const std::string& open)
      : call_(channel, "StreamService/Subscribe", grant.Token()) {
    call_.Send(test::As<v1::SubscribeRequest>("open { world: 'w' window: 64 $ }", open));
    world_id = call_.Next<v1::SubscribeResponse>().subscribed().world_id();
    first = Next();
  }

  void SetInterest(const std::string& interest) {
    call_.Send(test::As<v1::SubscribeRequest>("interest { $ }", interest));
  }

  v1::StreamFrame Next() { return call_.Next<v1::SubscribeResponse>().frame(); }

  uint64_t world_id = 0;
  v1::StreamFrame first;

 private:
  RawCall call_;
};

Ids WithEvents(const v1::StreamFrame& frame) {
  return {frame.events().actor().begin(), frame.events().actor().end()};
}

TEST_F(Player, WatchesOnlyWhomItSees) {
  const auto watched = [&](const Grant& grant, const std::string& actors) {
    client::Watcher watcher = As(grant).Watch(Text("world: 'w' $", actors));
    NextFrame(watcher);
    Step();
    const client::WatchFrame frame = NextFrame(watcher);
    Ids posed;
    Ids eventful;
    for (const auto& each : frame.actors()) posed.insert(each.actor().id());
    for (const auto& event : frame.events()) eventful.insert(event.actor());
    EXPECT_EQ(posed, eventful);
    return posed;
  };
  EXPECT_THAT(watched({}, ""), ElementsAre(1, 2, 3));
  EXPECT_THAT(watched(grant_, ""), ElementsAre(1, 2));
  EXPECT_THAT(watched(grant_, "actors: [2, 3]"), ElementsAre(2));
  EXPECT_THAT(watched(grant_, "actors: 3"), IsEmpty());
  EXPECT_THAT(watched({.role = "watch", .more = R"(,"see":[])"}, ""), IsEmpty());
}

// An admin with the same interest is served in the same rounds, so a shared view would show.
TEST_F(Player, GetsTheStreamOfWhomItSeesWhateverItsInterest) {
  for (const std::string interest : {"all: true", "actors: [1, 2, 3]", "tags: 'crowd'",
                                     "area { radius: 100 }", "all: true area { radius: 1 }"}) {
    SCOPED_TRACE(interest);
    Tap everyone(channel_, {}, "interest { " + interest + " }");
    Tap limited(channel_, grant_, "interest { " + interest + " }");
    Tap two(channel_, {}, "interest { actors: [1, 2] }");
    EXPECT_EQ(limited.first.poses(), two.first.poses());
    EXPECT_NE(limited.first.poses(), everyone.first.poses());
    for (int tick = 0; tick < 3; ++tick) {
      Step();
      const v1::StreamFrame frame = limited.Next();
      EXPECT_THAT(WithEvents(everyone.Next()), ElementsAre(1, 2, 3));
      EXPECT_THAT(WithEvents(frame), ElementsAre(1, 2));
      EXPECT_EQ(frame.poses(), two.Next().poses());
    }
  }
}

TEST_F(Player, CannotWidenItsInterestLater) {
  Tap tap(channel_, grant_, "interest { actors: 1 }");
  tap.SetInterest("all: true");
  Ids heard;
  EXPECT_TRUE(Eventually([&] {
    Step();
    heard = WithEvents(tap.Next());
    return heard.size() > 1;
  }));
  EXPECT_THAT(heard, ElementsAre(1, 2));
}

TEST_F(Player, CannotClaimThatAHiddenActorWasInView) {
  const std::string resume = fmt::format(
      "resume {{ world_id: {} sequence: 1 }} were_in_view: [2, 3] interest {{ actors: [1, 3] }}",
      Tap(channel_, {}, "").world_id);
  for (const char* commands : {"", "commands { actor: 3 despawn {} }"}) {
    Must(admin_.Step(Text("world: 'w' batch { $ }", commands)));
    EXPECT_THAT(WithEvents(Tap(channel_, {}, resume).first), ElementsAre(1, 2, 3));
    EXPECT_THAT(WithEvents(Tap(channel_, grant_, resume).first), ElementsAre(1, 2));
  }
}

TEST_F(Player, CannotTellAHiddenActorFromNone) {
  for (const int actor : {3, 4}) {
    const Text request("world: 'w' actor: $", actor);
    const std::string why = fmt::format("may not see actor {}", actor);
    EXPECT_TRUE(Fails(player_.GetActor(request), Code::kPermissionDenied, why));
    EXPECT_TRUE(Fails(player_.GetPose(request), Code::kPermissionDenied, why));
    EXPECT_TRUE(Fails(player_.ReadProperty(Text("world: 'w' actor: $ property { $ }", actor, "")),
                      Code::kPermissionDenied, why));
    for (const char* kind : {"pose", "sockets", "hitboxes"}) {
      EXPECT_TRUE(Fails(player_.Rewind(Text("world: 'w' queries { $ { actor: $ } }", kind, actor)),
                        Code::kPermissionDenied, why));
    }
  }
  EXPECT_TRUE(player_.GetActor(Text("world: 'w' actor: 1")));
  EXPECT_TRUE(player_.GetPose(Text("world: 'w' actor: 2")));
  EXPECT_EQ(Must(player_.Rewind(Text("world: 'w' queries { pose { actor: 2 } }")))
                .answers(0)
                .actor()
                .id(),
            2);
}

TEST_F(Player, CannotProbeWithHitTests) {
  for (const char* query : {"ray { direction { x: 1 } }", "overlap {}", "sweep { actor: 1 }",
                            "pose { actor: 1 } explain { target: 3 }"}) {
    EXPECT_TRUE(
        Fails(player_.Rewind(Text("world: 'w' queries { $ }", query)), Code::kPermissionDenied))
        << query;
  }
  const v1::RewindRequest shot = Text("world: 'w' queries { ray { direction { x: 1 } } }");
  EXPECT_TRUE(Fails(As({"watch"}).Rewind(shot), Code::kPermissionDenied, "hit test"));
  EXPECT_TRUE(Fails(As({.role = "control", .more = R"(,"drive":[1])"}).Rewind(shot),
                    Code::kPermissionDenied));
  EXPECT_TRUE(As({"control"}).Rewind(shot));
  EXPECT_TRUE(As({"watch"}).Rewind(Text("world: 'w' queries { pose { actor: 1 } }")));
}

TEST_F(Player, FindsNoHiddenActorInListsCountsOrPageTokens) {
  RawCall call(channel_, "WorldService/ListActors", grant_.Token());
  call.Send(test::As<v1::ListActorsRequest>("world: 'w' page { size: 2 }"));
  const auto page = call.Next<v1::ListActorsResponse>();
  EXPECT_EQ(page.actors_size(), 2);
  EXPECT_EQ(page.next_page_token(), "");
  EXPECT_EQ(Must(player_.ListActors(Text("world: 'w' page { size: 1 }"))).actors_size(), 2);
  EXPECT_EQ(Must(player_.GetWorld(Text("name: 'w'"))).world().actor_count(), 0);
  EXPECT_EQ(Must(player_.ListWorlds()).worlds(0).actor_count(), 0);
}

TEST_F(Player, DrivesOnlyItsOwn) {
  const auto despawn = [](const client::Client& client, int actor) {
    return client.Apply(
        Text("world: 'w' batch { commands { actor: 1 set_tags { tags: 'moved' } } "
             "commands { actor: $ despawn {} } }",
             actor));
  };
  for (const int actor : {2, 3, 4}) {
    EXPECT_TRUE(Fails(despawn(player_, actor), Code::kPermissionDenied, "may not drive"));
  }
  // With no list of its own, it drives those that it sees.
  EXPECT_TRUE(
      Fails(despawn(As({"control", R"("w")", R"(,"see":[1])"}), 2), Code::kPermissionDenied));
  EXPECT_TRUE(
      Fails(player_.Apply(Text("world: 'w' batch { tick: 500 }")), Code::kPermissionDenied));
  EXPECT_THAT(Must(admin_.ListActors(Text("world: 'w'"))).DebugString(), Not(HasSubstr("moved")));
  Must(despawn(player_, 1));
  EXPECT_EQ(Must(admin_.ListActors(Text("world: 'w'"))).actors_size(), 2);
}

TEST_F(Player, CanNeitherReadNorForestallAnothersBatch) {
  const auto apply = [](const client::Client& client, const char* id) {
    return Must(
        client.Apply(Text("world: 'w' batch { id: '$' commands { actor: 1 set_tags {} } }", id)));
  };
  Grant other = grant_;
  other.subject = "bob";
  EXPECT_FALSE(apply(admin_, "first").repeated_batch());
  EXPECT_FALSE(apply(player_, "first").repeated_batch());
  EXPECT_FALSE(apply(player_, "next").repeated_batch());
  EXPECT_FALSE(apply(admin_, "next").repeated_batch());
  EXPECT_FALSE(apply(As(other), "next").repeated_batch());
  const v1::ApplyResponse retry = apply(player_, "next");
  EXPECT_TRUE(retry.repeated_batch());
  EXPECT_EQ(retry.batch_id(), "next");
}

using Tenant = GuardedTest;

TEST_F(Tenant, LearnsNoOtherWorldsName) {
  for (const char* name : {"red-1", "red-2", "rod-3"})
    Must(admin_.CreateWorld(Text("name: '$' stepped: true", name)));
  const Grant grant{"admin", R"("red-*")"};
  const client::Client tenant = As(grant);

  RawCall call(channel_, "WorldService/ListWorlds", grant.Token());
  call.Send(test::As<v1::ListWorldsRequest>("page { size: 2 }"));
  const auto page = call.Next<v1::ListWorldsResponse>();
  EXPECT_EQ(page.worlds_size(), 2);
  EXPECT_EQ(page.next_page_token(), "");

  EXPECT_TRUE(Fails(admin_.GetWorld(Text("name: 'red-3'")), Code::kNotFound, "did you mean"));
  EXPECT_EQ(tenant.GetWorld(Text("name: 'red-3'")).error().message, "there is no world 'red-3'");
  EXPECT_EQ(tenant.DeleteWorld(Text("name: 'red-3'")).error().message, "there is no world 'red-3'");
  for (const char* name : {"rod-3", "rod-4"}) {
    EXPECT_TRUE(Fails(tenant.GetWorld(Text("name: '$'", name)), Code::kPermissionDenied));
    EXPECT_TRUE(Fails(tenant.CreateWorld(Text("name: '$'", name)), Code::kPermissionDenied));
  }
}

}  // namespace
}  // namespace posed::test

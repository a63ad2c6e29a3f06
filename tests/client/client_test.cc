#include "posed/client/client.h"

#include <csignal>
#include <numbers>
#include <thread>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "client/lib/frame_joiner.h"
#include "posed/client/motion.h"
#include "posed/client/pose.h"
#include "tests/client/fixtures.h"
#include "tests/support/process.h"
#include "tests/support/results.h"

namespace posed::client {
namespace {

using test::Fails;
using test::Must;
using ::testing::DoubleNear;
using ::testing::Pointwise;

auto Near(const Vector& want) { return Pointwise(DoubleNear(1e-3), want); }

v1::WatchResponse Part(uint64_t tick, uint32_t part, bool more, const std::vector<uint64_t>& ids) {
  v1::WatchResponse message;
  message.set_tick(tick);
  message.set_part(part);
  message.set_more(more);
  for (const uint64_t id : ids) message.add_actors()->mutable_actor()->set_id(id);
  return message;
}

TEST(FrameJoiner, JoinsPartsIntoOneFrame) {
  FrameJoiner joiner;
  EXPECT_FALSE(Must(joiner.Add(Part(5, 0, true, {1, 2}))));
  EXPECT_TRUE(joiner.midway());
  const WatchFrame frame = Must(joiner.Add(Part(5, 1, false, {7}))).value();
  EXPECT_EQ(frame.SerializeAsString(), Part(5, 0, false, {1, 2, 7}).SerializeAsString());
  EXPECT_EQ(Must(joiner.Add(Part(9, 0, false, {}))).value().tick(), 9);
}

TEST(FrameJoiner, RefusesWhatIsMissingOrOutOfOrder) {
  const auto after = [](const v1::WatchResponse& first, const v1::WatchResponse& second) {
    FrameJoiner joiner;
    Must(joiner.Add(first));
    return joiner.Add(second);
  };
  constexpr ErrorCode kLoss = ErrorCode::kDataLoss;
  EXPECT_TRUE(Fails(after(Part(5, 0, true, {1}), Part(5, 2, false, {2})), kLoss, "part 1 of"));
  EXPECT_TRUE(Fails(after(Part(5, 0, true, {1}), Part(6, 1, false, {2})), kLoss, "tick 5"));
  EXPECT_TRUE(Fails(after(Part(5, 0, false, {1}), Part(6, 1, false, {2})), kLoss, "part 0 of"));
  EXPECT_TRUE(Fails(after(Part(5, 0, false, {}), Part(5, 0, false, {})), kLoss, "after tick 5"));
  EXPECT_TRUE(Fails(after(Part(5, 0, true, {3}), Part(5, 1, false, {3})), kLoss, "actor 3"));
}

v1::WatchResponse WithEvents(v1::WatchResponse part, uint64_t first, uint64_t end,
                             const std::vector<uint64_t>& numbers = {}) {
  part.set_first_sequence(first);
  part.set_end_sequence(end);
  for (const uint64_t number : numbers) part.add_events()->set_sequence(number);
  return part;
}

TEST(FrameJoiner, JoinsEventsAcrossParts) {
  FrameJoiner joiner;
  Must(joiner.Add(WithEvents(Part(5, 0, true, {1}), 3, 9, {3, 4})));
  const WatchFrame frame = Must(joiner.Add(WithEvents(Part(5, 1, false, {}), 3, 9, {8}))).value();
  EXPECT_EQ(frame.SerializeAsString(),
            WithEvents(Part(5, 0, false, {1}), 3, 9, {3, 4, 8}).SerializeAsString());
}

TEST(FrameJoiner, RefusesRangesOfEventsThatDoNotJoinUp) {
  const auto after_nine = [](uint64_t first, uint64_t end) {
    FrameJoiner joiner;
    Must(joiner.Add(WithEvents(Part(5, 0, false, {}), 9, 9)));
    return joiner.Add(WithEvents(Part(6, 0, false, {}), first, end));
  };
  EXPECT_TRUE(after_nine(9, 12));
  EXPECT_TRUE(Fails(after_nine(10, 12), ErrorCode::kDataLoss, "number 10, and not at 9"));
  EXPECT_TRUE(Fails(after_nine(8, 12), ErrorCode::kDataLoss, "number 8, and not at 9"));
  EXPECT_TRUE(Fails(after_nine(9, 7), ErrorCode::kDataLoss, "backwards"));
}

TEST(MotionBetween, IsSeenFromTheFirstReading) {
  const auto reading = [](double x, double y, double z, double yaw) {
    v1::Motion motion;
    motion.mutable_translation()->set_x(x);
    motion.mutable_translation()->set_y(y);
    motion.mutable_translation()->set_z(z);
    motion.set_yaw(yaw);
    return motion;
  };
  // Facing +X, an actor's own +Z is the world's +X, and its own +X is the world's -Z.
  const v1::Motion between =
      MotionBetween(reading(1, 1, 5, std::numbers::pi / 2), reading(3, 4, 4, 10));
  const v1::Vec3& moved = between.translation();
  EXPECT_THAT((Vector{moved.x(), moved.y(), moved.z()}), Near({1, 3, 2}));
  EXPECT_DOUBLE_EQ(between.yaw(), 10 - std::numbers::pi / 2);
}

TEST(ComposeModel, AppliesParentsThatComeAfterTheirChildren) {
  v1::Skeleton skeleton;
  skeleton.add_joints()->set_parent(1);
  skeleton.add_joints();
  v1::Pose pose;
  // The parent is at x = 5, a quarter turn about Z, and twice as long in Y.
  for (const float n : {0, 1, 0, 0, 0, 0, 1, 1, 1, 1, 5, 0, 0, 0, 0, 1, 1, 1, 2, 1}) {
    pose.add_local(n);
  }
  const Matrix child = Must(ComposeModel(skeleton, pose))[0];
  EXPECT_THAT(child.origin, Near({3, 0, 0}));
  EXPECT_THAT(child.x, Near({0, 1, 0}));
  EXPECT_THAT(child.y, Near({-2, 0, 0}));

  EXPECT_TRUE(Fails(ComposeModel(skeleton, {}), ErrorCode::kInvalidArgument, "0 local numbers"));
  for (const uint32_t cycle_or_nothing : {0, 2}) {
    skeleton.mutable_joints(1)->set_parent(cycle_or_nothing);
    EXPECT_TRUE(Fails(ComposeModel(skeleton, pose), ErrorCode::kInvalidArgument, "no root"));
  }
}

TEST(JointMatrix, ReadsColumnsAndNothingBeyondThem) {
  v1::Pose pose;
  for (int n = 0; n < 24; ++n) pose.add_world(n);
  EXPECT_EQ(JointMatrix(pose, v1::SPACE_WORLD, 1),
            (Matrix{{12, 13, 14}, {15, 16, 17}, {18, 19, 20}, {21, 22, 23}}));
  EXPECT_FALSE(JointMatrix(pose, v1::SPACE_WORLD, 2));
  EXPECT_FALSE(JointMatrix(pose, v1::SPACE_WORLD, -1));
  EXPECT_FALSE(JointMatrix(pose, v1::SPACE_MODEL, 0));
}

TEST(Unreachable, NamesTheAddressAndHowToStartADaemon) {
  const test::HeldPort port;
  const Client client(port.address());
  const std::string remedy = "posed --listen " + port.address();
  EXPECT_TRUE(Fails(client.ListWorlds(), ErrorCode::kUnavailable, "cannot reach", remedy));
  EXPECT_TRUE(Fails(client.UploadAsset({}, {}), ErrorCode::kUnavailable, remedy));
  EXPECT_TRUE(Fails(client.Watch({}).Next(), ErrorCode::kUnavailable, remedy));
}

// A daemon with the asset "lever", whose clip is "swing", and a stepped world "w" at 10 Hz.
class ClientTest : public ::testing::Test {
 protected:
  ClientTest() {
    Must(Upload("lever", test::kLeverBvh));
    v1::CreateWorldRequest world;
    world.set_name("w");
    world.set_tick_rate(10);
    world.set_stepped(true);
    Must(client.CreateWorld(world));
  }

  Result<v1::UploadAssetResponse> Upload(const std::string& name, std::string_view text,
                                         const UploadProgress& progress = {}) const {
    v1::UploadAssetRequest header;
    header.set_name(name);
    const std::vector<File> files = {{"swing.bvh", text}, {"empty.txt", ""}};
    return client.UploadAsset(header, files, progress);
  }

  v1::ApplyResponse ApplyAndStep(Batch batch, uint32_t ticks = 1) const {
    v1::ApplyResponse reply = Must(client.Apply("w", std::move(batch)));
    for (const v1::CommandResult& result : reply.results()) {
      EXPECT_EQ(result.outcome(), v1::OUTCOME_DONE) << result.message();
    }
    v1::StepRequest step;
    step.set_world("w");
    step.set_ticks(ticks);
    Must(client.Step(step));
    return reply;
  }

  void SpawnCrowd(uint64_t count) const {
    Batch batch;
    for (uint64_t id = 1; id <= count; ++id) batch.Spawn(id, "lever");
    ApplyAndStep(std::move(batch));
  }

  static v1::WatchRequest WatchAll() {
    v1::WatchRequest request;
    request.set_world("w");
    return request;
  }

  test::Daemon daemon;
  Client client{daemon.address()};
};

TEST_F(ClientTest, UploadsMoreThanOneMessageHoldsAndReportsProgress) {
  const std::string padded = std::string(test::kLeverBvh) + std::string(5'000'000, ' ');
  std::vector<uint64_t> counts;
  const v1::UploadAssetResponse reply =
      Must(Upload("big", padded, [&](uint64_t sent, uint64_t total) {
        EXPECT_EQ(total, padded.size());
        counts.push_back(sent);
      }));
  EXPECT_EQ(reply.asset().joint_count(), 2);
  ASSERT_GE(counts.size(), 5);
  EXPECT_TRUE(std::ranges::is_sorted(counts));
  EXPECT_EQ(counts.back(), padded.size());
}

TEST_F(ClientTest, PassesOnTheDaemonsErrors) {
  EXPECT_TRUE(Fails(Upload("no good", std::string(8'000'000, ' ')), ErrorCode::kInvalidArgument,
                    "no good"));
  EXPECT_TRUE(Fails(client.Apply("nowhere", {}), ErrorCode::kNotFound, "nowhere"));
}

TEST_F(ClientTest, GivesUpOnADaemonThatDoesNotAnswer) {
  const Client hasty(daemon.address(), {.timeout = std::chrono::milliseconds(50)});
  daemon.process().Signal(SIGSTOP);
  const auto reply = hasty.ListWorlds();
  daemon.process().Signal(SIGCONT);
  EXPECT_TRUE(Fails(reply, ErrorCode::kDeadlineExceeded, daemon.address()));
}

TEST_F(ClientTest, ListsFollowPages) {
  SpawnCrowd(7);
  v1::ListActorsRequest request;
  request.set_world("w");
  request.mutable_page()->set_size(3);
  const v1::ListActorsResponse reply = Must(client.ListActors(request));
  ASSERT_EQ(reply.actors_size(), 7);
  EXPECT_EQ(reply.actors(6).id(), 7);
  EXPECT_EQ(reply.next_page_token(), "");
}

TEST_F(ClientTest, SamplesAClipWithNoActor) {
  v1::SampleClipRequest request;
  request.set_asset("lever");
  request.set_clip("swing");
  request.set_time(1);
  const v1::Pose pose = Must(client.SampleClip(request)).pose();
  EXPECT_THAT(JointMatrix(pose, v1::SPACE_MODEL, 1).value().origin, Near({1, 0, 0}));
}

TEST_F(ClientTest, EachBatchMethodSendsItsCommand) {
  Batch start;
  start.Spawn(1, "lever");
  for (int i = 0; i < 3; ++i) start.Play(1, "swing").set_weight(0.25F);
  const v1::ApplyResponse started = ApplyAndStep(start);
  const auto handle = [&](int play) { return started.results(play + 1).handle(); };

  Batch change;
  change.Place(1).mutable_position()->set_z(4);
  change.Stop(1, handle(0));
  change.CrossFade(1, handle(1), handle(2), 0);
  change.SetPlayback(1, handle(2)).set_speed(3);
  change.SetMixer(1).set_speed(0.5);
  ApplyAndStep(change);

  v1::GetActorRequest request;
  request.set_world("w");
  request.set_actor(1);
  const v1::GetActorResponse actor = Must(client.GetActor(request));
  EXPECT_EQ(actor.actor().placement().position().z(), 4);
  const v1::MixerState& mixer = actor.state().mixer();
  EXPECT_EQ(mixer.speed(), 0.5);
  ASSERT_EQ(mixer.playbacks_size(), 1);
  EXPECT_EQ(mixer.playbacks(0).handle(), handle(2));
  EXPECT_EQ(mixer.playbacks(0).weight(), 1);
  EXPECT_EQ(mixer.playbacks(0).speed(), 3);

  Batch reset;
  reset.ResetMixer(1);
  ApplyAndStep(reset);
  EXPECT_EQ(Must(client.GetActor(request)).state().mixer().playbacks_size(), 0);

  Batch leave;
  leave.Despawn(1);
  ApplyAndStep(leave);
  EXPECT_TRUE(Fails(client.GetActor(request), ErrorCode::kNotFound));
}

TEST_F(ClientTest, WatchesAFrameOfManyPartsAndThenEndsCleanly) {
  SpawnCrowd(4000);
  v1::WatchRequest request = WatchAll();
  for (const v1::Space space : {v1::SPACE_LOCAL, v1::SPACE_MODEL, v1::SPACE_WORLD}) {
    request.add_spaces(space);
  }
  request.set_max_frames(1);
  Watcher watcher = client.Watch(request);
  EXPECT_EQ(Must(watcher.Next()).value().actors_size(), 4000);
  EXPECT_GT(watcher.bytes_received(), 4000 * 2 * (10 * 4 + 12 * 4 + 12 * 8));
  EXPECT_FALSE(Must(watcher.Next()));
  EXPECT_FALSE(Must(watcher.Next()));
}

TEST_F(ClientTest, AnotherThreadCancelsAWaitingWatcher) {
  Watcher watcher = Client(daemon.address()).Watch(WatchAll());
  EXPECT_EQ(Must(watcher.Next()).value().tick(), 0);
  const std::jthread canceller([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    watcher.Cancel();
  });
  EXPECT_FALSE(Must(watcher.Next()));
}

TEST_F(ClientTest, AWatcherSaysWhyItsStreamBroke) {
  Watcher watcher = client.Watch(WatchAll());
  Must(watcher.Next());
  v1::DeleteWorldRequest request;
  request.set_name("w");
  Must(client.DeleteWorld(request));
  EXPECT_TRUE(Fails(watcher.Next(), ErrorCode::kNotFound, "'w'"));
  EXPECT_TRUE(Fails(watcher.Next(), ErrorCode::kNotFound, "'w'"));
}

}  // namespace
}  // namespace posed::client

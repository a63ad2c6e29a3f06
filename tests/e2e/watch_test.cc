#include <algorithm>
#include <cmath>
#include <csignal>

#include "engine/format/import.h"
#include "tests/e2e/fixture.h"
#include "tests/support/corpus.h"
#include "tests/support/oracle.h"

namespace posed::test {
namespace {

// Reads on to the end of the stream, and gives how it ended.
client::Result<std::optional<client::WatchFrame>> EndOf(client::Watcher& watcher) {
  while (true) {
    auto next = watcher.Next();
    if (!next || !next->has_value()) return next;
  }
}

// Where a loop is after `seconds`. A boundary belongs to the earlier pass.
double Looped(const Clip& clip, double seconds) {
  return seconds - clip.duration * std::max(0.0, std::ceil(seconds / clip.duration - 1e-6) - 1);
}

class CrossFade : public DaemonTest {
 protected:
  static constexpr double kRate = 60;
  static constexpr int kFadeTicks = 90;

  // Plays `from`, fades to `to`, and holds each frame that arrives against the oracle.
  void Run(const FileSet& files, const std::string& from, const std::string& to, bool stepped) {
    const SourceAsset source = Must(Import(files));
    const Skeleton& skeleton = *source.skeleton;
    const Clip& old_clip = *std::ranges::find(source.clips, from, &Clip::name);
    const Clip& new_clip = *std::ranges::find(source.clips, to, &Clip::name);
    const oracle::BoundClip old_bound(skeleton, old_clip);
    const oracle::BoundClip new_bound(skeleton, new_clip);

    Must(Upload("hero", files));
    Must(client_.CreateWorld(Text("name: 'w' stepped: $", stepped)));
    client::Watcher watcher = client_.Watch(Text("world: 'w'"));
    NextFrame(watcher);

    client::Batch play;
    play.Spawn(1, "hero");
    play.Play(1, from);
    const uint64_t played = Must(client_.Apply("w", play)).tick();
    uint64_t switched = UINT64_MAX;
    int frames_in_fade = 0;

    for (uint64_t tick = 0; tick < switched || tick < switched + kFadeTicks + 10;) {
      if (stepped) Step();
      const client::WatchFrame frame = NextFrame(watcher);
      if (stepped) {
        ASSERT_EQ(frame.tick(), tick + 1);
      }
      tick = frame.tick();
      EXPECT_NEAR(frame.time(), tick / kRate, 1e-9);
      ASSERT_EQ(frame.actors_size(), tick < played ? 0 : 1);
      if (tick < played) continue;

      // The first tick that shows a command has advanced it by one step.
      const int fade_ticks = tick < switched ? 0 : tick - switched + 1;
      const double weight = std::min(1.0, fade_ticks / double{kFadeTicks});
      const oracle::Input inputs[] = {
          {&old_bound, Looped(old_clip, (tick - played + 1) / kRate), 1 - weight},
          {&new_bound, Looped(new_clip, fade_ticks / kRate), weight}};
      ASSERT_LE(
          oracle::PoseError(skeleton, oracle::ToModel(skeleton, oracle::Mix(skeleton, inputs)),
                            Matrices(frame.actors(0).pose())),
          oracle::kBakingBound)
          << "on tick " << tick << ", at weight " << weight;
      frames_in_fade += weight > 0 && weight < 1 ? 1 : 0;

      if (switched == UINT64_MAX && tick >= played + 20) {
        client::Batch fade;
        fade.SwitchTo(1, to, kFadeTicks / kRate);
        switched = Must(client_.Apply("w", fade)).tick();
      }
    }
    EXPECT_GE(frames_in_fade, stepped ? kFadeTicks - 1 : 1);
  }

 private:
  static std::vector<Affine> Matrices(const v1::Pose& pose) {
    const auto column = [&](int at) {
      return Vec3(pose.model(at), pose.model(at + 1), pose.model(at + 2));
    };
    std::vector<Affine> matrices;
    for (int at = 0; at < pose.model_size(); at += 12) {
      matrices.push_back({column(at), column(at + 3), column(at + 6), column(at + 9)});
    }
    return matrices;
  }
};

TEST_F(CrossFade, MatchesTheOracleOnEveryTick) { Run(LegFiles(), "bend", "sway", true); }

TEST_F(CrossFade, OfARealCharacterMatchesTheOracleOnEveryTick) {
  POSED_NEEDS_CORPUS();
  Run(Must(ReadFileSet(CorpusPath(kQuaternius))), "Walk_Loop", "Jog_Fwd_Loop", true);
}

TEST_F(CrossFade, OfARealCharacterMatchesTheOracleByTheClock) {
  POSED_NEEDS_CORPUS();
  Run(Must(ReadFileSet(CorpusPath(kQuaternius))), "Walk_Loop", "Jog_Fwd_Loop", false);
}

class Watch : public DaemonTest {
 protected:
  Watch() {
    CreateArm();
    CreateWorld();
  }
};

TEST_F(Watch, SendsOnlyTheActorsAndSpacesAskedFor) {
  SpawnCrowd(3, "arm");
  Must(Do(3, "place { placement { position { x: 7 } } }"));
  Step();
  client::Watcher watcher = client_.Watch(Text("world: 'w' actors: [9, 3] spaces: SPACE_WORLD"));
  const client::WatchFrame frame = NextFrame(watcher);
  ASSERT_EQ(frame.actors_size(), 1);
  const v1::Pose& pose = frame.actors(0).pose();
  EXPECT_THAT(OfJoint(pose.world(), 2), Numbers({1, 0, 0, 0, 1, 0, 0, 0, 1, 7, 2, 0}));
  EXPECT_THAT(pose.curves(), Numbers({0.25}));
  EXPECT_EQ(pose.model_size() + pose.local_size() + pose.skinning_size(), 0);

  Must(Do(3, "despawn {}"));
  Must(Do(9, "spawn { asset: 'arm' }"));
  Step();
  const client::WatchFrame later = NextFrame(watcher);
  ASSERT_EQ(later.actors_size(), 1);
  EXPECT_EQ(later.actors(0).actor().id(), 9);
}

TEST_F(Watch, KeepsToItsRateAndEndsAfterMaxFrames) {
  client::Watcher watcher = client_.Watch(Text("world: 'w' rate: 2 max_frames: 3"));
  for (const uint64_t tick : {0, 5, 10}) {
    EXPECT_EQ(NextFrame(watcher).tick(), tick);
    Step(5);
  }
  EXPECT_FALSE(Must(watcher.Next()).has_value());
}

TEST_F(Watch, RefusesAnUnknownWorldOrSpace) {
  EXPECT_TRUE(Fails(client_.Watch(Text("world: 'moon'")).Next(), Code::kNotFound, "'moon'"));
  EXPECT_TRUE(Fails(client_.Watch(Text("world: 'w' spaces: 9")).Next(), Code::kInvalidArgument,
                    "9 is no space"));
}

TEST_F(Watch, EndsWithNotFoundWhenItsWorldIsDeleted) {
  client::Watcher watcher = client_.Watch(Text("world: 'w'"));
  NextFrame(watcher);
  Step(3);
  EXPECT_EQ(Must(client_.DeleteWorld(Text("name: 'w'"))).tick(), 3);
  EXPECT_TRUE(Fails(EndOf(watcher), Code::kNotFound, "'w' was deleted"));
}

TEST_F(Watch, EndsWithUnavailableWhenTheDaemonStops) {
  client::Watcher watcher = client_.Watch(Text("world: 'w'"));
  NextFrame(watcher);
  EXPECT_EQ(daemon_.Stop().code, 0);
  EXPECT_TRUE(Fails(EndOf(watcher), Code::kUnavailable, "shutting down"));
}

TEST_F(Watch, AReaderThatStallsDelaysNeitherOthersNorTheExit) {
  constexpr uint64_t kTicks = 60;  // Of 1.5 MB each, which is more than any buffer on the way.
  SpawnCrowd(2000, "arm");
  const Text request("world: 'w' spaces: [SPACE_LOCAL, SPACE_MODEL, SPACE_WORLD, SPACE_SKINNING]");
  client::Watcher stalled = client_.Watch(request);
  client::Watcher resumed = client_.Watch(request);
  client::Watcher keen = client_.Watch(request);
  for (client::Watcher* watcher : {&stalled, &resumed, &keen}) NextFrame(*watcher);

  for (uint64_t tick = 1; tick <= kTicks; ++tick) {
    Step();
    ASSERT_EQ(NextFrame(keen).tick(), tick);
  }
  uint64_t frames = 1;
  while (NextFrame(resumed).tick() < kTicks) ++frames;
  EXPECT_LT(frames, kTicks) << "every frame was queued";
  EXPECT_EQ(daemon_.Stop().code, 0);
}

// Unlike a reader that stalls, it can leave a write stuck in the socket, which gRPC cannot cancel.
TEST_F(Watch, AFrozenClientDoesNotHoldUpTheExit) {
  Must(client_.DeleteWorld(Text("name: 'w'")));
  Must(client_.CreateWorld(Text("name: 'w'")));
  SpawnCrowd(20'000, "arm");
  const Process frozen("posectl", {"--server", daemon_.address(), "watch", "w", "--seconds", "99"});
  client::Watcher clock = client_.Watch(Text("world: 'w' actors: 1"));
  const auto let_frames_pass = [&](int frames) {
    while (frames-- > 0) NextFrame(clock);
  };
  let_frames_pass(60);
  frozen.Signal(SIGSTOP);
  let_frames_pass(15);
  daemon_.process().Signal(SIGTERM);
  // By itself, the socket would give up after 20 s.
  EXPECT_EQ(daemon_.process().Wait(std::chrono::seconds(15)).code, 0);
}

}  // namespace
}  // namespace posed::test

#include <random>

#include "tests/engine/graph/compile_fixture.h"

namespace posed::test {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Pointwise;

const std::string kStart = "parameters: {x: float, z: float, on: bool}\nblend_spaces:\n";

class BlendSpaces : public GraphDocument {
 protected:
  // Of clips called c0, c1 and so on.
  Result<BlendSpace> Synced(std::vector<Clip> clips, std::string_view sync = "[L, R]") {
    const int count = static_cast<int>(clips.size());
    for (int i = 0; i < count; ++i) {
      clips[i].name = fmt::format("c{}", i);
      Put(clips[i]);
    }
    const std::string yaml = fmt::format("{} s:\n  parameters: x\n  sync: {}\n  samples:{}", kStart,
                                         sync, Repeat(count, "\n  - {{clip: c{0}, at: {0}}}"));
    return *POSED_TRY(With(yaml))->graph().blend_spaces[0];
  }

  static Clip Steps(double seconds, std::vector<ClipEvent> events) {
    return GraphClip("", seconds, std::move(events));
  }

  // Whole flicks, from milliseconds.
  static auto Are(std::vector<double> times) {
    for (double& time : times) time *= 705'600;
    return Pointwise(DoubleNear(1e-3), times);
  }
};

TEST_F(BlendSpaces, TakeEveryKey) {
  const Graph graph = Compile(kStart + R"(
  flat:
    id: 4294967295
    parameters: [z, x]
    smoothing: 0.1
    samples: [{clip: idle, at: [0, 0]}, {clip: walk, at: [1, -1.4], speed: 2}]
  line: {parameters: z, samples: [{clip: lean, at: 1.4}]})");
  const BlendSpace& flat = *graph.blend_spaces[0];
  EXPECT_EQ(flat.name, "flat");
  EXPECT_EQ(flat.id, UINT32_MAX);
  EXPECT_THAT(flat.parameters, ElementsAre(1, 0));
  EXPECT_EQ(flat.smoothing, kSecond / 10);
  EXPECT_EQ(flat.map.points()[1], Vec2(1, -1.4F));
  EXPECT_EQ(flat.samples[0].speed, 1);
  EXPECT_EQ(flat.samples[1].speed, 2);
  EXPECT_EQ(flat.samples[1].animation, Must(hero->Find("walk")));
  EXPECT_THAT(flat.knots, ElementsAre(0, 1));
  EXPECT_THAT(flat.samples[1].times, Are({0, 1000}));

  const BlendSpace& line = *graph.blend_spaces[1];
  EXPECT_EQ(line.id, 2);
  EXPECT_THAT(line.parameters, ElementsAre(1, kNoParameter));
  EXPECT_EQ(line.smoothing, Time());
  EXPECT_EQ(line.map.points()[0], Vec2(1.4F, 0));
}

TEST_F(BlendSpaces, TheFirstClipWithMarkersGivesTheKnots) {
  const BlendSpace space = Must(
      Synced({Steps(2, {{0.5, "other"}, {0.5, "L", 0.6}}), Steps(1, {{0.25, "L"}, {0.75, "R"}}),
              Steps(2, {{0.8, "L"}, {1.6, "R"}}), Steps(0, {{0, "L"}})}));
  EXPECT_THAT(space.knots, ElementsAre(0, 0.25, 0.75, 1));
  EXPECT_THAT(space.samples[0].times, Are({0, 500, 1500, 2000}));
  EXPECT_THAT(space.samples[1].times, Are({0, 250, 750, 1000}));
  // Phase 0 is half way from R, at -0.4 s, to L.
  EXPECT_THAT(space.samples[2].times, Are({200, 800, 1600, 2200}));
  EXPECT_THAT(space.samples[3].times, Are({0, 0, 0, 0}));
}

TEST_F(BlendSpaces, AClipThatStartsOnTheOtherFootIsUnwrapped) {
  const BlendSpace space =
      Must(Synced({Steps(1, {{0.25, "L"}, {0.75, "R"}}), Steps(1, {{0.1, "R"}, {0.5, "L"}}),
                   Steps(1, {{0.1, "L"}, {0.5, "R"}})}));
  EXPECT_THAT(space.samples[1].times, Are({300, 500, 1100, 1300}));
  EXPECT_THAT(space.samples[2].times, Are({800, 1100, 1500, 1800}));
}

TEST_F(BlendSpaces, AMarkerAtTheEndIsOneAtTheStart) {
  const BlendSpace space =
      Must(Synced({Steps(1, {{0.5, "R"}, {1, "L"}}), Steps(2, {{0, "L"}, {0.6, "R"}, {2, "L"}}),
                   Steps(1, {{0.4, "L"}, {1, "R"}})}));
  EXPECT_THAT(space.knots, ElementsAre(0, 0.5, 1));
  EXPECT_THAT(space.samples[0].times, Are({0, 500, 1000}));
  EXPECT_THAT(space.samples[1].times, Are({0, 600, 2000}));
  EXPECT_THAT(space.samples[2].times, Are({400, 1000, 1400}));
}

TEST_F(BlendSpaces, TwoStridesAreMatchedFromTheFirstListedPayload) {
  const std::vector<Clip> clips = {Steps(1, {{0, "R"}, {0.25, "L"}, {0.5, "R"}, {0.75, "L"}}),
                                   Steps(1, {{0.1, "L"}, {0.3, "R"}, {0.6, "L"}, {0.8, "R"}})};
  EXPECT_THAT(Must(Synced(clips, "[L, R]")).samples[1].times, Are({800, 1100, 1300, 1600, 1800}));
  EXPECT_THAT(Must(Synced(clips, "[R, L]")).samples[1].times, Are({300, 600, 800, 1100, 1300}));
}

TEST_F(BlendSpaces, OneNumberedMarkerAlignsClips) {
  const BlendSpace space = Must(Synced({Steps(1, {{0.25, 7}}), Steps(2, {{1, 7}})}, "7"));
  EXPECT_THAT(space.samples[1].times, Are({500, 1000, 2500}));
}

TEST_F(BlendSpaces, MarkersAtOneTimeShareAKnot) {
  const BlendSpace space =
      Must(Synced({Steps(1, {{0.5, "L"}, {0.5, "R"}}), Steps(1, {{0.5, "L"}, {0.7, "R"}})}));
  EXPECT_THAT(space.knots, ElementsAre(0, 0.5, 1));
  EXPECT_THAT(space.samples[1].times, Are({100, 500, 1100}));
}

TEST_F(BlendSpaces, EveryClipMeetsItsMarkersExactlyAtTheKnots) {
  std::mt19937 random(4);
  for (int round = 0; round < 40; ++round) {
    const int beats = 2 * (1 + round % 3);
    std::vector<Clip> clips;
    for (int clip = 0; clip < 3; ++clip) {
      const double seconds = std::uniform_real_distribution(0.3, 3.0)(random);
      const int foot = static_cast<int>(random() % 2);
      std::vector<ClipEvent> events;
      events.reserve(beats);
      for (int i = 0; i < beats; ++i) {
        const double place = i + std::uniform_real_distribution(0.01, 0.99)(random);
        events.push_back({seconds * place / beats, (i + foot) % 2 == 0 ? "L" : "R"});
      }
      clips.push_back(Steps(seconds, events));
    }
    const BlendSpace space = Must(Synced(clips));
    ASSERT_EQ(space.knots.size(), beats + 2);
    for (const auto& [animation, speed, times, marked] : space.samples) {
      const auto period = static_cast<double>(animation->timeline().period().count());
      ASSERT_EQ(times.size(), space.knots.size());
      EXPECT_TRUE(std::ranges::is_sorted(times));
      EXPECT_TRUE(times.front() >= 0 && times.front() <= period);
      EXPECT_EQ(times.back(), times.front() + period);
      for (int i = 0; i < beats; ++i) {
        const auto edges = animation->events().edges();
        const auto edge = std::ranges::find(edges, std::fmod(times[i + 1], period), [](auto each) {
          return static_cast<double>(each.time.count());
        });
        ASSERT_NE(edge, edges.end());
        EXPECT_EQ(animation->source().events[edge->index].payload, clips[0].events[i].payload);
      }
    }
  }
}

TEST_F(BlendSpaces, RefuseClipsWhoseMarkersDiffer) {
  const Clip two = Steps(1, {{0, "L"}, {0.5, "R"}});
  EXPECT_TRUE(Fails(Synced({two, Steps(1, {{0, "L"}})}), ErrorCode::kInvalid,
                    "g.yaml:8: ", "clip 'c1' ('L')", "'c0' do ('L', 'R')"));
  EXPECT_TRUE(Fails(Synced({Steps(1, {{0, "L"}, {0.2, "R"}, {0.4, "X"}}),
                            Steps(1, {{0, "L"}, {0.2, "X"}, {0.4, "R"}})},
                           "[L, R, X]"),
                    ErrorCode::kInvalid, "the same cycle"));
}

TEST_F(BlendSpaces, RefuseASyncPayloadThatNoClipHas) {
  EXPECT_TRUE(Fails(Synced({Steps(1, {{0, "step"}})}, "stepp"), kNotFound,
                    "g.yaml:5: ", "has a marker 'stepp'; did you mean 'step'?"));
  EXPECT_TRUE(Fails(Synced({Steps(1, {{0, "7"}})}, "7"), kNotFound, "has a marker 7"));
}

TEST_F(BlendSpaces, RefuseWrongNamesTypesAndSamples) {
  const std::string one = "samples: [{clip: idle, at: [0, 0]}]}";
  ExpectRefused(kStart + " s: ", {{"{parameters: [x, zz], " + one, "did you mean 'z'?", kNotFound},
                                  {"{parameters: [x, on], " + one,
                                   "'on' is a bool, but a blend space needs a float"},
                                  {"{parameters: [x, x], " + one, "cannot be both axes"}});
  ExpectRefused(kStart + " s:\n  parameters: x\n  samples:\n  - {clip: idle, at: 0}\n",
                {{"  - {clip: wakl, at: 1}", "did you mean 'walk'?", kNotFound},
                 {"  - {clip: lean, at: 1}", "'lean' is additive and 'idle' is not"},
                 {"  - {clip: walk, at: 0}", "'walk' is in the same place as 'idle' on line 6"},
                 {"  - {clip: walk, at: 1}\n  - {clip: attack, at: 1.0000005}",
                  "'attack' is in the same place as 'walk' on line 7"}});
}

TEST_F(BlendSpaces, RefuseWhatIsPastALimit) {
  ExpectRefused(kStart,
                {{" s: {parameters: x, samples: [" + Repeat(65, "{{clip: idle, at: {0}}},") + "]}",
                  "65 samples", kOverLimit},
                 {Repeat(257, "\n s{0}: {{parameters: x, samples: [{{clip: idle, at: 0}}]}}"),
                  "257 blend spaces", kOverLimit}});
  std::vector<ClipEvent> events(65, {0, "L"});
  for (int i = 0; i < 65; ++i) events[i].time = i / 100.0;
  EXPECT_TRUE(Fails(Synced({Steps(1, events)}, "L"), kOverLimit, "limit of 64"));
}

}  // namespace
}  // namespace posed::test

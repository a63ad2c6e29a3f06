// Bytes for a pose, counting every byte of the frames after the first.

#include <algorithm>

#include <gtest/gtest.h>

#include "engine/format/import.h"
#include "engine/graph/hitbox.h"
#include "tests/engine/wire/pose_link.h"
#include "tests/support/corpus.h"
#include "tests/support/gait_crowd.h"
#include "tests/support/pose_error.h"
#include "tests/support/results.h"

namespace posed::test {
namespace {

const GaitCrowd::Gaits kGaits = {"Walk_Loop", "Jog_Fwd_Loop", "Sprint_Loop"};
constexpr int kActors = 500;
constexpr int kTicks = 12;

std::shared_ptr<const Character> Quaternius() {
  SourceAsset source = Must(Import(Must(ReadFileSet(CorpusPath(kQuaternius)))));
  std::erase_if(source.clips,
                [](const Clip& clip) { return std::ranges::count(kGaits, clip.name) == 0; });
  return Must(Character::Create("quaternius", std::move(source)));
}

struct Stream {
  double error = 0;
  bool recipes = false;
  double most_bytes = 0;
};

double BytesPerPose(const std::shared_ptr<const Character>& character, GaitCrowd::Options options,
                    const Stream& stream) {
  const Skeleton& skeleton = character->skeleton();
  std::vector<wire::Probe> probes = {{Must(skeleton.Find("DEF-hand.R")), {-0.03, 0.1, 0}},
                                     {Must(skeleton.Find("DEF-hand.L")), {0.03, 0.1, 0}}};
  for (const Hitbox& hitbox : character->hitboxes().all) {
    probes.push_back({hitbox.joint, kAxisX * static_cast<float>(hitbox.Extent())});
  }
  const auto schema = Must(
      wire::Schema::Create(skeleton.shared_from_this(), {.error = stream.error, .probes = probes}));
  GaitCrowd crowd(character, kGaits, options);
  // Until as many fades are under way as there ever are.
  for (int tick = 0; tick < 10; ++tick) crowd.Step();

  wire::Quantizer quantizer;
  wire::FrameWriter writer;
  wire::StreamDecoder decoder;
  std::vector<wire::ActorState> sent(kActors);
  wire::ActorState state;
  size_t bytes = 0;
  for (int tick = 0; tick <= kTicks; ++tick) {
    crowd.Step();
    writer.Begin(Number(crowd.frame().tick()), crowd.frame().time());
    if (tick == 0) writer.Define(0, *schema);
    for (size_t i = 0; i < kActors; ++i) {
      wire::ActorInput input{.time = crowd.frame().time(), .root = crowd.root(i)};
      if (stream.recipes) {
        Must(CaptureRecipe(*schema, input, crowd.frame().recipe(i), &sent[i], state));
      } else {
        const Pose pose = crowd.pose(i);
        input.local = pose.local;
        quantizer.Quantize(*schema, input, state);
      }
      if (tick == 0) writer.Enter(i + 1, 1, 0, {}, Body(*schema, state));
      if (tick != 0) writer.Update(i + 1, 1, Body(*schema, state, &sent[i]));
      std::swap(sent[i], state);
    }
    const Bytes& frame = writer.Finish()[0];
    EXPECT_EQ(Must(decoder.Decode(frame)).changes.size(), kActors);
    if (tick != 0) bytes += frame.size();
  }

  std::vector<Transform> local(skeleton.joints().size());
  for (size_t i = 0; i < kActors; ++i) {
    const wire::StreamActor& actor = *decoder.Find(i + 1);
    EXPECT_TRUE(actor.state == sent[i]);
    if (stream.recipes) continue;
    actor.LocalPose(local);
    EXPECT_LE(
        PoseError(*schema, probes, {crowd.root(i), crowd.pose(i).local}, {actor.root(), local}),
        stream.error);
  }
  return static_cast<double>(bytes) / (kActors * kTicks);
}

void ExpectSize(const Stream& stream) {
  const auto character = Quaternius();
  for (const bool blended : {false, true}) {
    for (const bool moving : {false, true}) {
      const double bytes = BytesPerPose(character, {kActors, blended, moving}, stream);
      const std::string name =
          std::string(blended ? "blended" : "single") + (moving ? "_moving" : "");
      ::testing::Test::RecordProperty(name, fmt::format("{:.1f}", bytes));
      EXPECT_LE(bytes, stream.most_bytes) << name;
    }
  }
}

TEST(Size, APoseTakesAtMost64BytesAt1mm) {
  POSED_NEEDS_CORPUS();
  ExpectSize({.error = 0.001, .most_bytes = 64});
}

TEST(Size, APoseTakesAtMost40BytesAt10mm) {
  POSED_NEEDS_CORPUS();
  ExpectSize({.error = 0.01, .most_bytes = 40});
}

TEST(Size, ARecipeTakesAtMost12Bytes) {
  POSED_NEEDS_CORPUS();
  ExpectSize({.error = 0.001, .recipes = true, .most_bytes = 12});
}

}  // namespace
}  // namespace posed::test

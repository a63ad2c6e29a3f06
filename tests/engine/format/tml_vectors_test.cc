// Hashes and samples that LDK computed, and the files that it wrote.

#include <filesystem>

#include "engine/asset/event_track.h"
#include "engine/format/tml.h"
#include "tests/engine/format/samples.h"
#include "tests/engine/format/tml_checker.h"
#include "tests/support/corpus.h"
#include "tests/support/scratch_folder.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

Clip Example(std::string_view name) {
  std::vector<std::string> warnings;
  return Must(
      ReadTml(name, ReadFile(CorpusPath(fmt::format("tml/examples/{}.anim", name))), warnings));
}

TEST(TmlVectors, NamesAndPathsHashAsInLdk) {
  struct Case {
    Joint joint;
    uint64_t name_hash, path_hash;
  };
  const Case cases[] = {
      {{"hips"}, 0x732003cc9b00c0f7, 0xed7b415ab2308b23},
      {{"spine", 0}, 0x8b20668adb934b54, 0xdf02bf2405105759},
      {{"head", 1}, 0x0a8f12cc5f9a0c03, 0xd3d008e6d117a37e},
      {{"spine"}, 0x8b20668adb934b54, 0x070e34db3fb59133},
      {{"hips", 3}, 0x732003cc9b00c0f7, 0x3757a84f6202bdb1},
      {{"Hips"}, 0x9dae04d89c7134d7, 0x34e882e2c101d732},
      {{"épaule", 0}, 0xdcfc8bbe706490ae, 0xa296942ee40c1e7a},
      {{"Body Node 0"}, 0x017e3c8f25c6a457, 0x6b45963d8438072d},
      {{"abcdefghijklmnopqrstuvwxyz0123456789"}, 0x3809228eca133632, 0x700acc5443c5def5}};
  SkeletonDefinition definition;
  for (const Case& c : cases) definition.joints.push_back(c.joint);
  const auto skeleton = Must(Skeleton::Create(definition));
  EXPECT_EQ(skeleton->Resolve(PathHash{0xcbf29ce484222325}), kActorNode);
  for (int joint = 0; const Case& c : cases) {
    EXPECT_EQ(HashName(c.joint.name), c.name_hash);
    EXPECT_EQ(Extend(skeleton->path_hash(c.joint.parent), c.joint.name), PathHash{c.path_hash});
    EXPECT_EQ(skeleton->Resolve(PathHash{c.path_hash}), joint++);
  }
  EXPECT_EQ(HashComponent("TFTFCreatureComponent"), 1765322487);
}

TEST(TmlVectors, FloatSamplesMatchToTheBit) {
  POSED_NEEDS_CORPUS();
  struct Case {
    const char* clip;
    int track;
    double time;
    std::vector<float> value;
  };
  const Case cases[] = {{"transform", 0, -1, {0, 0, 0}},
                        {"transform", 0, 0.5, {0.5, 1, -2}},
                        {"transform", 0, 1.5, {2, 2, -2}},
                        {"transform", 0, 3, {3, 2, 0}},
                        {"transform", 1, 0.5, {0, 0.316227764F, 0, 0.948683262F}},
                        {"transform", 1, 1, {0, 0.707106769F, 0, 0.707106769F}},
                        {"transform", 2, 0.25, {1, 1, 1}},
                        {"transform", 2, 1, {1.5, 0.75, 1}},
                        {"hierarchy", 0, 0.25, {0, 0.875, 0.0625}},
                        {"hierarchy", 1, 0.5, {0, 0, 0.316227794F, 0.948683321F}},
                        {"hierarchy", 1, 1, {0, 0, -0.600000024F, -0.800000012F}},
                        {"hierarchy", 2, 0, {0, 0, 0, 2}},
                        {"value_types", 3, 0.5, {0.0250000004F}},
                        {"value_types", 4, 0.5, {0.25, 0.5}},
                        {"value_types", 5, 0.5, {1.5, 2, 2.5}},
                        {"value_types", 6, 0.5, {0.25, 0.5, 1, 2}},
                        {"value_types", 7, 1.5, {0.467887729F, 0, 0, 0.88378793F}},
                        {"syntax", 0, 0.75, {0, 2.25, 4}}};
  for (const Case& c : cases) {
    const Value value = SampleValue(Example(c.clip).tracks.at(c.track), c.time).value();
    EXPECT_EQ(std::vector(value.floats().begin(), value.floats().end()), c.value)
        << c.clip << " track " << c.track << " at " << c.time;
  }
  EXPECT_FALSE(SampleValue(Example("hierarchy").tracks.at(3), 0.5));
}

TEST(TmlVectors, OtherSamplesMatch) {
  POSED_NEEDS_CORPUS();
  const Clip clip = Example("value_types");
  const auto at = [&](int track, double time, const Field* field = nullptr) {
    return SampleValue(clip.tracks.at(track), time, field).value();
  };
  EXPECT_EQ(at(0, 0.5), Value::Integer(ValueType::kBool, 0));
  EXPECT_EQ(at(0, 1), Value::Integer(ValueType::kBool, 1));
  EXPECT_EQ(at(1, 0.5), Value::Integer(ValueType::kI32, -3));
  EXPECT_EQ(at(1, 1.5), Value::Integer(ValueType::kI32, 3));
  EXPECT_EQ(at(2, 1), Value::Integer(ValueType::kU32, 2147483648));
  EXPECT_EQ(at(8, 1.5), Value::Integer(ValueType::kEnum, 7));
  EXPECT_EQ(at(9, 1.5), Value::Text("naïve"));
  EXPECT_EQ(at(10, 0.5), Value::Integer(ValueType::kU64, 13));
  EXPECT_EQ(at(10, 1), Value::Integer(ValueType::kU64, -1));
  const Field tint{.component = "paint", .name = "tint", .initial = Value(ValueType::kColor)};
  EXPECT_EQ(at(11, 1, &tint), Value::Integer(ValueType::kColor, 0x800080ff));
}

TEST(TmlVectors, EventsAreSortedAndTiesKeepTheirOrder) {
  POSED_NEEDS_CORPUS();
  EXPECT_THAT(Example("events").events,
              ElementsAre(ClipEvent{0, INT32_MIN}, ClipEvent{0.25, ""},
                          ClipEvent{0.5, "say \"hi\"\\\n\r\t# kept"}, ClipEvent{0.5, "pé 足音 🦶"},
                          ClipEvent{0.5, 7}, ClipEvent{1, INT32_MAX}));
  EXPECT_THAT(Example("syntax").events, ElementsAre(ClipEvent{1, "two\n lines"}));
}

TEST(TmlVectors, TheTransformExampleMovesTheActorAndIsWrittenAsLdkWritesIt) {
  POSED_NEEDS_CORPUS();
  const Clip clip = Example("transform");
  EXPECT_EQ(clip.duration, 2);
  ASSERT_EQ(clip.tracks.size(), 3);
  for (int i = 0;
       const Channel channel : {Channel::kTranslation, Channel::kRotation, Channel::kScale}) {
    EXPECT_EQ(clip.tracks[i].target, Target{.hash = PathHash::kRoot});
    EXPECT_EQ(clip.tracks[i++].channel, channel);
  }
  const std::string ldk = ReadFile(CorpusPath("tml/examples/transform.anim"));
  std::vector<std::string> warnings;
  EXPECT_EQ(Must(WriteTml(clip, warnings)),
            Replaced(Replaced(ldk, ".000000000", ".0"), ".500000000", ".5"));
}

TEST(TmlVectors, EveryVersion2FileSurvivesLoadSaveLoad) {
  POSED_NEEDS_CORPUS();
  int survived = 0;
  for (const std::filesystem::path& file :
       std::filesystem::recursive_directory_iterator(CorpusPath("tml"))) {
    if (file.extension() != ".anim") continue;
    SCOPED_TRACE(file);
    const std::string text = ReadFile(file);
    std::vector<std::string> on_loading, warnings;
    const Result<Clip> clip = ReadTml(file.native(), text, on_loading);
    if (text.find("version: 1") != std::string::npos) {
      EXPECT_TRUE(Fails(clip, ErrorCode::kInvalid, "TML version 1 is not read"));
      continue;
    }
    const std::string saved = Must(WriteTml(Must(clip), warnings));
    EXPECT_TRUE(LdkAccepts(saved));
    EXPECT_EQ(Must(ReadTml(file.native(), saved, warnings)), *clip);
    EXPECT_EQ(Must(WriteTml(Must(ImportBytes("a.anim", text)).clips.at(0), warnings)), saved);
    EXPECT_THAT(warnings, IsEmpty());
    ++survived;
  }
  EXPECT_GE(survived, 11);
}

TEST(TmlVectors, IntervalsDeliverWhatLdkDispatches) {
  POSED_NEEDS_CORPUS();
  const Clip clip = Example("events");
  const EventTrack track = Must(EventTrack::Create(clip, FromSeconds(clip.duration)));
  const auto between = [&](double from, double to, bool from_the_start = false) {
    std::vector<Payload> payloads;
    for (const auto& edge : track.Between(FromSeconds(from), FromSeconds(to), from_the_start)) {
      payloads.push_back(clip.events[edge.index].payload);
    }
    return payloads;
  };
  using Payloads = std::vector<Payload>;
  EXPECT_EQ(between(0, 0, true), Payloads{INT32_MIN});
  EXPECT_EQ(between(0, 0.25), Payloads{""});
  EXPECT_EQ(between(0.25, 0.5), (Payloads{"say \"hi\"\\\n\r\t# kept", "pé 足音 🦶", 7}));
  EXPECT_EQ(between(0.5, 0.5), Payloads{});
  EXPECT_EQ(between(0.5, 1), Payloads{INT32_MAX});
}

}  // namespace
}  // namespace posed::test

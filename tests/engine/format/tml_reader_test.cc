#include <random>

#include "engine/asset/limits.h"
#include "engine/format/tml.h"
#include "engine/format/tml_schema.h"
#include "tests/engine/format/samples.h"
#include "tests/engine/format/tml_checker.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// The keys are on lines 10 and 12, and the event on line 15.
constexpr std::string_view kTml = R"(animation:
  version: 2
  duration: 1.0
  tracks:
    - target: "0xed7b415ab2308b23"
      component: 4294967294
      property: "local_position"
      type: 5
      keys:
        - time: 0.0
          value: 0.0, 1.0, 0.0
        - time: 1.0
          value: 0.0, 0.5, 0.25
  events:
    - time: 0.5
      string: "footstep"
)";

class TmlReader : public ::testing::Test {
 protected:
  Result<Clip> Read(std::string_view text) {
    warnings.clear();
    return ReadTml("moves/dip.anim", text, warnings);
  }
  Result<Clip> With(std::string_view from, std::string_view to) {
    return Read(Replaced(kTml, from, to));
  }
  void ExpectLikeClean(std::string_view text) {
    const Clip clean = Must(Read(kTml));
    EXPECT_EQ(Must(Read(text)), clean) << text;
    EXPECT_THAT(warnings, IsEmpty()) << text;
  }
  // One key of the type, on line 11.
  Result<Clip> WithValue(int type, std::string_view value) {
    return Read(fmt::format("{}type: {}\n      keys:\n        - time: 0.0\n          value: {}",
                            kTml.substr(0, kTml.find("type:")), type, value));
  }

  std::vector<std::string> warnings;
};

TEST_F(TmlReader, GivesAClipWhoseTargetsAreHashes) {
  Track track = MakeTrack({.hash = Extend(PathHash::kRoot, "hips")}, Channel::kTranslation);
  AppendKey(track, 0, Vec3(0, 1, 0));
  AppendKey(track, 1, Vec3(0, 0.5, 0.25));
  EXPECT_EQ(Must(Read(kTml)),
            (Clip{.name = "dip", .tracks = {track}, .events = {{0.5, "footstep"}}}));
}

TEST_F(TmlReader, OnlyTransformPropertiesOfTheRightTypeArePoseTracks) {
  EXPECT_EQ(Must(With("position", "scale")).tracks[0].channel, Channel::kScale);
  EXPECT_EQ(Must(With("position", "rotation")).tracks[0].channel, Channel::kField);
  EXPECT_EQ(Must(With("4294967294", "7")).tracks[0].field, (FieldKey{7, "local_position"}));
  EXPECT_EQ(Must(WithValue(7, "0.0, 0.0, 0.0, 0.0")).tracks[0].interpolation,
            Interpolation::kNormalized);
}

TEST_F(TmlReader, TimesAreBinary32) {
  EXPECT_EQ(Must(With("time: 0.5", "time: 0.1")).events[0].time, double{0.1F});
}

TEST_F(TmlReader, ReadsEverySpellingAlike) {
  const std::pair<const char*, const char*> spellings[] = {
      {"\n", "\r\n"},
      {"\n", "\r"},
      {"\n", " \t# A remark.\n \n      # Another.\n"},
      {": ", ":"},
      {": ", " :\t"},
      {"- ", "-   "},
      {"  ", "    "},
      {"  ", "\t"},
      {"    ", "\t"},
      {"        ", "\t"},
      {".0", ""},
      {".0", "."},
      {"0.25", "+25E-2"},
      {"0.25", ".25"},
      {"type: 5", "type: +005"},
      {"4294967294", "0XFFFFfffe"},
      {"0.0, 1.0, 0.0", "[0.0,1.0 , 0.0]"},
      {"1.0, ", "1.0, # More.\n"},
      {"0xed7b415ab2308b23", " +0XED7B415AB2308B23"},
      {"0xed7b415ab2308b23", "-0x1284bea54dcf74dd"},
      {"\"footstep\"\n", "\"footstep\""},
      {"animation",
       "\xef\xbb\xbf"
       "animation"},
      {"- time: 0.5\n      string: \"footstep\"", "- string: \"footstep\"\n      time: 0.5"},
      {"- time: 0.0", "first:\n          time: 0.0"}};
  for (const auto& [from, to] : spellings) ExpectLikeClean(Replaced(kTml, from, to));
  std::string wide = "\xff\xfe";
  for (const char c : kTml) wide += {c, '\0'};
  ExpectLikeClean(wide);
}

TEST_F(TmlReader, ItemsInTheirParentsColumnAreMembers) {
  const std::string keys = Replaced(kTml, "\n        ", "\n      ");
  ExpectLikeClean(keys);
  ExpectLikeClean(Replaced(keys, "\n    ", "\n  "));
  ExpectLikeClean(Replaced(kTml, "  - time: 1.0\n  ", "- time: 1.0\n"));
}

TEST_F(TmlReader, ATargetIsACStyleNumber) {
  const auto hash = [&](const char* text) {
    return static_cast<uint64_t>(Must(With("0xed7b415ab2308b23", text)).tracks[0].target.hash);
  };
  EXPECT_EQ(hash("10"), 10);
  EXPECT_EQ(hash("010"), 8);
  EXPECT_EQ(hash("99999999999999999999"), UINT64_MAX);
}

TEST_F(TmlReader, StringsHaveFiveEscapesAndMaySpanLines) {
  EXPECT_EQ(Must(With("footstep", "\\\"\\\\\\n\\r\\t#é\r\n b")).events[0].payload,
            Payload("\"\\\n\r\t#é\n b"));
}

TEST_F(TmlReader, ANulEndsTheFile) {
  ExpectLikeClean(std::string(kTml) + '\0');
  EXPECT_TRUE(Read(std::string(kTml) + '\0' + "junk"));
  EXPECT_THAT(warnings, WarnsOnce("line 17: a NUL"));
  EXPECT_TRUE(Fails(With("type", {"\0", 1}), ErrorCode::kInvalid, "a NUL byte on line 8"));
}

TEST_F(TmlReader, WarnsOfWhatItIgnores) {
  EXPECT_THAT(Must(With("events", "evnts")).events, IsEmpty());
  EXPECT_THAT(warnings, ElementsAre("line 14: 'evnts' is ignored; did you mean 'events'?"));
  EXPECT_TRUE(With("keys:\n", "keys:\n        time: 0.0\n"));
  EXPECT_THAT(warnings, WarnsOnce("is a dash missing?"));
}

TEST_F(TmlReader, RefusesWithTheLineAndTheCause) {
  struct Case {
    const char *from, *to, *message;
  };
  const Case cases[] = {
      {"version: 2", "version: 1", "2: TML version 1 is not read"},
      {"version: 2", "version: 2.0", "2: 'version' must be an integer, not a float"},
      {"version: 2", "version 2", "2: expected ':' after 'version'"},
      {"version", "true", "2: expected a name"},
      {"version", "2nd", "2: expected a name"},
      {"  version: 2\n", "", "1: the animation has no 'version'"},
      {"animation", "clip", "1: there is no 'animation:' node"},
      {"  events:", "events:", "14: only 'animation:' may stand at the top level"},
      {"  events:", "  duration:", "14: 'duration' is given twice"},
      {"  events:", "  - a: 1\n  events:", "14: the track has no 'target'"},
      {"  tracks:", "  - a: 1\n  tracks:", "4: the list item is not under"},
      {"type: 5", " type: 5", "8: the line is indented by 7, but others in its node by 6"},
      {"- time: 0.5", "-time: 0.5", "15: expected a space"},
      {"- time: 0.5", "- time:", "15: 'time' needs a value"},
      {"duration: 1.0", "duration: 1e-60", "3: the duration, 0 s, must be above 0"},
      {"duration: 1.0", "duration: 1,5", "3: 'duration' must be a number, not 2 values"},
      {"duration: 1.0", "duration: 1.0 s", "3: expected the end of the line, found 's'"},
      {"0.25", "nan", "13: 'nan' is not a value"},
      {"0.25", "-inf", "13: '-inf' is not a value"},
      {"0.25", "1.0f", "13: '1.0f' is not a value"},
      {"0.25", "1e999", "13: '1e999' is too large or too small"},
      {"0.25", "1e39", "13: 1e+39 is too large for a 32-bit float"},
      {"0.25", "1e10", "5: translation of '0xed7b415ab2308b23': key 1 holds"},
      {"0.25", "true", "13: 'value' must be 3 numbers"},
      {"0.25", "0.25,", "14: 'events:' is not a value"},
      {"0.0, 0.5, 0.25", "[]", "13: expected a value"},
      {"0.0, 0.5, 0.25", "[0.0, 0.5", "13: expected ',' or ']'"},
      {"time: 1.0", "time: 1e-60", "12: the key at 0 s does not come after"},
      {"time: 1.0", "time: 1.5", "12: the key at 1.5 s lies outside the clip"},
      {"time: 0.5", "time: -0.5", "15: the event at -0.5 s lies outside the clip"},
      {"\"0xed7b415ab2308b23\"", "0xed7b415ab2308b23", "5: '0xed7b415ab2308b23' does not fit"},
      {"0xed7b415ab2308b23", "hips", "5: 'hips' is not an unsigned"},
      {"0xed7b415ab2308b23", "0", "5: a target of 0"},
      {"4294967294", "0", "6: 'component' is 0, and must be 1 to 4294967295"},
      {"local_position", "", "7: the property is empty"},
      {"type: 5", "type: 8", "8: the type 8 cannot be animated"},
      {"footstep", "\\u00e9", "16: expected a quote, a backslash, n, r or t"},
      {"footstep\"", "footstep", "16: the string has no closing quote"},
      {"string", "text", "15: an event needs exactly one"},
      {"      string", "      integer: 1\n      string", "15: an event needs exactly one"},
      {"string: \"footstep\"", "integer: 2147483648", "16: 'integer' is 2147483648"},
      {"  events:",
       "    - target: \"0xed7b415ab2308b23\"\n      component: 4294967294\n"
       "      property: \"local_position\"\n      type: 0\n  events:",
       "14: the track at line 5 already animates"}};
  for (const Case& c : cases) {
    EXPECT_TRUE(
        Fails(With(c.from, c.to), ErrorCode::kInvalid, std::string("moves/dip.anim:") + c.message))
        << c.message;
  }
}

TEST_F(TmlReader, ValuesMustFitTheirTypes) {
  EXPECT_EQ(KeyValue(Must(WithValue(9, "-9223372036854775808")).tracks[0], 0).integer(), INT64_MIN);
  EXPECT_EQ(KeyValue(Must(WithValue(21, "\"0\"")).tracks[0], 0).integer(), 0);
  const std::pair<int, const char*> misfits[] = {{0, "1"},
                                                 {1, "2147483648"},
                                                 {1, "1.5"},
                                                 {2, "-1"},
                                                 {3, "\"1\""},
                                                 {4, "1.0"},
                                                 {9, "9223372036854775808"},
                                                 {17, "7"},
                                                 {21, "7"},
                                                 {21, "\"-1\""},
                                                 {21, "\"\""},
                                                 {21, "\"18446744073709551616\""}};
  for (const auto& [type, value] : misfits) {
    EXPECT_TRUE(Fails(WithValue(type, value), ErrorCode::kInvalid, "dip.anim:11: ")) << value;
  }
}

TEST_F(TmlReader, HasLimits) {
  constexpr ErrorCode kOver = ErrorCode::kOverLimit;
  EXPECT_TRUE(WithValue(17, '"' + std::string(256, 'a') + '"'));
  EXPECT_TRUE(Fails(WithValue(17, '"' + std::string(257, 'a') + '"'), kOver, ":11: 257 bytes"));
  EXPECT_TRUE(Fails(With("footstep", std::string(limits::kPayloadBytes + 1, 'a')), kOver, ":16: "));
  EXPECT_TRUE(Fails(With("duration: 1.0", "duration: 1e6"), kOver, ":3: the duration"));
  std::string deep(kTml), events(kTml);
  for (size_t depth = 1; depth < tml::kDepth; ++depth) deep += std::string(2 * depth, ' ') + "a:\n";
  EXPECT_TRUE(Read(deep));
  EXPECT_TRUE(Fails(Read(deep + std::string(600, ' ') + "a:"), kOver, "deeper than the limit"));
  for (size_t i = 0; i < limits::kEvents; ++i) events += "    - time: 0\n      integer: 0\n";
  EXPECT_TRUE(Fails(Read(events), kOver, ":14: 16385 events"));
  EXPECT_TRUE(Fails(Read(std::string(tml::kFileBytes + 1, ' ')), kOver, "bytes of TML"));
}

TEST_F(TmlReader, DamageGivesAnErrorOrAClipThatCanBeSaved) {
  std::mt19937 random(5);
  constexpr std::string_view kBytes = " \t\r\n#-:,[]\"\\.019ex\xff";
  for (int round = 0; round < 5000; ++round) {
    std::string text(kTml.substr(0, round % 4 == 0 ? 8 + random() % kTml.size() : kTml.size()));
    for (int i = 0; i <= round % 3; ++i) {
      text.replace(random() % text.size(), random() % 3, random() % 3,
                   kBytes[random() % kBytes.size()]);
    }
    const Result<Clip> clip = Read(text);
    if (!clip) {
      EXPECT_TRUE(clip.error().message.starts_with("moves/dip.anim:")) << text;
      continue;
    }
    const std::string saved = Must(WriteTml(*clip, warnings));
    EXPECT_TRUE(LdkAccepts(saved));
    EXPECT_EQ(Must(Read(saved)), *clip) << text;
  }
}

TEST(TmlImport, MakesAJointForEachTarget) {
  const SourceAsset asset = Must(ImportBytes("dip.anim", kTml));
  ASSERT_EQ(asset.skeleton->joint_count(), 1);
  EXPECT_EQ(asset.skeleton->path(0), "0xed7b415ab2308b23");
  EXPECT_EQ(asset.clips.at(0).tracks.at(0).target,
            (Target{"0xed7b415ab2308b23", "0xed7b415ab2308b23", PathHash{0xed7b415ab2308b23}}));
  EXPECT_TRUE(ImportBytes("dip.txt", kTml));
}

TEST(TmlImport, DeclaresAFieldForEachTypedTrack) {
  const std::string root = Replaced(kTml, "ed7b415ab2308b23", "cbf29ce484222325");
  for (const auto& [id, name] : {std::pair{"4294967290", "spot_light"},
                                 {"4294967279", "material_instance"},
                                 {"4294967282", "4294967282"},
                                 {"4294967295", "4294967295"},
                                 {"7", "7"}}) {
    const SourceAsset asset = Must(ImportBytes("a.anim", Replaced(root, "4294967294", id)));
    EXPECT_EQ(asset.skeleton->joint_count(), 1);
    const Field& field =
        asset.skeleton
            ->fields()[Must(asset.skeleton->FindField(kActorNode, name, "local_position"))];
    EXPECT_EQ(std::to_string(field.component_id), id);
    EXPECT_EQ(ToString(field.initial), "(0, 1, 0)");
  }
  EXPECT_THAT(Must(ImportBytes("a.anim", Replaced(kTml, "position", "size"))).warnings,
              WarnsOnce("a.anim: a transform has no vec3 called 'local_size'"));
}

}  // namespace
}  // namespace posed::test

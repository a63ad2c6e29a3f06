#include "engine/format/yaml.h"

#include <array>

#include <gtest/gtest.h>

#include "engine/format/yaml_tree.h"
#include "tests/support/results.h"

namespace posed::format {
namespace {

using test::Fails;
using test::Must;

constexpr ErrorCode kInvalid = ErrorCode::kInvalid;
constexpr ErrorCode kOverLimit = ErrorCode::kOverLimit;

Result<Yaml> Parse(std::string_view text) { return Yaml::Parse("f.yaml", text); }

TEST(Yaml, ReadsTypedValues) {
  const Yaml root = Must(Parse("a: +1.5e1\nb: -7\nc: 0x1F\nd: Yes\ne: [1, .5]\nf: two words"));
  EXPECT_EQ(Must(root["a"].Number()), 15);
  EXPECT_EQ(Must(root["b"].Integer()), -7);
  EXPECT_EQ(Must(root["c"].Integer()), 31);
  EXPECT_TRUE(Must(root["d"].Flag()));
  std::array<float, 2> pair{};
  Must(root["e"].Numbers(pair));
  EXPECT_EQ(pair, (std::array{1.F, 0.5F}));
  EXPECT_EQ(Must(root["f"].Text()), "two words");
  EXPECT_EQ(Must(root["f"].Choice<int>({{"one", 1}, {"two words", 2}})), 2);
  EXPECT_EQ(Must(root["g"]["h"].Number(4)), 4);
}

TEST(Yaml, TellsQuotedFromPlain) {
  const Yaml root = Must(Parse("a: 12\nb: '12'\nc: !!str 12"));
  EXPECT_FALSE(root["a"].quoted());
  EXPECT_TRUE(root["c"].quoted());
  EXPECT_TRUE(Fails(root["b"].Number(), kInvalid, "f.yaml:2: 'b' must be a number", "quoted"));
}

TEST(Yaml, NamesTheLineOfAWrongValue) {
  const Yaml root = Must(Parse("a:\n\nb: nan\nc:\n  - 1\n  - x\nd: lefft"));
  EXPECT_TRUE(Fails(root["a"].Text(), kInvalid, "f.yaml:1: 'a' must be text, not empty"));
  EXPECT_TRUE(Fails(root["b"].Number(), kInvalid, "f.yaml:3:"));
  EXPECT_TRUE(Fails(root["b"]["x"].Number(1), kInvalid, "f.yaml:3: 'b' must be a map"));
  std::array<float, 2> pair{};
  EXPECT_TRUE(Fails(root["c"].Numbers(pair), kInvalid, "f.yaml:6: an item of 'c'"));
  EXPECT_TRUE(Fails(root["z"].Flag(), kInvalid, "f.yaml:1: 'z' is missing"));
  EXPECT_TRUE(Fails(root["d"].Choice<int>({{"left", 0}, {"right", 1}}), kInvalid,
                    "f.yaml:7: 'd' must be left or right", "did you mean 'left'?"));
}

TEST(Yaml, RefusesUnknownAndRepeatedKeys) {
  EXPECT_TRUE(Fails(Must(Parse("loop: 1\ntirm: 2")).CheckKeys({"loop", "trim"}), kInvalid,
                    "f.yaml:2: unknown key 'tirm'; did you mean 'trim'?"));
  EXPECT_TRUE(Fails(Parse("a: 1\nb: 2\n'a': 3"), kInvalid, "f.yaml:3:", "already on line 1"));
}

TEST(Yaml, MergesKeysAndKeepsTheOrderOfTheFile) {
  const Yaml root = Must(Parse("x: &x {z: 1, b: 1}\ny: &y {z: 2}\nm: {<<: [*x, *y], b: 3, a: 4}"));
  std::string seen;
  for (const Yaml& value : Must(root["m"].Map())) {
    seen += fmt::format("{}{}", value.key(), Must(value.Text()));
  }
  EXPECT_EQ(seen, "z1b3a4");
  EXPECT_TRUE(Fails(Parse("a: 1\n<<: 2"), kInvalid, "f.yaml:2: '<<' must be a map"));
}

TEST(Yaml, ReadsTextAsEditorsSaveIt) {
  const std::string text = "a: 1\r\n\t\r\n\t# note\r\nb: 2\r\n";
  std::string wide = "\xff\xfe";
  for (const char c : text) wide += {c, '\0'};
  for (const std::string& bytes :
       {text, "\xef\xbb\xbf" + text, wide, "---\r\r\rb: 2\r---" + text.substr(4, 2)}) {
    const Yaml b = Must(Parse(bytes))["b"];
    EXPECT_EQ(Must(b.Integer()), 2);
    EXPECT_EQ(b.line(), 4);
  }
  EXPECT_FALSE(Must(Parse("# nothing")).present());
}

TEST(Yaml, ExplainsTabsExceptInBracketsWhereTheyAreLegal) {
  for (const char* text : {"a:\n\tb: 1", "a: 1\n\tb: 1", "a:\n\t- 1\n\t- 2", "a:\n \tb: 1"}) {
    EXPECT_TRUE(Fails(Parse(text), kInvalid, "f.yaml:2:", "with a tab")) << text;
  }
  EXPECT_EQ(Must(Must(Parse("{\n\t\"a\": 1\n}"))["a"].Integer()), 1);
}

TEST(Yaml, ExplainsWhatPastingFromAWebPageLeaves) {
  EXPECT_TRUE(Fails(Parse("```yaml\na: 1\n```"), kInvalid, "f.yaml:1:", "Markdown fence"));
  EXPECT_TRUE(Fails(Parse("a: 1\nb:\u00a02"), kInvalid, "f.yaml:2:", "no-break space"));
  EXPECT_TRUE(Fails(Parse("a:\n\u00a0 b: 2"), kInvalid, "f.yaml:2:", "no-break space"));
  EXPECT_EQ(Must(Must(Parse("a: b\u00a0c"))["a"].Text()), "b\u00a0c");
}

TEST(Yaml, RefusesWhatIsNotOneDocument) {
  for (const char* text : {"a: 1\nb: [", "a: 1\nb: *c", "a: 1\n--- b", "a: 1\nb: \x04", "\n,",
                           "a: 1\n[b]: 2", "a: 1\nb: !c d", "a: 1\nb: 'c\nd: 1\n"}) {
    EXPECT_TRUE(Fails(Parse(text), kInvalid, "f.yaml:2:")) << text;
  }
}

TEST(Yaml, HoldsItsLimits) {
  EXPECT_TRUE(Fails(Parse(std::string(limits::kYamlBytes + 1, ' ')), kOverLimit, "bytes"));
  EXPECT_TRUE(Parse(std::string(64, '[') + std::string(64, ']')));
  EXPECT_TRUE(Fails(Parse(std::string(9000, '[') + std::string(9000, ']')), kOverLimit, "nest"));
  EXPECT_TRUE(Fails(Parse("a: &a [1, *a]"), kInvalid, "f.yaml:1:", "its own anchor"));
  std::string wide = "a0: &a0 x\n";
  std::string deep = wide;
  for (int i = 1; i < 70; ++i) {
    wide += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
    deep += fmt::format("a{0}: &a{0} [*a{1}]\n", i, i - 1);
  }
  EXPECT_TRUE(Fails(Parse(wide), kOverLimit, "aliases expand"));
  EXPECT_TRUE(Fails(Parse(deep), kOverLimit, "nest"));
}

}  // namespace
}  // namespace posed::format

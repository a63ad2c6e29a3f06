#include "engine/core/text.h"

#include <array>

#include <gtest/gtest.h>

namespace posed {
namespace {

TEST(Text, ControlCharactersAndStrayBytesAreSpelledOut) {
  EXPECT_EQ(Quoted("a\nb\x1b[2J\xff"), R"('a\x0ab\x1b[2J\xff')");
  EXPECT_EQ(Quoted("épaule 足"), "'épaule 足'");
  EXPECT_EQ(Printable("\xc2\x9b"), R"(\xc2\x9b)");
}

TEST(Text, LongTextIsCut) { EXPECT_EQ(Quoted(std::string(999, 'x')).size(), 205U); }

TEST(Text, Latin1BecomesUtf8) {
  EXPECT_EQ(ToUtf8("\xe9paule"), "épaule");
  EXPECT_EQ(ToUtf8("épaule"), "épaule");
}

TEST(Text, NearMissesAreSuggested) {
  constexpr std::array<std::string_view, 3> kKnown = {"Walk_Loop", "idle", "run"};
  EXPECT_EQ(Suggestion("walk_lop", kKnown), "; did you mean 'Walk_Loop'?");
  EXPECT_EQ(Suggestion("ilde", kKnown), "; did you mean 'idle'?");
  EXPECT_EQ(Suggestion("walk", kKnown), "; did you mean 'Walk_Loop'?");
  EXPECT_EQ(Suggestion("swim", kKnown), "");
}

TEST(Text, NamesCannotBePathsOrFlags) {
  EXPECT_TRUE(CheckName("world", "plaza-2.eu_west"));
  for (const char* name : {"", "..", "a/b", "-rf", "a b", "a\n"}) {
    EXPECT_FALSE(CheckName("world", name)) << name;
    EXPECT_TRUE(CheckName("world", MakeName(name))) << name;
  }
}

}  // namespace
}  // namespace posed

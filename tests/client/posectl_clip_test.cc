#include <sstream>

#include <gmock/gmock.h>

#include "tests/client/fixtures.h"
#include "tests/support/process.h"

namespace posed::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

// The asset "lever" has the joints base and tip, and the clip "swing". Command lines are split at
// spaces, and "@name" is a file in the scratch folder.
class ClipCommands : public ::testing::Test {
 protected:
  ClipCommands() {
    folder_.Write("swing.bvh", kLeverBvh);
    Out("upload @swing.bvh --name lever");
    Out("clip new lever c");
  }

  Exit Try(const std::string& line) const {
    std::vector<std::string> words;
    std::istringstream stream(line);
    for (std::string word; stream >> word;) {
      words.push_back(word.starts_with('@') ? (folder_.path() / word.substr(1)).string() : word);
    }
    return daemon_.Posectl(words);
  }

  std::string Out(const std::string& line) const {
    const Exit exit = Try(line);
    if (exit.code != 0) throw std::runtime_error(line + ": " + exit.err);
    return exit.out;
  }

  ScratchFolder folder_;
  Daemon daemon_;
};

TEST_F(ClipCommands, KeysAreSetMovedAndRead) {
  Out("clip set-key lever c tip:translation --at 2 --value -4,0,0");
  EXPECT_THAT(Out("clip set-key lever c base/tip:translation --at 0 --value 0,0,0"),
              HasSubstr("(0, 0, 0) is key 0"));
  EXPECT_EQ(Out("clip sample lever c tip:translation --at 0.5"), "(-1, 0, 0)\n");
  EXPECT_THAT(Out("clip move-key lever c tip:translation --at 0 --to 1"), HasSubstr("key 0"));
  Out("clip set-interpolation lever c tip:translation cubic");
  Out("clip remove-key lever c tip:translation --key 1");
  EXPECT_THAT(Out("clip keys lever c tip:translation"), HasSubstr("1  (0, 0, 0), in (-4, 0, 0)"));
  Out("clip set lever c --loop ping_pong --duration 3");
  EXPECT_THAT(
      Out("clip show lever c"),
      AllOf(HasSubstr("3 s, 91 frames"), ContainsRegex("base/tip:translation +vec3 +cubic +1")));
  Out("clip remove-track lever c tip:translation");
  EXPECT_THAT(Out("clip show lever c --json"), HasSubstr(R"("tracks": [])"));
}

TEST_F(ClipCommands, AKeyIsCapturedFromAnActor) {
  Out("world create w --stepped");
  Out("spawn w 7 lever --at 1,2,3");
  Out("world step w");
  Out("clip set-key lever c translation --at 0 --from-actor 7 --world w");
  EXPECT_EQ(Out("clip sample lever c translation --at 0"), "(1, 2, 3)\n");
}

TEST_F(ClipCommands, EventsAreEditedAndListed) {
  Out("clip add-event lever c --at 0.25 --integer -3");
  Out("clip add-event lever c --at 0.5 --text step");
  Out("clip add-event lever c --at 0 --end 1 --text open");
  EXPECT_THAT(Out("clip move-event lever c 1 --to 0.75"), HasSubstr("event 2"));
  Out("clip set-payload lever c 1 --text stomp");
  Out("clip remove-event lever c 0");
  EXPECT_THAT(Out("clip markers lever c --from 0.6 --to 1.5 --loop repeat"),
              ContainsRegex("0.75 +-3\n.*0.5 +'stomp'"));
}

TEST_F(ClipCommands, AClipGoesThroughAFileAndBack) {
  Out("clip copy lever swing spare");
  Out("clip save lever spare @spare.anim");
  Out("clip delete lever spare");
  EXPECT_THAT(Out("clip validate @spare.anim"), HasSubstr("Valid: 1 s"));
  Out("clip load lever c @spare.anim --replace");
  folder_.Write("edits.json", R"({"edits": [
    {"set_root_motion": {"kind": "ROOT_MOTION_KIND_JOINT", "joint": "base"}}]})");
  EXPECT_THAT(Out("clip edit lever c @edits.json"), HasSubstr("Made 1 edit"));
  EXPECT_THAT(Out("clip root lever c --to 3 --loop repeat"), HasSubstr("(6, 0, 0)"));
  EXPECT_THAT(Out("clip root lever c --at 0.5"), HasSubstr("(1, 0, 0)"));
}

TEST_F(ClipCommands, AHashLeadsBackToItsNode) {
  EXPECT_EQ(Out("clip hash ."), "0xcbf29ce484222325\n");
  const std::string hash = Out("clip hash base/tip");
  EXPECT_EQ(Out("clip hash tip --asset lever"), hash);
  EXPECT_EQ(Out("clip hash --asset lever " + hash), "base/tip\n");
}

TEST_F(ClipCommands, AHashIsTextInJson) {
  Out("clip set-key lever c tip:translation --at 0 --value 0,0,0");
  const std::string hash = Out("clip hash base/tip").substr(0, 18);
  EXPECT_THAT(Out("clip show lever c --json"), HasSubstr(R"("path_hash": ")" + hash + '"'));
}

TEST_F(ClipCommands, MistakesAreNamed) {
  const std::vector<std::tuple<std::string, int, std::string>> cases = {
      {"set-key lever c tip:rotaton --at 0 --value 0", 2, "did you mean 'rotation'"},
      {"set-key lever c tip:scale --at 0", 2, "either --value"},
      {"set-key lever c tip:scale --at 0 --value 1,1", 1, "3 numbers, not 2"},
      {"set-key lever c tipp:scale --at 0 --value 1,1,1", 1, "did you mean"},
      {"add-event lever c --at 0 --text a --integer 1", 2, "either --text"},
      {"set lever c --duration 2 --expected-version 0000000000000000", 1, "read it again"},
      {"load lever d @missing.anim", 1, "missing.anim: No such file"},
      {"save lever c @no/folder.anim", 1, "cannot write"},
      {"save lever c @swing.bvh", 1, "saved as TML"},
      {"edit lever c @swing.bvh", 1, "swing.bvh: not a posed.v1.EditClipRequest"}};
  const std::string before = Out("clip show lever c");
  for (const auto& [line, code, complaint] : cases) {
    const Exit exit = Try("clip " + line);
    EXPECT_EQ(exit.code, code) << line;
    EXPECT_THAT(exit.err, HasSubstr(complaint)) << line;
  }
  EXPECT_EQ(Out("clip show lever c"), before);
}

}  // namespace
}  // namespace posed::test

#include "proto/token/token.h"

#include <jwt/jwt.hpp>

#include "tests/access/guarded.h"

namespace posed::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

token::Clock::time_point At(int64_t seconds) { return token::Clock::from_time_t(seconds); }

Result<token::Verified> VerifyAt(const std::string& text, int64_t seconds = 1000) {
  return token::Verify(text, {&kKey, 1}, At(seconds));
}

std::string WithGrant(const std::string& members) {
  return R"({"sub":"ann","exp":2000,"posed":{"version":1,)" + members + "}}";
}

const std::string kWatcher = R"("role":"watch","worlds":["*"])";

// Its claims are not Posed's, and they are read only once the signature has passed.
TEST(Token, TheSignatureOfRfc7515AppendixA1Passes) {
  const std::string key = jwt::base64_uri_decode(
      "AyM1SysPpbyDfgZld3umj1qzKObwVMkoqQ-EstJQLr_T-1qS0gZH75aKtMN3Yj0iPS4hcgUuTwjAzZr1Z9CAow", 86);
  const std::string text =
      "eyJ0eXAiOiJKV1QiLA0KICJhbGciOiJIUzI1NiJ9."
      "eyJpc3MiOiJqb2UiLA0KICJleHAiOjEzMDA4MTkzODAsDQogImh0"
      "dHA6Ly9leGFtcGxlLmNvbS9pc19yb290Ijp0cnVlfQ.dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
  EXPECT_TRUE(Fails(token::Verify(text, {&key, 1}, At(0)), ErrorCode::kUnidentified, "'sub'"));
  EXPECT_TRUE(Fails(VerifyAt(text), ErrorCode::kUnidentified, "not signed"));
}

TEST(Token, AnotherLibraryMintsOneAndVerifiesOurs) {
  jwt::jwt_object theirs{jwt::params::algorithm("HS256"), jwt::params::secret(kKey)};
  theirs.add_claim("sub", R"(???>>>)").add_claim("exp", 2000).add_claim("iss", "backend");
  theirs.add_claim("posed", nlohmann::json::parse(R"({"version":1,"role":"control","worlds":["a"],
      "see":["18446744073709551615", 7], "drive":[9007199254740991]})"));
  token::Claims claims = Must(VerifyAt(theirs.signature())).claims;
  EXPECT_EQ(claims.subject, R"(???>>>)");
  EXPECT_THAT(claims.see.value(), ElementsAre(7, UINT64_MAX));
  EXPECT_THAT(claims.drive.value(), ElementsAre((1ULL << 53) - 1));

  claims.subject = "ann";
  claims.expires = At(2'000'000'000);
  const auto ours = jwt::decode(Must(token::Mint(claims, kKey)), jwt::params::algorithms({"HS256"}),
                                jwt::params::secret(kKey));
  EXPECT_EQ(ours.payload().create_json_obj()["posed"]["see"].dump(),
            R"([7,"18446744073709551615"])");
}

TEST(Token, HoldsFromNbfUpToButNotAtExp) {
  const std::string text = SignedByHand(R"({"nbf":1500,)" + WithGrant(kWatcher).substr(1));
  EXPECT_TRUE(
      Fails(VerifyAt(text, 1499), ErrorCode::kUnidentified, "from 1970-01-01 00:25:00 UTC"));
  EXPECT_TRUE(VerifyAt(text, 1500));
  EXPECT_TRUE(VerifyAt(text, 1999));
  EXPECT_TRUE(
      Fails(VerifyAt(text, 2000), ErrorCode::kUnidentified, "expired at 1970-01-01 00:33:20"));
}

TEST(Token, ASignedOneThatIsNotAsSpecifiedIsRefusedWithTheReason) {
  const std::string grant = R"("posed":{"version":1,)" + kWatcher + "}}";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"[]", "not a JSON object"},
      {std::string(3000, '['), "not a JSON object"},
      {R"({"sub":"a",)" + grant, "'exp'"},
      {R"({"sub":"a","exp":"2000",)" + grant, "'exp'"},
      {R"({"sub":"a","exp":1800000000000,)" + grant, "milliseconds"},
      {R"({"sub":7,"exp":2000,)" + grant, "'sub'"},
      {R"({"sub":"a","exp":2000,"aud":"shop",)" + grant, "'aud'"},
      {R"({"sub":"a","exp":2000})", "'version'"},
      {R"({"sub":"a","exp":2000,"posed":{"version":2}})", "'version'"},
      {WithGrant(R"("role":"root","worlds":["*"])"), "'role'"},
      {WithGrant(R"("role":"watch")"), "'worlds'"},
      {WithGrant(R"("role":"watch","worlds":["a*b"])"), "a*b"},
      {WithGrant(R"("role":"admin","worlds":["*"],"see":[1])"), "an admin"},
      {WithGrant(kWatcher + R"(,"sees":[1])"), "did you mean 'see'"},
      {WithGrant(kWatcher + R"(,"see":null)"), "'see'"},
      {WithGrant(kWatcher + R"(,"see":[9007199254740992])"), "2^53"},
      {WithGrant(kWatcher + R"(,"see":[-1])"), "2^53"},
      {WithGrant(kWatcher + R"(,"drive":["18446744073709551616"])"), "'drive'"},
      {std::string(7000, ' ') + WithGrant(kWatcher), "8192 bytes"}};
  for (const auto& [claims, reason] : cases) {
    EXPECT_TRUE(Fails(VerifyAt(SignedByHand(claims)), ErrorCode::kUnidentified, reason)) << reason;
  }
  for (const char* header : {R"({"alg":"none"})", R"({"alg":"HS512"})", R"({"alg":5})", "{}", "7",
                             "", R"({"alg":"HS256","crit":["x"]})"}) {
    EXPECT_TRUE(Fails(VerifyAt(SignedByHand(WithGrant(kWatcher), kKey, header)),
                      ErrorCode::kUnidentified, "header"))
        << header;
  }
}

TEST(Token, NoChangedOrShortenedOnePasses) {
  const std::string good = SignedByHand(WithGrant(kWatcher));
  ASSERT_TRUE(VerifyAt(good));
  for (size_t at = 0; at < good.size(); ++at) {
    EXPECT_FALSE(VerifyAt(good.substr(0, at)));
    for (int bit = 0; bit < 8; ++bit) {
      std::string changed = good;
      changed[at] = static_cast<char>(changed[at] ^ 1 << bit);
      EXPECT_FALSE(VerifyAt(changed));
    }
  }
}

TEST(Token, AKeyOfTextLosesWhatEditorsAddAndABinaryOneNothing) {
  const ScratchFolder folder;
  EXPECT_EQ(Must(token::ReadKey(folder.Write("text", "\xEF\xBB\xBF" + kKey + "\r\n"))), kKey);
  const std::string binary = " \x01" + kKey + "\n";
  EXPECT_EQ(Must(token::ReadKey(folder.Write("binary", binary))), binary);
  EXPECT_TRUE(Fails(token::ReadKey(folder.Write("short", std::string(31, 'k') + "\n")),
                    ErrorCode::kInvalid, "31 bytes"));
  EXPECT_TRUE(Fails(token::ReadKey(folder.path()), ErrorCode::kInvalid, "cannot read"));
}

using PosectlToken = GuardedTest;

TEST_F(PosectlToken, MintsWhatItShowsAndTheDaemonTakesItFromTheEnvironment) {
  const Exit minted = Posectl({"token", "--key-file", key_file_, "--subject", "ann", "--role",
                               "control", "--worlds", "w,x*", "--see", "none", "--drive", "2,1"});
  ASSERT_EQ(minted.code, 0) << minted.err;
  setenv("POSED_TOKEN", minted.out.c_str(), 1);
  const Exit shown = Posectl({"token", "--show", "--json", "--key-file", key_file_});
  const Exit foreign = Posectl({"token", "--show", "--key-file", folder_.path() / "second.key"});
  const Exit seen = daemon_.Posectl({"pose", "w", "2"});
  const Exit hidden = daemon_.Posectl({"pose", "w", "3"});
  unsetenv("POSED_TOKEN");
  EXPECT_EQ(nlohmann::json::parse(shown.out)["posed"].dump(),
            R"({"drive":[1,2],"role":"control","see":[],"version":1,"worlds":["w","x*"]})");
  EXPECT_THAT(foreign.out + foreign.err,
              AllOf(HasSubstr("Drives   1, 2"), HasSubstr("not signed")));
  EXPECT_EQ(seen.code, 0) << seen.err;
  EXPECT_THAT(hidden.err, HasSubstr("may not see actor 3"));
}

TEST_F(PosectlToken, IsNeitherTakenNorRepeatedAsAnArgument) {
  const std::string text = Grant().Token();
  for (const std::string& argument : {text, "--token=" + text, "--token-file=" + text}) {
    const Exit exit = daemon_.Posectl({"world", "list", argument});
    EXPECT_EQ(exit.code, 2);
    EXPECT_THAT(exit.err, AllOf(HasSubstr("POSED_TOKEN"), Not(HasSubstr("eyJ"))));
  }
  EXPECT_THAT(daemon_.Posectl({"world", "list", "--token-file", key_file_}).err,
              HasSubstr("holds no token"));
}

}  // namespace
}  // namespace posed::test

#include <csignal>
#include <regex>
#include <sstream>

#include <nlohmann/json.hpp>

#include "tests/e2e/fixture.h"
#include "tests/ops/launch.h"

namespace posed::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Config : public ::testing::Test {
 protected:
  // With the scratch folder's path taken out of what it prints.
  Exit Check(const std::string& yaml, const Words& variables = {}, Words flags = {}) const {
    flags.insert(flags.end(), {"--check-config", "--config", folder_.Write("posed.yaml", yaml)});
    Exit exit = PosedWith(variables, flags).Wait();
    const std::regex place(folder_.path().string() + "/");
    exit.out = std::regex_replace(exit.out, place, "");
    exit.err = std::regex_replace(exit.err, place, "");
    return exit;
  }

  ScratchFolder folder_;
};

TEST_F(Config, AFlagBeatsAVariableWhichBeatsTheFile) {
  const Exit exit =
      Check("threads: 1\nmax-worlds: 1\nmax-actors: 1\ndemo: yes\n",
            {"POSED_THREADS=2", "POSED_MAX_WORLDS=2", "POSED_MAX_ACTORS=", "POSED_DEMO=0"},
            {"--threads=3"});
  EXPECT_EQ(exit.out,
            "demo: false  # POSED_DEMO\n"
            "threads: 3  # --threads\n"
            "max-worlds: 2  # POSED_MAX_WORLDS\n"
            "max-actors: 1  # posed.yaml:3\n")
      << exit.err;
}

TEST_F(Config, TheDaemonRunsByWhatItRead) {
  const std::string file =
      folder_.Write("posed.yaml", "listen: 127.0.0.1:0\nthreads: 1\ndemo: true");
  Process daemon = PosedWith({"POSED_CONFIG=" + file, "POSED_THREADS=3"}, {});
  const client::Client client(daemon.AwaitAddress());
  EXPECT_EQ(Must(client.GetDaemon()).threads(), 3);
  EXPECT_TRUE(client.GetWorld(Text("name: 'demo'")));
}

TEST_F(Config, ARepeatableFlagTakesAListOrCommas) {
  const Exit exit = Check("http: 127.0.0.1:0\nhttp-host:\n  - a.test\n  - b.test\nhttp-origin: x",
                          {"POSED_HTTP_ORIGIN=https://a.test, https://b.test"});
  EXPECT_THAT(exit.out, AllOf(HasSubstr("http-host: a.test, b.test  # posed.yaml:2"),
                              HasSubstr("http-origin: https://a.test, https://b.test  # POSED_")));
}

TEST_F(Config, WhatAFlagNeedsMayComeFromAnywhere) {
  EXPECT_EQ(Check("data-dir: d", {}, {"--sync"}).code, 0);
  EXPECT_EQ(Check("sync: true", {"POSED_DATA_DIR=d"}).code, 0);
  EXPECT_EQ(Check("sync: false").code, 0);
  EXPECT_THAT(Check("", {}, {"--sync"}).err, HasSubstr("--sync requires --data-dir"));
  EXPECT_THAT(Check("data-dir: d", {}, {"--sync", "--frob"}).err, HasSubstr("--frob"));
}

TEST_F(Config, AFileMayBeEmptyOrSavedByNotepad) {
  for (const char* nothing : {"", "# threads: 2\n", "---\n", "threads:\n"}) {
    const Exit exit = Check(nothing);
    EXPECT_EQ(exit.code, 0) << exit.err;
    EXPECT_EQ(exit.out, "");
  }
  EXPECT_EQ(Check("\xef\xbb\xbf# Ours\r\nthreads: 2\r\n").out, "threads: 2  # posed.yaml:2\n");
}

TEST_F(Config, AMistakeExits2AndNamesItsPlace) {
  for (const auto& [line, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"data_dir: d", "did you mean 'data-dir'?"},
           {"threads: many", "--threads"},
           {"threads: [1, 2]", "'threads'"},
           {"max-worlds: -1", "0 to 4096"},
           {"max-actors: 1.5", "--max-actors"},
           {"max-asset-mib: nan", "--max-asset-mib"},
           {"log-level: loud", "debug,info,warning,error"},
           {"listen: 7470", "HOST:PORT"},
           {"demo: perhaps", "neither true nor false"},
           {"sync: true", "--sync requires --data-dir"},
           {"ack-timeout-seconds: 2", "'ack-timeout-seconds'"},
           {"http: 7471", "HOST:PORT"},
           {"etcd: http://127.0.0.1:2379", "with no http://"},
           {"token-key-file:", "names no file"},
           {"token-key-file: []", "names no file"},
           {"tls-client-ca:", "names no file"},
           {"config: other.yaml", "'config'"}}) {
    const Exit exit = Check("ack-timeout-seconds: 1\n" + line);
    EXPECT_EQ(exit.code, 2) << line;
    EXPECT_THAT(exit.err, AllOf(HasSubstr("posed.yaml:2: "), HasSubstr(complaint)));
  }
  EXPECT_THAT(Check("", {"POSED_THREADS=0"}).err, HasSubstr("POSED_THREADS: "));
  EXPECT_THAT(Check("just words").err, HasSubstr("posed.yaml:1: "));
  EXPECT_THAT(PosedWith({}, {"--config", "absent.yaml"}).Wait().err, HasSubstr("'absent.yaml'"));
}

TEST_F(Config, AKeyInThePlaceOfItsFilesNameIsNotPrinted) {
  const std::string key = "3f9a1c0b7e5d4a2f8c6b0e9d7a5c3b1f";
  for (const Exit& exit :
       {Check("", {}, {"--token-key-file", key}), Check("", {"POSED_TOKEN_KEY_FILE=/" + key + "="}),
        Check("tls-cert: a.crt", {"POSED_TLS_KEY=\n-----BEGIN EC PRIVATE KEY-----\n" + key}),
        Check(key)}) {
    EXPECT_EQ(exit.code, 2);
    EXPECT_THAT(exit.out + exit.err, ::testing::Not(HasSubstr(key.substr(0, 8))));
  }
  EXPECT_THAT(Check("", {"POSED_TOKEN_KEY_FILE="}).err, HasSubstr("names no file"));
}

// So no flag may take one of these names.
TEST_F(Config, TheVariablesOfOtherProgramsAreLeftAlone) {
  const Exit exit =
      Check("", {"POSED_TOKEN=t", "POSED_SERVER=s", "POSED_CORPUS=c", "POSED_VERSION=1",
                 "POSED_PORT=tcp://127.0.0.1:7470", "POSED_SERVICE_HOST=h", "POSED_HTTP_PORT=p"});
  EXPECT_EQ(exit.code, 0) << exit.err;
  EXPECT_EQ(exit.out, "");
}

std::vector<nlohmann::json> JsonLines(const std::string& log) {
  std::vector<nlohmann::json> lines;
  std::istringstream in(log);
  for (std::string line; std::getline(in, line);) lines.push_back(nlohmann::json::parse(line));
  return lines;
}

TEST_F(Config, ErrorsAtTheStartFollowTheLogsFormat) {
  for (const Exit& exit :
       {Check("threads: 0\nlog-format: json"), Check("frob: 1", {"POSED_LOG_FORMAT=json"}),
        Check("", {}, {"--threads=0", "--log-format=json"}),
        PosedWith({}, {"--listen=127.0.0.1:0", "--vector-target=x", "--log-format=json"}).Wait()}) {
    EXPECT_NE(exit.code, 0);
    const std::vector<nlohmann::json> lines = JsonLines(exit.err);
    ASSERT_EQ(lines.size(), 1);
    EXPECT_EQ(lines[0]["level"], "error");
  }
}

TEST(JsonLog, EveryLineIsOneObjectWhateverClientsSend) {
  Process daemon("posed", {"--listen=127.0.0.1:0", "--log-format=json", "--log-level=debug"});
  const std::string rest = daemon.AwaitAddress();
  const client::Client client(rest.substr(0, rest.find('"')));
  v1::GetWorldRequest not_utf8;
  not_utf8.set_name("\xff\n");
  EXPECT_FALSE(client.GetWorld(not_utf8));
  daemon.Signal(SIGTERM);

  std::string messages;
  for (const nlohmann::json& line : JsonLines(daemon.Wait().err)) {
    EXPECT_EQ(line.size(), 3);
    EXPECT_THAT(line.value("time", ""),
                ::testing::MatchesRegex("[-0-9]{10}T[:0-9]{8}\\.[0-9]{3}Z"));
    messages += line.value("level", "") + " " + line.value("message", "") + "\n";
  }
  EXPECT_THAT(messages, AllOf(HasSubstr("debug protobuf: "), HasSubstr("\ninfo stopped\n")));
}

}  // namespace
}  // namespace posed::test

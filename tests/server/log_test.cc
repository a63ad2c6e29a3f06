#include "server/ops/log.h"

#include <array>
#include <cstdio>
#include <cstring>

#include <gmock/gmock.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

namespace posed::test {
namespace {

// 86,400 s and 7 ms after the epoch.
constexpr std::chrono::system_clock::time_point kMoment{std::chrono::milliseconds(86'400'007)};

TEST(Log, WhatCouldBreakOrReorderALineIsSpelledOut) {
  EXPECT_EQ(OnOneLine("a\nb\r\x1b[2J\x7f"), R"(a\x0ab\x0d\x1b[2J\x7f)");
  EXPECT_EQ(OnOneLine(std::string("\0\xc2\x85\xff\xe2\x80", 6)), R"(\x00\xc2\x85\xff\xe2\x80)");
  // NOLINTNEXTLINE(misc-misleading-bidirectional)
  EXPECT_EQ(OnOneLine("\u2028\u2029\u202e\u2066\u2069\u200f\u061c"),
            R"(\u2028\u2029\u202e\u2066\u2069\u200f\u061c)");
  EXPECT_EQ(OnOneLine("é歩く🏃 שלום"), "é歩く🏃 שלום");
}

TEST(Log, AMessageCannotLeaveItsJsonString) {
  EXPECT_EQ(LogLine(LogFormat::kJson, kMoment, "info", "\",\"level\":\"error\n\\"),
            R"({"time":"1970-01-02T00:00:00.007Z","level":"info",)"
            R"("message":"\",\"level\":\"error\\x0a\\"})"
            "\n");
}

TEST(Log, ALongMessageIsCut) {
  EXPECT_THAT(LogLine(LogFormat::kText, kMoment, "info", std::string(9000, 'x')),
              ::testing::EndsWith(".007 info " + std::string(8192, 'x') + "...\n"));
}

TEST(Log, AStalledReaderHoldsNobodyUpAndIsToldWhatItMissed) {
  constexpr int kLines = 4000;
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const std::shared_ptr<spdlog::logger> before = spdlog::default_logger();
  StartLog(LogFormat::kText, "info", ends[1]);
  const std::shared_ptr<spdlog::logger> log = spdlog::default_logger();
  for (int i = 0; i < kLines; ++i) spdlog::info("{}", std::string(1000, 'x'));
  spdlog::set_default_logger(before);

  FILE* reader = fdopen(ends[0], "r");
  int kept = 0;
  int dropped = 0;
  for (std::array<char, 2000> line{}; kept + dropped < kLines;) {
    ASSERT_NE(fgets(line.data(), line.size(), reader), nullptr);
    const std::string text = line.data();
    if (text.find(" lines were dropped") == std::string::npos) {
      ++kept;
    } else {
      dropped += std::stoi(text.substr(text.find("warning") + std::strlen("warning")));
    }
  }
  EXPECT_EQ(kept + dropped, kLines);
  EXPECT_GT(dropped, 0);
  EXPECT_GT(kept, 1000);
  log->flush();  // Its thread is then done with the pipe.
  fclose(reader);
  close(ends[1]);
}

}  // namespace
}  // namespace posed::test

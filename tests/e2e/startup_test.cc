#include <csignal>

#include <gmock/gmock.h>

#include "tests/support/process.h"

namespace posed::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST(Startup, ASecondDaemonOnATakenPortExits1) {
  Daemon first;
  // With --demo, a world is already ticking when the port is refused.
  const Exit second = Process("posed", {"--listen", first.address(), "--demo"}).Wait();
  EXPECT_EQ(second.code, 1);
  EXPECT_THAT(second.err, AllOf(HasSubstr(first.address()), HasSubstr("the port is taken")));
  EXPECT_TRUE(first.process().Running());
}

TEST(Startup, BadUsageExits2AndNamesTheFlag) {
  for (const std::string flag : {"--frobnicate", "--threads=0", "--log-level=loud"}) {
    const Exit exit = Process("posed", {"--listen", "127.0.0.1:0", flag}).Wait();
    EXPECT_EQ(exit.code, 2) << flag;
    EXPECT_THAT(exit.err, HasSubstr(flag.substr(0, flag.find('='))));
  }
}

TEST(Startup, WhatCannotBeUsedExits1AndIsNamed) {
  const ScratchFolder folder;
  for (const std::string flag : {"--assets", "--vector-target"}) {
    const std::string value = folder.path() / "absent";
    const Exit exit = Process("posed", {"--listen", "127.0.0.1:0", flag, value}).Wait();
    EXPECT_EQ(exit.code, 1) << flag;
    EXPECT_THAT(exit.err, HasSubstr("absent"));
  }
}

TEST(Startup, AnInterruptStopsItCleanly) {
  Daemon daemon({"--demo"});
  daemon.process().Signal(SIGINT);
  const Exit exit = daemon.process().Wait();
  EXPECT_EQ(exit.code, 0);
  EXPECT_THAT(exit.err, HasSubstr("stopped"));
}

}  // namespace
}  // namespace posed::test

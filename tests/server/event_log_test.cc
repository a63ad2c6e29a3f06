#include "server/host/event_log.h"

#include <gtest/gtest.h>

namespace posed {
namespace {

TEST(EventLog, KeepsTheLatestAndCountsWhatIsGone) {
  EventLog log;
  std::vector<WorldEvent> events(EventLog::kCapacity + 10);
  for (size_t i = 0; i < events.size(); ++i) events[i].sequence = i + 1;
  log.Append(std::span(events).first(5));
  std::vector<WorldEvent> read;
  EXPECT_EQ(log.Read(2, 4, read), 0U);
  ASSERT_EQ(read.size(), 2U);
  EXPECT_EQ(read[1].sequence, 3U);

  log.Append(std::span(events).subspan(5));
  read.clear();
  EXPECT_EQ(log.Read(1, 8, read), 7U);
  EXPECT_EQ(log.Read(8, events.size() + 1, read), 3U);
  ASSERT_EQ(read.size(), EventLog::kCapacity);
  for (size_t i = 0; i < read.size(); ++i) ASSERT_EQ(read[i].sequence, i + 11);
}

}  // namespace
}  // namespace posed

#include "server/ops/watchdog.h"

#include <semaphore>

#include <gmock/gmock.h>

#include "server/ops/readiness.h"

namespace posed::test {
namespace {

class Watching : public ::testing::Test {
 protected:
  // A task that lasts until the test lets it end.
  void Queue() {
    pool_.Post([this] {
      begun_.release();
      may_end_.acquire();
    });
  }

  std::counting_semaphore<> begun_{0};
  std::counting_semaphore<> may_end_{0};
  ThreadPool pool_{1};
  Watchdog watchdog_{{{"ticks", pool_}}};
};

TEST_F(Watching, AStuckPoolIsNoticedAndForgivenWhenItMovesAgain) {
  Queue();
  begun_.acquire();
  for (int beat = 0; beat < 30; ++beat) watchdog_.Check(std::chrono::seconds(1));
  EXPECT_TRUE(watchdog_.alive());
  watchdog_.Check(std::chrono::seconds(1));
  EXPECT_FALSE(watchdog_.alive());
  Queue();
  may_end_.release(2);
  begun_.acquire();
  watchdog_.Check(std::chrono::seconds(1));
  EXPECT_TRUE(watchdog_.alive());
}

TEST_F(Watching, APoolThatIsFarBehindIsAlive) {
  for (int task = 0; task < 10; ++task) Queue();
  for (int task = 0; task < 10; ++task) {
    begun_.acquire();
    watchdog_.Check(Watchdog::kPatience);
    EXPECT_TRUE(watchdog_.alive());
    may_end_.release();
  }
}

TEST(Readiness, ItReturnsOnlyWhenEveryCauseHasGone) {
  Readiness readiness;
  readiness.Set("no lease", Readiness::kUnready);
  std::vector<bool> told;
  const Readiness::Audience audience(readiness, [&](bool ready) { told.push_back(ready); });
  readiness.Set("no lease", Readiness::kReady);
  readiness.Set("draining", Readiness::kUnready);
  readiness.Set("no lease", Readiness::kUnready);
  readiness.Set("no lease", Readiness::kReady);
  EXPECT_THAT(told, ::testing::ElementsAre(false, true, false));
  EXPECT_THAT(readiness.causes(), ::testing::ElementsAre("draining"));
}

}  // namespace
}  // namespace posed::test

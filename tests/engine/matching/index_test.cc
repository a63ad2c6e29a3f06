#include "engine/matching/index.h"

#include <cmath>

#include <gtest/gtest.h>

#include "engine/core/dice.h"
#include "engine/pose/vector_target.h"
#include "tests/support/results.h"

namespace posed::matching {
namespace {

using test::Fails;
using test::Must;

constexpr int kClipFrames = 13;

// Like capture: each clip is a smooth path, and the features follow a few hidden causes.
struct Cloud {
  Cloud(int count, int numbers) : width(numbers) {
    Dice dice(1, "cloud", count);
    std::vector<std::array<double, 4>> effects(width);
    for (auto& effect : effects) {
      for (double& share : effect) share = dice.Between(-1, 1);
    }
    std::array<double, 4> causes{};
    for (int frame = 0; frame < count; ++frame) {
      for (double& cause : causes) {
        cause = frame % kClipFrames == 0 ? dice.Between(-2, 2) : cause + dice.Between(-0.2, 0.2);
      }
      for (const auto& effect : effects) {
        double value = dice.Between(4.95, 5.05);
        for (size_t i = 0; i < causes.size(); ++i) value += effect[i] * causes[i];
        features.push_back(static_cast<float>(value));
      }
      const int clip = frame / kClipFrames;
      const Tags tags = clip % 8 | (causes[0] > 0 ? Tags{1} << 63 : 0);
      frames.push_back({{clip, tags}, frame % kClipFrames < 11});
    }
  }

  Index MakeIndex() const { return Must(Index::Create(features, width, frames)); }

  std::vector<float> Near(Dice& dice) const {
    const float* row = &features[dice.Below(frames.size()) * width];
    std::vector<float> query(row, row + width);
    const double reach = std::array{0.0, 0.1, 3.0}[dice.Below(3)];
    for (float& value : query) value += static_cast<float>(dice.Between(-reach, reach));
    return query;
  }

  Constraint AnyConstraint(Dice& dice) const {
    const auto some_tags = [&] {
      return (dice.Below(8) & dice.Below(8)) | (dice.Below(4) == 0 ? Tags{1} << 63 : 0);
    };
    Constraint constraint;
    if (dice.Below(2) == 0) constraint.required = some_tags();
    if (dice.Below(2) == 0) constraint.forbidden = some_tags();
    if (dice.Below(2) == 0) constraint.clips.emplace();
    for (uint64_t left = dice.Below(12); constraint.clips && left > 0; --left) {
      constraint.clips->Add(static_cast<int>(dice.Below(frames.back().label.clip + 2)));
    }
    return constraint;
  }

  double PlainCost(const std::vector<float>& query, int frame) const {
    const float* wanted = query.data();
    const float* row = &features[frame * width];
    double cost = 0;
    for (int i = 0; i < width; ++i) {
      const double apart = double{wanted[i]} - row[i];
      cost += apart * apart;
    }
    return cost;
  }

  int width;
  std::vector<float> features;
  std::vector<IndexedFrame> frames;
};

class IndexTest : public ::testing::Test {
 protected:
  void TearDown() override { Must(UseVectorTarget(VectorTargets().front())); }

  // Half of the queries are constrained, and a third are bounded. Returns how many found a frame.
  static int ExpectOneAnswer(const Cloud& cloud, int count) {
    struct Question {
      Point point;
      Constraint constraint;
      float bound;
      std::optional<Match> answer;
    };
    const Index index = cloud.MakeIndex();
    Dice dice(2, "queries", count);
    std::vector<Question> questions;
    int found = 0;
    for (int i = 0; i < count; ++i) {
      Question& q = questions.emplace_back(Question{index.Project(cloud.Near(dice))});
      if (i % 2 == 1) q.constraint = cloud.AnyConstraint(dice);
      q.bound = i % 3 == 2 ? static_cast<float>(dice.Between(0, 30)) : kNoBound;
      q.answer = index.Scan(q.point, q.constraint, q.bound);
      found += q.answer ? 1 : 0;
      EXPECT_TRUE(q.bound != kNoBound || q.answer.has_value() == index.CanMeet(q.constraint));
    }
    for (const std::string& target : VectorTargets()) {
      Must(UseVectorTarget(target));
      int wrong = 0;
      for (const auto& [point, constraint, bound, answer] : questions) {
        wrong += index.Search(point, constraint, bound) != answer ||
                 index.Scan(point, constraint, bound) != answer ||
                 (answer && index.Cost(point, answer->frame) != answer->cost);
      }
      EXPECT_EQ(wrong, 0) << target << ", " << cloud.frames.size() << " by " << cloud.width;
    }
    return found;
  }
};

TEST_F(IndexTest, TheTreeAndTheScanAgreeToTheBitOnEveryTarget) {
  const int found = ExpectOneAnswer(Cloud(1500, 27), 10'000);
  EXPECT_GT(found, 5000);
  EXPECT_LT(found, 10'000);
}

TEST_F(IndexTest, TheyAgreeAtTheEdgesOfBlocksAndLevels) {
  for (const int count : {1, 7, 8, 9, 64, 65, 512, 513, 4097}) {
    for (const int width : {1, 2, 5, 64}) {
      Cloud cloud(count, width);
      for (IndexedFrame& frame : cloud.frames) frame.entry = true;
      EXPECT_GT(ExpectOneAnswer(cloud, 60), 0);
    }
  }
}

TEST_F(IndexTest, TheScanFindsWhatAPlainLoopInDoublesFinds) {
  const Cloud cloud(1000, 27);
  const Index index = cloud.MakeIndex();
  Dice dice(3, "queries", 0);
  for (int i = 0; i < 400; ++i) {
    const std::vector<float> query = cloud.Near(dice);
    const int clip = static_cast<int>(dice.Below(76));
    Constraint constraint;
    if (i % 3 == 1) constraint = {.required = 5, .forbidden = 2};
    if (i % 3 == 2) constraint.clips.emplace().Add(clip);
    const auto allowed = [&](int frame) {
      const int of = frame / kClipFrames;
      return frame % kClipFrames < 11 && (i % 3 != 1 || of % 8 == 5) && (i % 3 != 2 || of == clip);
    };
    double least = kNoBound;
    for (int frame = 0; frame < 1000; ++frame) {
      if (allowed(frame)) least = std::min(least, cloud.PlainCost(query, frame));
    }
    const Match match = index.Scan(index.Project(query), constraint).value();
    EXPECT_TRUE(allowed(match.frame));
    EXPECT_NEAR(match.cost, least, 1e-5 * (1 + least));
    EXPECT_NEAR(cloud.PlainCost(query, match.frame), least, 1e-5 * (1 + least));
  }
}

TEST_F(IndexTest, OfDuplicatesTheLowestFrameWins) {
  Cloud cloud(900, 6);
  for (size_t i = 0; i < cloud.features.size(); ++i) cloud.features[i] = cloud.features[i % 60];
  const Index index = cloud.MakeIndex();
  for (int frame = 0; frame < 10; ++frame) {
    const Point point = index.Project(std::span(cloud.features).subspan(frame * 6, 6));
    EXPECT_EQ(index.Search(point), (Match{frame, 0}));
  }
  ExpectOneAnswer(cloud, 500);
}

TEST_F(IndexTest, ConstantFeaturesCostTheirDistance) {
  const Index index =
      Must(Index::Create(std::vector<float>(300, 2), 3, std::vector<IndexedFrame>(100)));
  EXPECT_EQ(index.Search(index.Project(std::array{2.F, 5.F, 6.F})), (Match{0, 25}));
}

TEST_F(IndexTest, AFrameMustCostLessThanTheBound) {
  const Index index = Must(Index::Create(std::array{0.F, 10.F}, 1, std::vector<IndexedFrame>(2)));
  const Point point = index.Project(std::array{7.F});
  EXPECT_EQ(index.Search(point, {}, 9.001F), (Match{1, 9}));
  EXPECT_FALSE(index.Search(point, {}, 9));
  EXPECT_FALSE(index.Search(point, {}, -1));
}

TEST_F(IndexTest, AFrameThatIsNoEntryHasACostAndIsNeverFound) {
  const std::array<IndexedFrame, 2> frames{{{{0}, true}, {{1}, false}}};
  const Index index = Must(Index::Create(std::array{0.F, 10.F}, 1, frames));
  const Point point = index.Project(std::array{7.F});
  EXPECT_EQ(index.Search(point), (Match{0, 49}));
  EXPECT_EQ(index.Cost(point, 1), 9);
  Constraint only_the_second;
  only_the_second.clips.emplace().Add(1);
  EXPECT_FALSE(index.CanMeet(only_the_second));
  EXPECT_FALSE(Must(Index::Create(std::array{1.F}, 1, std::span(frames).last(1))).Search(point));
}

TEST_F(IndexTest, AQueryThatIsNotFiniteFindsNothing) {
  const Index index = Cloud(100, 2).MakeIndex();
  for (const std::string& target : VectorTargets()) {
    Must(UseVectorTarget(target));
    for (const float bad : {NAN, INFINITY, 3e38F}) {
      const Point point = index.Project(std::array{bad, 0.F});
      EXPECT_FALSE(index.Search(point) || index.Scan(point)) << target << " " << bad;
    }
  }
}

TEST_F(IndexTest, RefusesWhatItCannotIndex) {
  const std::vector<IndexedFrame> one(1);
  EXPECT_TRUE(Fails(Index::Create({}, 3, {}), ErrorCode::kInvalid, "needs a frame"));
  EXPECT_TRUE(Fails(Index::Create(std::vector<float>(65), 65, one), ErrorCode::kOverLimit, "64"));
  EXPECT_TRUE(
      Fails(Index::Create(std::vector<float>(2), 3, one), ErrorCode::kInvalid, "2 numbers"));
  EXPECT_TRUE(Fails(Index::Create(std::array{0.F, NAN}, 2, one), ErrorCode::kInvalid,
                    "feature 1 of frame 0"));
}

TEST(PrincipalAxes, TheFirstAxisLiesAlongTheMostSpread) {
  // About (1, 1, 7): 10 either way along (3, 4, 0), and 5 either way along (-4, 3, 0).
  const PrincipalAxes axes(std::vector<float>{7, 9, 7, -5, -7, 7, -3, 4, 7, 5, -2, 7}, 3);
  const Point point = axes.Project(std::array{7.F - 4, 9.F + 3, 9.F});
  EXPECT_NEAR(std::abs(point.along[0]), 10, 1e-6);
  EXPECT_NEAR(std::abs(point.along[1]), 5, 1e-6);
  EXPECT_NEAR(std::abs(point.along[2]), 2, 1e-6);
}

}  // namespace
}  // namespace posed::matching

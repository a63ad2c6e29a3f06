#include <cmath>

#include <gtest/gtest.h>

#include "engine/pose/evaluator.h"
#include "engine/wire/pack_cache.h"
#include "engine/wire/pack_shelf.h"
#include "tests/engine/wire/pose_link.h"
#include "tests/support/results.h"
#include "tests/support/rigs.h"

namespace posed::test {
namespace {

using wire::ActorState;
using wire::LeaveReason;
using Kind = wire::Change::Kind;
using Changes = std::vector<std::tuple<Kind, uint64_t, uint64_t>>;

class Frames : public ::testing::Test {
 protected:
  ActorState Bent(double degrees) {
    std::vector<Transform> local = RestPose(*Stick());
    local[kArm].rotation = Rx(degrees);
    ActorState state;
    quantizer_.Quantize(*schema_, {.local = local}, state);
    return state;
  }

  void Enter(uint64_t id, uint64_t generation = 1) {
    writer_.Enter(id, generation, 9, {}, Body(*schema_, Bent(0)));
  }

  void Update(uint64_t id, uint64_t age, double from, double to) {
    const ActorState base = Bent(from);
    writer_.Update(id, age, Body(*schema_, Bent(to), age != 0 ? &base : nullptr));
  }

  Changes Deliver() {
    Changes changes;
    for (const Bytes& part : writer_.Finish()) {
      for (const wire::Change& change : Must(decoder_.Decode(part)).changes) {
        changes.emplace_back(change.kind, change.id, change.generation);
        EXPECT_EQ(change.actor, change.kind <= Kind::kUpdated ? decoder_.Find(change.id) : nullptr);
      }
    }
    return changes;
  }

  void Open(std::initializer_list<uint64_t> ids) {
    writer_.Begin(10, Time());
    writer_.Define(9, *schema_);
    for (const uint64_t id : ids) Enter(id);
    Deliver();
  }

  std::shared_ptr<const wire::Schema> schema_ = Must(wire::Schema::Create(Stick(), {}));
  wire::Quantizer quantizer_;
  wire::FrameWriter writer_;
  wire::StreamDecoder decoder_;
};

TEST_F(Frames, TellWhoEnteredWasUpdatedAndLeft) {
  Open({1, 2, 3, 4, 1000, UINT64_MAX});
  const size_t memory = decoder_.memory();
  writer_.Begin(11, Time());
  writer_.Leave(1, LeaveReason::kDespawned);
  Enter(2, 8);
  Enter(3, 1);
  Enter(5);
  writer_.Leave(1000, LeaveReason::kOutOfInterest);
  Enter(1001);
  Update(UINT64_MAX, 1, 0, 30);
  EXPECT_EQ(Deliver(), (Changes{{Kind::kDespawned, 1, 1},
                                {Kind::kDespawned, 2, 1},
                                {Kind::kEntered, 2, 8},
                                {Kind::kEntered, 3, 1},
                                {Kind::kEntered, 5, 1},
                                {Kind::kOutOfInterest, 1000, 1},
                                {Kind::kEntered, 1001, 1},
                                {Kind::kUpdated, UINT64_MAX, 1}}));
  EXPECT_EQ(decoder_.actors().size(), 6);
  EXPECT_EQ(decoder_.Find(4)->tick, 10);
  EXPECT_EQ(decoder_.memory(), memory);
}

TEST_F(Frames, ActorsUpdatedAtDifferentTicksOrWithNoBaseEndInOneState) {
  Open({1, 2, 3});
  writer_.Begin(12, Time());
  Update(1, 2, 0, 20);
  Deliver();
  writer_.Begin(500, Time());
  Update(1, 488, 20, 50);
  Update(2, 490, 0, 50);
  Update(3, 0, 0, 50);
  Deliver();
  for (const auto& [id, actor] : decoder_.actors()) EXPECT_TRUE(actor.state == Bent(50)) << id;
}

TEST_F(Frames, AnUpdateCostsOneByteOrTwoBesidesItsBody) {
  writer_.Begin(1, Time());
  const auto overhead = [&](uint64_t id, uint64_t age) {
    const size_t before = writer_.bytes();
    writer_.Update(id, age, {});
    return writer_.bytes() - before;
  };
  EXPECT_EQ(overhead(31, 1), 1);
  EXPECT_EQ(overhead(31 + 4095, 1), 2);
  EXPECT_EQ(overhead(4127, 127), 2);
  EXPECT_EQ(overhead(4128, 127), 1);
  const ActorState still = Bent(40);
  EXPECT_EQ(Body(*schema_, still, &still).size(), 1);
}

TEST_F(Frames, ALargeOneIsSplitIntoPartsThatMustAllArrive) {
  writer_ = wire::FrameWriter(600);
  writer_.Begin(10, Time());
  writer_.Define(9, *schema_);
  for (uint64_t id = 1; id <= 400; ++id) Enter(id * 3);
  const std::span<const Bytes> parts = writer_.Finish();
  ASSERT_GT(parts.size(), 3);
  size_t bytes = 0;
  for (const Bytes& part : parts) {
    EXPECT_LE(part.size(), 600);
    EXPECT_EQ(Must(decoder_.Decode(part)).last, &part == &parts.back());
    bytes += part.size();
  }
  EXPECT_EQ(writer_.bytes(), bytes);
  EXPECT_EQ(decoder_.actors().size(), 400);
  wire::StreamDecoder other;
  Must(other.Decode(parts[0]));
  EXPECT_TRUE(Fails(other.Decode(parts[2]), ErrorCode::kInvalid, "part 2 came in place of part 1"));

  writer_.Begin(13, Time());
  for (uint64_t id = 1; id <= 400; ++id) Update(id * 3, 3, 0, 45);
  EXPECT_EQ(Deliver().size(), 400);
}

TEST_F(Frames, ASchemaIdIsFreeOnceNoActorHasIt) {
  Open({1});
  writer_.Begin(11, Time());
  writer_.Leave(1, LeaveReason::kDespawned);
  writer_.Define(9, *schema_);
  Enter(2);
  Deliver();
  writer_.Begin(12, Time());
  writer_.Define(9, *schema_);
  EXPECT_TRUE(Fails(decoder_.Decode(writer_.Finish()[0]), ErrorCode::kInvalid, "actors use it"));
}

TEST(Stream, ASchemaTellsAClientWithNoAssetsEverything) {
  const auto skeleton = StickWithFields();
  PoseLink link(skeleton, {.asset = "stick", .asset_version = UINT64_MAX - 1});
  link.Send({.local = RestPose(*skeleton)});
  const wire::Schema& got = *link.received().schema;
  EXPECT_EQ(got.asset(), "stick");
  EXPECT_EQ(got.asset_version(), UINT64_MAX - 1);
  // The hash covers the names, parents, rests, curves and fields.
  EXPECT_EQ(got.skeleton().hash(), skeleton->hash());
  EXPECT_TRUE(std::ranges::equal(got.skeleton().inverse_binds(), skeleton->inverse_binds()));
}

TEST(Stream, FieldsOfEveryTypeArriveExactlyAndOnlyWhenTheyChange) {
  const auto skeleton = StickWithFields();
  const std::array numbers = {0.1F, -3e30F, 7.0F, 1e-40F};
  std::vector fields = {
      Value::Integer(ValueType::kBool, 1),           Value::Integer(ValueType::kI32, INT32_MIN),
      Value::Integer(ValueType::kU32, UINT32_MAX),   Value::Integer(ValueType::kU64, -1),
      Value::Integer(ValueType::kEnum, INT64_MIN),   Value::Floats(ValueType::kFloat, numbers),
      Value::Floats(ValueType::kVec2, numbers),      Value::Floats(ValueType::kVec3, numbers),
      Value::Floats(ValueType::kVec4, numbers),      Value::Floats(ValueType::kQuat, numbers),
      Value::Integer(ValueType::kColor, 0xff0000ff), Value::Text(std::string(256, 'x'))};
  const std::vector<Transform> rest = RestPose(*skeleton);
  PoseLink link(skeleton, {});
  for (int i = 0; i < 2; ++i) link.Send({.local = rest, .fields = fields});
  EXPECT_EQ(link.received().state.fields, fields);
  EXPECT_EQ(link.body_bytes(), 1);
  fields[1] = Value::Integer(ValueType::kI32, 5);
  link.Send({.local = rest, .fields = fields});
  EXPECT_EQ(link.received().state.fields, fields);
  EXPECT_EQ(link.body_bytes(), 3);  // 5 bits, then 3 of count, 3 of index and 8 of value.
}

TEST(Stream, CurvesAreWithinHalfTheErrorAndWholeNumbersAreExact) {
  PoseLink link(Stick(), {});
  const std::vector<Transform> rest = RestPose(*Stick());
  for (const float value : {0.3F, 0.3001F, -0.77F, 1e9F, 12345.678F, 1e-9F, -3e38F}) {
    link.Send({.local = rest, .curves = std::array{value, 1.0F}});
    EXPECT_NEAR(link.received().state.curves[0], value, 0.0005);
    EXPECT_EQ(link.received().state.curves[1], 1);
  }
}

TEST(Stream, TeleportsAndScalesArriveExactly) {
  PoseLink link(Stick(), {});
  const std::vector<Transform> rest = RestPose(*Stick());
  for (const auto& [teleports, scale] : {std::pair(3U, 1.1F), {3U, 1e-6F}, {UINT32_MAX, 1e6F}}) {
    link.Send({.root = {.scale = scale}, .teleports = teleports, .local = rest});
    EXPECT_EQ(link.received().state.teleports, teleports);
    EXPECT_EQ(link.received().root().scale, scale);
  }
}

TEST(Stream, JointsMayBeScaledAndComeBackToRest) {
  std::mt19937 random(1);
  const auto skeleton = Skeleton::Create(RandomRig(random, 20, 3, 0.1F)).value();
  PoseLink link(skeleton, {.error = 0.001});
  std::vector<Transform> local = RestPose(*skeleton);
  for (const float scale : {1.0F, 2.0F, 2.0F, 0.5F, 1.0F, 1.0F, 4.0F}) {
    local[17].scale.y = scale;
    EXPECT_LE(link.Send({.local = local}), 0.001);
    EXPECT_EQ(link.received_pose()[17].scale, Vec3(1, scale, 1));
    EXPECT_EQ(link.received().state.scale_codes.empty(), scale == 1);
  }
}

TEST(Stream, AnActorMayChangeBetweenRecipesCodesAndFloats) {
  const auto character =
      StickCharacter({MakeClip("wave", {Turns(kArm, {{0, Rx(0)}, {1, Rx(90)}})})});
  const Skeleton& skeleton = character->skeleton();
  PoseLink link(skeleton.shared_from_this(), {});
  wire::PackShelf shelf;
  wire::PackCache cache;
  std::mt19937 random(1);
  for (int tick = 0; tick < 60; ++tick) {
    RecipeBook book;
    book.AddAlone(skeleton, Must(character->Find("wave"))->baked(), kSecond * tick / 60);
    Pose pose = Evaluate(book[0]);
    const Placement root{{tick, 0, 0}, Ry(tick)};
    const auto choice = random() % 3;
    if (choice != 0) {
      if (choice == 2) pose.local[kRoot].translation.x = 1e8F;
      EXPECT_LE(link.Send({.root = root, .local = pose.local, .curves = pose.curves}), 0.001);
      EXPECT_EQ(link.sent().form == ActorState::kFloats, choice == 2);
      continue;
    }
    link.Send({.root = root}, book[0]);
    shelf.Keep(book[0]);
    std::vector<uint64_t> hashes;
    link.received().state.recipe.ListPacks(hashes);
    for (const uint64_t hash : hashes) Must(cache.Add(hash, Must(shelf.Find(hash))));
    RecipeBook theirs;
    Must(link.received().state.recipe.AddTo(theirs, cache));
    EXPECT_TRUE(Evaluate(theirs[0]) == pose);
    EXPECT_NEAR(link.received().root().rotation.y, root.rotation.y, 0.0005);
  }
}

}  // namespace
}  // namespace posed::test

#include "engine/asset/value.h"

#include <cfloat>
#include <cmath>

#include <gtest/gtest.h>

#include "engine/asset/track.h"
#include "tests/support/results.h"

namespace posed::test {
namespace {

using enum ValueType;

Value Of(ValueType type, std::initializer_list<float> numbers) {
  return Value::Floats(type, numbers);
}

int64_t Between(ValueType type, int64_t a, int64_t b, float fraction) {
  return Blend(Value::Integer(type, a), Value::Integer(type, b), fraction).integer();
}

TEST(Blend, IntegersRoundHalvesAwayFromZero) {
  EXPECT_EQ(Between(kI32, 0, 5, 0.5F), 3);
  EXPECT_EQ(Between(kI32, 0, -5, 0.5F), -3);
  EXPECT_EQ(Between(kI32, 0, 5, 0.25F), 1);
  EXPECT_EQ(Between(kI32, INT32_MIN, INT32_MAX, 1), INT32_MAX);
  EXPECT_EQ(Between(kU32, UINT32_MAX, 0, 0.5F), 2147483648);
}

TEST(Blend, ColoursGoByteByByte) {
  EXPECT_EQ(Between(kColor, 0xff0000ff, 0x0000ffff, 0.5F), 0x800080ff);
  EXPECT_EQ(Between(kColor, 0x0100, 0, 0.25F), 0x0100);
  EXPECT_EQ(Between(kU32, 0x0100, 0, 0.25F), 0x00c0);
}

TEST(Blend, WhatHasNothingBetweenSteps) {
  for (const ValueType type : {kBool, kEnum, kU64}) {
    EXPECT_EQ(Between(type, 0, 1, 0.999F), 0);
    EXPECT_EQ(Between(type, 0, 1, 1), 1);
  }
  EXPECT_EQ(Blend(Value::Text("a"), Value::Text("b"), 0.999F).text(), "a");
}

TEST(Blend, FloatsGoStraightAndStayFinite) {
  EXPECT_EQ(Blend(Of(kVec2, {0, 4}), Of(kVec2, {4, 0}), 0.25F), Of(kVec2, {1, 3}));
  EXPECT_EQ(Blend(Of(kFloat, {-FLT_MAX}), Of(kFloat, {FLT_MAX}), 0.5F), Of(kFloat, {0}));
}

TEST(Blend, QuaternionsTakeTheShortWayAndAreNormalized) {
  EXPECT_EQ(Blend(Of(kQuat, {0, 0, 0, 2}), Of(kQuat, {0, 0, 0, -4}), 0.75F), Value(kQuat));
  EXPECT_EQ(Blend(Of(kQuat, {6, 0, 0, 0}), Of(kQuat, {0, 8, 0, 0}), 0.5F),
            Of(kQuat, {0.6F, 0.8F, 0, 0}));
  EXPECT_EQ(Blend(Of(kQuat, {0, 0, 0, 0}), Of(kQuat, {0, 0, 0, 0}), 0.5F), Value(kQuat));
}

TEST(SampleValue, TheFieldSaysHowAnIntegerBlends) {
  Track track = MakeFieldTrack({}, {1, "f"}, kU32);
  AppendKey(track, 0, Value::Integer(kU32, 0x0100));
  AppendKey(track, 1, Value::Integer(kU32, 0x0200));
  Field field{.component = "c", .name = "f", .initial = Value(kU32)};
  EXPECT_EQ(SampleValue(track, 0.75, &field), Value::Integer(kU32, 0x01c0));
  field.initial = Value(kColor);
  EXPECT_EQ(SampleValue(track, 0.75, &field), Value::Integer(kColor, 0x0200));
  field.stepped = true;
  EXPECT_EQ(SampleValue(track, -1, &field), Value::Integer(kColor, 0x0100));
  EXPECT_EQ(SampleValue(track, 0.75, &field), Value::Integer(kColor, 0x0100));
  EXPECT_EQ(SampleValue(track, 1, &field), Value::Integer(kColor, 0x0200));
}

TEST(Value, MustFitItsType) {
  EXPECT_TRUE(Validate(Value::Integer(kColor, UINT32_MAX)));
  EXPECT_TRUE(Validate(Value::Text(std::string(256, 'a'))));
  for (const Value& value :
       {Value::Integer(kBool, 2), Value::Integer(kI32, 1LL << 31), Value::Integer(kU32, -1),
        Of(kVec2, {0, NAN}), Value::Text(std::string(257, 'a'))}) {
    EXPECT_FALSE(Validate(value)) << ToString(value);
  }
}

TEST(Value, PrintsForPeople) {
  EXPECT_EQ(ToString(Value(kQuat)), "(0, 0, 0, 1)");
  EXPECT_EQ(ToString(Value::Integer(kU64, -1)), "18446744073709551615");
  EXPECT_EQ(ToString(Value::Integer(kColor, 255)), "0x000000ff");
  EXPECT_EQ(ToString(Value(kString)), "''");
}

TEST(ValueType, IsKnownByItsName) {
  for (int i = 0; i <= static_cast<int>(kString); ++i) {
    EXPECT_EQ(Must(ParseValueType(Name(static_cast<ValueType>(i)))), static_cast<ValueType>(i));
  }
  EXPECT_TRUE(Fails(ParseValueType("colour"), ErrorCode::kInvalid, "did you mean 'color'"));
}

}  // namespace
}  // namespace posed::test

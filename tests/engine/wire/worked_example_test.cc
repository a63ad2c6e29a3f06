// The example of docs/wire.md. Its bytes were worked out from that page, not taken from the code.

#include "tests/engine/wire/worked_example.h"

#include <gtest/gtest.h>

#include "tests/engine/wire/pose_link.h"
#include "tests/support/results.h"

namespace posed::test {
namespace {

TEST(WorkedExample, DecodesAsThePageSays) {
  wire::StreamDecoder decoder;
  EXPECT_EQ(Must(decoder.Decode(Hex(kFirstFrame))).tick, 3);
  const wire::StreamActor& actor = *decoder.Find(5);
  EXPECT_EQ(actor.generation, 1);
  EXPECT_EQ(actor.tags, std::vector<std::string>{"x"});
  EXPECT_EQ(actor.schema->asset(), "a");
  EXPECT_EQ(actor.schema->asset_version(), 7);
  EXPECT_EQ(actor.schema->error(), 1.0 / 128);
  EXPECT_EQ(actor.schema->skeleton().inverse_binds()[0].origin, Vec3(0, -1, 0));
  EXPECT_EQ(actor.root(), (Placement{.position = {1, 0, 0}}));

  EXPECT_EQ(Must(decoder.Decode(Hex(kSecondFrame))).time, kSecond / 30);
  Transform joint;
  actor.LocalPose({&joint, 1});
  EXPECT_EQ(joint, (Transform{{0, 1, 0}, QuatXyzw(0, 0.8F, 0, 0.6F)}));
  EXPECT_EQ(actor.state.curves, std::vector{0.5F});
  EXPECT_EQ(actor.state.fields, std::vector{Value::Integer(ValueType::kBool, 1)});
}

TEST(WorkedExample, EncodesToTheSameBytes) {
  wire::StreamDecoder decoder;
  Must(decoder.Decode(Hex(kFirstFrame)));
  const auto schema = decoder.Find(5)->schema;
  wire::ActorState first = schema->origin();
  first.position.x = 1;
  wire::FrameWriter writer;
  writer.Begin(3, Time());
  writer.Define(0, *schema);
  writer.Enter(5, 1, 0, std::array<std::string, 1>{"x"}, Body(*schema, first));
  EXPECT_EQ(writer.Finish()[0], Hex(kFirstFrame));

  wire::ActorState second = first;
  second.codes[kRowLanes] = 32;
  second.curves[0] = 0.5F;
  second.fields[0] = Value::Integer(ValueType::kBool, 1);
  writer.Begin(4, kSecond / 30);
  writer.Update(5, 1, Body(*schema, second, &first));
  EXPECT_EQ(writer.Finish()[0], Hex(kSecondFrame));
}

}  // namespace
}  // namespace posed::test

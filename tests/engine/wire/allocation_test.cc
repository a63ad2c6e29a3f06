// A program of its own, since it replaces operator new.

#include <gtest/gtest.h>

#include "engine/demo/mannequin.h"
#include "engine/wire/body.h"
#include "engine/wire/frame_writer.h"
#include "engine/wire/quantizer.h"
#include "engine/wire/stream_decoder.h"
#include "tests/support/allocations.h"
#include "tests/support/gait_crowd.h"
#include "tests/support/results.h"

namespace posed::test {
namespace {

TEST(Allocation, ASteadyStreamAllocatesNothingAtEitherEnd) {
  const auto mannequin = Must(Character::Create("mannequin", MakeMannequin()));
  const auto schema = Must(wire::Schema::Create(mannequin->skeleton().shared_from_this(), {}));
  GaitCrowd crowd(mannequin, {"walk", "run", "step_left"}, {1, true, true});
  std::vector<Pose> poses;
  for (int i = 0; i < 30; ++i) {
    crowd.Step();
    poses.push_back(crowd.pose(0));
  }

  wire::Quantizer quantizer;
  wire::FrameWriter writer;
  wire::StreamDecoder decoder;
  std::array<wire::ActorState, 2> states;
  std::vector<uint8_t> body;
  std::vector<Transform> local = poses[0].local;
  size_t before = 0;
  for (uint64_t tick = 0; tick < 90; ++tick) {
    if (tick == 60) before = AllocationCount();
    const Pose& pose = poses[tick % poses.size()];
    wire::ActorState& state = states[tick % 2];
    quantizer.Quantize(*schema, {.local = pose.local, .curves = pose.curves}, state);
    body.clear();
    EncodeBody(*schema, state, tick != 0 ? &states[1 - tick % 2] : nullptr, body);
    writer.Begin(tick, Time());
    if (tick == 0) {
      writer.Define(0, *schema);
      writer.Enter(1, 1, 0, {}, body);
    } else {
      writer.Update(1, 1, body);
    }
    Must(decoder.Decode(writer.Finish()[0])).changes[0].actor->LocalPose(local);
  }
  EXPECT_GT(before, 0);
  EXPECT_EQ(AllocationCount(), before);
}

}  // namespace
}  // namespace posed::test

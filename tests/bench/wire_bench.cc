// The pose codec on a crowd that blends three gaits and runs about.

#include <utility>

#include <tbb/global_control.h>

#include "engine/wire/body.h"
#include "engine/wire/frame_writer.h"
#include "engine/wire/quantizer.h"
#include "engine/wire/stream_decoder.h"
#include "server/stream/pose_coder.h"
#include "tests/bench/crowd.h"
#include "tests/support/gait_crowd.h"

namespace posed::bench {
namespace {

constexpr size_t kActors = 500;

// The server's end. Each iteration moves the crowd on with the clock stopped.
class Sender {
 public:
  explicit Sender(double error)
      : crowd_(TheSubject().character, TheSubject().gaits, {kActors, true, true}),
        schema_(wire::Schema::Create(TheSubject().source.skeleton, {.error = error}).value()) {
    Advance();
    writer_.Define(0, *schema_);
    for (size_t i = 0; i < kActors; ++i) writer_.Enter(i + 1, 1, 0, {}, Encode(i, false));
    first_frame_ = writer_.Finish()[0];
  }

  const std::vector<uint8_t>& first_frame() const { return first_frame_; }

  void Advance() {
    crowd_.Step();
    for (size_t i = 0; i < kActors; ++i) {
      roots_[i] = crowd_.root(i);
      poses_[i] = crowd_.pose(i);
    }
    writer_.Begin(Number(crowd_.frame().tick()), crowd_.frame().time());
  }

  const std::vector<uint8_t>& WriteFrame() {
    for (size_t i = 0; i < kActors; ++i) writer_.Update(i + 1, 1, Encode(i, true));
    return writer_.Finish()[0];
  }

 private:
  const std::vector<uint8_t>& Encode(size_t i, bool based) {
    quantizer_.Quantize(
        *schema_, {crowd_.frame().time(), roots_[i], 0, poses_[i].local, poses_[i].curves}, state_);
    body_.clear();
    EncodeBody(*schema_, state_, based ? &sent_[i] : nullptr, body_);
    std::swap(state_, sent_[i]);
    return body_;
  }

  test::GaitCrowd crowd_;
  std::shared_ptr<const wire::Schema> schema_;
  std::vector<Placement> roots_{kActors};
  std::vector<Pose> poses_{kActors};
  std::vector<wire::ActorState> sent_{kActors};
  wire::ActorState state_;
  wire::Quantizer quantizer_;
  wire::FrameWriter writer_;
  std::vector<uint8_t> body_;
  std::vector<uint8_t> first_frame_;
};

void Report(benchmark::State& state, size_t bytes) {
  using benchmark::Counter;
  state.counters["per_pose"] =
      Counter(kActors, Counter::kIsIterationInvariantRate | Counter::kInvert);
  state.counters["bytes_per_pose"] =
      Counter(static_cast<double>(bytes) / kActors, Counter::kAvgIterations);
  state.SetLabel(TheSubject().character->name());
}

// From local transforms to a finished frame.
void Encode(benchmark::State& state, double error) {
  Sender sender(error);
  size_t bytes = 0;
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    sender.Advance();
    state.ResumeTiming();
    bytes += sender.WriteFrame().size();
  }
  Report(state, bytes);
}

// And back, to every actor's root and local transforms.
void Decode(benchmark::State& state, double error) {
  Sender sender(error);
  wire::StreamDecoder decoder;
  decoder.Decode(sender.first_frame()).value();
  std::vector<Transform> local(TheSubject().source.skeleton->joints().size());
  size_t bytes = 0;
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    sender.Advance();
    const std::vector<uint8_t>& frame = sender.WriteFrame();
    bytes += frame.size();
    state.ResumeTiming();
    const wire::DecodedPart part = decoder.Decode(frame).value();
    for (const wire::Change& change : part.changes) {
      benchmark::DoNotOptimize(change.actor->root());
      change.actor->LocalPose(local);
    }
  }
  Report(state, bytes);
}

// All that an actor of Pose/blend3 costs on a tick that somebody is sent at 1 mm, by the daemon's
// own coder.
void Watched(benchmark::State& state) {
  const std::unique_ptr<World> world = MakeCrowd(Workload::kBlend3, state.range(0));
  wire::PackShelf packs;
  SchemaBook schemas;
  PoseCoder coder({.error = 0.001}, schemas, packs);
  std::vector<std::shared_ptr<const Snapshot>> sent(world->actor_count());
  std::vector<std::shared_ptr<const Snapshot>> next(sent.size());
  Frame frame;
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  for ([[maybe_unused]] auto iteration : state) {
    world->Step(frame);
    for (uint32_t i = 0; i < frame.size(); ++i)
      next[i] = coder.Want(frame, i, sent[i].get()).value();
    coder.Code(frame);
    for (size_t i = 0; i < sent.size(); ++i) {
      coder.GiveBack(std::exchange(sent[i], std::move(next[i])));
    }
  }
  ReportPerActor(state, *world);
}

BENCHMARK(Watched)->Name("Watched/blend3")->Arg(1000)->Arg(10'000);
BENCHMARK_CAPTURE(Encode, 1mm, 0.001)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(Encode, 10mm, 0.01)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(Decode, 1mm, 0.001)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace posed::bench

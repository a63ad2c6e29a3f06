// A program of its own, since it replaces operator new.

#include <atomic>
#include <cstdlib>
#include <new>

#include <gtest/gtest.h>

#include "engine/demo/mannequin.h"
#include "tests/support/stage.h"

namespace {

std::atomic<size_t> allocations = 0;

void* Allocate(size_t size, size_t alignment) {
  ++allocations;
  void* memory = std::aligned_alloc(alignment, (size / alignment + 1) * alignment);
  return memory != nullptr ? memory : throw std::bad_alloc();
}

}  // namespace

void* operator new(size_t size) { return Allocate(size, alignof(std::max_align_t)); }
void* operator new(size_t size, std::align_val_t to) {
  return Allocate(size, static_cast<size_t>(to));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*to*/) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/, std::align_val_t /*to*/) noexcept {
  std::free(memory);
}

namespace posed::test {
namespace {

TEST(Allocation, ASteadyTickAndItsPosesAllocateNothing) {
  const auto mannequin = Must(Character::Create("mannequin", MakeMannequin()));
  World world(60, LibraryOf(mannequin));
  Batch batch;
  for (uint64_t id = 1; id <= 3000; ++id) {
    batch.commands.push_back(
        {ActorId{id}, command::Spawn{"mannequin", {}, RootMotionMode::kApplied}});
    batch.commands.push_back({ActorId{id}, command::Play{"walk"}});
    batch.commands.push_back({ActorId{id}, command::SwitchTo{"run", 2}});
  }
  Must(world.Apply(batch));
  Frame frame;
  Evaluator evaluator;
  std::vector<Affine> model(mannequin->skeleton().joint_count());
  const auto run = [&](int ticks) {
    const size_t before = allocations;
    for (int tick = 0; tick < ticks; ++tick) {
      world.Step(frame);
      evaluator.Evaluate(frame.recipe(tick), {.model = model});
    }
    return allocations - before;
  };
  // Until every kind of tick has been seen: the lists of events grow to the busiest.
  EXPECT_GT(run(1500), 0U);
  EXPECT_EQ(run(200), 0U);
}

}  // namespace
}  // namespace posed::test

// A stepped world's ticks.

#include <algorithm>
#include <utility>

#include "engine/core/text.h"
#include "server/host/world_host.h"

namespace posed {
namespace {

// Work is counted in actors and commands. So much takes well under a millisecond.
constexpr size_t kSmallStep = 2048;
constexpr size_t kWorkOfAQuery = 32;

}  // namespace

struct WorldHost::Stepping {
  StepOrder order;
  Callback<Steps> done;
  Steps steps{};
  Tick first_tick{};
  bool repeats = false;
};

void WorldHost::Step(StepOrder order, Callback<Steps> done) {
  if (!settings_.stepped) {
    return done(Fail(ErrorCode::kWrongState, "world {} runs by the clock, and is not stepped",
                     Quoted(settings_.name)));
  }
  if (order.ticks == 0 || order.ticks > kMaxSteps) {
    return done(Invalid("a step is 1 to {} ticks", kMaxSteps));
  }
  if (const Status room = order.batch ? Reserve(*order.batch) : Status(); !room) {
    return done(Failure(room.error()));
  }
  const size_t work = status().actors + kWorkOfAQuery * order.queries +
                      (order.batch ? order.batch->commands.size() : 0);
  auto step = std::make_shared<Stepping>(Stepping{std::move(order), std::move(done)});
  Task begin = [self = shared_from_this(), step = std::move(step)] {
    self->turns_.push_back(step);
    if (self->turns_.size() == 1) self->BeginStep(step);
  };
  work <= kSmallStep ? strand_.Dispatch(std::move(begin)) : strand_.Post(std::move(begin));
}

void WorldHost::BeginStep(const std::shared_ptr<Stepping>& step) {
  step->first_tick = Next(simulation_.world().tick());
  if (step->order.batch) {
    Result<BatchResult> result = Apply(*std::move(step->order.batch));
    if (!result) {
      EndTurn();
      return step->done(Failure(result.error()));
    }
    step->first_tick = result->received;
    step->repeats = result->repeated;
    step->steps.batch = *std::move(result);
  }
  step->steps.tick = Tick{Number(step->first_tick) + step->order.ticks - 1};
  step->steps.first_sequence = newest_->end_sequence();
  ContinueStep(step);
}

// A task for each tick, so that a long step does not keep a thread from other worlds.
void WorldHost::ContinueStep(const std::shared_ptr<Stepping>& step) {
  if (const Status open = CheckOpen(); !open) {
    EndTurn();
    return step->done(Failure(open.error()));
  }
  const World& world = simulation_.world();
  Steps& steps = step->steps;
  if (!step->repeats || world.tick() < steps.tick) RunTick();
  const bool full = newest_->end_sequence() - steps.first_sequence >= kEventsThatEndAStep;
  const bool last = full || (step->repeats ? world.tick() >= steps.tick : --step->order.ticks == 0);
  if (full || !step->repeats) steps.tick = world.tick();
  if (world.tick() <= steps.tick) {
    std::ranges::copy_if(world.due(), std::back_inserter(steps.due),
                         [&](const BatchResult& due) { return due.tick == world.tick(); });
  }
  if (last) {
    steps.end_sequence = newest_->end_sequence();
    if (newest_->tick() == steps.tick) steps.frame = newest_;
    if (step->order.ask) step->order.ask(simulation_.history());
    EndTurn();
  }
  outbox_.Add([this, self = shared_from_this(), step, last](const Status& stored) {
    if (!stored && !last) EndTurn();
    if (!stored) return step->done(Failure(stored.error()));
    if (!last) return strand_.Post([self, step] { self->ContinueStep(step); });
    if (step->repeats) {
      step->steps.first_sequence = events_->FirstFrom(step->first_tick);
      step->steps.end_sequence = events_->FirstFrom(Next(step->steps.tick));
    }
    step->done(std::move(step->steps));
  });
}

void WorldHost::EndTurn() {
  turns_.pop_front();
  if (turns_.empty()) return;
  strand_.Post([self = shared_from_this(), next = turns_.front()] { self->BeginStep(next); });
}

}  // namespace posed

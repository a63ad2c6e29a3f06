#include "server/host/world_host.h"

#include <algorithm>
#include <random>
#include <utility>

#include "engine/core/text.h"

namespace posed {
namespace {

// Even an empty batch takes room in the queue.
size_t QueueCost(const Batch& batch) { return batch.commands.size() + 1; }

uint64_t RandomId() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>(1)(device);
}

}  // namespace

WorldHost::WorldHost(WorldSettings settings, std::shared_ptr<const Library> library,
                     HostThreads threads)
    : settings_(std::move(settings)),
      id_(RandomId()),
      workers_(threads.workers),
      strand_(threads.ticks),
      world_(settings_.tick_rate, std::move(library)),
      schedule_(settings_.tick_rate, WallClock::now()),
      latest_(std::make_shared<Frame>()) {}

std::shared_ptr<WorldHost> WorldHost::Start(WorldSettings settings,
                                            std::shared_ptr<const Library> library,
                                            HostThreads threads) {
  std::shared_ptr<WorldHost> host(new WorldHost(std::move(settings), std::move(library), threads));
  if (!host->settings_.stepped) host->strand_.Post([host] { host->AwaitTick(); });
  return host;
}

WorldStatus WorldHost::status() const {
  const std::scoped_lock lock(status_mutex_);
  return status_;
}

template <typename T>
void WorldHost::Answer(Callback<T> done, Result<T> result) {
  workers_.Post(
      [done = std::move(done), result = std::move(result)]() mutable { done(std::move(result)); });
}

void WorldHost::Submit(Batch batch, Callback<BatchResult> done) {
  const size_t cost = QueueCost(batch);
  if (queued_commands_.fetch_add(cost) + cost > kMaxQueuedCommands) {
    queued_commands_ -= cost;
    return Answer<BatchResult>(std::move(done),
                               OverLimit("{} commands are waiting already in world {}; slow down",
                                         kMaxQueuedCommands, Quoted(settings_.name)));
  }
  strand_.Post([self = shared_from_this(),
                submission = Submission{std::move(batch), std::move(done)}]() mutable {
    self->Accept(std::move(submission));
  });
}

void WorldHost::Accept(Submission submission) {
  if (closed_) {
    queued_commands_ -= QueueCost(submission.batch);
    return Answer<BatchResult>(std::move(submission.done), Failure(*closed_));
  }
  queue_.push_back(std::move(submission));
  if (settings_.stepped) {
    ApplyQueued();
    AnswerQueued();
  }
}

void WorldHost::Step(uint32_t ticks, Callback<Steps> done) {
  if (!settings_.stepped) {
    return Answer<Steps>(std::move(done), Fail(ErrorCode::kWrongState,
                                               "world {} runs by the clock, and is not stepped",
                                               Quoted(settings_.name)));
  }
  if (ticks == 0 || ticks > kMaxSteps) {
    return Answer<Steps>(std::move(done), Invalid("a step is 1 to {} ticks", kMaxSteps));
  }
  Continue(ticks, std::nullopt, std::move(done));
}

// A task for each tick, so that a long step does not keep a thread from other worlds.
void WorldHost::Continue(uint32_t ticks, std::optional<uint64_t> first_sequence,
                         Callback<Steps> done) {
  strand_.Post([=, this, self = shared_from_this(), done = std::move(done)]() mutable {
    if (closed_) return Answer<Steps>(std::move(done), Failure(*closed_));
    const uint64_t first = first_sequence.value_or(latest_->end_sequence());
    RunTick();
    const uint64_t end = latest_->end_sequence();
    if (ticks > 1 && end - first < kEventsThatEndAStep)
      return Continue(ticks - 1, first, std::move(done));
    Answer<Steps>(std::move(done), Steps{world_.tick(), first, end});
  });
}

void WorldHost::Read(std::function<Status(const World&)> read, Callback<void> done) {
  strand_.Post(
      [this, self = shared_from_this(), read = std::move(read), done = std::move(done)]() mutable {
        Answer<void>(std::move(done), closed_ ? Failure(*closed_) : read(world_));
      });
}

void WorldHost::SetLibrary(std::shared_ptr<const Library> library) {
  strand_.Post([self = shared_from_this(), library = std::move(library)] {
    self->world_.SetLibrary(library);
  });
}

void WorldHost::Listen(std::weak_ptr<FrameListener> listener) {
  strand_.Post([this, self = shared_from_this(), listener = std::move(listener)] {
    const std::shared_ptr<FrameListener> alive = listener.lock();
    if (!alive) return;
    if (closed_) return alive->OnClose(*closed_);
    // A stepped world may never publish again, which is the other time that these are dropped.
    std::erase_if(listeners_, [](const auto& other) { return other.expired(); });
    listeners_.push_back(listener);
    alive->OnFrame(latest_);
  });
}

void WorldHost::Close(Error reason, Callback<Tick> done) {
  strand_.Post([this, self = shared_from_this(), reason = std::move(reason),
                done = std::move(done)]() mutable {
    if (!queue_.empty()) RunTick();
    closed_ = std::move(reason);
    strand_.CancelTimer();
    for (const auto& listener : std::exchange(listeners_, {})) {
      if (const auto alive = listener.lock()) alive->OnClose(*closed_);
    }
    Answer<Tick>(std::move(done), world_.tick());
  });
}

void WorldHost::AwaitTick() {
  strand_.SetTimer(schedule_.due(), [this, self = shared_from_this()] {
    if (closed_) return;
    RunTick();
    schedule_.Finish(WallClock::now());
    AwaitTick();
  });
}

void WorldHost::RunTick() {
  const WallClock::time_point start = WallClock::now();
  ApplyQueued();
  std::shared_ptr<Frame> frame = frames_.Take();
  world_.Step(*frame);
  {
    const std::chrono::duration<double> took = WallClock::now() - start;
    const auto averaged = static_cast<double>(std::min<uint64_t>(Number(world_.tick()), 32));
    const std::scoped_lock lock(status_mutex_);
    status_.tick = world_.tick();
    status_.time = frame->time();
    status_.overruns = schedule_.overruns();
    status_.tick_seconds += (took.count() - status_.tick_seconds) / averaged;
  }
  Publish(std::move(frame));
  AnswerQueued();
}

void WorldHost::ApplyQueued() {
  if (queue_.empty()) return;
  for (Submission& submission : queue_) submission.result = world_.Apply(submission.batch);
  const std::scoped_lock lock(status_mutex_);
  status_.actors = world_.actor_count();
}

void WorldHost::AnswerQueued() {
  for (Submission& submission : queue_) {
    queued_commands_ -= QueueCost(submission.batch);
    // The batch goes along, to be freed off the tick.
    workers_.Post([sent = std::move(submission)]() mutable { sent.done(std::move(sent.result)); });
  }
  queue_.clear();
}

void WorldHost::Publish(std::shared_ptr<const Frame> frame) {
  latest_ = std::move(frame);
  events_->Append(latest_->events());
  std::erase_if(listeners_, [&](const std::weak_ptr<FrameListener>& listener) {
    const std::shared_ptr<FrameListener> alive = listener.lock();
    if (alive) alive->OnFrame(latest_);
    return !alive;
  });
}

}  // namespace posed

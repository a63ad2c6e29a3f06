#include "server/host/world_host.h"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "engine/core/text.h"
#include "server/host/meters.h"

namespace posed {
namespace {

// Even an empty batch takes room in the queue.
size_t QueueCost(const Batch& batch) { return batch.commands.size() + 1; }

// A clocked world waits for a slow disk once so many of its frames do.
constexpr size_t kMaxUnstoredFrames = 64;

}  // namespace

WorldHost::WorldHost(WorldSeed seed, HostThreads threads, Storage* storage)
    : settings_(std::move(seed.settings)),
      id_(seed.id),
      tenure_(std::move(seed.tenure)),
      relayed_(seed.relayed),
      storage_(settings_.ephemeral ? nullptr : storage),
      recording_(seed.simulation.replay() != nullptr ? seed.simulation.replay()->shared_recording()
                                                     : nullptr),
      workers_(threads.workers),
      strand_(threads.ticks),
      events_(std::move(seed.events)),
      simulation_(std::move(seed.simulation)),
      quota_(std::move(seed.quota)),
      schedule_(settings_.tick_rate, WallClock::now(), seed.pace.speed) {
  std::shared_ptr<Frame> frame = frames_.Take();
  simulation_.Capture(*frame);
  time_ = frame->time();
  status_ = {frame->tick(), simulation_.history().oldest(), frame->size()};
  status_.pace = seed.pace;
  newest_ = published_ = std::move(frame);
}

std::shared_ptr<WorldHost> WorldHost::Start(WorldSeed seed, HostThreads threads, Storage* storage) {
  const bool continues = seed.continues;
  std::shared_ptr<WorldHost> host(new WorldHost(std::move(seed), threads, storage));
  host->strand_.Post([host, continues] {
    if (host->stored()) {
      const auto listener = [weak = std::weak_ptr(host)](const Journal::Progress& progress) {
        const std::shared_ptr<WorldHost> self = weak.lock();
        if (self) self->strand_.Dispatch([=] { self->OnStored(progress); });
      };
      host->journal_ = host->storage_->Begin(host->header(), host->tenure_, continues, listener);
      host->simulation_.Checkpoint();
      host->Store();
    }
    if (!host->settings_.stepped && !host->relayed_) host->AwaitTick();
  });
  return host;
}

record::Header WorldHost::header() const {
  return {.world_id = id_,
          .name = settings_.name,
          .tick_rate = settings_.tick_rate,
          .stepped = settings_.stepped,
          .history = settings_.history};
}

WorldStatus WorldHost::status() const {
  const std::scoped_lock lock(status_mutex_);
  return status_;
}

double WorldHost::Now() const {
  const std::scoped_lock lock(status_mutex_);
  const std::chrono::duration<double> since = WallClock::now() - ticked_;
  const bool stands = settings_.stepped || status_.pace.paused || !status_.trouble.empty();
  return ToSeconds(time_) + (stands ? 0 : since.count() * status_.pace.speed);
}

template <typename T>
void WorldHost::Answer(Callback<T> done, Result<T> result) {
  workers_.Post(
      [done = std::move(done), result = std::move(result)]() mutable { done(std::move(result)); });
}

template <typename T>
void WorldHost::AnswerOnceStored(Callback<T> done, Result<T> result) {
  Store();
  outbox_.Add([self = shared_from_this(), done = std::move(done),
               result = std::move(result)](const Status& stored) mutable {
    self->Answer<T>(std::move(done), stored ? std::move(result) : Failure(stored.error()));
  });
}

Status WorldHost::CheckOpen() const {
  if (closed_) return Failure(*closed_);
  POSED_TRY(tenure_.Check());
  if (outbox_.failure()) return Failure(*outbox_.failure());
  return {};
}

Status WorldHost::Reserve(const Batch& batch) {
  if (recording_) {
    return Fail(ErrorCode::kWrongState, "world {} replays a recording, and takes no commands",
                Quoted(settings_.name));
  }
  const size_t cost = QueueCost(batch);
  if (queued_commands_.fetch_add(cost) + cost <= kMaxQueuedCommands) return {};
  queued_commands_ -= cost;
  return OverLimit("{} commands are waiting already in world {}; slow down", kMaxQueuedCommands,
                   Quoted(settings_.name));
}

Result<BatchResult> WorldHost::Apply(Batch batch) {
  queued_commands_ -= QueueCost(batch);
  POSED_TRY(CheckOpen());
  Result<BatchResult> result =
      quota_.Admit(simulation_.world(), std::move(batch),
                   [this](Batch admitted) { return simulation_.Apply(std::move(admitted)); });
  const std::scoped_lock lock(status_mutex_);
  status_.actors = simulation_.world().actor_count();
  return result;
}

void WorldHost::Submit(Batch batch, Callback<BatchResult> done) {
  if (const Status room = Reserve(batch); !room) {
    return Answer<BatchResult>(std::move(done), Failure(room.error()));
  }
  strand_.Post([self = shared_from_this(),
                submission = Submission{std::move(batch), std::move(done)}]() mutable {
    self->Accept(std::move(submission));
  });
}

void WorldHost::Accept(Submission submission) {
  auto& [batch, done] = submission;
  if (!CheckOpen()) return Answer(std::move(done), Apply(std::move(batch)));
  if (settings_.stepped) return AnswerOnceStored(std::move(done), Apply(std::move(batch)));
  queue_.push_back(std::move(submission));
}

void WorldHost::Read(std::function<Status(const Simulation&)> read, Callback<void> done) {
  strand_.Post(
      [this, self = shared_from_this(), read = std::move(read), done = std::move(done)]() mutable {
        if (const Status open = CheckOpen(); !open) return Answer(std::move(done), open);
        AnswerOnceStored(std::move(done), read(simulation_));
      });
}

void WorldHost::ShareRecording(Callback<Download> done) {
  strand_.Post([this, self = shared_from_this(), done = std::move(done)]() mutable {
    if (closed_) return Answer<Download>(std::move(done), Failure(*closed_));
    if (journal_) {
      return journal_->Share(
          [self, done](Result<Download> download) { self->Answer(done, std::move(download)); });
    }
    Answer<Download>(
        std::move(done),
        Fail(ErrorCode::kWrongState,
             "world {} has no recording: only a daemon with --data-dir keeps them, and "
             "not of ephemeral worlds or replays",
             Quoted(settings_.name)));
  });
}

void WorldHost::SetPace(std::optional<bool> paused, std::optional<double> speed,
                        Callback<void> done) {
  strand_.Post([=, this, self = shared_from_this(), done = std::move(done)]() mutable {
    if (closed_) return Answer<void>(std::move(done), Failure(*closed_));
    const std::scoped_lock lock(status_mutex_);
    Pace& pace = status_.pace;
    pace = {paused.value_or(pace.paused) || !status_.trouble.empty(), speed.value_or(pace.speed)};
    ticked_ = WallClock::now();
    schedule_ = TickSchedule(settings_.tick_rate, ticked_, pace.speed);
    AwaitTick();
    Answer<void>(std::move(done), {});
  });
}

void WorldHost::SetLibrary(std::shared_ptr<const Library> library) {
  strand_.Post([this, self = shared_from_this(), library = std::move(library)] {
    if (!closed_) simulation_.SetLibrary(library);
  });
}

void WorldHost::Listen(std::weak_ptr<FrameListener> listener) {
  strand_.Post([this, self = shared_from_this(), listener = std::move(listener)] {
    const std::shared_ptr<FrameListener> alive = listener.lock();
    if (!alive) return;
    if (closed_) return alive->OnClose(*closed_);
    if (const Status held = tenure_.Check(); !held) return alive->OnClose(held.error());
    // A stepped world may never publish again, which is the other time that these are dropped.
    std::erase_if(listeners_, [](const auto& other) { return other.expired(); });
    listeners_.push_back(listener);
    alive->OnFrame(published_);
  });
}

void WorldHost::ReviewTenure() {
  strand_.Post([this, self = shared_from_this()] {
    outbox_.Release();
    const Status held = tenure_.Check();
    if (held) return;
    for (Submission& submission : std::exchange(queue_, {})) Accept(std::move(submission));
    Dismiss(held.error());
  });
}

void WorldHost::Dismiss(const Error& reason) {
  for (const auto& listener : std::exchange(listeners_, {})) {
    if (const auto alive = listener.lock()) alive->OnClose(reason);
  }
  for (const auto& follower : followers_) {
    if (const auto alive = follower.lock()) alive->OnClose(reason);
  }
}

void WorldHost::Close(Error reason, Callback<Tick> done) {
  strand_.Post([this, self = shared_from_this(), reason = std::move(reason),
                done = std::move(done)]() mutable {
    if (closed_) return Answer<Tick>(std::move(done), Failure(*closed_));
    if (!queue_.empty()) RunTick();
    closed_ = std::move(reason);
    strand_.CancelTimer();
    quota_ = {};
    if (journal_) simulation_.Checkpoint();
    Store();
    outbox_.Add([this, self, done = std::move(done)](const Status& stored) mutable {
      journal_.reset();
      Dismiss(*closed_);
      Answer(std::move(done), stored ? Result<Tick>(published_->tick()) : Failure(stored.error()));
    });
  });
}

void WorldHost::AwaitTick() {
  strand_.SetTimer(schedule_.due(), [this, self = shared_from_this()] {
    if (closed_) return;
    if (recording_ && simulation_.replay()->at_end()) return StopReplay("");
    if (recording_ && status().pace.paused) return;
    if (CheckOpen() && outbox_.frames() < kMaxUnstoredFrames) RunTick();
    FinishTick();
    AwaitTick();
  });
}

void WorldHost::FinishTick() {
  const uint64_t before = schedule_.overruns();
  schedule_.Finish(WallClock::now());
  // A replay may be asked for any speed, and nobody's game waits for it.
  if (schedule_.overruns() == before || recording_) return;
  meters.overruns += schedule_.overruns() - before;
  for (const auto& listener : listeners_) {
    if (const auto alive = listener.lock()) alive->OnLateTick();
  }
}

void WorldHost::RunTick() {
  const Timed timed(meters.ticks);
  const WallClock::time_point start = WallClock::now();
  std::vector<Result<BatchResult>> results;
  results.reserve(queue_.size());
  for (Submission& submission : queue_) results.push_back(Apply(std::move(submission.batch)));
  std::shared_ptr<Frame> frame = frames_.Take();
  if (const Status ran = simulation_.Step(*frame); !ran) return StopReplay(ran.error().message);
  quota_.Settle(simulation_.world());
  Store();
  {
    const std::chrono::duration<double> took = WallClock::now() - start;
    const auto averaged = static_cast<double>(std::min<uint64_t>(++ticks_run_, 32));
    const std::scoped_lock lock(status_mutex_);
    time_ = frame->time();
    ticked_ = start;
    status_.actors = frame->size();
    status_.oldest_tick = simulation_.history().oldest();
    status_.overruns = schedule_.overruns();
    status_.tick_work_seconds += (took.count() - status_.tick_work_seconds) / averaged;
  }
  newest_ = std::move(frame);
  outbox_.Add(newest_);
  for (size_t i = 0; i < queue_.size(); ++i) {
    AnswerOnceStored(std::move(queue_[i].done), std::move(results[i]));
  }
  queue_.clear();
}

void WorldHost::StopReplay(std::string trouble) {
  const std::scoped_lock lock(status_mutex_);
  status_.pace.paused = true;
  if (!trouble.empty()) status_.trouble = std::move(trouble);
}

void WorldHost::Store() {
  if (!journal_ && followers_.empty()) return;
  const Timed timed(meters.record);
  const uint64_t since = Number(simulation_.world().tick()) - Number(simulation_.last_checkpoint());
  const double seconds = static_cast<double>(since) / settings_.tick_rate;
  if (journal_ && seconds >= ToSeconds(storage_->checkpoint_interval())) simulation_.Checkpoint();
  std::vector<record::Entry> entries = simulation_.TakeEntries();
  if (entries.empty()) return;
  if (journal_) outbox_.NoteWrite();
  if (!followers_.empty()) TellFollowers(entries);
  if (journal_) journal_->Write(std::move(entries));
}

void WorldHost::OnStored(const Journal::Progress& progress) {
  if (!journal_) return;
  if (progress.failure.has_value() != outbox_.failure().has_value()) {
    progress.failure ? spdlog::error("{}", progress.failure->message)
                     : spdlog::info("world {} is stored again", Quoted(settings_.name));
    if (progress.failure) ++meters.storage_failures;
    const std::scoped_lock lock(status_mutex_);
    status_.trouble = progress.failure ? progress.failure->message : "";
  }
  outbox_.Advance(progress);
  if (progress.failure) {
    for (Submission& submission : std::exchange(queue_, {})) Accept(std::move(submission));
  }
  if (progress.wants_checkpoint && !closed_) {
    strand_.Post([this, self = shared_from_this()] {
      if (closed_) return;
      simulation_.Checkpoint();
      Store();
    });
  }
}

void WorldHost::Publish(std::shared_ptr<const Frame> frame) {
  const Timed timed(meters.publish);
  published_ = std::move(frame);
  events_->Append(published_->events());
  {
    const std::scoped_lock lock(status_mutex_);
    status_.tick = published_->tick();
  }
  std::erase_if(listeners_, [&](const std::weak_ptr<FrameListener>& listener) {
    const std::shared_ptr<FrameListener> alive = listener.lock();
    if (alive) alive->OnFrame(published_);
    return !alive;
  });
}

}  // namespace posed

#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "server/host/executor.h"
#include "server/host/frame_pool.h"
#include "server/host/outbox.h"
#include "server/host/tick_schedule.h"
#include "server/host/world_seed.h"

namespace posed {

struct WorldStatus {
  Tick tick{};
  Tick oldest_tick{};  // Of its history.
  size_t actors = 0;
  uint64_t overruns = 0;
  double tick_work_seconds = 0;  // A moving average.
  Pace pace{};
  std::string trouble{};  // Why it cannot be stored, or its replay cannot go on.
};

struct StepOrder {
  uint32_t ticks = 1;
  std::optional<Batch> batch{};
  size_t queries = 0;
  std::function<void(const History&)> ask{};  // Runs on the strand, after the last tick.
};

// What a step ran.
struct Steps {
  Tick tick{};
  uint64_t first_sequence = 0;  // Its events, in the log.
  uint64_t end_sequence = 0;
  std::optional<BatchResult> batch{};
  std::vector<BatchResult> due{};
  std::shared_ptr<const Frame> frame{};  // Of `tick`. Null if the world has gone past that.
};

// Is told of a world's frames, on the world's strand: it must not block.
class FrameListener {
 public:
  virtual ~FrameListener() = default;
  virtual void OnFrame(const std::shared_ptr<const Frame>& frame) = 0;
  virtual void OnClose(const Error& reason) = 0;
  // A tick of a clocked world ended after the next was due.
  virtual void OnLateTick() {}
};

// Is told all that it takes to run a copy of a world, on the world's strand: it must not block. It
// hears of nothing that a crash could take back.
class Follower {
 public:
  virtual ~Follower() = default;
  // `events` are the last that came before the checkpoint.
  virtual void OnStart(std::shared_ptr<const record::Checkpoint> checkpoint,
                       std::vector<WorldEvent> events) = 0;
  virtual void OnEntries(const std::vector<record::Entry>& entries) = 0;
  // It may come first, and more than once. Whatever follows it is to be ignored.
  virtual void OnClose(const Error& reason) = 0;
};

// Ticks run on one pool. All else runs on the other, so that it cannot delay them.
struct HostThreads {
  ThreadPool& ticks;
  ThreadPool& workers;
};

// Runs one world. A strand owns the world; any thread may call the methods here, which only queue
// to it. Each callback is called exactly once, on a worker, and for a stored world only when all
// that it tells of has been written.
class WorldHost : public std::enable_shared_from_this<WorldHost> {
 public:
  static constexpr size_t kMaxQueuedCommands = 500'000;
  static constexpr uint32_t kMaxSteps = 3600;
  static constexpr uint64_t kEventsThatEndAStep = 10'000;

  template <typename T>
  using Callback = std::function<void(Result<T>)>;

  // It runs until it is closed. `storage` may be null.
  static std::shared_ptr<WorldHost> Start(WorldSeed seed, HostThreads threads, Storage* storage);

  const WorldSettings& settings() const { return settings_; }
  uint64_t id() const { return id_; }
  const Tenure& tenure() const { return tenure_; }
  uint64_t epoch() const { return tenure_.epoch; }
  bool relayed() const { return relayed_; }
  record::Header header() const;
  bool stored() const { return storage_ != nullptr; }
  // Null unless it is a replay.
  const std::shared_ptr<const record::Recording>& recording() const { return recording_; }
  WorldStatus status() const;

  // Seconds of world time. It runs on between the ticks of a clocked world.
  double Now() const;

  // A frame's events are in it before the frame is published.
  std::shared_ptr<const EventLog> events() const { return events_; }

  // A clocked world answers once its next tick is published.
  void Submit(Batch batch, Callback<BatchResult> done);

  // A game server waits for this, and waking a thread takes as long as a small world's tick. So
  // such a tick may run on the caller's thread, and `done` is called on the strand: it must not
  // block. Steps run one after another, so a retry never overtakes its first try.
  void Step(StepOrder order, Callback<Steps> done);

  // `read` runs on the strand, between ticks.
  void Read(std::function<Status(const Simulation&)> read, Callback<void> done);

  void ShareRecording(Callback<Download> done);

  // For a replay.
  void SetPace(std::optional<bool> paused, std::optional<double> speed, Callback<void> done);

  void SetLibrary(std::shared_ptr<const Library> library);

  // The listener gets the latest frame, and then each new one for as long as it lives.
  void Listen(std::weak_ptr<FrameListener> listener);

  // The follower is told of it for as long as it lives. It is not a replay.
  void Follow(std::weak_ptr<Follower> follower);

  // For a relayed world: what its owner has told a follower since the checkpoint.
  void Feed(std::vector<record::Entry> entries, Callback<void> done);

  // Call this when its tenure lapses or is renewed. A lapse ends its streams, and it stands still.
  void ReviewTenure();

  // Batches that were accepted still get their tick, and a stored world a last checkpoint.
  // Listeners, and all later calls, get `reason`. It fails only if that could not be written.
  void Close(Error reason, Callback<Tick> done);

 private:
  struct Submission {
    Batch batch;
    Callback<BatchResult> done;
  };
  struct Stepping;

  WorldHost(WorldSeed seed, HostThreads threads, Storage* storage);

  template <typename T>
  void Answer(Callback<T> done, Result<T> result);
  template <typename T>
  void AnswerOnceStored(Callback<T> done, Result<T> result);

  Status CheckOpen() const;
  Status Reserve(const Batch& batch);
  Result<BatchResult> Apply(Batch batch);
  void Accept(Submission submission);
  void BeginStep(const std::shared_ptr<Stepping>& step);
  void ContinueStep(const std::shared_ptr<Stepping>& step);
  void EndTurn();
  void AwaitTick();
  void FinishTick();
  void RunTick();
  void StopReplay(std::string trouble);
  void Store();
  void OnStored(const Journal::Progress& progress);
  void Publish(std::shared_ptr<const Frame> frame);
  void TellFollowers(const std::vector<record::Entry>& entries);
  void Dismiss(const Error& reason);

  const WorldSettings settings_;
  const uint64_t id_;
  const Tenure tenure_;
  const bool relayed_;
  Storage* const storage_;
  const std::shared_ptr<const record::Recording> recording_;
  ThreadPool& workers_;
  Strand strand_;
  const std::shared_ptr<EventLog> events_;
  std::atomic<size_t> queued_commands_ = 0;

  mutable std::mutex status_mutex_;
  WorldStatus status_;
  Time time_{};                                      // Of the last tick,
  WallClock::time_point ticked_ = WallClock::now();  // and when that began.

  // The strand's own.
  Simulation simulation_;
  ActorQuota quota_;
  TickSchedule schedule_;
  FramePool frames_;
  std::shared_ptr<const Frame> newest_;
  std::shared_ptr<const Frame> published_;
  uint64_t ticks_run_ = 0;
  std::shared_ptr<Journal> journal_;
  Outbox outbox_{[this](std::shared_ptr<const Frame> frame) { Publish(std::move(frame)); },
                 tenure_};
  std::vector<Submission> queue_;
  std::deque<std::shared_ptr<Stepping>> turns_;  // The first is running its ticks.
  std::vector<std::weak_ptr<FrameListener>> listeners_;
  std::vector<std::weak_ptr<Follower>> followers_;
  std::optional<Error> closed_;
};

}  // namespace posed

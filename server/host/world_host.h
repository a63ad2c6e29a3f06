#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/world/world.h"
#include "server/host/event_log.h"
#include "server/host/executor.h"
#include "server/host/frame_pool.h"
#include "server/host/tick_schedule.h"

namespace posed {

struct WorldSettings {
  std::string name;
  uint32_t tick_rate = 60;
  bool stepped = false;
};

struct WorldStatus {
  Tick tick{};
  Time time{};
  size_t actors = 0;
  uint64_t overruns = 0;
  double tick_seconds = 0;  // A moving average.
};

// What a step ran.
struct Steps {
  Tick tick{};
  uint64_t first_sequence = 0;  // Its events, in the log.
  uint64_t end_sequence = 0;
};

// Is told of a world's frames, on the world's strand: it must not block.
class FrameListener {
 public:
  virtual ~FrameListener() = default;
  virtual void OnFrame(const std::shared_ptr<const Frame>& frame) = 0;
  virtual void OnClose(const Error& reason) = 0;
};

// Ticks run on one pool. All else runs on the other, so that it cannot delay them.
struct HostThreads {
  ThreadPool& ticks;
  ThreadPool& workers;
};

// Runs one world. A strand owns the world; any thread may call the methods here, which only queue
// to it. Each callback is called exactly once, on a worker.
class WorldHost : public std::enable_shared_from_this<WorldHost> {
 public:
  static constexpr size_t kMaxQueuedCommands = 500'000;
  static constexpr uint32_t kMaxSteps = 3600;
  static constexpr uint64_t kEventsThatEndAStep = 10'000;

  template <typename T>
  using Callback = std::function<void(Result<T>)>;

  // It runs until it is closed.
  static std::shared_ptr<WorldHost> Start(WorldSettings settings,
                                          std::shared_ptr<const Library> library,
                                          HostThreads threads);

  const WorldSettings& settings() const { return settings_; }
  WorldStatus status() const;

  // Random, so that it tells this world from any other of its name, in this daemon or the last.
  uint64_t id() const { return id_; }

  // A frame's events are in it before the frame is published.
  std::shared_ptr<const EventLog> events() const { return events_; }

  // A clocked world answers once the tick that shows the batch is published.
  void Submit(Batch batch, Callback<BatchResult> done);

  void Step(uint32_t ticks, Callback<Steps> done);

  // `read` runs on the strand, between ticks.
  void Read(std::function<Status(const World&)> read, Callback<void> done);

  void SetLibrary(std::shared_ptr<const Library> library);

  // The listener gets the latest frame, and then each new one for as long as it lives.
  void Listen(std::weak_ptr<FrameListener> listener);

  // Batches that were accepted still get their tick. Listeners, and all later calls, get `reason`.
  void Close(Error reason, Callback<Tick> done);

 private:
  struct Submission {
    Batch batch;
    Callback<BatchResult> done;
    Result<BatchResult> result{};
  };

  WorldHost(WorldSettings settings, std::shared_ptr<const Library> library, HostThreads threads);

  template <typename T>
  void Answer(Callback<T> done, Result<T> result);

  void Accept(Submission submission);
  void Continue(uint32_t ticks, std::optional<uint64_t> first_sequence, Callback<Steps> done);
  void AwaitTick();
  void RunTick();
  void ApplyQueued();
  void AnswerQueued();
  void Publish(std::shared_ptr<const Frame> frame);

  const WorldSettings settings_;
  const uint64_t id_;
  ThreadPool& workers_;
  Strand strand_;
  const std::shared_ptr<EventLog> events_ = std::make_shared<EventLog>();
  std::atomic<size_t> queued_commands_ = 0;

  mutable std::mutex status_mutex_;
  WorldStatus status_;

  // The strand's own.
  World world_;
  TickSchedule schedule_;
  FramePool frames_;
  std::shared_ptr<const Frame> latest_;
  std::vector<Submission> queue_;
  std::vector<std::weak_ptr<FrameListener>> listeners_;
  std::optional<Error> closed_;
};

}  // namespace posed

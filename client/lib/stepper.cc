#include "posed/client/stepper.h"

#include <optional>
#include <random>
#include <thread>
#include <utility>

#include "client/lib/connection.h"
#include "client/lib/step_call.h"
#include "client/lib/timing.h"

namespace posed::client {
namespace {

using Clock = std::chrono::steady_clock;

// Seconds. They are short, since the game stands still meanwhile.
constexpr double kFirstBackoff = 0.005;
constexpr double kMaxBackoff = 0.25;

// As opposed to an answer. gRPC has used each of these for a connection that broke.
bool IsLoss(ErrorCode code) {
  using enum ErrorCode;
  return code == kUnavailable || code == kDeadlineExceeded || code == kCancelled ||
         code == kUnknown || code == kInternal;
}

// A step that a full disk has failed is stored once there is room.
bool MayHaveRun(ErrorCode code) { return IsLoss(code) || code == ErrorCode::kResourceExhausted; }

// Keeps a stepper's ids apart from those of any other, in this process or the one before it.
std::string RandomPrefix() {
  std::random_device device;
  return fmt::format("{:016x}-", std::uniform_int_distribution<uint64_t>()(device));
}

}  // namespace

class Stepper::State {
 public:
  State(std::shared_ptr<const Connection> connection, std::string world,
        const StepperOptions& options)
      : connection_(std::move(connection)), world_(std::move(world)), options_(options) {}

  Result<const v1::StepResponse*> Step(v1::StepRequest& request) {
    request.set_world(world_);
    v1::Batch& batch = *request.mutable_batch();
    if (batch.id().empty()) batch.mutable_id()->append(prefix_).append(std::to_string(++steps_));
    const Result<void> done = Send(request);
    const bool settled = done || !MayHaveRun(done.error().code);
    if (settled && batch.id().starts_with(prefix_)) batch.clear_id();
    if (!done) return Failure(done.error());
    return &reply_;
  }

 private:
  Result<void> Send(const v1::StepRequest& request) {
    Clock::time_point lost;
    for (int failures = 1;; ++failures) {
      if (!call_)
        call_.emplace(connection_->address(), connection_->options(), options_.max_silence);
      Result<void> done = call_->Step(request, reply_);
      answered_ |= done.has_value();
      if (done) return done;
      call_.reset();
      if (failures == 1) lost = Clock::now();
      const auto spent = std::chrono::floor<std::chrono::milliseconds>(Clock::now() - lost);
      if (!answered_ || !IsLoss(done.error().code) || spent >= options_.give_up_after) return done;
      std::this_thread::sleep_for(std::chrono::duration<double>(Backoff(
          failures, kFirstBackoff, kMaxBackoff, std::uniform_real_distribution<>()(random_))));
    }
  }

  const std::shared_ptr<const Connection> connection_;
  const std::string world_;
  const StepperOptions options_;
  const std::string prefix_ = RandomPrefix();
  uint64_t steps_ = 0;
  bool answered_ = false;
  std::minstd_rand random_{std::random_device()()};
  v1::StepResponse reply_;
  std::optional<StepCall> call_;
};

Stepper::Stepper(std::shared_ptr<const Connection> connection, std::string world,
                 const StepperOptions& options)
    : state_(std::make_unique<State>(std::move(connection), std::move(world), options)) {}

Stepper::Stepper(Stepper&& other) noexcept = default;
Stepper& Stepper::operator=(Stepper&& other) noexcept = default;
Stepper::~Stepper() = default;

Result<const v1::StepResponse*> Stepper::Step(Batch batch, std::vector<v1::Query> queries) {
  v1::StepRequest request;
  *request.mutable_batch() = std::move(batch.message());
  for (v1::Query& query : queries) *request.add_queries() = std::move(query);
  return Step(request);
}

Result<const v1::StepResponse*> Stepper::Step(v1::StepRequest& request) {
  return state_->Step(request);
}

}  // namespace posed::client

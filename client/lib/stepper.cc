#include "posed/client/stepper.h"

#include <optional>
#include <thread>
#include <utility>

#include "client/lib/connection.h"
#include "client/lib/step_call.h"
#include "client/lib/timing.h"

namespace posed::client {
namespace {

using Clock = std::chrono::steady_clock;

// A step that a full disk has failed is stored once there is room.
bool MayHaveRun(ErrorCode code) { return IsLoss(code) || code == ErrorCode::kResourceExhausted; }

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
    Router& router = connection_->router();
    Clock::time_point lost;
    int leases = 1;  // See Connection::Call.
    for (int failures = 1;; ++failures) {
      const auto lease = router.lease();
      const bool fresh = !call_;
      if (fresh) call_.emplace(router.For(world_), connection_->options(), lease.has_value());
      Result<void> done = call_->Step(
          request, reply_,
          lease ? std::min(options_.max_silence, leases * *lease) : options_.max_silence);
      const std::optional<v1::Route> route = fresh ? call_->route() : std::nullopt;
      if (route) router.Learn(world_, *route);
      answered_ |= done.has_value();
      if (done) return done;

      const std::string address = call_->address();
      call_.reset();
      const ErrorCode code = done.error().code;
      if (code == ErrorCode::kUnauthenticated && !fresh) continue;  // There may be a new token.
      if (!IsLoss(code)) return done;
      if (code == ErrorCode::kDeadlineExceeded) leases = std::min(2 * leases, 1024);
      if (lost == Clock::time_point()) lost = Clock::now();
      const auto spent = std::chrono::floor<std::chrono::milliseconds>(Clock::now() - lost);
      const bool elsewhere = connection_->TurnAway(address, route, failures);
      const bool sent_on = failures == 1 && route && route->redirected();
      if (!sent_on && (!(answered_ || elsewhere) || spent >= options_.give_up_after)) return done;
      std::this_thread::sleep_for(RetryPause(failures));
    }
  }

  const std::shared_ptr<const Connection> connection_;
  const std::string world_;
  const StepperOptions options_;
  const std::string prefix_ = RandomPrefix();
  uint64_t steps_ = 0;
  bool answered_ = false;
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

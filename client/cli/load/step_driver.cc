#include "client/cli/load/step_driver.h"

#include <algorithm>
#include <utility>

namespace posed::cli {
namespace {

constexpr double kMostCatchUpSeconds = 0.25;

}  // namespace

StepDriver::StepDriver(const Stage& stage, Skirmish skirmish)
    : skirmish_(std::move(skirmish)),
      stepper_(
          stage.client().OpenStepper(stage.name(), {.give_up_after = std::chrono::seconds(3)})) {
  if (!Step(Clock::now())) return;
  thread_ = std::jthread([this](const std::stop_token& stop) { KeepTime(stop); });
}

void StepDriver::StartRecord() {
  const std::lock_guard lock(mutex_);
  record_ = {.failed_commands = record_.failed_commands,
             .steps = StepReport{.wrong_answers = record_.steps->wrong_answers}};
  recording_ = true;
}

void StepDriver::Stop() {
  const std::lock_guard lock(mutex_);
  recording_ = false;
}

Driver::Record StepDriver::Finish() {
  const std::lock_guard lock(mutex_);
  recording_ = false;
  std::ranges::sort(record_.steps->latencies_ms);
  return record_;
}

void StepDriver::KeepTime(const std::stop_token& stop) {
  for (Clock::time_point due = Clock::now(); !stop.stop_requested();) {
    due = std::max(After(due, Skirmish::kTickSeconds), After(Clock::now(), -kMostCatchUpSeconds));
    if (!Step(due)) return;
  }
}

bool StepDriver::Step(Clock::time_point due) {
  skirmish_.Play(request_);
  const bool overdue = Clock::now() > due;
  std::this_thread::sleep_until(due);
  const Clock::time_point sent = Clock::now();
  const client::Result<const v1::StepResponse*> reply = stepper_.Step(request_);
  const Clock::time_point answered = Clock::now();
  Score score;
  if (reply) {
    skirmish_.Check(request_, **reply, score);
  } else {
    score.failed_commands.Add(reply.error().message, request_.batch().commands_size());
  }

  const std::lock_guard lock(mutex_);
  StepReport& steps = *record_.steps;
  record_.failed_commands.Add(score.failed_commands);
  steps.wrong_answers.Add(score.wrong_answers);
  if (!reply || !recording_) return reply.has_value();
  record_.commands += score.commands;
  // Time spent waiting for the step before is the daemon's doing, and counts against it.
  record_.batches.push_back({(*reply)->tick(), overdue ? due : sent});
  if (!overdue && Seconds(sent - due) > Driver::kLateSeconds) ++record_.late_batches;
  if (answered > After(due, Skirmish::kTickSeconds)) ++steps.overruns;
  steps.latencies_ms.push_back(1000 * Seconds(answered - sent));
  steps.shots += score.shots;
  steps.hits += score.hits;
  return true;
}

}  // namespace posed::cli

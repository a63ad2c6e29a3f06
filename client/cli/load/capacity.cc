#include "client/cli/load/capacity.h"

#include <algorithm>
#include <utility>

#include "client/cli/interrupt.h"
#include "client/cli/load/ramp.h"
#include "client/cli/load/run.h"

namespace posed::cli {
namespace {

bool GaveWrongData(const Trial& trial) {
  return std::ranges::any_of(trial.misses, &Miss::wrong_data);
}

std::string Outcome(const Trial& trial) {
  const Status verdict = Verdict(trial.misses);
  return verdict ? "passed" : verdict.error().message;
}

std::vector<std::string> TesterLimits(const Trial& trial) {
  return trial.report ? TesterLimits(trial.plan, *trial.report) : std::vector<std::string>();
}

Json NamesOf(const std::vector<Miss>& misses) {
  Json names = Json::Array();
  for (const Miss& miss : misses) names.Append(miss.name);
  return names;
}

const Trial& Shown(const Capacity& capacity) {
  return capacity.trials[capacity.largest_passed.value_or(0)];
}

}  // namespace

Result<Capacity> FindCapacity(const Context& context, const LoadPlan& plan, const RampPlan& ramp) {
  const auto size = ramp.what == "actors" ? &LoadPlan::actors : &LoadPlan::subscribers;
  Capacity capacity;
  for (Ramp search(plan.*size, ramp.most, ramp.bisections); search.next();) {
    Trial trial{.size = *search.next(), .plan = plan};
    trial.plan.*size = trial.size;
    Result<LoadReport> report = RunLoad(context, trial.plan);
    if (capacity.trials.empty()) {
      if (!report) return Failure(report.error());
    } else if (Interrupted()) {
      break;
    }
    if (report) {
      trial.misses = Misses(trial.plan, *report);
      trial.report = *std::move(report);
    } else {
      trial.misses.push_back({"setup", report.error().message});
    }
    if (Interrupted()) trial.misses.push_back({"interrupt", "it was cut short"});
    fmt::print(stderr, "{} {}: {}\n", trial.size, ramp.what, Outcome(trial));

    // Each size lies between the largest that has passed and the smallest that has failed.
    const bool passed = trial.misses.empty();
    (passed ? capacity.largest_passed : capacity.smallest_failed) = capacity.trials.size();
    search.Record(passed);
    capacity.trials.push_back(std::move(trial));
    if (Interrupted() || GaveWrongData(capacity.trials.back())) break;
  }
  return capacity;
}

Json CapacityJson(const RampPlan& ramp, const Capacity& capacity) {
  Json trials = Json::Array();
  for (const Trial& trial : capacity.trials) {
    Json entry = Json::Object({{"size", trial.size}, {"missed", NamesOf(trial.misses)}});
    if (trial.report) entry.Set("report", ReportJson(trial.plan, *trial.report));
    trials.Append(entry);
  }
  const Trial& shown = Shown(capacity);
  const Trial none;
  const Trial& limit = capacity.smallest_failed ? capacity.trials[*capacity.smallest_failed] : none;
  Json json = ReportJson(shown.plan, *shown.report);
  return json.Set(
      "ramp", Json::Object(
                  {{"of", ramp.what},
                   {"max", ramp.most},
                   {"capacity", capacity.largest_passed ? std::optional(shown.size) : std::nullopt},
                   {"ended_by", NamesOf(limit.misses)},
                   {"bottleneck", Json::Array(TesterLimits(limit))},
                   {"trials", trials}}));
}

void PrintCapacity(const RampPlan& ramp, const Capacity& capacity) {
  const Trial& shown = Shown(capacity);
  PrintReport(shown.plan, *shown.report);
  if (!capacity.smallest_failed) {
    return fmt::print("\nCapacity: at least {} {}, the most that was tried.\n", shown.size,
                      ramp.what);
  }
  const Trial& limit = capacity.trials[*capacity.smallest_failed];
  fmt::print("\nCapacity: {} {}. With {}, {}.\n", capacity.largest_passed ? shown.size : 0,
             ramp.what, limit.size, Outcome(limit));
  const std::vector<std::string> limits = TesterLimits(limit);
  if (!limits.empty()) fmt::print("There the tester's side was a bottleneck:\n");
  for (const std::string& line : limits) fmt::print("  {}\n", line);
}

Status Verdict(const Capacity& capacity) {
  const Trial& last = capacity.trials.back();
  if (capacity.largest_passed && !GaveWrongData(last)) return {};
  return Verdict(last.misses);
}

}  // namespace posed::cli

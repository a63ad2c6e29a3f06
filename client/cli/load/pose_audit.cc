#include "client/cli/load/pose_audit.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace posed::cli {
namespace {

constexpr uint64_t kTicksPerActor = 16;
constexpr uint64_t kActorStride = 1'000'003;  // A prime, so that every actor has a turn.
constexpr size_t kMostKept = 2048;            // Half a minute of lag at 60 Hz.
constexpr double kProbeMetres = 0.03;

double Length(const client::Vector& v) { return std::hypot(v[0], v[1], v[2]); }

double JointError(const client::Matrix& want, const client::Matrix& got) {
  // Axes carry the joint's scale, which must not stretch the probes.
  const double reach =
      kProbeMetres / std::max({Length(want.x), Length(want.y), Length(want.z), 1e-6});
  const auto error_at = [&](const client::Vector& want_axis, const client::Vector& got_axis) {
    client::Vector gap;
    for (size_t i = 0; i < gap.size(); ++i) {
      gap[i] = got.origin[i] - want.origin[i] + reach * (got_axis[i] - want_axis[i]);
    }
    const double error = Length(gap);
    return std::isnan(error) ? std::numeric_limits<double>::infinity() : error;
  };
  return std::max({error_at({}, {}), error_at(want.x, got.x), error_at(want.y, got.y),
                   error_at(want.z, got.z)});
}

}  // namespace

uint64_t PoseAudit::ActorAt(uint64_t tick) const {
  return tick / kTicksPerActor * kActorStride % actors_ + 1;
}

void PoseAudit::AddReference(uint64_t tick, Model model) {
  const std::lock_guard lock(mutex_);
  const auto [first, last] = early_.equal_range(tick);
  for (auto streamed = first; streamed != last; ++streamed) Compare(model, streamed->second);
  early_.erase(early_.begin(), last);
  references_[tick] = std::move(model);
  Forget();
}

void PoseAudit::AddStreamed(uint64_t tick, Model model) {
  const std::lock_guard lock(mutex_);
  const auto reference = references_.lower_bound(tick);
  if (reference == references_.end()) {
    early_.emplace(tick, std::move(model));
    Forget();
  } else if (reference->first == tick) {
    Compare(reference->second, model);
  }
}

PoseAudit::Findings PoseAudit::findings() const {
  const std::lock_guard lock(mutex_);
  return findings_;
}

void PoseAudit::Compare(const Model& reference, const Model& streamed) {
  double largest = findings_.largest_error.value_or(0);
  if (reference.size() != streamed.size()) largest = std::numeric_limits<double>::infinity();
  for (size_t joint = 0; joint < std::min(reference.size(), streamed.size()); ++joint) {
    largest = std::max(largest, JointError(reference[joint], streamed[joint]));
  }
  findings_ = {findings_.compared + 1, largest};
}

void PoseAudit::Forget() {
  if (references_.size() > kMostKept) references_.erase(references_.begin());
  if (early_.size() > kMostKept) early_.erase(early_.begin());
}

}  // namespace posed::cli

#include "client/cli/load/pose_audit.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "posed/client/pose.h"

namespace posed::cli {
namespace {

constexpr size_t kMostNominees = 16;
constexpr size_t kMostKept = 2048;  // Of references, early poses and panels.
constexpr double kProbeMetres = 0.03;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

double Length(const client::Vector& v) {
  const double length = std::sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
  return std::isnan(length) ? kInfinity : length;
}

// a + b * factor.
client::Vector Along(const client::Vector& a, const client::Vector& b, double factor) {
  return {a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor};
}

double JointError(const client::Matrix& want, const client::Matrix& got) {
  const client::Vector gap = Along(got.origin, want.origin, -1);
  double error = Length(gap);
  for (const auto axis : {&client::Matrix::x, &client::Matrix::y, &client::Matrix::z}) {
    // Axes carry the joint's scale, which must not stretch the probes.
    const double length = Length(want.*axis);
    if (length == 0) continue;
    const client::Vector turn = Along(got.*axis, want.*axis, -1);
    const double reach = kProbeMetres / length;
    error = std::max({error, Length(Along(gap, turn, reach)), Length(Along(gap, turn, -reach))});
  }
  return error;
}

client::Vector Direction(const client::Matrix& m, const client::Vector& v) {
  return Along(Along(Along({}, m.x, v[0]), m.y, v[1]), m.z, v[2]);
}

client::Vector Transformed(const client::Matrix& m, const client::Vector& p) {
  return Along(m.origin, Direction(m, p), 1);
}

client::Matrix ToMatrix(const v1::Placement& placement) {
  const v1::Quat& q = placement.rotation();
  const double x = q.x();
  const double y = q.y();
  const double z = q.z();
  const double w = placement.has_rotation() ? q.w() : 1;
  const double s = placement.has_scale() ? placement.scale() : 1;
  const double k = 2 * s / (x * x + y * y + z * z + w * w);
  const v1::Vec3& at = placement.position();
  return {{s - k * (y * y + z * z), k * (x * y + z * w), k * (x * z - y * w)},
          {k * (x * y - z * w), s - k * (x * x + z * z), k * (y * z + x * w)},
          {k * (x * z + y * w), k * (y * z - x * w), s - k * (x * x + y * y)},
          {at.x(), at.y(), at.z()}};
}

double WorldError(const v1::Skeleton& skeleton, const v1::Graph& graph, const v1::Pose& reference,
                  const PoseAudit::Streamed& streamed) {
  client::Result<std::vector<client::Matrix>> joints =
      client::ComposeModel(skeleton, streamed.pose);
  if (!joints) return kInfinity;
  const client::Matrix root = ToMatrix(streamed.placement);
  double error = 0;
  for (int index = 0; client::Matrix & got : *joints) {
    got = {Direction(root, got.x), Direction(root, got.y), Direction(root, got.z),
           Transformed(root, got.origin)};
    const auto want = client::JointMatrix(reference, v1::SPACE_WORLD, index++);
    if (!want) return kInfinity;
    error = std::max(error, JointError(*want, got));
  }
  for (const v1::SocketInfo& socket : graph.sockets()) {
    const std::optional<client::Matrix> want = client::SocketMatrix(socket, reference, {});
    if (!want || socket.joint() >= joints->size()) return kInfinity;
    const v1::Vec3& offset = socket.offset().translation();
    const client::Vector got =
        Transformed((*joints)[socket.joint()], {offset.x(), offset.y(), offset.z()});
    error = std::max(error, Length(Along(got, want->origin, -1)));
  }
  return error;
}

bool SameBits(const google::protobuf::RepeatedField<float>& a,
              const google::protobuf::RepeatedField<float>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a.data(), a.size())),
                            std::as_bytes(std::span(b.data(), b.size())));
}

void Trim(auto& map) {
  if (map.size() > kMostKept) map.erase(map.begin());
}

}  // namespace

void PoseAudit::Nominate(uint64_t actor) {
  const std::lock_guard lock(mutex_);
  std::erase(nominees_, actor);
  if (nominees_.size() == kMostNominees) nominees_.erase(nominees_.begin());
  nominees_.push_back(actor);
}

std::vector<uint64_t> PoseAudit::Appoint(uint64_t tick, size_t size) {
  const std::lock_guard lock(mutex_);
  std::vector<uint64_t> panel(nominees_.rbegin(), nominees_.rend());
  panel.resize(std::min(size, panel.size()));
  panels_[tick] = panel;
  Trim(panels_);
  return panel;
}

std::vector<uint64_t> PoseAudit::PanelAt(uint64_t tick) const {
  const std::lock_guard lock(mutex_);
  const auto later = panels_.upper_bound(tick);
  return later == panels_.begin() ? std::vector<uint64_t>() : std::prev(later)->second;
}

void PoseAudit::AddReference(uint64_t tick, uint64_t actor, v1::Pose pose) {
  const Key key(tick, actor);
  const auto reference = std::make_shared<const v1::Pose>(std::move(pose));
  std::vector<Streamed> waiting;
  {
    const std::lock_guard lock(mutex_);
    const auto [first, last] = early_.equal_range(key);
    for (auto early = first; early != last; ++early) waiting.push_back(std::move(early->second));
    early_.erase(first, last);
    early_.erase(early_.begin(), early_.lower_bound({tick, 0}));
    references_[key] = reference;
    Trim(references_);
  }
  for (const Streamed& streamed : waiting) Compare(*reference, streamed);
}

void PoseAudit::AddStreamed(uint64_t tick, uint64_t actor, Streamed streamed) {
  const Key key(tick, actor);
  std::unique_lock lock(mutex_);
  if (const auto found = references_.find(key); found != references_.end()) {
    const std::shared_ptr<const v1::Pose> reference = found->second;
    lock.unlock();
    Compare(*reference, streamed);
  } else if (references_.empty() || references_.rbegin()->first.first <= tick) {
    early_.emplace(key, std::move(streamed));
    Trim(early_);
  }
}

PoseAudit::Findings PoseAudit::findings() const {
  const std::lock_guard lock(mutex_);
  return findings_;
}

void PoseAudit::Compare(const v1::Pose& reference, const Streamed& streamed) {
  const double error = WorldError(skeleton_, graph_, reference, streamed);
  const bool exact = SameBits(reference.local(), streamed.pose.local()) &&
                     SameBits(reference.curves(), streamed.pose.curves());
  const std::lock_guard lock(mutex_);
  ++findings_.compared;
  findings_.largest_error = std::max(findings_.largest_error.value_or(0), error);
  if (!exact) ++findings_.inexact;
}

}  // namespace posed::cli

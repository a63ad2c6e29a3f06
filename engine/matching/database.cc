#include "engine/matching/database.h"

#include <algorithm>

#include "engine/core/trig.h"

namespace posed::matching {

size_t Database::bytes() const {
  return (features_.capacity() + slides_.capacity()) * sizeof(float) + contacts_.capacity() +
         index_->bytes();
}

Database::Place Database::PlaceOf(int frame) const {
  const auto clip =
      static_cast<int>(std::ranges::upper_bound(first_frames_, frame) - first_frames_.begin()) - 1;
  return {clip, clips_[clip].TimeOf(frame - first_frames_[clip])};
}

bool Database::InTail(const Place& place) const {
  const Stretch& clip = clips_[place.clip];
  return !clip.loops() && place.time + tail_ >= clip.end();
}

Database::Query Database::MakeQuery(int frame, std::span<const Motion> future) const {
  Query query;
  std::ranges::copy(features(frame), query.features.begin());
  Complete(query, future);
  return query;
}

Database::Query Database::MakeQuery(const ForeignPose& pose, std::span<const Motion> future) const {
  Query query;
  for (const Group& group : groups_) {
    int next = group.first;
    for (const int joint : group.joints) {
      const Vec3 value =
          group.kind == FeatureKind::kPositions
              ? pose.now[joint].origin
              : pose.root_velocity + (pose.to[joint].origin - pose.from[joint].origin) /
                                         static_cast<float>(pose.seconds);
      for (int axis = 0; axis < 3; ++axis) query.features[next++] = value[axis];
    }
  }
  Complete(query, future);
  return query;
}

void Database::Complete(Query& query, std::span<const Motion> future) const {
  WriteFuture(future, query.features);
  auto normalized = query.features;
  Normalize(normalized);
  query.point = index_->Project(normalized);
}

void Database::SplitCost(const Query& query, int frame, std::span<float> parts) const {
  const std::span<const float> row = features(frame);
  std::ranges::transform(groups_, parts.begin(), [&](const Group& group) {
    float cost = 0;
    for (int i = group.first; i < group.first + group.count; ++i) {
      const float apart = (query.features[i] - row[i]) * group.scale;
      cost += apart * apart;
    }
    return cost;
  });
}

void Database::WriteFuture(std::span<const Motion> future, std::span<float> row) const {
  for (const Group& group : groups_) {
    if (!group.joints.empty()) continue;
    const bool facings = group.kind == FeatureGroup::Kind::kFutureFacings;
    int next = group.first;
    for (const auto& [translation, yaw] : future) {
      row[next++] = static_cast<float>(facings ? Sin(yaw) : translation.x);
      row[next++] = static_cast<float>(facings ? Cos(yaw) : translation.z);
    }
  }
}

// The index takes out the mean.
void Database::Normalize(std::span<float> row) const {
  for (const Group& group : groups_) {
    for (float& feature : row.subspan(group.first, group.count)) feature *= group.scale;
  }
}

}  // namespace posed::matching

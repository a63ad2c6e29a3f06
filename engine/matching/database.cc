#include "engine/matching/database.h"

#include <algorithm>
#include <cmath>

#include "engine/asset/limits.h"
#include "engine/core/trig.h"

namespace posed::matching {

size_t Database::bytes() const {
  return features_.capacity() * sizeof(float) + contacts_.capacity() + index_->bytes();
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

Result<Database::Query> Database::MakeQuery(int frame, std::span<const Motion> future) const {
  if (future.size() != future_times_.size()) {
    return Invalid("the trajectory has {} points, and the motion set has {} future times",
                   future.size(), future_times_.size());
  }
  for (const auto& [translation, yaw] : future) {
    if (glm::length(translation) <= limits::kMagnitude && std::abs(yaw) <= limits::kMagnitude) {
      continue;
    }
    return Invalid("the trajectory's positions and facings must be numbers within {} of zero",
                   limits::kMagnitude);
  }
  Query query;
  std::ranges::copy(features(frame), query.features.begin());
  WriteFuture(future, query.features);
  auto normalized = query.features;
  Normalize(normalized);
  query.point = index_->Project(normalized);
  return query;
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

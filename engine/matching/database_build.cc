#include <algorithm>
#include <cmath>
#include <set>

#include "engine/core/text.h"
#include "engine/matching/database.h"
#include "engine/matching/joint_paths.h"

namespace posed::matching {
namespace {

using Kind = FeatureGroup::Kind;

// A deviation under this share of the rig's size, or of a radian, is rounding. Dividing by it would
// let noise outweigh every other group.
constexpr double kConstant = 1e-4;

// What it costs a standing frame that its clip is about to end: less than any walking does.
constexpr float kRunningOut = 0.25F;

Result<std::vector<int>> FindJoints(const Skeleton& skeleton, std::span<const std::string> names) {
  std::vector<int> joints;
  joints.reserve(names.size());
  for (const std::string& name : names) joints.push_back(POSED_TRY(skeleton.Find(name)));
  return joints;
}

float SlideOf(const JointPaths& paths, std::span<const int> foot, int frame) {
  float slowest = kNoBound;
  for (const int joint : foot) {
    slowest = std::min(slowest, glm::length(paths.of(joint)[frame].velocity * Vec3(1, 0, 1)));
  }
  return slowest;
}

double Variance(std::span<const float> rows, size_t width, size_t column) {
  const size_t count = rows.size() / width;
  double mean = 0;
  for (size_t i = column; i < rows.size(); i += width) mean += rows[i];
  mean /= static_cast<double>(count);
  double sum = 0;
  for (size_t i = column; i < rows.size(); i += width) sum += (rows[i] - mean) * (rows[i] - mean);
  return sum / static_cast<double>(count);
}

}  // namespace

Result<std::shared_ptr<const Database>> Database::Create(const Skeleton& skeleton,
                                                         const DatabaseSource& set,
                                                         const Progress& progress) {
  POSED_TRY(Validate(set, skeleton));
  std::shared_ptr<Database> made(new Database());
  POSED_TRY(made->LayOutFeatures(skeleton, set));
  made->rig_size_ = RigSize(skeleton.rest_model());
  for (const std::vector<std::string>& foot : set.contacts.feet) {
    made->feet_.push_back(POSED_TRY(Within("contacts", FindJoints(skeleton, foot))));
  }
  POSED_TRY(made->LayOutFrames(set));
  for (const Stretch& clip : made->clips_) {
    POSED_TRY(made->AppendFrames(skeleton, clip, set.contacts));
    if (progress) progress(static_cast<int>(made->contacts_.size()), made->frame_count());
  }
  made->ChooseScales(set);
  POSED_TRY(made->BuildIndex());
  made->FindStillestFrame();
  return made;
}

Status Database::LayOutFeatures(const Skeleton& skeleton, const DatabaseSource& set) {
  for (const double seconds : set.future_times) future_times_.push_back(FromSeconds(seconds));
  const auto size_of = [&](const FeatureGroup& group) {
    return group.joints.empty() ? 2 * future_times_.size() : 3 * group.joints.size();
  };
  size_t width = 0;
  for (const FeatureGroup& group : set.features) width += size_of(group);
  POSED_TRY(CheckCount(width, "features", limits::kMatchFeatures));

  for (const FeatureGroup& group : set.features) {
    std::vector<int> joints = POSED_TRY(Within(fmt::format("feature group {}", groups_.size()),
                                               FindJoints(skeleton, group.joints)));
    groups_.push_back(
        {group.kind, std::move(joints), width_, static_cast<int>(size_of(group)), 0, group.name});
    width_ += groups_.back().count;
  }
  return {};
}

Status Database::LayOutFrames(const DatabaseSource& set) {
  tail_ = FromSeconds(set.tail);
  size_t frames = 0;
  for (const MotionClip& clip : set.clips) {
    frames += clips_.emplace_back(clip, FromSeconds(1 / set.rate)).frame_count();
  }
  POSED_TRY(CheckCount(frames, "frames in a motion set", limits::kMatchFrames));
  for (const Stretch& clip : clips_) first_frames_.push_back(frame_count() + clip.frame_count());
  features_.reserve(frames * width_);
  contacts_.reserve(frames);
  slides_.reserve(frames * feet_.size());
  return {};
}

Status Database::AppendFrames(const Skeleton& skeleton, const Stretch& clip,
                              const ContactSettings& settings) {
  std::set<int> joints;
  for (const Group& group : groups_) joints.insert(group.joints.begin(), group.joints.end());
  for (const std::vector<int>& foot : feet_) joints.insert(foot.begin(), foot.end());
  const JointPaths paths(skeleton, clip, std::vector(joints.begin(), joints.end()));

  std::vector<Motion> future(future_times_.size());
  std::vector<float> row(width_);
  for (int frame = 0; frame < clip.frame_count(); ++frame) {
    for (const Group& group : groups_) {
      int next = group.first;
      for (const int joint : group.joints) {
        const auto& [position, velocity] = paths.of(joint)[frame];
        const Vec3 value = group.kind == Kind::kPositions ? position : velocity;
        for (int axis = 0; axis < 3; ++axis) row[next++] = value[axis];
      }
    }
    const Time now = clip.TimeOf(frame);
    const Motion root = clip.RootAt(now);
    std::ranges::transform(future_times_, future.begin(),
                           [&](Time ahead) { return Between(root, clip.RootAt(now + ahead)); });
    WriteFuture(future, row);
    if (!std::ranges::all_of(row, [](float feature) { return std::isfinite(feature); })) {
      return Invalid("clip {}: at {:g} s its joints are beyond any number",
                     Quoted(clip.animation()->name()), ToSeconds(now));
    }
    features_.insert(features_.end(), row.begin(), row.end());
    for (const std::vector<int>& foot : feet_) slides_.push_back(SlideOf(paths, foot, frame));
  }

  const size_t first = contacts_.size();
  contacts_.resize(first + clip.frame_count());
  for (size_t foot = 0; foot < feet_.size(); ++foot) {
    const std::vector<bool> planted = FindContacts(clip, paths, feet_[foot], settings);
    for (size_t frame = 0; frame < planted.size(); ++frame) {
      if (planted[frame]) contacts_[first + frame] |= 1U << foot;
    }
  }
  return {};
}

// One scale for a whole group keeps its geometry: a centimetre sideways costs what one ahead does.
void Database::ChooseScales(const DatabaseSource& set) {
  for (size_t i = 0; i < groups_.size(); ++i) {
    Group& group = groups_[i];
    double variance = 0;
    for (int k = 0; k < group.count; ++k) variance += Variance(features_, width_, group.first + k);
    const double deviation = std::sqrt(variance / group.count);
    if (deviation > kConstant * (group.kind == Kind::kFutureFacings ? 1 : rig_size_)) {
      group.scale = static_cast<float>(set.features[i].weight / deviation);
    }
  }
}

Status Database::BuildIndex() {
  std::vector<float> normalized = features_;
  std::vector<IndexedFrame> frames;
  frames.reserve(frame_count());
  for (int frame = 0; frame < frame_count(); ++frame) {
    Normalize(std::span(normalized).subspan(frames.size() * width_, width_));
    const Place place = PlaceOf(frame);
    frames.push_back({{place.clip, clips_[place.clip].tags()},
                      frame == first_frames_[place.clip] || !InTail(place)});
  }
  index_ = POSED_TRY(Index::Create(normalized, width_, frames));
  return {};
}

// It should stay still for a while too, so that an actor can rest there.
void Database::FindStillestFrame() {
  Query still;
  WriteFuture(std::vector<Motion>(future_times_.size()), still.features);
  std::vector<float> parts(groups_.size());
  std::vector<float> unrest(frame_count());
  for (int frame = 0; frame < frame_count(); ++frame) {
    SplitCost(still, frame, parts);
    for (size_t i = 0; i < parts.size(); ++i) {
      if (groups_[i].kind != Kind::kPositions) unrest[frame] += parts[i];
    }
  }
  float lowest = kNoBound;
  for (int frame = 0; frame < frame_count(); ++frame) {
    const auto [clip, time] = PlaceOf(frame);
    float cost = 0;
    for (const Time ahead : {Time::zero(), kSecond / 2, kSecond, 2 * kSecond}) {
      cost +=
          unrest[FrameAt({clip, time + ahead})] + (InTail({clip, time + ahead}) ? kRunningOut : 0);
    }
    if (cost >= lowest) continue;
    lowest = cost;
    stillest_frame_ = frame;
  }
}

}  // namespace posed::matching

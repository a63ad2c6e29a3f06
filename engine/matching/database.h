// The frames of a motion set: their features, their contacts, and an index over them.

#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/matching/index.h"
#include "engine/matching/stretch.h"

namespace posed::matching {

// It never changes, so all actors share it. Frames are numbered through the clips in the set's
// order, and a clip is a position in that order.
class Database {
 public:
  struct Group {
    FeatureGroup::Kind kind;
    std::vector<int> joints;
    int first = 0;  // Its features among a frame's.
    int count = 0;
    // Its weight over its standard deviation. Zero if it is constant, and so tells no frames apart.
    float scale = 0;
    std::string name{};
  };

  struct Place {
    int clip = 0;
    Time time{};  // On the animation's timeline.

    bool operator==(const Place&) const = default;
  };

  struct Query {
    std::array<float, limits::kMatchFeatures> features{};  // Not normalized.
    Point point{};                                         // For the index.
  };

  // A pose that is not among the frames. Its joints are in place, and in model space.
  struct ForeignPose {
    std::span<const Affine> now;
    std::span<const Affine> from;  // These two are `seconds` apart.
    std::span<const Affine> to;
    double seconds = 1;
    Vec3 root_velocity{0};
  };

  // Called after each clip, on the caller's thread. The index is built after the last call.
  using Progress = std::function<void(int frames_done, int frames)>;

  static Result<std::shared_ptr<const Database>> Create(const Skeleton& skeleton,
                                                        const DatabaseSource& set,
                                                        const Progress& progress = {});

  const Index& index() const { return *index_; }
  std::span<const Stretch> clips() const { return clips_; }
  std::span<const Group> groups() const { return groups_; }
  std::span<const Time> future_times() const { return future_times_; }
  int frame_count() const { return first_frames_.back(); }
  size_t bytes() const;  // Without the animations.

  Place PlaceOf(int frame) const;

  // The nearest. Outside its clip, a time goes round a loop and is otherwise clamped.
  int FrameAt(const Place& place) const {
    return first_frames_[place.clip] + clips_[place.clip].NearestFrame(place.time);
  }

  // The frame that is nearest to standing still.
  int stillest_frame() const { return stillest_frame_; }

  // The length that the thresholds of matching are shares of. See RigSize.
  float rig_size() const { return rig_size_; }

  // Whether a place is so near the end of a clip that does not loop that no search lands there.
  bool InTail(const Place& place) const;

  // Not normalized.
  std::span<const float> features(int frame) const {
    return std::span(features_).subspan(static_cast<size_t>(frame) * width_, width_);
  }

  // `foot` is a position in the set's feet.
  bool Planted(int frame, int foot) const { return (contacts_[frame] >> foot & 1) != 0; }

  // How fast the slowest joint of that foot moves over the ground, in a second.
  float Slide(int frame, int foot) const {
    return slides_[static_cast<size_t>(frame) * feet_.size() + foot];
  }

  // The joints of each foot.
  std::span<const std::vector<int>> feet() const { return feet_; }

  // A pose, with a wanted root for each future time, in the root's present frame and the skeleton's
  // units. Nothing is found for a future that is not finite.
  Query MakeQuery(int frame, std::span<const Motion> future) const;
  Query MakeQuery(const ForeignPose& pose, std::span<const Motion> future) const;

  // Writes one part for each group. They add up to the index's cost, but for rounding.
  void SplitCost(const Query& query, int frame, std::span<float> parts) const;

 private:
  Database() = default;

  Status LayOutFeatures(const Skeleton& skeleton, const DatabaseSource& set);
  Status LayOutFrames(const DatabaseSource& set);
  Status AppendFrames(const Skeleton& skeleton, const Stretch& clip,
                      const ContactSettings& settings);
  void ChooseScales(const DatabaseSource& set);
  Status BuildIndex();
  void FindStillestFrame();

  void WriteFuture(std::span<const Motion> future, std::span<float> row) const;
  void Complete(Query& query, std::span<const Motion> future) const;
  void Normalize(std::span<float> row) const;

  std::vector<Stretch> clips_;
  std::vector<int> first_frames_{0};  // Of each clip, and then the count.
  std::vector<Group> groups_;
  std::vector<std::vector<int>> feet_;
  std::vector<Time> future_times_;
  Time tail_{};
  float rig_size_ = 1;
  int width_ = 0;
  int stillest_frame_ = 0;
  std::vector<float> features_;
  std::vector<uint8_t> contacts_;  // A bit for each foot.
  std::vector<float> slides_;
  std::optional<Index> index_;
};

}  // namespace posed::matching

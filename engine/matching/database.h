// The frames of a motion set: their features, their contacts, and an index over them.

#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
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

  // Called after each clip, on the caller's thread. The index is built after the last call.
  using Progress = std::function<void(int frames_done, int frames)>;

  static Result<std::shared_ptr<const Database>> Create(const Skeleton& skeleton,
                                                        const MotionSet& set,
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

  // Whether a clip that does not loop is so near its end that it should be left.
  bool InTail(const Place& place) const;

  // Not normalized.
  std::span<const float> features(int frame) const {
    return std::span(features_).subspan(static_cast<size_t>(frame) * width_, width_);
  }

  // `foot` is a position in the set's feet.
  bool Planted(int frame, int foot) const { return (contacts_[frame] >> foot & 1) != 0; }

  // The pose of `frame`, with a wanted root for each future time, in the root's present frame and
  // the skeleton's units. It allocates only to fail, for a future that is not finite.
  Result<Query> MakeQuery(int frame, std::span<const Motion> future) const;

  // Writes one part for each group. They add up to the index's cost, but for rounding.
  void SplitCost(const Query& query, int frame, std::span<float> parts) const;

 private:
  using Feet = std::vector<std::vector<int>>;

  Database() = default;

  Status LayOutFeatures(const Skeleton& skeleton, const MotionSet& set);
  Status LayOutFrames(const MotionSet& set);
  Status AppendFrames(const Skeleton& skeleton, const Stretch& clip, const Feet& feet,
                      const ContactSettings& settings);
  void ChooseScales(const Skeleton& skeleton, const MotionSet& set);
  Status BuildIndex();

  void WriteFuture(std::span<const Motion> future, std::span<float> row) const;
  void Normalize(std::span<float> row) const;

  std::vector<Stretch> clips_;
  std::vector<int> first_frames_{0};  // Of each clip, and then the count.
  std::vector<Group> groups_;
  std::vector<Time> future_times_;
  Time tail_{};
  int width_ = 0;
  std::vector<float> features_;
  std::vector<uint8_t> contacts_;  // A bit for each foot.
  std::optional<Index> index_;
};

}  // namespace posed::matching

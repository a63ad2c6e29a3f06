#include "engine/asset/additive.h"

#include <map>

#include <glm/gtc/quaternion.hpp>

#include "engine/asset/actor_binding.h"
#include "engine/asset/knots.h"
#include "engine/asset/limits.h"
#include "engine/core/text.h"

namespace posed {
namespace {

// The difference of two moving tracks is resampled at this rate, since it follows neither's curve.
constexpr double kAdditiveKeysPerSecond = 120;

// The reference for one track: for each number of a value, another track or else a constant.
class Baseline {
 public:
  // For a track that holds differences already, or that is bound to nothing.
  explicit Baseline(const Track& track)
      : rotation_(track.channel == Channel::kRotation),
        constants_(track.width, track.channel == Channel::kScale ? 1 : 0),
        tracks_(track.width) {
    if (rotation_) constants_.back() = 1;
  }

  Baseline(const Binding::Write& write, const Skeleton& skeleton, const PoseTracks& reference)
      : Baseline(*write.track) {
    if (write.channel == Channel::kCurves) {
      for (int i = 0; i < write.count; ++i) {
        constants_[i] = skeleton.curves()[write.slot + i].rest;
        tracks_[i] = reference.curves[write.slot + i];
      }
      return;
    }
    const Transform& rest = skeleton.joints()[write.slot].rest;
    const PoseTracks::JointTracks& joint = reference.joints[write.slot];
    const bool scale = write.channel == Channel::kScale;
    for (int i = 0; i < write.track->width; ++i) {
      constants_[i] = rotation_ ? rest.rotation[i] : scale ? rest.scale[i] : rest.translation[i];
      tracks_[i] = {rotation_ ? joint.rotation : scale ? joint.scale : joint.translation, i};
    }
  }

  std::vector<const Track*> moving_tracks() const {
    std::vector<const Track*> moving;
    for (const auto& [track, component] : tracks_) {
      if (track != nullptr && track->times.size() > 1) moving.push_back(track);
    }
    return moving;
  }

  // Turns a value, or a tangent, into its difference from the reference at `seconds`.
  void Subtract(double seconds, bool is_tangent, std::span<float> value) const {
    if (rotation_) {
      const Track* track = tracks_[0].track;
      const Quat from = track != nullptr ? SampleRotation(*track, seconds) : AsQuat(constants_);
      const Quat delta = glm::conjugate(from) * AsQuat(value);
      for (int i = 0; i < 4; ++i) value[i] = delta[i];
      return;
    }
    for (size_t i = 0; !is_tangent && i < value.size(); ++i) {
      const auto [track, component] = tracks_[i];
      value[i] -= track != nullptr ? SampleComponent(*track, seconds, component) : constants_[i];
    }
  }

 private:
  static Quat AsQuat(std::span<const float> v) { return QuatXyzw(v[0], v[1], v[2], v[3]); }

  bool rotation_;
  std::vector<float> constants_;
  std::vector<PoseTracks::CurveTrack> tracks_;
};

Track Resampled(const Track& track, const std::vector<double>& times) {
  Track out = MakeTrack(track.target, track.channel, track.width);
  for (const double seconds : times) {
    if (track.channel == Channel::kRotation) {
      AppendKey(out, seconds, SampleRotation(track, seconds));
      continue;
    }
    out.times.push_back(seconds);
    for (int i = 0; i < track.width; ++i) out.values.push_back(SampleComponent(track, seconds, i));
  }
  return out;
}

// `numbers` counts what resampling has made so far.
Status TakeDifference(Track& track, const Baseline& baseline, std::optional<double> moment,
                      double duration, size_t& numbers) {
  if (std::vector<const Track*> moving = baseline.moving_tracks(); !moment && !moving.empty()) {
    moving.push_back(&track);
    const std::vector<double> times = Subdivide(KeyTimes(moving, duration), kAdditiveKeysPerSecond);
    numbers += times.size() * (1 + track.width);
    POSED_TRY(CheckCount(numbers, "numbers in the difference", limits::kAssetNumbers));
    track = Resampled(track, times);
  }
  const int parts = track.stride() / track.width;
  for (size_t i = 0; i < track.times.size() * parts; ++i) {
    baseline.Subtract(moment.value_or(track.times[i / parts]), parts == 3 && i % 3 != 1,
                      std::span(track.values).subspan(i * track.width, track.width));
  }
  return {};
}

}  // namespace

Result<Clip> MakeAdditive(Clip clip, const Skeleton& skeleton, const AdditiveReference& reference) {
  if (clip.additive) return clip;
  if (reference.clip != nullptr && reference.clip->additive) {
    return Invalid("the reference {} is itself additive", Quoted(reference.clip->name));
  }
  const Binding own = POSED_TRY(BindToActor(skeleton, std::make_shared<Clip>(clip)));
  const Binding other = POSED_TRY(BindToActor(
      skeleton, std::make_shared<Clip>(reference.clip != nullptr ? *reference.clip : Clip{})));
  const PoseTracks reference_tracks = TracksOfPose(other);

  std::map<size_t, Baseline> baselines;
  for (const Binding::Write& write : own.writes(kToPose)) {
    if (reference.stored_deltas) break;
    baselines.try_emplace(write.track - own.clip().tracks.data(), write, skeleton,
                          reference_tracks);
  }
  size_t numbers = 0;
  for (size_t i = 0; i < clip.tracks.size(); ++i) {
    Track& track = clip.tracks[i];
    if (track.channel == Channel::kField || track.times.empty()) continue;
    POSED_TRY(TakeDifference(track, baselines.try_emplace(i, track).first->second, reference.time,
                             clip.duration, numbers));
  }
  clip.additive = true;
  return clip;
}

}  // namespace posed

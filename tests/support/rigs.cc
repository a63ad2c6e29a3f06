#include "tests/support/rigs.h"

#include <algorithm>
#include <numeric>

namespace posed::test {
namespace {

template <typename Keys>
Track StickTrack(int joint, Channel channel, const Keys& keys) {
  Track track = MakeTrack(TargetOf(*Stick(), joint), channel);
  for (const auto& [seconds, value] : keys) AppendKey(track, seconds, value);
  return track;
}

Quat AnyRotation(std::mt19937& random, float degrees) {
  return AxisAngle(glm::normalize(RandomVector(random, 1)), Radians(Uniform(random, 0, degrees)));
}

std::shared_ptr<const Skeleton> RandomSkeleton(std::mt19937& random, int count, bool scaled) {
  std::vector<int> place(count);
  std::iota(place.begin(), place.end(), 0);
  std::ranges::shuffle(place, random);
  SkeletonDefinition definition{"random", std::vector<Joint>(count)};
  for (int i = 0; i < count; ++i) {
    Joint& joint = definition.joints[place[i]];
    joint.name = fmt::format("j{}", i);
    if (i > 0 && random() % 16 != 0) joint.parent = place[i / 2 + random() % (i - i / 2)];
    joint.rest = {RandomVector(random, 0.3F), AnyRotation(random, 360)};
    if (scaled) {
      joint.rest.scale = (Vec3(1) + RandomVector(random, 0.15F)) * (i % 5 == 1 ? -1.F : 1.F);
    }
  }
  for (int i = 0; i < count / 2; ++i)
    definition.curves.push_back({fmt::format("c{}", i), 0, 0.25F});
  return Skeleton::Create(std::move(definition)).value();
}

Track RandomTrack(std::mt19937& random, const Skeleton& skeleton, int joint, Channel channel,
                  int style) {
  Track track = MakeTrack(TargetOf(skeleton, joint), channel, skeleton.curve_count());
  const Transform& rest = skeleton.joints()[joint].rest;
  const int keys = style == 0 ? 1 : 7;
  const bool on_frames = style != 5;
  constexpr Interpolation kModes[] = {Interpolation::kLinear, Interpolation::kLinear,
                                      Interpolation::kStep,   Interpolation::kNormalized,
                                      Interpolation::kCubic,  Interpolation::kLinear};
  track.interpolation = kModes[style];
  for (int key = 0; key < keys; ++key) {
    track.times.push_back(key / 6.0 - (on_frames || key == 0 ? 0 : Uniform(random, 0, 0.1F)));
    std::vector<float> value(track.width);
    const Quat rotation = rest.rotation * AnyRotation(random, 60) * (key % 3 == 0 ? -1.F : 1.F);
    for (int i = 0; i < track.width; ++i) {
      value[i] = channel == Channel::kRotation      ? rotation[i]
                 : channel == Channel::kTranslation ? rest.translation[i] + Uniform(random, 0, 0.1F)
                 : channel == Channel::kScale       ? rest.scale[i] * Uniform(random, 0.9F, 1.1F)
                                                    : Uniform(random, 0, 1);
    }
    // A spline goes through the numbers as they are, so its quaternions keep one sign.
    const bool cubic = track.interpolation == Interpolation::kCubic;
    const float sign = cubic && channel == Channel::kRotation && key % 3 == 0 ? -1 : 1;
    for (int i = 0; i < track.stride(); ++i) {
      const bool tangent = cubic && i / track.width != 1;
      track.values.push_back(tangent ? Uniform(random, -0.5F, 0.5F)
                                     : sign * value[i % track.width]);
    }
  }
  return track;
}

}  // namespace

std::shared_ptr<const Skeleton> Stick() {
  return Skeleton::Create({.name = "stick",
                           .joints = {{"root"},
                                      {"arm", kRoot, {kAxisY}},
                                      {"hand", kArm, {kAxisY}},
                                      {"leg", kRoot, {kAxisX}}},
                           .curves = {{"grip", kHand, 0}, {"point", kHand, 0.5F}}})
      .value();
}

Track Moves(int joint, std::initializer_list<std::pair<double, Vec3>> keys) {
  return StickTrack(joint, Channel::kTranslation, keys);
}

Track Turns(int joint, std::initializer_list<std::pair<double, Quat>> keys) {
  return StickTrack(joint, Channel::kRotation, keys);
}

Track Scales(int joint, std::initializer_list<std::pair<double, Vec3>> keys) {
  return StickTrack(joint, Channel::kScale, keys);
}

Clip MakeClip(std::string name, std::vector<Track> tracks) {
  return {.name = std::move(name), .duration = LastKeyTime(tracks), .tracks = std::move(tracks)};
}

std::shared_ptr<const Character> StickCharacter(std::vector<Clip> clips) {
  return Character::Create("stick", {Stick(), std::move(clips)}).value();
}

float Uniform(std::mt19937& random, float low, float high) {
  return low + (high - low) * static_cast<float>(random() >> 8) * 0x1p-24F;
}

Vec3 RandomVector(std::mt19937& random, float size) {
  return {Uniform(random, -size, size), Uniform(random, -size, size), Uniform(random, -size, size)};
}

SourceAsset RandomAsset(std::mt19937& random, int joints, int clips, bool scaled) {
  SourceAsset asset{RandomSkeleton(random, joints, scaled)};
  const Skeleton& skeleton = *asset.skeleton;
  for (int index = 0; index < clips; ++index) {
    Clip& clip = asset.clips.emplace_back(Clip{fmt::format("clip{}", index)});
    const auto maybe_add = [&](int joint, Channel channel, unsigned percent) {
      if (random() % 100 >= percent) return;
      clip.tracks.push_back(RandomTrack(random, skeleton, joint, channel, index % 6));
    };
    for (int joint = 0; joint < joints; ++joint) {
      maybe_add(joint, Channel::kRotation, index % 2 == 1 ? 100 : 60);
      maybe_add(joint, Channel::kTranslation, 20);
      maybe_add(joint, Channel::kScale, scaled && index % 2 == 1 ? 20 : 0);
    }
    if (skeleton.curve_count() > 0) maybe_add(0, Channel::kCurves, 70);
  }
  return asset;
}

}  // namespace posed::test

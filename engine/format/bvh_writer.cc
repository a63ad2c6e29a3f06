#include "engine/format/bvh_writer.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include <glm/ext/quaternion_common.hpp>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/core/trig.h"
#include "engine/format/encoding.h"

namespace posed::bvh {
namespace {

// Below this cosine of the X angle, the other two turn about one axis and only their sum counts.
constexpr double kGimbalLock = 2e-6;

// A part of a bone's length by which it may vary and still need no position channels.
constexpr float kStill = 2e-6F;

// Radians about X, Y and Z for the channels Zrotation Xrotation Yrotation. Of all the angles that
// give `rotation`, those nearest to `previous`, so that programs which blend angles see no flips.
DVec3 ToAngles(Quat rotation, DVec3 previous) {
  const DQuat q = glm::normalize(DQuat(rotation));
  const DVec3 right = q * DVec3(kAxisX), up = q * DVec3(kAxisY), ahead = q * DVec3(kAxisZ);
  const bool locked = up.x * up.x + up.y * up.y < kGimbalLock * kGimbalLock;
  const double z = locked ? previous.z : Atan2(-up.x, up.y);
  // X and Y come from what is left once Z is undone, so they make up for any error in it.
  const double c = Cos(z), s = Sin(z);
  const double x = Atan2(up.z, c * up.y - s * up.x);
  const double y = Atan2(c * ahead.x + s * ahead.y, c * right.x + s * right.y);

  const auto unwind = [previous](DVec3 angles) {
    for (int i = 0; i < 3; ++i)
      angles[i] = previous[i] + std::remainder(angles[i] - previous[i], 2 * kPi);
    return angles;
  };
  const DVec3 direct = unwind({x, y, z});
  const DVec3 over = unwind({kPi - x, y + kPi, z + kPi});
  return glm::length(direct - previous) <= glm::length(over - previous) ? direct : over;
}

struct Frames {
  size_t count = 1;
  double seconds = 1.0 / 30;  // From one to the next.
};

bool OnFrame(double frame) { return std::abs(frame - std::round(frame)) <= 1e-3 + frame * 0x1p-22; }

// The last frame falls on the clip's end, even if that takes a slightly higher rate.
Frames ChooseFrames(const Clip& clip) {
  if (clip.frame_rate == 0) return {};
  const double steps = clip.duration * clip.frame_rate;
  if (OnFrame(steps)) return {static_cast<size_t>(std::round(steps)) + 1, 1 / clip.frame_rate};
  return {static_cast<size_t>(std::ceil(steps)) + 1,
          std::max(clip.duration / std::ceil(steps), 1 / limits::kFrameRate)};
}

class BvhWriter {
 public:
  BvhWriter(const Skeleton& skeleton, const Clip& clip, format::Warnings& warnings)
      : skeleton_(skeleton),
        clip_(clip),
        warnings_(warnings),
        frames_(ChooseFrames(clip)),
        children_(skeleton.joints().size()),
        moves_(skeleton.joints().size()) {}

  Result<std::string> Run() {
    POSED_TRY(CheckCount(frames_.count * skeleton_.joint_count() * 5, "key times and values",
                         limits::kAssetNumbers));
    BindTracks();
    offsets_ = FoldScales(RestPose());
    FindMovingJoints();
    WarnOfLosses();

    for (int joint = 0; joint < skeleton_.joint_count(); ++joint) {
      if (const int parent = skeleton_.parents()[joint]; parent != kNoJoint)
        children_[parent].push_back(joint);
    }
    text_ = "HIERARCHY\n";
    for (const int joint : skeleton_.order()) {
      if (skeleton_.parents()[joint] == kNoJoint) WriteJoint(joint, "");
    }
    POSED_TRY(WriteMotion());
    return std::move(text_);
  }

 private:
  template <typename... Args>
  void Write(fmt::format_string<Args...> pattern, Args&&... args) {
    fmt::format_to(std::back_inserter(text_), pattern, std::forward<Args>(args)...);
  }

  void BindTracks() {
    for (const Track& track : clip_.tracks) {
      if (track.channel == Channel::kCurves || track.channel == Channel::kField) {
        warnings_.Add(Describe(track), "BVH holds only joints' motion; the track is left out");
      } else {
        tracks_.emplace_back(*skeleton_.FindPath(track.target.path), &track);
      }
    }
  }

  std::vector<Transform> RestPose() const {
    std::vector<Transform> pose;
    for (const Joint& joint : skeleton_.joints()) pose.push_back(joint.rest);
    return pose;
  }

  // Takes the scales out of a pose, and changes the translations so that no joint moves.
  std::vector<Transform> FoldScales(std::vector<Transform> pose) {
    std::vector<Affine> stretches(pose.size());  // Of each joint's space, along its own axes.
    for (const int joint : skeleton_.order()) {
      auto& [translation, rotation, scale] = pose[joint];
      scaled_ |= glm::length(scale - 1.0F) > 1e-4F;
      stretches[joint] = ToAffine({.scale = scale});
      const int parent = skeleton_.parents()[joint];
      if (parent == kNoJoint || stretches[parent] == Affine{}) continue;
      translation = TransformDirection(stretches[parent], translation);
      stretches[joint] = ToAffine({.rotation = glm::conjugate(rotation)}) * stretches[parent] *
                         ToAffine({.rotation = rotation, .scale = scale});
    }
    return pose;
  }

  std::vector<Transform> PoseAt(size_t frame) {
    const double seconds = static_cast<double>(frame) * frames_.seconds;
    std::vector<Transform> pose = RestPose();
    for (const auto& [joint, track] : tracks_) {
      Transform& local = pose[joint];
      if (track->channel == Channel::kRotation) {
        local.rotation =
            (clip_.additive ? local.rotation : kNoRotation) * SampleRotation(*track, seconds);
      } else {
        Vec3& vector = track->channel == Channel::kScale ? local.scale : local.translation;
        vector = (clip_.additive ? vector : Vec3(0)) + SampleVector(*track, seconds);
      }
    }
    return FoldScales(std::move(pose));
  }

  void FindMovingJoints() {
    for (size_t frame = 0; frame < frames_.count; ++frame) {
      const std::vector<Transform> pose = PoseAt(frame);
      for (size_t joint = 0; joint < pose.size(); ++joint) {
        const Vec3 offset = offsets_[joint].translation;
        moves_[joint] =
            moves_[joint] || skeleton_.parents()[joint] == kNoJoint ||
            glm::length(pose[joint].translation - offset) > kStill * glm::length(offset);
      }
    }
  }

  void WarnOfLosses() {
    const auto warn_if = [&](bool lost, std::string_view what) {
      // One kind each, so that none is hidden as "more like it".
      if (lost) warnings_.Add("", fmt::runtime(what));
    };
    const auto turned = [](const Joint& joint) { return std::abs(joint.rest.rotation.w) < 1; };
    const auto between_frames = [&](const std::pair<int, const Track*>& bound) {
      const Track& track = *bound.second;
      const bool straight = track.interpolation == Interpolation::kLinear ||
                            track.interpolation == Interpolation::kNormalized;
      return track.times.size() > 1 &&
             !(straight && std::ranges::all_of(track.times, [&](double seconds) {
                 return OnFrame(seconds / frames_.seconds);
               }));
    };
    warn_if(scaled_, "BVH has no scale; joints are moved to where scaling puts them");
    warn_if(std::ranges::any_of(skeleton_.joints(), turned),
            "BVH has no rest rotations; the frames include them, but the rest pose is lost");
    warn_if(std::ranges::count(skeleton_.parents(), kNoJoint) > 1,
            "the skeleton has several roots, and some programs read only the first");
    warn_if(!clip_.events.empty(), "BVH has no events; they are left out");
    warn_if(clip_.additive,
            "BVH cannot mark a clip additive; it is written added to the rest pose");
    if (std::ranges::any_of(tracks_, between_frames)) {
      warnings_.Add("",
                    "BVH holds only frames, here {:g} a second; steps, splines and keys between "
                    "them are smoothed",
                    1 / frames_.seconds);
    }
  }

  std::string NameOf(int joint) {
    const std::string& own = skeleton_.joints()[joint].name;
    std::string name(format::Trim(own));
    std::ranges::replace_if(
        name, [](unsigned char c) { return c < ' ' || c == '{' || c == '}'; }, '_');
    if (name.empty()) name = fmt::format("joint{}", joint);
    if (name != own)
      warnings_.Add("", "BVH cannot spell the name {}; it becomes {}", Quoted(own), Quoted(name));
    return name;
  }

  void WriteJoint(int joint, const std::string& indent) {
    listed_.push_back(joint);
    const Vec3 offset = offsets_[joint].translation;
    Write("{0}{1} {2}\n{0}{{\n", indent, indent.empty() ? "ROOT" : "JOINT", NameOf(joint));
    Write("{}\tOFFSET {} {} {}\n", indent, offset.x, offset.y, offset.z);
    Write("{}\tCHANNELS {} Zrotation Xrotation Yrotation\n", indent,
          moves_[joint] ? "6 Xposition Yposition Zposition" : "3");
    for (const int child : children_[joint]) WriteJoint(child, indent + '\t');
    if (children_[joint].empty())
      Write("{0}\tEnd Site\n{0}\t{{\n{0}\t\tOFFSET 0 0 0\n{0}\t}}\n", indent);
    Write("{}}}\n", indent);
  }

  Status WriteMotion() {
    Write("MOTION\nFrames: {}\nFrame Time: {}\n", frames_.count, frames_.seconds);
    std::vector<DVec3> angles(listed_.size(), DVec3(0));
    for (size_t frame = 0; frame < frames_.count; ++frame) {
      const std::vector<Transform> pose = PoseAt(frame);
      for (const int joint : listed_) {
        const Vec3 position = pose[joint].translation;
        if (moves_[joint]) Write("{} {} {} ", position.x, position.y, position.z);
        const DVec3 turn = angles[joint] = ToAngles(pose[joint].rotation, angles[joint]);
        Write("{:.6f} {:.6f} {:.6f} ", Degrees(turn.z), Degrees(turn.x), Degrees(turn.y));
      }
      text_.back() = '\n';
      POSED_TRY(CheckCount(text_.size(), "bytes", limits::kAssetBytes));
    }
    return {};
  }

  const Skeleton& skeleton_;
  const Clip& clip_;
  format::Warnings& warnings_;
  Frames frames_;
  std::vector<std::pair<int, const Track*>> tracks_;  // With their joints.
  std::vector<std::vector<int>> children_;
  std::vector<Transform> offsets_;
  std::vector<bool> moves_;  // Whether a joint has position channels.
  std::vector<int> listed_;  // The joints in the file's order.
  bool scaled_ = false;
  std::string text_;
};

}  // namespace

Result<std::string> Write(const Skeleton& skeleton, const Clip& clip, format::Warnings& warnings) {
  return BvhWriter(skeleton, clip, warnings).Run();
}

}  // namespace posed::bvh

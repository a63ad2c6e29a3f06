#include "client/cli/asset_messages.h"

namespace posed::cli {
namespace {

void Set(v1::Vec3& out, Vec3 vector) {
  out.set_x(vector.x);
  out.set_y(vector.y);
  out.set_z(vector.z);
}

void Set(v1::Transform& out, const Transform& transform) {
  Set(*out.mutable_translation(), transform.translation);
  Set(*out.mutable_scale(), transform.scale);
  v1::Quat& rotation = *out.mutable_rotation();
  rotation.set_x(transform.rotation.x);
  rotation.set_y(transform.rotation.y);
  rotation.set_z(transform.rotation.z);
  rotation.set_w(transform.rotation.w);
}

void Append(google::protobuf::RepeatedField<float>& out, const Affine& matrix) {
  for (const Vec3 column : {matrix.x, matrix.y, matrix.z, matrix.origin}) {
    for (const float number : {column.x, column.y, column.z}) out.Add(number);
  }
}

v1::Channel ToMessage(Channel channel) {
  switch (channel) {
    case Channel::kTranslation:
      return v1::CHANNEL_TRANSLATION;
    case Channel::kRotation:
      return v1::CHANNEL_ROTATION;
    case Channel::kScale:
      return v1::CHANNEL_SCALE;
    case Channel::kCurves:
      return v1::CHANNEL_CURVES;
  }
  return v1::CHANNEL_UNSPECIFIED;
}

v1::Interpolation ToMessage(Interpolation interpolation) {
  switch (interpolation) {
    case Interpolation::kStep:
      return v1::INTERPOLATION_STEP;
    case Interpolation::kLinear:
      return v1::INTERPOLATION_LINEAR;
    case Interpolation::kNormalized:
      return v1::INTERPOLATION_NORMALIZED;
    case Interpolation::kCubic:
      return v1::INTERPOLATION_CUBIC;
  }
  return v1::INTERPOLATION_UNSPECIFIED;
}

}  // namespace

v1::Skeleton ToMessage(const Skeleton& skeleton) {
  v1::Skeleton message;
  message.set_name(skeleton.name());
  for (int index = 0; index < skeleton.joint_count(); ++index) {
    const Joint& joint = skeleton.joints()[index];
    v1::Joint& out = *message.add_joints();
    out.set_name(joint.name);
    out.set_path(skeleton.path(index));
    if (joint.parent != kNoJoint) out.set_parent(joint.parent);
    if (joint.node) out.set_node(*joint.node);
    Set(*out.mutable_rest(), joint.rest);
    Append(*out.mutable_inverse_bind(), skeleton.inverse_binds()[index]);
  }
  for (const Curve& curve : skeleton.curves()) {
    v1::Curve& out = *message.add_curves();
    out.set_name(curve.name);
    out.set_joint(curve.joint);
    out.set_rest(curve.rest);
  }
  for (const Skin& skin : skeleton.skins()) {
    v1::Skin& out = *message.add_skins();
    out.set_name(skin.name);
    for (const int joint : skin.joints) out.add_joints(joint);
    for (const Affine& matrix : skin.inverse_binds) Append(*out.mutable_inverse_binds(), matrix);
  }
  return message;
}

v1::PutClipRequest ToMessage(const Clip& clip) {
  v1::PutClipRequest message;
  message.set_clip(clip.name);
  message.set_duration(clip.duration);
  message.set_frame_rate(clip.frame_rate);
  for (const Track& track : clip.tracks) {
    v1::JointTrack& out = *message.add_tracks();
    out.set_joint(track.target.path);
    out.set_channel(ToMessage(track.channel));
    out.set_interpolation(ToMessage(track.interpolation));
    out.mutable_times()->Add(track.times.begin(), track.times.end());
    out.mutable_values()->Add(track.values.begin(), track.values.end());
  }
  return message;
}

}  // namespace posed::cli

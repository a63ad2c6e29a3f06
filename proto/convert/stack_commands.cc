#include "proto/convert/stack_commands.h"

#include "engine/pose/adjustment.h"
#include "proto/convert/matching.h"
#include "proto/convert/types.h"

namespace posed::convert {
namespace {

using command::Action;

template <typename Message>
double FadeOf(const Message& in) {
  return in.has_fade() ? in.fade() : command::kDefaultFade;
}

template <typename Message>
double SpeedOf(const Message& in) {
  return in.has_speed() ? in.speed() : 1;
}

template <typename Message>
float WeightOf(const Message& in) {
  return in.has_weight() ? in.weight() : 1;
}

Result<Action> ReadAction(const v1::SetParameter& in) {
  if (in.has_number()) return command::SetParameter{in.name(), in.number()};
  if (in.has_flag()) return command::SetParameter{in.name(), in.flag()};
  return Invalid("give the parameter a number or a flag");
}

Result<Action> ReadAction(const v1::SelectBlendSpace& in) {
  if (in.has_name()) return command::SelectBlendSpace{in.name(), in.layer()};
  if (in.has_id()) return command::SelectBlendSpace{in.id(), in.layer()};
  return Invalid("give the blend space's name or its id");
}

Result<Action> ReadAction(const v1::PlayOneShot& in) {
  return command::PlayOneShot{
      .clip = in.clip(),
      .layer = in.layer(),
      .start_time = If(in.has_start_time(), in.start_time()),
      .speed = SpeedOf(in),
      .fade_in = in.has_fade_in() ? in.fade_in() : command::kDefaultFade,
      .fade_out = in.has_fade_out() ? in.fade_out() : command::kDefaultFade};
}

Result<Action> ReadAction(const v1::Seek& in) {
  if (in.to_case() == v1::Seek::TO_NOT_SET) return Invalid("give a time or a phase to seek");
  return command::Seek{in.has_phase() ? in.phase() : in.time(), in.has_phase(), in.layer()};
}

Result<Action> ReadAction(const v1::SetIk& in) {
  if (in.chain_case() == v1::SetIk::CHAIN_NOT_SET)
    return Invalid("give the chain's name or its handle");
  command::SetIk set{.chain = in.name(),
                     .target = If(in.has_target(), Read(in.target())),
                     .weight = WeightOf(in),
                     .pole = If(in.has_pole(), Read(in.pole())),
                     .rotation = If(in.has_rotation(), Read(in.rotation())),
                     .rotation_weight = in.has_rotation_weight() ? in.rotation_weight() : 1};
  if (in.has_handle()) set.chain = Handle{in.handle()};
  return set;
}

Result<Action> ReadAction(const v1::SetPoseOverride& in) {
  POSED_TRY(CheckCount(in.joints().size(), "joints in a pose override", Pin::kMaxRun));
  command::SetPoseOverride set{.joints = {}, .weight = WeightOf(in), .fade = FadeOf(in)};
  for (const v1::JointPlacement& joint : in.joints()) {
    set.joints.push_back({joint.joint(), Read(joint.position()),
                          joint.has_rotation() ? Read(joint.rotation()) : kNoRotation});
  }
  return set;
}

}  // namespace

Result<Action> ReadStackAction(const v1::Command& in) {
  switch (in.action_case()) {
    case v1::Command::kSetParameter:
      return ReadAction(in.set_parameter());
    case v1::Command::kTrigger:
      return command::Trigger{in.trigger().name()};
    case v1::Command::kSetBlendParameter:
      return command::SetBlendParameter{in.set_blend_parameter().name(),
                                        in.set_blend_parameter().value()};
    case v1::Command::kLoopClip: {
      const v1::LoopClip& loop = in.loop_clip();
      return command::LoopClip{loop.clip(), loop.layer(), FadeOf(loop), SpeedOf(loop),
                               loop.start_time()};
    }
    case v1::Command::kSelectBlendSpace:
      return ReadAction(in.select_blend_space());
    case v1::Command::kRunMachine: {
      const v1::RunMachine& run = in.run_machine();
      return command::RunMachine{run.machine(), run.entry(), run.layer(), FadeOf(run)};
    }
    case v1::Command::kPlayState:
      return command::PlayState{in.play_state().state(), in.play_state().machine(),
                                FadeOf(in.play_state())};
    case v1::Command::kEnter:
      return command::Enter{in.enter().entry(), in.enter().machine(), FadeOf(in.enter())};
    case v1::Command::kPlayOneShot:
      return ReadAction(in.play_one_shot());
    case v1::Command::kBeginDrivenOneShot: {
      const v1::BeginDrivenOneShot& begin = in.begin_driven_one_shot();
      return command::BeginDrivenOneShot{
          begin.clip(), begin.fade(), {begin.time(), Read(begin.translation())}};
    }
    case v1::Command::kDriveOneShot:
      return command::DriveOneShot{in.drive_one_shot().time(),
                                   Read(in.drive_one_shot().translation())};
    case v1::Command::kStopOneShot:
      return command::StopOneShot{FadeOf(in.stop_one_shot())};
    case v1::Command::kStopLayer:
      return command::StopLayer{in.stop_layer().layer(), FadeOf(in.stop_layer())};
    case v1::Command::kSetLayerWeight: {
      const v1::SetLayerWeight& set = in.set_layer_weight();
      return command::SetLayerWeight{set.layer(), WeightOf(set), set.fade()};
    }
    case v1::Command::kSeek:
      return ReadAction(in.seek());
    case v1::Command::kSetInertialization: {
      const v1::SetInertialization& set = in.set_inertialization();
      return command::SetInertialization{If(set.has_enabled(), set.enabled()),
                                         If(set.has_settle_time(), set.settle_time())};
    }
    case v1::Command::kInertialize:
      return command::Inertialize{
          If(in.inertialize().has_settle_time(), in.inertialize().settle_time())};
    case v1::Command::kSetJointOffset:
      return command::SetJointOffset{in.set_joint_offset().joint(),
                                     Read(in.set_joint_offset().offset())};
    case v1::Command::kSetJointRotation: {
      const v1::SetJointRotation& set = in.set_joint_rotation();
      return command::SetJointRotation{set.joint(), Read(set.rotation()), WeightOf(set)};
    }
    case v1::Command::kAddIkChain: {
      const v1::AddIkChain& add = in.add_ik_chain();
      return command::AddIkChain{add.upper(), add.mid(), add.end()};
    }
    case v1::Command::kSetIk:
      return ReadAction(in.set_ik());
    case v1::Command::kSetPoseOverride:
      return ReadAction(in.set_pose_override());
    case v1::Command::kClearPoseOverride:
      return command::ClearPoseOverride{FadeOf(in.clear_pose_override())};
    case v1::Command::kSetGarment: {
      const v1::SetGarment& set = in.set_garment();
      return command::SetGarment{set.garment(), If(set.has_active(), set.active()),
                                 If(set.has_wind(), Read(set.wind()))};
    }
    case v1::Command::kSetIntent:
      return Read(in.set_intent());
    case v1::Command::kSetTrajectory:
      return Read(in.set_trajectory());
    case v1::Command::kStartMatching:
      return command::StartMatching{in.start_matching().motion_set(), FadeOf(in.start_matching())};
    case v1::Command::kStopMatching:
      return command::StopMatching{FadeOf(in.stop_matching())};
    case v1::Command::kSetMatchFilter:
      return Read(in.set_match_filter());
    case v1::Command::kSetFootLocking:
      return command::SetFootLocking{in.set_foot_locking().enabled()};
    default:
      return Invalid("the command has no action that this daemon knows");
  }
}

}  // namespace posed::convert

#include "tests/support/shooter_crowd.h"

#include <array>

#include "engine/core/trig.h"
#include "engine/demo/mannequin.h"

namespace posed::test {
namespace {

std::shared_ptr<const Library> Mannequins() {
  static const auto library = std::make_shared<const Library>(
      Library{{"mannequin", Character::Create("mannequin", MakeMannequin()).value()}});
  return library;
}

}  // namespace

ShooterCrowd::ShooterCrowd(int actors) : actors_(actors), world_(kTickRate, Mannequins()) {
  while (side_ * side_ < actors) ++side_;
}

const Frame& ShooterCrowd::Step() {
  const double seconds = static_cast<double>(Number(world_.tick())) / kTickRate;
  for (int i = 0; i < actors_; ++i) {
    Batch batch;
    const auto tell = [&](command::Action action) {
      batch.commands.push_back({ActorId{static_cast<uint64_t>(i + 1)}, std::move(action)});
    };
    const double angle = seconds * (1 + i % 7 / 7.0) + i;
    const int row = i / side_;
    const DVec3 at = DVec3(i % side_, 0, row) * kSpacing + DVec3(Cos(angle), 0, Sin(angle)) * 1.5;
    if (seconds == 0) tell(command::Spawn{"mannequin", {at}, RootMotionMode::kReported});
    tell(command::Place{{at, AxisAngle(kAxisY, -angle)}});
    tell(command::SetParameter{"velocity_x", 0.4 * Sin(2 * angle)});
    tell(command::SetParameter{"velocity_z", 1.5 + Cos(angle)});
    tell(command::SetParameter{"aim_yaw", 50 * Sin(0.7 * angle)});
    tell(command::SetParameter{"aim_pitch", 30 * Cos(1.3 * angle)});
    tell(command::SetJointRotation{"head", AxisAngle(kAxisY, 0.5 * Sin(angle))});
    tell(command::SetIk{"foot_l", at + DVec3(0, 0.2, 0), 0.3F});
    constexpr std::array kTriggers = {"attack", "jump", "wave"};
    if (random_() % (2 * kTickRate) == 0) tell(command::Trigger{kTriggers[random_() % 3]});
    const BatchResult result = world_.Apply(batch).value();
    for (const Result<Outcome>& outcome : result.outcomes) outcome.value();
  }
  world_.Step(frame_);
  return frame_;
}

}  // namespace posed::test

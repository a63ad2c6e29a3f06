#include "server/demo.h"

#include <array>

#include "engine/core/dice.h"
#include "engine/core/trig.h"
#include "engine/demo/mannequin.h"
#include "server/host/wait_for.h"

namespace posed {
namespace {

constexpr uint64_t kActors = 200;
constexpr uint64_t kActorsInARow = 20;
constexpr double kSpacing = 3;
constexpr uint64_t kUsersActor = 1;
constexpr uint64_t kSeed = 1;
constexpr Time kHistory = 30 * kSecond;  // So that a paused viewer can still be shot at.
constexpr uint64_t kBeatsPerWhim = 20;   // On average, for each actor.

constexpr uint64_t kBeatsPerErrand = 120;
constexpr double kErrandLeg = 3;  // Seconds.

// Metres a second, to the left and ahead.
struct Gait {
  double x = 0;
  double z = 0;
};

constexpr Gait kWalk{0, 1.4};
constexpr std::array<Gait, 8> kGaits{
    {kWalk, {0, 3.8}, {0, 0}, {0, 2.6}, {0, -1}, {0.6, 0}, {-0.6, 0}, {0.3, 0.8}}};

constexpr std::array kTriggers{"wave", "jump", "attack"};

constexpr DVec3 kWind{1, 0, -4};
constexpr DVec3 kAnkleOnAStep{0.1, 0.38, 0.3};  // From the actor.

// `posectl watch` draws the first six. A cape costs a pose on every tick, so few others have one.
bool WearsACape(uint64_t actor) { return actor <= 6 || actor % 10 == 0; }
bool Matches(uint64_t actor) { return actor % 10 == 3 || actor % 10 == 6; }
bool StandsAtAStep(uint64_t actor) { return actor % 25 == 4; }

DVec3 HomeOf(uint64_t actor) {
  const uint64_t row = (actor - 1) / kActorsInARow;
  return DVec3((actor - 1) % kActorsInARow, 0, row) * DVec3(kSpacing, 0, -kSpacing);
}

// Out from home, round a corner and back, at a walk or a run. It leaves time to stop.
command::SetTrajectory Errand(uint64_t actor, Dice& dice) {
  const double speed = dice.Below(3) == 0 ? 3.4 : kWalk.z;
  const double heading = dice.Between(-kPi, kPi);
  const DVec3 home = HomeOf(actor);
  const DVec3 out = home + Turned(DVec3(0, 0, speed * kErrandLeg), heading);
  const DVec3 corner = home + Turned(DVec3(0, 0, speed * kErrandLeg), heading + kPi / 3);
  return {{{kErrandLeg, out}, {2 * kErrandLeg, corner}, {3 * kErrandLeg, home}}};
}

// Adds commands for one actor.
class Cue {
 public:
  Cue(Batch& batch, uint64_t actor) : batch_(batch), actor_(actor) {}

  void Add(command::Action action) {
    batch_.commands.push_back({ActorId{actor_}, std::move(action)});
  }

  void Move(Gait gait) {
    Add(command::SetParameter{"velocity_x", gait.x});
    Add(command::SetParameter{"velocity_z", gait.z});
  }

  // It sweeps, since the mannequin's aim smooths its parameters over only 0.05 s.
  void Aim(uint64_t beat) {
    const double angle = 0.1 * static_cast<double>(beat) + static_cast<double>(actor_);
    Add(command::SetParameter{"aim_yaw", 40 * Sin(angle)});
    Add(command::SetParameter{"aim_pitch", 20 * Sin(0.7 * angle)});
  }

  void Fire(const char* trigger) { Add(command::Trigger{trigger}); }

 private:
  Batch& batch_;
  uint64_t actor_;
};

Batch Crowd() {
  Batch batch;
  for (uint64_t actor = 1; actor <= kActors; ++actor) {
    const DVec3 position = HomeOf(actor);
    Cue cue(batch, actor);
    // Nobody applies what is reported, so those walk on the spot and the crowd stays together.
    cue.Add(command::Spawn{"mannequin",
                           {.position = position},
                           Matches(actor) ? RootMotionMode::kApplied : RootMotionMode::kReported});
    if (WearsACape(actor)) cue.Add(command::SetGarment{"cape", true, kWind});
    if (Matches(actor)) {
      cue.Add(command::StartMatching{.fade = 0});
      cue.Add(command::SetFootLocking{});
    } else if (StandsAtAStep(actor)) {
      cue.Add(command::SetIk{.chain = "foot_l", .target = position + kAnkleOnAStep});
    } else {
      cue.Move(kGaits[(actor - 1) % kGaits.size()]);
    }
  }
  return batch;
}

Batch Whims(uint64_t beat) {
  Dice dice(kSeed, "whims", beat);
  Batch batch;
  for (uint64_t actor = 1; actor <= kActors; ++actor) {
    if (actor == kUsersActor) continue;
    Cue cue(batch, actor);
    cue.Aim(beat);
    if (Matches(actor)) {
      if (beat % kBeatsPerErrand == actor % kBeatsPerErrand) cue.Add(Errand(actor, dice));
      continue;
    }
    if (dice.Below(kBeatsPerWhim) != 0) continue;
    // Only a wave leaves the feet where they are.
    const uint64_t whim = dice.Below(2 * kTriggers.size());
    if (StandsAtAStep(actor) && whim != 0) continue;
    if (whim < kTriggers.size()) {
      cue.Fire(kTriggers[whim]);
    } else {
      cue.Move(kGaits[dice.Below(kGaits.size())]);
    }
  }
  return batch;
}

}  // namespace

Status AddDemoAssets(AssetStore& assets) {
  return assets.Put(POSED_TRY(Character::Create("mannequin", MakeMannequin())));
}

Result<WorldSeed> DemoWorld() {
  return NewWorld({.name = "demo", .history = kHistory, .ephemeral = true});
}

Result<std::unique_ptr<Director>> StartDemo(const std::shared_ptr<WorldHost>& world) {
  const BatchResult result =
      POSED_TRY(WaitFor<BatchResult>([&](const auto& done) { world->Submit(Crowd(), done); }));
  for (const Result<Outcome>& outcome : result.outcomes) POSED_TRY(outcome);
  return std::make_unique<Director>(world, Whims);
}

}  // namespace posed

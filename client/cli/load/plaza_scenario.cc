// A crowd that walks about a square, each actor at one gait and a pace of its own. Root motion
// moves them on every tick. In its turn an actor is steered and its place corrected, as by a game.

#include <algorithm>
#include <cmath>

#include "client/cli/load/scenario.h"
#include "client/cli/load/stroll.h"
#include "client/cli/remote.h"
#include "engine/core/text.h"
#include "engine/core/trig.h"

namespace posed::cli {
namespace {

// Metres a second. A slower clip is in place. The first such is made to walk, the second to go
// twice as fast, and the third three times.
constexpr double kSlowest = 0.2;
constexpr double kWalk = 1.4;
constexpr size_t kSpeeds = 3;

struct Gait {
  const v1::ClipInfo* clip = nullptr;
  double speed = 0;
  double bearing = 0;  // Of its travel, in radians from the way that it faces.
};

// The top joint with the most under it.
const v1::Joint& Trunk(const v1::Skeleton& skeleton) {
  std::vector<int> counts(skeleton.joints_size());
  for (int start = 0; start < skeleton.joints_size(); ++start) {
    int top = start;
    while (skeleton.joints(top).has_parent()) top = static_cast<int>(skeleton.joints(top).parent());
    ++counts[top];
  }
  return skeleton.joints(static_cast<int>(std::ranges::max_element(counts) - counts.begin()));
}

// Adds travel along +Z to the stage's own copy of a clip. Placing a crowd on every tick instead
// would make a test of commands.
Status GiveTravel(const Stage& stage, const v1::ClipInfo& clip, double speed) {
  const v1::Joint& trunk = Trunk(stage.skeleton());
  v1::TrackRef track;
  track.mutable_property()->set_node(trunk.path());
  track.mutable_property()->set_channel(v1::CHANNEL_TRANSLATION);

  v1::FindTrackRequest find;
  find.set_asset(stage.name());
  find.set_clip(clip.name());
  *find.mutable_property() = track.property();
  std::vector<v1::Key> keys;
  if (POSED_TRY(Answer(stage.client().FindTrack(find))).has_track()) {
    v1::ListKeysRequest list;
    list.set_asset(stage.name());
    list.set_clip(clip.name());
    *list.mutable_track() = track;
    const v1::ListKeysResponse listed = POSED_TRY(Answer(stage.client().ListKeys(list)));
    keys.assign(listed.keys().begin(), listed.keys().end());
  }
  if (keys.empty()) {
    const v1::Vec3& rest = trunk.rest().translation();
    v1::Floats& value = *keys.emplace_back().mutable_value()->mutable_vec3_value();
    for (const double n : {rest.x(), rest.y(), rest.z()}) value.add_values(static_cast<float>(n));
  }
  // A key at the time of another replaces it.
  keys.push_back(keys.back());
  keys.back().set_time(clip.duration());
  keys.push_back(keys.front());
  keys.back().set_time(0);

  v1::EditClipRequest edit;
  edit.set_asset(stage.name());
  edit.set_clip(clip.name());
  *edit.add_edits()->mutable_add_track() = track.property();
  v1::ClipEdit::SetInterpolation& linear = *edit.add_edits()->mutable_set_interpolation();
  *linear.mutable_track() = track;
  linear.set_interpolation(v1::INTERPOLATION_LINEAR);
  for (const v1::Key& key : keys) {
    v1::ClipEdit::SetKey& set = *edit.add_edits()->mutable_set_key();
    *set.mutable_track() = track;
    set.mutable_key()->set_time(key.time());
    v1::Floats& value = *set.mutable_key()->mutable_value()->mutable_vec3_value();
    value = key.value().vec3_value();
    if (value.values_size() != 3) return Invalid("a key of its root is no translation");
    value.set_values(2, static_cast<float>(value.values(2) + speed * key.time()));
  }
  v1::RootMotionSource& source = *edit.add_edits()->mutable_set_root_motion();
  source.set_kind(v1::ROOT_MOTION_KIND_JOINT);
  source.set_joint(trunk.path());
  POSED_TRY(Answer(stage.client().EditClip(edit)));
  return {};
}

Result<Gait> MeasureGait(const Stage& stage, const v1::ClipInfo& clip) {
  if (clip.duration() <= 0 || clip.additive()) return Invalid("nobody can walk by it");
  v1::GetRootDeltaRequest request;
  request.set_asset(stage.name());
  request.set_clip(clip.name());
  const v1::Vec3 travel =
      POSED_TRY(Answer(stage.client().GetRootDelta(request))).delta().translation();
  return Gait{&clip, std::sqrt(travel.x() * travel.x() + travel.z() * travel.z()) / clip.duration(),
              Atan2(travel.x(), travel.z())};
}

class PlazaScenario final : public Scenario {
 public:
  PlazaScenario(const LoadPlan& plan, const Stage& stage, std::vector<Gait> gaits)
      : plan_(plan),
        stage_(stage),
        gaits_(std::move(gaits)),
        step_seconds_(static_cast<double>(plan.actors) /
                      static_cast<double>(WhoseTurn(plan, 0).size() * kBatchesPerSecond)) {}

  void Spawn(uint64_t actor, client::Batch& batch) override {
    const Walker walker = WalkerOf(actor);
    v1::Spawn& spawn = batch.Spawn(actor, stage_.name());
    spawn.set_bare(true);
    // It walks on the spot until the steering starts.
    spawn.set_root_motion(v1::ROOT_MOTION_MODE_REPORTED);
    // Its first step starts with its first turn.
    Put(walker, -static_cast<double>(actor - 1) / plan_.actors, *spawn.mutable_placement());
    v1::Play& play = batch.Play(actor, walker.gait.clip->name());
    play.set_loop(v1::LOOP_REPEAT);
    play.set_speed(walker.pace);
    play.set_start_time(Dice(plan_.seed, "phase", actor).Between(0, walker.gait.clip->duration()));
  }

  void Spawned(uint64_t /*actor*/, std::span<const uint32_t> /*handles*/) override {}

  void Start(uint64_t actor, client::Batch& batch) const override {
    batch.SetRootMotion(actor, v1::ROOT_MOTION_MODE_APPLIED);
  }

  client::Batch Drive(uint64_t number) const override {
    const std::vector<uint64_t> actors = WhoseTurn(plan_, number);
    client::Batch batch;
    for (uint64_t turn = number * actors.size(); const uint64_t actor : actors) {
      const uint64_t steps = turn++ / plan_.actors;
      Put(WalkerOf(actor), static_cast<double>(steps), batch.Place(actor));
    }
    return batch;
  }

 private:
  struct Walker {
    const Gait& gait;
    double pace;
    Stroll stroll;
  };

  Walker WalkerOf(uint64_t actor) const {
    Dice dice(plan_.seed, "walker", actor);
    const Gait& gait = gaits_[dice.Below(gaits_.size())];
    const double pace = dice.Between(0.85, 1.15);
    return {gait, pace, Stroll(PlazaSide(plan_.actors), gait.speed * pace * step_seconds_, dice)};
  }

  static void Put(const Walker& walker, double steps, v1::Placement& placement) {
    const client::Vector here = walker.stroll.At(steps);
    const client::Vector next = walker.stroll.At(std::floor(steps) + 1);
    const double yaw = Atan2(next[0] - here[0], next[2] - here[2]) - walker.gait.bearing;
    placement.mutable_position()->set_x(here[0]);
    placement.mutable_position()->set_z(here[2]);
    placement.mutable_rotation()->set_y(static_cast<float>(Sin(yaw / 2)));
    placement.mutable_rotation()->set_w(static_cast<float>(Cos(yaw / 2)));
  }

  const LoadPlan& plan_;
  const Stage& stage_;
  std::vector<Gait> gaits_;
  double step_seconds_;  // From one of an actor's turns to the next.
};

}  // namespace

Result<std::unique_ptr<Scenario>> MakePlazaScenario(const LoadPlan& plan, const Stage& stage) {
  std::vector<Gait> gaits;
  size_t in_place = 0;
  for (const v1::ClipInfo& clip : stage.clips()) {
    const std::string place = "clip " + Quoted(clip.name());
    Gait gait = POSED_TRY(Within(place, MeasureGait(stage, clip)));
    if (gait.speed < kSlowest) {
      const double speed = kWalk * static_cast<double>(1 + in_place++ % kSpeeds);
      POSED_TRY(Within(place, GiveTravel(stage, clip, speed)));
      gait = POSED_TRY(Within(place, MeasureGait(stage, clip)));
    }
    gaits.push_back(gait);
  }
  return std::make_unique<PlazaScenario>(plan, stage, std::move(gaits));
}

}  // namespace posed::cli

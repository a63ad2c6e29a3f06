#include "engine/demo/mannequin.h"

#include <algorithm>
#include <span>

#include "engine/demo/gait.h"
#include "engine/demo/gestures.h"
#include "engine/demo/maneuvers.h"
#include "engine/demo/mannequin_yaml.h"
#include "engine/demo/take.h"
#include "engine/format/character_graph.h"

namespace posed {
namespace demo {
namespace {

// Degrees. mannequin.yaml places the aim poses at these.
constexpr double kAimYaw = 60;
constexpr double kAimPitch = 40;

std::vector<Take> Takes() {
  std::vector<Take> takes = {Idle(),
                             Cycle("walk", Walk()),
                             Cycle("run", Run()),
                             Cycle("walk_back", WalkBack()),
                             Cycle("step_left", SideStep(kLeft)),
                             Cycle("step_right", SideStep(kRight)),
                             Jump(),
                             WaveHello(),
                             Attack(),
                             Aim("aim_level", 0, 0),
                             Aim("aim_up", 0, kAimPitch),
                             Aim("aim_down", 0, -kAimPitch),
                             Aim("aim_left", kAimYaw, 0),
                             Aim("aim_right", -kAimYaw, 0),
                             Aim("aim_up_left", kAimYaw, kAimPitch),
                             Aim("aim_up_right", -kAimYaw, kAimPitch),
                             Aim("aim_down_left", kAimYaw, -kAimPitch),
                             Aim("aim_down_right", -kAimYaw, -kAimPitch)};
  std::ranges::move(Maneuvers(), std::back_inserter(takes));
  return takes;
}

MannequinTiming::Interval InSeconds(FrameRange range) {
  return {range.begin / kFrameRate, range.end / kFrameRate};
}

MannequinTiming::Foot TimeFoot(std::span<const Footstep> steps, double frames) {
  MannequinTiming::Foot foot;
  for (const Footstep& step : steps) {
    if (step.lift <= 0 || step.strike >= frames) continue;
    if (step.strike >= 0) foot.strikes.push_back(step.strike / kFrameRate);
    foot.contacts.push_back(InSeconds({std::max(step.strike, 0.0), std::min(step.lift, frames)}));
  }
  return foot;
}

MannequinTiming TimeTake(const Take& take) {
  return {take.name, take.loops, TimeFoot(take.footwork[kLeft], take.frames),
          TimeFoot(take.footwork[kRight], take.frames),
          take.hit ? std::optional(InSeconds(*take.hit)) : std::nullopt};
}

void Annotate(const MannequinTiming& timing, Clip& clip) {
  clip.loop = timing.loops ? Loop::kRepeat : Loop::kOnce;
  for (const double time : timing.left.strikes) clip.events.push_back({time, "footstep_left"});
  for (const double time : timing.right.strikes) clip.events.push_back({time, "footstep_right"});
  if (timing.hit) clip.events.push_back({timing.hit->begin, "hit", timing.hit->end});
  std::ranges::stable_sort(clip.events, {}, &ClipEvent::time);
}

}  // namespace
}  // namespace demo

SourceAsset MakeMannequin() {
  SourceAsset asset{demo::MakeSkeleton()};
  for (const demo::Take& take : demo::Takes()) {
    asset.clips.push_back(Record(take, *asset.skeleton));
    demo::Annotate(demo::TimeTake(take), asset.clips.back());
  }
  asset.graph = character::ReadGraphDocument("mannequin.yaml", demo::kMannequinYaml).value();
  return asset;
}

std::vector<MannequinTiming> MannequinTimings() {
  std::vector<MannequinTiming> timings;
  for (const demo::Take& take : demo::Takes()) timings.push_back(demo::TimeTake(take));
  return timings;
}

}  // namespace posed

#include "client/cli/load/plain_graph.h"

#include <fmt/core.h>

#include "client/cli/output/json.h"

// JSON is YAML, and keeps a name a name whatever is in it.

namespace posed::cli {

std::string PlainMachine(std::span<const v1::ClipInfo> clips) {
  Json samples = Json::Array();
  for (size_t i = 0; i < clips.size(); ++i) {
    samples.Append(Json::Object({{"clip", clips[i].name()}, {"at", i}}));
  }
  return fmt::format(R"(
parameters: {{gait: float, act: trigger}}
blend_spaces: {{gaits: {{parameters: gait, samples: {}}}}}
base: {{machine: main}}
machines:
  main:
    states: {{move: {{blend_space: gaits}}, act: {{clip: {}, loop: once}}}}
    transitions:
      - {{from: move, to: act, when: act, blend: inertialize}}
      - {{from: act, to: move, exit_time: 0.8}})",
                     samples.text(), Json(clips.back().name()).text());
}

std::string PlainMotionSet(std::span<const v1::ClipInfo> clips, const v1::Skeleton& skeleton) {
  constexpr int kJointsCompared = 5;
  Json names = Json::Array();
  for (const v1::ClipInfo& clip : clips) names.Append(clip.name());
  Json joints = Json::Array();
  const int stride = (skeleton.joints_size() + kJointsCompared - 1) / kJointsCompared;
  for (int i = skeleton.joints_size() - 1; i >= 0; i -= stride)
    joints.Append(skeleton.joints(i).path());
  return fmt::format(R"(
motion_sets:
  all:
    clips: {}
    features:
      pose: {{positions: {}}}
      future_positions: {{future: positions, weight: 3}}
      future_facings: {{future: facings, weight: 1.5}})",
                     names.text(), joints.text());
}

}  // namespace posed::cli

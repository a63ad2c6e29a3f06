#include "tests/fuzz/subjects.h"

#include "engine/format/character_graph.h"
#include "tests/engine/record/busy_world.h"

namespace posed::fuzz {

SourceAsset SmallAsset() {
  using test::kArm, test::kHand, test::kLeg, test::kRoot;
  SkeletonDefinition definition = test::Stick()->definition();
  definition.fields = {{kArm, "lamp", "label", Value::Text("on")}};
  Clip wave = test::MakeClip("wave", {test::Turns(kArm, {{0, test::Rx(0)}, {0.2, test::Rz(80)}}),
                                      test::Moves(kLeg, {{0, {1, 0, 0}}, {0.1, {1, 0.5, 0}}}),
                                      test::Scales(kHand, {{0, Vec3(1)}, {0.2, {1, 2, 1}}})});
  wave.tracks[1].interpolation = Interpolation::kStep;
  wave.events = {{0.05, 7}, {0.1, "hit", 0.15}};
  Clip walk = test::MakeClip("walk", {test::Moves(kRoot, {{0, Vec3(0)}, {0.3, {0, 0, 0.5}}})});
  return {test::Must(Skeleton::Create(std::move(definition))), {std::move(wave), std::move(walk)}};
}

std::string SubjectGraph() {
  return std::string(test::kEveryFeature) + R"(
sockets: {weapon: {joint: k3, translation: [0, 0.1, 0]}}
hitboxes:
  ball: {joint: k0, radius: 0.3, tags: t0}
  limb: {joint: k1, to: k2, radius: 0.1}
  crate: {joint: j0, at: [0, 0.1, 0], size: [0.5, 0.4, 0.3], tags: [t0, t1]}
)";
}

const std::shared_ptr<const Character>& Subject() {
  static const auto kSubject = test::Must(test::BusyScript(1).library()->at("subject")->WithGraph(
      test::Must(character::ReadGraphDocument("graph.yaml", SubjectGraph()))));
  return kSubject;
}

}  // namespace posed::fuzz

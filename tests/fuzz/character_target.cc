// An input is YAML: a graph for the subject, or a character file among a fixed set of others.

#include "engine/format/character_graph.h"
#include "engine/format/export.h"
#include "tests/engine/format/character_fixture.h"
#include "tests/fuzz/checks.h"
#include "tests/fuzz/input.h"
#include "tests/fuzz/subjects.h"
#include "tests/fuzz/target.h"

namespace posed::fuzz {
namespace {

// Those that docs/character.md names, and the small asset.
FileSet Neighbours() {
  const PathHash lantern = Extend(Extend(Extend(PathHash::kRoot, "hips"), "spine"), "lantern");
  return {"c.yaml",
          {{"hero.bvh", test::Bvh()},
           {"mocap/walk.bvh", test::Bvh("mixamorig:Hips", "mixamorig:Spine")},
           {"flicker.anim",
            test::Tml(lantern, HashComponent("light"), "intensity", test::kTmlFloat, "1.0", "3.0")},
           {"stick.glb", test::Must(Export(SmallAsset(), "stick.glb")).bytes}}};
}

Status RunCharacter(std::string_view input) {
  if (const auto graph = character::ReadGraphDocument("graph.yaml", input)) {
    Play(POSED_TRY(Subject()->WithGraph(*graph)));
    return {};
  }
  static const FileSet kNeighbours = Neighbours();
  FileSet files = kNeighbours;
  files.files[files.main] = input;
  return Load(files);
}

std::string FirstYamlIn(std::string_view page) {
  constexpr std::string_view kFence = "```yaml\n";
  const std::string text = ProjectFile(page);
  const size_t begin = text.find(kFence) + kFence.size();
  return text.substr(begin, text.find("```", begin) - begin);
}

// What the graph of docs/graph.md names.
constexpr std::string_view kRigForTheManual = R"(
skeleton: hero.bvh
nodes:
  hand_r: {parent: spine, translation: [0.3, 0, 0], rotation: [0, 0.6, 0, 0.8], scale: [1, 2, 1]}
  thigh_l: {parent: hips}
  shin_l: {parent: thigh_l, translation: [0, -0.4, 0.1]}
  foot_l: {parent: shin_l, translation: [0, -0.4, 0]}
  cape_l: {parent: spine, translation: [0.1, 0, 0]}
  cape_r: {parent: spine, translation: [-0.1, 0, 0]}
  hem_l: {parent: cape_l, translation: [0, -0.5, 0]}
  hem_r: {parent: cape_r, translation: [0, -0.5, 0]}
root_motion: none
clips:
  idle: &gait
    clip: hero
    trim: {to: frame 1}
    markers: [{at: 0, payload: left}, {at: 0.1, payload: right}]
  walk: *gait
  run: {<<: *gait, loop: repeat}
  aim_down: &pose {clip: hero, trim: {to: 0}}
  aim_level: *pose
  aim_up: *pose
  attack: *gait
  rise: *gait
  fall: *gait
  wave: *gait
)";

constexpr std::string_view kMirroredMatching = R"(
skeleton: {file: stick.glb, scale: 0.5, rest: {clip: wave, at: frame 0}, facing: [1, 0, 1]}
nodes:
  foot_l: {parent: root, translation: [0.2, 0, 0]}
  foot_r: {parent: root, translation: [-0.2, 0, 0]}
root_motion: {joint: root, forward: +z}
clip_files: [{file: "*.glb", name: "{file}_{clip}"}]
clips: {lean: {clip: stick_wave, additive: {clip: stick_walk, at: end}}}
motion_sets:
  all:
    clips: [{clip: "stick_wal?", loop: true, mirror: true, tags: a}]
    steering: {pace: 0.25}
    mirror: {joints: {"*_l": "*_r"}, words: {left: right}}
    feet: {left: {joints: [foot_l]}, right: {joints: [foot_r]}}
base: {motion_set: all}
)";

std::vector<Seed> CharacterSeeds() {
  return {{"character_manual", FirstYamlIn("docs/character.md")},
          {"graph_manual", std::string(kRigForTheManual) + FirstYamlIn("docs/graph.md")},
          {"mirrored_matching", std::string(kMirroredMatching)},
          {"every_feature", SubjectGraph()},
          {"mannequin", ProjectFile("engine/demo/mannequin.yaml"), false},
          {"accad", ProjectFile("docs/examples/accad.yaml"), false},
          {"quaternius", ProjectFile("docs/examples/quaternius.yaml"), false}};
}

}  // namespace

const Target kCharacter = {"character", RunCharacter, CharacterSeeds, MutateText};

}  // namespace posed::fuzz

// Small files for character tests to name.

#pragma once

#include <array>
#include <string>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "engine/format/import.h"
#include "tests/support/results.h"
#include "tests/support/scratch_folder.h"

namespace posed::test {

// One second at four frames a second. The hips go from (0, 0, 100) to (0, -40, 100), and the spine,
// which rests at (0, 0, 20), turns from 10 to 50 degrees about Z.
inline std::string Bvh(std::string_view hips = "hips", std::string_view spine = "spine") {
  std::string text = fmt::format(
      "HIERARCHY\nROOT {} {{ OFFSET 0 0 90 CHANNELS 3 Xposition Yposition Zposition\n"
      "JOINT {} {{ OFFSET 0 0 20 CHANNELS 1 Zrotation }} }}\nMOTION\nFrames: 5\nFrame Time: 0.25\n",
      hips, spine);
  for (int i = 0; i < 5; ++i) text += fmt::format("0 {} 100 {}\n", -10 * i, 10 + 10 * i);
  return text;
}

// One track with keys at 0 and 1 s, and a marker at 0.5 s. `type` is TML's number for it.
inline std::string Tml(PathHash target, ComponentId component, std::string_view property, int type,
                       std::string_view first, std::string_view last) {
  return fmt::format(R"(animation:
  version: 2
  duration: 1.0
  tracks:
    - target: "0x{:016x}"
      component: {}
      property: "{}"
      type: {}
      keys:
        - time: 0.0
          value: {}
        - time: 1.0
          value: {}
  events:
    - time: 0.5
      string: "own"
)",
                     static_cast<uint64_t>(target), component, property, type, first, last);
}

inline constexpr int kTmlFloat = 3;
inline constexpr int kTmlVec3 = 5;

// The clip "slide" takes the node "hips" from x = 1 to 3, and "back" from 3 to 1. It has two morph
// weights.
inline constexpr std::string_view kGltf = R"({"asset": {"version": "2.0"},
  "nodes": [{"name": "hips", "mesh": 0}],
  "meshes": [{"primitives": [{"attributes": {}, "targets": [{}, {}]}]}],
  "buffers": [{"uri": "keys.bin", "byteLength": 44}],
  "bufferViews": [{"buffer": 0, "byteLength": 44}],
  "accessors": [
    {"bufferView": 0, "componentType": 5126, "type": "SCALAR", "count": 2},
    {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "type": "VEC3", "count": 2},
    {"bufferView": 0, "byteOffset": 20, "componentType": 5126, "type": "VEC3", "count": 2}],
  "animations": [
    {"name": "slide", "samplers": [{"input": 0, "output": 1}],
     "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]},
    {"name": "back", "samplers": [{"input": 0, "output": 2}],
     "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]})";
inline constexpr std::array<float, 11> kGltfKeys{0, 1, 1, 0, 0, 3, 0, 0, 1, 0, 0};

class CharacterFile : public ::testing::Test {
 protected:
  CharacterFile() {
    folder.Write("hero.bvh", Bvh());
    folder.Write("mocap/walk.bvh", Bvh("mixamorig:Hips", "mixamorig:Spine"));
    folder.Write("mocap/run.bvh", Bvh("mixamorig:Hips", "mixamorig:Spine"));
    folder.Write("models/box.gltf", kGltf);
    folder.Write("models/keys.bin",
                 {reinterpret_cast<const char*>(kGltfKeys.data()), sizeof kGltfKeys});
    const PathHash lantern = Extend(Extend(Extend(PathHash::kRoot, "hips"), "spine"), "lantern");
    folder.Write("flicker.anim",
                 Tml(lantern, HashComponent("light"), "intensity", kTmlFloat, "1.0", "3.0"));
    folder.Write("open.anim",
                 Tml(Extend(Extend(PathHash::kRoot, "frame"), "door"), kTransformComponent,
                     "local_position", kTmlVec3, "1.0, 0.0, 0.0", "1.0, 2.0, 0.0"));
  }

  Result<FileSet> Gather(std::string_view yaml) const {
    return ReadFileSet(folder.Write("c.yaml", yaml));
  }
  Result<SourceAsset> Load(std::string_view yaml) const { return Import(POSED_TRY(Gather(yaml))); }

  // The one clip of a character on hero.bvh.
  Clip ClipWith(std::string_view settings) const {
    return Must(Load(fmt::format("skeleton: hero.bvh\nclips: {{hero: {{{}}}}}", settings)))
        .clips.at(0);
  }

  ScratchFolder folder;
};

}  // namespace posed::test

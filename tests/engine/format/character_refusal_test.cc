#include <gmock/gmock.h>

#include "engine/asset/limits.h"
#include "tests/engine/format/character_fixture.h"

namespace posed::test {
namespace {

using ::testing::HasSubstr;

struct Case {
  std::string yaml;
  std::string cause;
};

class CharacterRefusal : public CharacterFile {
 protected:
  // The fault is on the last line of `start` and the case together.
  void Expect(const std::string& start, const std::vector<Case>& cases) const {
    for (const auto& [yaml, cause] : cases) {
      const std::string text = start + yaml;
      const Result<SourceAsset> asset = Load(text);
      const std::string line = fmt::format("c.yaml:{}: ", std::ranges::count(text, '\n') + 1);
      EXPECT_THAT(asset ? "it loaded" : asset.error().message,
                  AllOf(HasSubstr(line), HasSubstr(cause)))
          << yaml.substr(0, 200);
    }
  }
};

TEST_F(CharacterRefusal, OfTheWholeFile) {
  Expect("", {{"steps: []", "not a character file"},
              {"skelton: hero.bvh", "did you mean 'skeleton'?"},
              {"clips: {}", "needs a 'skeleton' or 'nodes'"},
              {"skeleton: absent.glb\nnovelty: 1\nversion: 2", "version 2 needs a newer Posed"},
              {"skeleton: hero.bvh\nversion: 0", "must be 1"},
              {"skeleton: hero.bvh\nversion: one", "a whole number"}});
}

TEST_F(CharacterRefusal, OfPathsAndFiles) {
  const ScratchFolder outside;
  std::filesystem::create_symlink(outside.Write("x.bvh", Bvh()), folder.path() / "link.bvh");
  folder.Write("torn.bvh", "HIERARCHY\nROOT a {");
  folder.Write("lone.gltf", kGltf);
  Expect("\nskeleton: ", {{"her.bvh", "did you mean 'hero.bvh'?"},
                          {"../hero.bvh", "leaves the asset's folder"},
                          {"/hero.bvh", "is absolute"},
                          {"link.bvh", "by a symbolic link"},
                          {"mocap", "a folder"},
                          {"mocap/*.bvh", "is a glob"},
                          {"torn.bvh", "torn.bvh:2: "},
                          {"lone.gltf", "'keys.bin' is missing"},
                          {"c.yaml", "no other YAML"},
                          {"open.anim", "holds no skeleton"},
                          {"[hero.bvh]", "must be a map"},
                          {"{scale: 1}", "'file' is missing"}});
  Expect("skeleton: hero.bvh\nclip_files:\n  - ",
         {{"l*.bvh", "by a symbolic link"},
          {"mocap/*.glb", "no glTF, BVH or TML file matches"},
          {"{file: hero.bvh, clip: a}", "unknown key 'clip'"},
          {"{file: mocap/*.bvh, name: same}", "both give a clip called 'same'"},
          {"{file: hero.bvh, name: '{stem}'}", "not '{stem}'"},
          {"{file: hero.bvh, name: {file}}", "text in quotes"},
          {"{file: hero.bvh, name: ''}", "1 to 256 bytes"}});
}

TEST_F(CharacterRefusal, OfUnitsAndAxes) {
  Expect("skeleton:\n  file: hero.bvh\n  ", {{"scale: 0", "the scale is 0"},
                                             {"scale: cm", "must be a number"},
                                             {"up: w", "+x, -x"},
                                             {"forward: -y", "at right angles"},
                                             {"foward: z", "did you mean 'forward'?"}});
}

TEST_F(CharacterRefusal, OfNodes) {
  Expect("skeleton: hero.bvh\nnodes:\n  spine/spine:\n  ",
         {{"a: {parent: hip}", "did you mean 'hips'?"},
          {"a: {parent: spine}", "ambiguous"},
          {"hips/spine:", "already"},
          {"hips/a: {parent: hips}", "gives its parent already"},
          {"hips/:", "a name of its own"},
          {"a: {translation: [1, 2]}", "a list of 3 numbers"},
          {"a: {rotation: [0, 0, 0, 0]}", "all zeros"},
          {std::string(257, 'a') + ":", "1 to 256 bytes"}});
}

TEST_F(CharacterRefusal, OfComponents) {
  const std::string start =
      "skeleton: hero.bvh\ncomponents:\n  spine: {a: {id: 5, fields: {}}}\n  ";
  Expect(start, {{"hps: {}", "did you mean 'hips'?"},
                 {"hips/spine: {}", "listed twice"},
                 {"hips: {b: {}}", "'fields' is missing"},
                 {"hips: {b: {id: 0, fields: {}}}", "1 to 0xffffffff"},
                 {"hips: {b: {id: 0xfffffffe, fields: {}}}", "the transform's"},
                 {"hips: {b: {id: 5, fields: {}}}", "'a' already has the id 5"},
                 {"hips: {a: {id: 6, fields: {}}}", "'a' already has the id 5"}});
  Expect(start + "hips:\n    b:\n      fields:\n        f: ",
         {{"flaot", "did you mean 'float'?"},
          {"{initial: 1}", "'type' is missing"},
          {"{type: bool, initial: 2}", "true or false"},
          {"{type: i32, initial: 1.5}", "a whole number"},
          {"{type: u32, initial: -1}", "does not fit"},
          {"{type: u64, initial: -1}", "fits a u64"},
          {"{type: float, initial: 1e99}", "not finite"},
          {"{type: vec2, initial: 1}", "a list of 2 numbers"},
          {"{type: quat, initial: [0, 0, 0, 0]}", "all zeros"},
          {"{type: string, initial: " + std::string(257, 'a') + "}", "limit of 256"},
          {"{type: bool, steped: true}", "did you mean 'stepped'?"}});
}

TEST_F(CharacterRefusal, OfUnknownClips) {
  Expect("skeleton: hero.bvh\nclips:\n  ",
         {{"herp:", "did you mean 'hero'?"},
          {"a:\n    clip: nothing", "there is 'hero'"},
          {"a: models/box.gltf", "there is 'slide', 'back'"},
          {"a:\n    file: models/box.gltf\n    clip: slid", "did you mean 'slide'?"},
          {"a: [hero]", "must be a map"}});
}

TEST_F(CharacterRefusal, OfAClipsSettings) {
  Expect("skeleton: hero.bvh\nmaps: {mixamo: }\nclips:\n  hero:\n    ",
         {{"lop: true", "did you mean 'loop'?"},
          {"loop: pingpong", "did you mean 'ping_pong'?"},
          {"trim: [0, 1]", "a map with 'from' and 'to'"},
          {"trim: {to: frame 5}", "runs from 0 to 1 s, or to frame 4"},
          {"trim: {from: -1}", "outside"},
          {"trim: {from: 0.5, to: 0.25}", "before 'from'"},
          {"trim: {from: 2f}", "seconds, 'frame N' or 'end'"},
          {"trim: {to: 0.5}\n    markers: {at: 0.6, payload: a}", "outside clip 'hero'"},
          {"markers:\n      - {at: 0, payload: 1.5}", "fits an i32"},
          {"markers:\n      - {at: 0, payload: 2147483648}", "fits an i32"},
          {"markers:\n      - {at: 0}", "'payload' is missing"},
          {"markers:\n      - {payload: a}", "'at' is missing"},
          {"markers: {at: 0, payload: " + std::string(4097, 'a') + "}", "limit of 4096"},
          {"windows:\n      - {to: 2, payload: a}", "outside"},
          {"windows:\n      - {from: end, to: 0, payload: a}", "before 'from'"},
          {"root_motion: hps", "did you mean 'hips'?"},
          {"root_motion: {smoothing: 1}", "either 'joint' or 'project'"},
          {"root_motion: {joint: hips, smoothing: 1}", "goes with 'project'"},
          {"root_motion: {project: hips, smoothing: 61}", "0 to 60 seconds"},
          {"root_motion: {project: hips, forward: [0, 0, 0]}", "no direction"},
          {"additive: delta", "did you mean 'deltas'?"},
          {"additive: {}", "'clip', 'at' or both"},
          {"additive: {clip: herp}", "did you mean 'hero'?"},
          {"additive: {at: 3}", "outside"},
          {"map: mixamoo", "did you mean 'mixamo'?"}});
}

TEST_F(CharacterRefusal, OfMaps) {
  Expect("skeleton: hero.bvh\n",
         {{"maps: {unused: {joints: {a: hps}}}", "did you mean 'hips'?"},
          {"clips: {hero: {map: {joints: {hips: [spine, spine]}}}}", "twice"}});
  Expect("skeleton: models/box.gltf\n",
         {{"maps: {m: {joints: {a: {to: hips, first_curve: 2}}}}", "there is no curve 2"}});
  Expect("skeleton: hero.bvh\nclips:\n  a:\n    file: mocap/run.bvh\n    map:\n      ",
         {{"strip_prefix: 'mixamorg:'", "did you mean 'mixamorig:'?"},
          {"strip_prefix: 'mixamorig:'\n      joints:\n        Hps: hips", "did you mean 'Hips'?"},
          {"joints:\n        mixamorig:Hips:", "a joint's name or path"},
          {"Hips: hips", "expected strip_prefix or joints"}});
  folder.Write("twins.bvh",
               "HIERARCHY ROOT a { OFFSET 0 0 0 CHANNELS 1 Xrotation JOINT b { OFFSET 0 0 0 "
               "CHANNELS 1 Xrotation } }\nMOTION\nFrames: 1\nFrame Time: 1\n5 5\n");
  Expect("skeleton: hero.bvh\nclips:\n  a:\n    file: twins.bvh\n    ",
         {{"map: {joints: {a: hips, b: hips}}", "clip 'a'"}});
}

TEST_F(CharacterRefusal, PastTheLimitsOfAnAsset) {
  std::string clips;
  std::string nodes;
  for (size_t i = 0; i <= limits::kClips; ++i) clips += fmt::format("\n  c{}: hero", i);
  for (size_t i = 1; i < limits::kJoints; ++i) nodes += fmt::format("\n  n{}:", i);
  std::string times = "0";
  for (size_t i = 0; i < limits::kEvents; ++i) times += ",0";
  Expect("skeleton: hero.bvh\n",
         {{"clips:" + clips, "4097 clips"},
          {"nodes:" + nodes, "4097 joints"},
          {"clips: {hero: {markers: {payload: a, at: [" + times + "]}}}", "16385 events"}});
}

}  // namespace
}  // namespace posed::test

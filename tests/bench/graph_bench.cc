// Actors that run state machines. docs/performance.md describes the workloads.

#include <algorithm>
#include <random>

#include "engine/asset/additive.h"
#include "engine/demo/mannequin.h"
#include "engine/format/character_graph.h"
#include "tests/bench/crowd.h"
#include "tests/support/corpus.h"

namespace posed::bench {
namespace {

// What the graphs below take from the subject, beside its gaits.
struct Parts {
  std::string aim, hit, attack, chest;
  std::array<std::string, 2> legs;
};

Parts PartsOfSubject() {
  if (!test::HaveCorpus()) {
    return {"aim_up",
            "wave",
            "attack",
            "chest",
            {"thigh_l, shin_l, foot_l", "thigh_r, shin_r, foot_r"}};
  }
  return {"Pistol_Aim_Neutral",
          "Hit_Chest",
          "Sword_Attack",
          "DEF-spine.002",
          {"DEF-thigh.L, DEF-shin.L, DEF-foot.L", "DEF-thigh.R, DEF-shin.R, DEF-foot.R"}};
}

constexpr std::string_view kGaits = R"(
parameters: {{x: float, y: float, attack: trigger, dead: bool}}
blend_spaces:
  gaits:
    parameters: [x, y]
    samples: [{{clip: {}, at: [0, 0]}}, {{clip: {}, at: [1, 0]}}, {{clip: {}, at: [0, 1]}}]
base: {{machine: main}})";

constexpr std::string_view kLayered = R"(
machines: {{main: {{states: {{move: {{blend_space: gaits}}}}}}}}
layers:
  aim: {{clip: {}, mask: {}, weight: 0.8}}
  hit: {{clip: {}, mode: additive, weight: 0.5}}
ik_chains: {{left: [{}], right: [{}]}})";

// It attacks by itself after every third stride, so that transitions are part of the work.
constexpr std::string_view kMachine = R"(
machines:
  main:
    states: {{move: {{blend_space: gaits}}, attack: {{clip: {0}, loop: once}}, dead: }}
    transitions:
      - {{from: any, to: dead, when: dead}}
      - {{from: move, to: attack, when: attack}}
      - {{from: move, to: attack, exit_time: 3, blend: inertialize}}
      - {{from: attack, to: move, exit_time: 0.8, duration: 0.25}})";

std::shared_ptr<const Character> SubjectWith(const std::string& rest_of_graph) {
  const Subject& subject = TheSubject();
  const auto& [a, b, c] = subject.gaits;
  const Clip& hit = subject.character->Find(PartsOfSubject().hit).value()->source();
  return subject.character
      ->WithClip(MakeAdditive(hit, *subject.source.skeleton, {.clip = &hit, .time = 0}).value())
      .value()
      ->WithGraph(
          character::ReadGraphDocument("bench", fmt::format(kGaits, a, b, c) + rest_of_graph)
              .value())
      .value();
}

// Every actor blends all three gaits, with weights and a phase of its own.
std::vector<command::Action> SetOut(std::mt19937& random) {
  std::uniform_real_distribution<double> share(0.1, 1);
  const std::array weights = {share(random), share(random), share(random)};
  const double total = weights[0] + weights[1] + weights[2];
  return {command::SetBlendParameter{"x", weights[1] / total},
          command::SetBlendParameter{"y", weights[2] / total},
          command::Seek{std::uniform_real_distribution<double>(0, 1)(random), true}};
}

std::unique_ptr<World> MakeLayeredCrowd(int64_t actors) {
  const Parts parts = PartsOfSubject();
  const auto character = SubjectWith(
      fmt::format(kLayered, parts.aim, parts.chest, parts.hit, parts.legs[0], parts.legs[1]));
  std::mt19937 random(1);
  std::uniform_real_distribution<double> unit(0, 1);
  return MakeCrowd(character, actors, [&] {
    std::vector<command::Action> actions = SetOut(random);
    actions.emplace_back(command::Seek{unit(random), true, "aim"});
    actions.emplace_back(command::Seek{unit(random), true, "hit"});
    for (const auto& [name, chain] : character->graph().chains) {
      const DVec3 foot = character->skeleton().rest_model()[chain.end].origin;
      actions.emplace_back(command::SetIk{name, foot + DVec3(0, 0.1 + 0.2 * unit(random), 0)});
    }
    return actions;
  });
}

std::unique_ptr<World> MakeMachineCrowd(int64_t actors) {
  std::mt19937 random(1);
  auto world = MakeCrowd(SubjectWith(fmt::format(kMachine, PartsOfSubject().attack)), actors,
                         [&] { return SetOut(random); });
  // Their paces differ, so after a while they are in every part of the machine.
  Frame frame;
  for (int tick = 0; tick < 1200; ++tick) world->Step(frame);
  return world;
}

std::unique_ptr<World> MakeMannequinCrowd(int64_t actors, bool capes) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> unit(0, 1);
  return MakeCrowd(Character::Create("mannequin", MakeMannequin()).value(), actors, [&] {
    return std::vector<command::Action>{command::SetParameter{"velocity_x", unit(random) - 0.5},
                                        command::SetParameter{"velocity_z", 3 * unit(random)},
                                        command::SetParameter{"aim_yaw", 50 * unit(random)},
                                        command::SetParameter{"aim_pitch", 30 * unit(random)},
                                        command::Seek{unit(random), true},
                                        command::SetGarment{"", capes}};
  });
}

const bool kRegistered = [] {
  using benchmark::RegisterBenchmark;
  using benchmark::State;
  RegisterBenchmark("Pose/layered", [](State& state) {
    TickAndPose(state, *MakeLayeredCrowd(state.range(0)));
  })->Arg(10'000);
  RegisterBenchmark("Update/layered", [](State& state) {
    TickOnly(state, *MakeLayeredCrowd(state.range(0)));
  })->Arg(10'000);
  RegisterBenchmark("Update/machine", [](State& state) {
    static const auto world = MakeMachineCrowd(state.range(0));
    TickOnly(state, *world);
  })->Arg(10'000);
  RegisterBenchmark("Update/mannequin", [](State& state) {
    static const auto world = MakeMannequinCrowd(state.range(0), false);
    TickOnly(state, *world);
  })->Arg(10'000);
  RegisterBenchmark("Update/mannequin_with_cape", [](State& state) {
    TickOnly(state, *MakeMannequinCrowd(state.range(0), true));
  })->Arg(1000);
  return true;
}();

}  // namespace
}  // namespace posed::bench

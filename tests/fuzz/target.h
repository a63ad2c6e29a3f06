// The fuzz targets. docs/contributing.md says how to run them.

#pragma once

#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/result.h"

namespace posed::fuzz {

struct Seed {
  std::string name;
  std::string bytes;
  bool accepted = true;  // Or else it only lends its words, and is refused on the way.
};

struct Target {
  std::string_view name;

  // Returns Posed's refusal of the input, which is no fault. A broken promise throws.
  Status (*run)(std::string_view input);

  std::vector<Seed> (*seeds)();

  // A change that keeps the input's form, and so gets further than a change of bytes. May be null.
  std::string (*mutate)(std::string_view input, std::mt19937& random);
};

extern const Target kGltf, kBvh, kTml, kCharacter, kFrames, kRecording, kCommands;

inline constexpr const Target* kTargets[] = {&kGltf,   &kBvh,       &kTml,     &kCharacter,
                                             &kFrames, &kRecording, &kCommands};

}  // namespace posed::fuzz

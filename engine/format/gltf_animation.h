// Animations are read in two steps. The plan comes from the JSON alone: it says which nodes the
// skeleton needs, and is held against the limits before any key is read.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/asset/clip.h"
#include "engine/asset/skeleton.h"
#include "engine/format/gltf_accessor.h"

namespace posed::gltf {

struct ChannelPlan {
  Json sampler;
  Accessor times;
  std::optional<size_t> node{};  // Without one, the channel only counts towards the duration.
  Channel channel = Channel::kTranslation;
  Interpolation interpolation = Interpolation::kLinear;
  Accessor values{};

  // The numbers in one value, going by the counts alone. Zero if they do not divide evenly.
  size_t ImpliedWidth() const;
};

struct AnimationPlan {
  std::string name;
  std::vector<ChannelPlan> channels{};  // No two on one property of a node.
};

Result<std::vector<AnimationPlan>> PlanAnimations(const Document& document, NumberBudget& budget,
                                                  Warnings& warnings);

// `skeleton` has a joint for every node of the plans.
Result<std::vector<Clip>> ReadClips(std::span<const AnimationPlan> plans, const Skeleton& skeleton,
                                    Buffers& buffers, Warnings& warnings);

}  // namespace posed::gltf

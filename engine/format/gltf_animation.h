// Animations are read in two steps. The plan comes from the JSON alone: it says which nodes the
// skeleton needs, and is held against the limits before any key is read.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/asset/clip.h"
#include "engine/asset/skeleton.h"
#include "engine/format/gltf_accessor.h"
#include "engine/format/gltf_pointer.h"

namespace posed::gltf {

struct ChannelPlan {
  Json sampler;
  Accessor times;
  bool skipped = true;  // If so, it only counts towards the duration.
  Property target{};    // With no node, it is the actor's. Only kField has a component and a field.
  Channel channel = Channel::kTranslation;
  PropertyType field{};
  Interpolation interpolation = Interpolation::kLinear;
  Accessor values{};

  // The numbers in one value, going by the counts alone. Zero if they do not divide evenly.
  size_t ImpliedWidth() const;
};

struct AnimationPlan {
  std::string name;
  Json extras;
  std::vector<ChannelPlan> channels{};  // No two on one property of a node.
};

Result<std::vector<AnimationPlan>> PlanAnimations(const Document& document, NumberBudget& budget,
                                                  Warnings& warnings);

// `skeleton` has a joint for every node of the plans. Appends to `fields` those that the
// clips drive.
Result<std::vector<Clip>> ReadClips(std::span<const AnimationPlan> plans, const Skeleton& skeleton,
                                    Buffers& buffers, std::vector<Field>& fields,
                                    Warnings& warnings);

}  // namespace posed::gltf

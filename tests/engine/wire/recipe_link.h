// Both ends of a recipe stream, and a maker of recipes to send down it.

#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <random>
#include <span>
#include <vector>

#include "engine/asset/animation.h"
#include "engine/asset/source_asset.h"
#include "engine/pose/evaluator.h"
#include "engine/wire/pack_cache.h"
#include "engine/wire/pack_shelf.h"
#include "engine/wire/recipe_codec.h"

namespace posed::test {

using Bytes = std::vector<uint8_t>;

bool SameBits(const Pose& a, const Pose& b);

// Puts a pack's checksum right.
void Reseal(Bytes& pack);

Bytes Encoded(const wire::RecipeState& now, const wire::RecipeState* base = nullptr,
              Time elapsed = {});
Status Decode(std::span<const uint8_t> bytes, const wire::RecipeState* base, Time elapsed,
              wire::RecipeState& now);

// The client's end sees nothing of the server's but bytes. A failure throws.
class RecipeLink {
 public:
  // Codes it against the actor's last, and returns how many bits that took.
  size_t Send(uint64_t actor, const Recipe& recipe, Time time);

  // Fetches what is missing, and evaluates the last that arrived.
  Pose ClientPose(uint64_t actor);

  // How many steps or adjustments of each kind have arrived.
  const auto& kinds() const { return kinds_; }

  const wire::RecipeState& received(uint64_t actor) const { return ends_.at(actor).received; }
  wire::PackShelf& shelf() { return shelf_; }
  wire::PackCache& cache() { return cache_; }

 private:
  struct Ends {
    wire::RecipeState sent, received;
    Time time{};
  };

  std::map<uint64_t, Ends> ends_;
  wire::RecipeState spare_sent_, spare_received_;
  wire::PackShelf shelf_;
  wire::PackCache cache_;
  std::array<int, wire::RecipeState::kForms.size()> kinds_{};
};

// Its clips bake to every encoding.
SourceAsset VariedAsset(std::mt19937& random, int joints, bool scaled);

// Makes recipes of every step and adjustment, with partial weights.
class Cook {
 public:
  explicit Cook(const SourceAsset& asset);

  // Recipes of one `shape` differ only in their numbers, which follow from `numbers`. It is good
  // until the next call, and the next one's operands may well lie where its own did.
  Recipe Make(uint32_t shape, uint32_t numbers);

  const Skeleton& skeleton() const { return *skeleton_; }
  const auto& animations() const { return animations_; }

 private:
  void AddMix(Mix::Base base, bool masked);
  void AddSteps();
  void AddAdjustment();
  const FrozenPose* AnyPose();
  const BakedClip& AnyClip();
  float Number(float low, float high);
  Vec3 Point();
  Quat Rotation();

  std::shared_ptr<const Skeleton> skeleton_;
  std::vector<std::shared_ptr<const Animation>> animations_;
  std::mt19937 shape_, numbers_;
  RecipeBook book_;
};

}  // namespace posed::test

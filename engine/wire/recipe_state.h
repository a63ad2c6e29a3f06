// A recipe as plain values, which is what both ends of a stream remember. See docs/wire-recipes.md.

#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "engine/core/result.h"
#include "engine/pose/recipe.h"

namespace posed::wire {

class PackCache;

// It names its skeleton and clips by hash, and shares in copies of all else, so it needs no frame.
// Only Capture and DecodeRecipe fill one, and both leave it empty if they fail.
struct RecipeState {
  static constexpr size_t kMaxOperands = 128;
  static constexpr size_t kMaxSamples = 1024;
  static constexpr size_t kMaxOperations = 16'384;

  // What a step points to.
  using Operand = std::variant<std::shared_ptr<const Mask>, std::shared_ptr<const FrozenPose>,
                               std::shared_ptr<const Gap>>;

  struct Sample {
    uint64_t clip = 0;
    uint32_t period = 0;  // The clip's, in the units of SampleTime. It only helps to predict.
    uint32_t time = 0;
    uint32_t weight = 0;  // In steps of Weight.

    bool operator==(const Sample&) const = default;
  };

  // The alternatives of Step, and then those of Adjustment.
  enum class Kind : uint8_t {
    kMix,
    kHold,
    kAddDifference,
    kBlendTowards,
    kSettle,
    kShift,
    kOffset,
    kTurn,
    kReach,
    kOrient,
    kPin,
    kSetLocal,
  };

  // A step or an adjustment. What its kind does not use is zero.
  struct Operation {
    Kind kind = Kind::kMix;
    std::array<uint32_t, 4> keys{};     // Joints and counts; or an operand, counting from 1.
    std::array<uint32_t, 8> numbers{};  // The bits of floats, or the steps of a Weight.

    bool operator==(const Operation&) const = default;
  };

  // How many keys and numbers each kind has.
  struct Form {
    int keys;
    int numbers;
  };
  static constexpr std::array<Form, 12> kForms = {{{3, 0},
                                                   {1, 0},
                                                   {1, 0},
                                                   {0, 1},
                                                   {1, 2},
                                                   {0, 3},
                                                   {1, 3},
                                                   {1, 4},
                                                   {4, 7},
                                                   {1, 5},
                                                   {1, 8},
                                                   {1, 7}}};
  static Form FormOf(Kind kind) { return kForms[static_cast<size_t>(kind)]; }

  uint64_t skeleton = 0;
  PoseLayout layout;
  std::vector<Operand> operands;
  std::vector<Sample> samples;
  std::vector<Operation> operations;

  bool empty() const { return operations.empty(); }
  void Clear();

  // Takes the place of what it held. It copies an operand only if neither it nor `previous`, the
  // same actor's last state, has its equal; and else allocates nothing once it has grown. It fails
  // for what a decoder would refuse, such as a number that is not finite.
  Status Capture(const Recipe& recipe, const RecipeState* previous = nullptr);

  // All that the evaluator trusts, as far as it can be told without the packs.
  Status Validate() const;

  // Appends the hashes of its skeleton and its clips, but for those that are there already.
  void ListPacks(std::vector<uint64_t>& hashes) const;

  // Adds the recipe to `book`, which then keeps alive all that it points to. It adds nothing if it
  // fails: with kNotFound while a pack is missing, and kInvalid if the packs do not fit.
  Status AddTo(RecipeBook& book, const PackCache& packs) const;
};

// By content, to the bit.
bool Same(const RecipeState::Operand& a, const RecipeState::Operand& b);

// Refuses a number that is not finite.
Status CheckNumbers(const RecipeState::Operand& operand);

}  // namespace posed::wire

#include "engine/wire/recipe_state.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/core/overloaded.h"
#include "engine/pose/gap.h"
#include "engine/pose/mask.h"

namespace posed::wire {
namespace {

using Kind = RecipeState::Kind;
using Operand = RecipeState::Operand;
using Operation = RecipeState::Operation;

bool AllFinite(std::span<const Row> rows) {
  return std::ranges::all_of(rows, [](const Row& row) {
    return std::ranges::all_of(row, [](float value) { return std::isfinite(value); });
  });
}

bool Fits(const Mask& mask, PoseLayout layout) { return std::ssize(mask.rows()) == layout.rows(); }
bool Fits(const FrozenPose& pose, PoseLayout layout) {
  return std::ssize(pose.rows) == layout.rows();
}
bool Fits(const Gap& gap, PoseLayout layout) {
  int64_t last = -1;
  for (const Gap::Part& part : gap.parts()) {
    if (part.block <= std::exchange(last, part.block)) return false;
  }
  return last < layout.blocks();
}

// Follows a recipe as the evaluator would.
class Checker {
 public:
  explicit Checker(const RecipeState& state) : state_(state) {}

  Status Check(const Operation& operation) {
    if (operation.kind != Kind::kBlendTowards) {
      for (int i = 0; i < RecipeState::FormOf(operation.kind).numbers; ++i) {
        if (!std::isfinite(std::bit_cast<float>(operation.numbers[i]))) {
          return Invalid("it holds NaN or infinity");
        }
      }
    }
    if (operation.kind >= Kind::kOffset) return CheckAdjustment(operation);
    if (adjusting_) return Invalid("a step cannot follow an adjustment");
    return CheckStep(operation);
  }

  Status Finish() const {
    if (depth_ != 1) return Invalid("the steps leave {} poses, and must leave one", depth_);
    if (mixed_ != state_.samples.size()) {
      return Invalid("the steps mix {} samples, and there are {}", mixed_, state_.samples.size());
    }
    return {};
  }

 private:
  Status CheckStep(const Operation& step) {
    const uint32_t key = step.keys[0];
    switch (step.kind) {
      case Kind::kMix: {
        constexpr auto kTop = static_cast<uint32_t>(Mix::Base::kTop);
        const uint32_t base = step.keys[2];
        if (key != 0 && !Names<Mask>(key)) return Invalid("operand {} is no mask", key);
        if (base > kTop) return Invalid("a mix has no base {}", base);
        POSED_TRY(CheckCount(step.keys[1], "samples in a mix", Mix::kMaxSamples));
        mixed_ += step.keys[1];
        return Replace(base == kTop ? 1 : 0);
      }
      case Kind::kHold:
        if (!Names<FrozenPose>(key)) return Invalid("operand {} is no pose", key);
        return Replace(0);
      case Kind::kAddDifference:
        if (key != 0 && !Names<FrozenPose>(key)) return Invalid("operand {} is no pose", key);
        return Replace(2);
      case Kind::kBlendTowards:
        if (step.numbers[0] > INT32_MAX) return Invalid("its weight is below zero");
        return Replace(2);
      case Kind::kSettle:
        if (!Names<Gap>(key)) return Invalid("operand {} is no gap", key);
        return Replace(1);
      default:
        return Replace(1);
    }
  }

  Status CheckAdjustment(const Operation& adjustment) {
    adjusting_ = true;
    const Kind kind = adjustment.kind;
    for (int i = 0; i < (kind == Kind::kReach ? 3 : 1); ++i) {
      if (adjustment.keys[i] >= static_cast<uint32_t>(state_.layout.joints())) {
        return Invalid("joint {} does not exist", adjustment.keys[i]);
      }
    }
    if (kind == Kind::kReach || kind == Kind::kOrient || kind == Kind::kPin) {
      const auto weight =
          std::bit_cast<float>(adjustment.numbers[RecipeState::FormOf(kind).numbers - 1]);
      if (std::abs(weight) > Weight::kMax) return Invalid("its weight is {}", weight);
    }
    pins_ = kind == Kind::kPin ? pins_ + 1 : 0;
    return CheckCount(pins_, "pins in a run", Pin::kMaxRun);
  }

  template <typename T>
  bool Names(uint32_t key) const {
    return key >= 1 && key <= state_.operands.size() &&
           std::holds_alternative<std::shared_ptr<const T>>(state_.operands[key - 1]);
  }

  // Takes so many poses from the stack, and puts one back.
  Status Replace(int poses) {
    if (depth_ < poses) return Invalid("it needs {} poses, and the stack has {}", poses, depth_);
    depth_ += 1 - poses;
    return CheckCount(depth_, "poses on the stack", kMaxStackDepth);
  }

  const RecipeState& state_;
  int depth_ = 0;
  size_t mixed_ = 0;
  size_t pins_ = 0;
  bool adjusting_ = false;
};

}  // namespace

void RecipeState::Clear() {
  operands.clear();
  samples.clear();
  operations.clear();
}

Status RecipeState::Validate() const {
  POSED_TRY(CheckCount(operands.size(), "operands", kMaxOperands));
  POSED_TRY(CheckCount(samples.size(), "samples", kMaxSamples));
  POSED_TRY(CheckCount(operations.size(), "operations", kMaxOperations));
  for (size_t i = 0; i < operands.size(); ++i) {
    if (!std::visit([&](const auto& value) { return Fits(*value, layout); }, operands[i])) {
      return Invalid("operand {} does not fit the blocks of the skeleton", i + 1);
    }
  }
  for (const Sample& sample : samples) {
    if (sample.weight == 0 || sample.weight > INT32_MAX) {
      return Invalid("a sample's weight must be above zero");
    }
  }
  Checker checker(*this);
  for (size_t i = 0; i < operations.size(); ++i) {
    if (Status status = checker.Check(operations[i]); !status) {
      return Within(fmt::format("operation {}", i), std::move(status));
    }
  }
  return checker.Finish();
}

void RecipeState::ListPacks(std::vector<uint64_t>& hashes) const {
  const auto list = [&](uint64_t hash) {
    if (std::ranges::find(hashes, hash) == hashes.end()) hashes.push_back(hash);
  };
  if (!empty()) list(skeleton);
  for (const Sample& sample : samples) list(sample.clip);
}

Status CheckNumbers(const Operand& operand) {
  const Overloaded finite{
      [](const std::shared_ptr<const Mask>& mask) { return AllFinite(mask->rows()); },
      [](const std::shared_ptr<const FrozenPose>& pose) { return AllFinite(pose->rows); },
      [](const std::shared_ptr<const Gap>& gap) {
        return std::ranges::all_of(gap->parts(), [](const Gap::Part& part) {
          return std::isfinite(part.size_unit) && std::isfinite(part.velocity_unit);
        });
      },
  };
  if (std::visit(finite, operand)) return {};
  return Invalid("a mask, a held pose or a gap holds NaN or infinity");
}

}  // namespace posed::wire

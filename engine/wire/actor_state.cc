#include "engine/wire/actor_state.h"

#include <algorithm>
#include <tuple>

#include "engine/wire/codes.h"
#include "engine/wire/quantizer_plan.h"
#include "engine/wire/schema.h"

namespace posed::wire {

void ActorState::DropScalesAtRest() {
  if (std::ranges::all_of(scale_codes, [](int32_t code) { return code == 0; })) scale_codes.clear();
}

bool ActorState::operator==(const ActorState& other) const {
  const auto tied = [](const ActorState& s) {
    return std::tie(s.time, s.form, s.teleports, s.position, s.scale, s.turn, s.codes,
                    s.scale_codes, s.rotation, s.floats, s.curves, s.fields, s.recipe.samples,
                    s.recipe.operations);
  };
  return tied(*this) == tied(other) && (!is_recipe() || recipe.skeleton == other.recipe.skeleton) &&
         std::ranges::equal(recipe.operands, other.recipe.operands, Same);
}

Placement RootOf(const Schema& schema, const ActorState& state) {
  if (state.form == ActorState::kFloats) return {state.position, state.rotation, state.scale};
  const float step = schema.rotation_step() * Fineness(state.is_recipe() ? 0 : state.form);
  return {state.position, Unproject(Vec3(state.turn[0], state.turn[1], state.turn[2]) * step),
          state.scale};
}

void LocalPoseOf(const Schema& schema, const ActorState& state, std::span<Transform> local) {
  const std::span<const Joint> joints = schema.skeleton().joints();
  const std::span<const Slot> slots = schema.slots();
  if (slots.size() < joints.size() || state.is_recipe()) {
    for (size_t i = 0; i < joints.size(); ++i) local[i] = joints[i].rest;
  }
  if (state.form > ActorState::kFinestLevel) {
    for (size_t i = 0; i < state.floats.size(); ++i) local[slots[i].joint] = state.floats[i];
    return;
  }
  kernels::RestorePose(schema.plan(), slots, Fineness(state.form), state.codes.data(), local);
  if (state.scale_codes.empty()) return;
  for (size_t i = 0; i < slots.size(); ++i) {
    local[slots[i].joint].scale =
        ScalesOf(slots[i], state.form, &state.scale_codes[CodeIndex(Part::kScale, i)]);
  }
}

}  // namespace posed::wire

#include "engine/wire/actor_state.h"

#include <algorithm>
#include <tuple>

#include "engine/wire/codes.h"
#include "engine/wire/schema.h"

namespace posed::wire {
namespace {

bool AllZero(const int32_t* codes) { return (codes[0] | codes[kRowLanes] | codes[kZ]) == 0; }

Vec3 Floats(const int32_t* codes) { return {codes[0], codes[kRowLanes], codes[kZ]}; }

}  // namespace

bool ActorState::operator==(const ActorState& other) const {
  const auto tied = [](const ActorState& s) {
    return std::tie(s.time, s.form, s.teleports, s.position, s.scale, s.turn, s.codes, s.rotation,
                    s.floats, s.curves, s.fields, s.recipe.samples, s.recipe.operations);
  };
  return tied(*this) == tied(other) && (!is_recipe() || recipe.skeleton == other.recipe.skeleton) &&
         std::ranges::equal(recipe.operands, other.recipe.operands, Same);
}

Root RootOf(const Schema& schema, const ActorState& state) {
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
  const float fineness = Fineness(state.form);
  for (size_t i = 0; i < slots.size(); ++i) {
    const Slot& slot = slots[i];
    const int32_t* turn = &state.codes[CodeIndex(Part::kRotation, i)];
    const int32_t* move = &state.codes[CodeIndex(Part::kTranslation, i)];
    const int32_t* grow = &state.codes[CodeIndex(Part::kScale, i)];
    Transform& out = local[slot.joint];
    out = slot.rest;
    out.rotation = slot.rest.rotation * Unproject(Floats(turn) * (slot.rotation_step * fineness));
    if (!AllZero(move)) out.translation += Floats(move) * (slot.translation_step * fineness);
    if (AllZero(grow)) continue;
    const int shift = ScaleShift(slot.scale_shift, state.form);
    for (int c = 0; c < 3; ++c, grow += kRowLanes) {
      out.scale[c] = ScaleOf(*grow, slot.rest.scale[c], shift);
    }
  }
}

}  // namespace posed::wire

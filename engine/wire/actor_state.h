#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/asset/value.h"
#include "engine/core/placement.h"
#include "engine/core/time.h"
#include "engine/wire/recipe_state.h"

namespace posed::wire {

class Schema;

// One actor on one tick, as both ends of a stream hold it. It is rounded already, so records carry
// it exactly. It makes sense only with its schema. Filling one again allocates nothing.
struct ActorState {
  // A form up to kFinestLevel is a level: codes, with the schema's steps halved that many times.
  static constexpr int kFinestLevel = 14;
  static constexpr int kFloats = 15;  // For a pose that no level keeps within the bound.
  static constexpr int kRecipe = 16;

  Time time{};  // That of its frame.
  int form = 0;
  uint32_t teleports = 0;  // Clients do not interpolate across a change.
  DVec3 position{0};
  float scale = 1;
  std::array<int32_t, 3> turn{};  // The root's rotation, but for kFloats.

  // What belongs to another form is empty, or as it starts here.
  std::vector<int32_t> codes;        // Of a level. See codes.h.
  std::vector<int32_t> scale_codes;  // The same, but empty while all are zero, as most are.
  Quat rotation = kNoRotation;       // Of kFloats.
  std::vector<Transform> floats;     // Of kFloats, by slot.
  RecipeState recipe;                // Of kRecipe.
  std::vector<float> curves;         // Of all but kRecipe.

  // Every field of the skeleton, in order. A server may assign valid values of the right types
  // here after quantizing.
  std::vector<Value> fields;

  bool is_recipe() const { return form == kRecipe; }
  void DropScalesAtRest();
  bool operator==(const ActorState& other) const;
};

Placement RootOf(const Schema& schema, const ActorState& state);

// `local` has room for every joint of the skeleton. Those that are not sent get their rest pose, as
// do all if the state is a recipe.
void LocalPoseOf(const Schema& schema, const ActorState& state, std::span<Transform> local);

}  // namespace posed::wire

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/wire/actor_state.h"
#include "engine/wire/quantizer_plan.h"
#include "engine/wire/schema.h"

namespace posed::wire {

// One actor on one tick, as the server has it.
struct ActorInput {
  Time time{};       // That of its frame.
  Placement root{};  // Finite, with a scale above zero.
  uint32_t teleports = 0;
  std::span<const Transform> local{};  // Every joint of the skeleton, whatever the subset.
  std::span<const float> curves{};     // Every curve, or none for their rest values.
  std::span<const Value> fields{};     // Every field, or none for their initial values.
};

// Rounds poses, and checks each against its schema's bound. A state depends on nothing but the
// schema and the input: a quantizer holds only scratch memory, which it stops allocating once it
// has seen its largest schema. Use one for each thread.
class Quantizer {
 public:
  // `schema` comes from Schema::Create. A joint that is not finite is sent at rest.
  void Quantize(const Schema& schema, const ActorInput& input, ActorState& state);

 private:
  bool TryLevel(const Schema& schema, const Placement& root, bool scaled, ActorState& state);
  void RoundScales(const Schema& schema, ActorState& state);
  void Mend(const Schema& schema, const Miss& miss, ActorState& state);

  std::vector<Row> memory_;
  Planes planes_;
  std::vector<WaveState> waves_;
};

// The same with a recipe in place of the input's pose and curves. Only the root is rounded.
// `previous`, the actor's last state if there is one, spares copies. It fails as
// RecipeState::Capture does, and `state` must then be filled by Quantize before it is sent.
Status CaptureRecipe(const Schema& schema, const ActorInput& input, const Recipe& recipe,
                     const ActorState* previous, ActorState& state);

}  // namespace posed::wire

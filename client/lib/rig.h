#pragma once

#include <memory>

#include "engine/wire/actor_state.h"
#include "engine/wire/schema.h"
#include "posed/client/actor.h"

namespace posed::client {

class PackStore;

// All that turns the states of one schema into poses. It never changes.
struct Rig : std::enable_shared_from_this<Rig> {
  Rig(std::shared_ptr<const wire::Schema> its_schema, std::shared_ptr<PackStore> its_packs);

  // Fills all of `pose` but its generation. See Actor::ReadPose.
  Result<void> ReadPose(const wire::ActorState& state, Detail detail, ActorPose& pose) const;

  // Fills what `detail` asks for beyond the local pose, from the local pose.
  void Derive(Detail detail, ActorPose& pose) const;

  ActorPlacement PlacementOf(const wire::ActorState& state) const;

  std::shared_ptr<const wire::Schema> schema;
  std::shared_ptr<PackStore> packs;
  std::shared_ptr<const v1::Skeleton> skeleton;
};

v1::Value ToMessage(const Value& value);

}  // namespace posed::client

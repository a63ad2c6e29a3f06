#pragma once

#include <string>

#include "client/cli/asset_messages.h"
#include "client/cli/load/skirmish.h"
#include "engine/demo/mannequin.h"
#include "tests/e2e/fixture.h"

namespace posed::test {

// Makes the asset "mannequin", and a world that has the skirmish's actors and awaits its first
// step.
inline void StageSkirmish(const client::Client& client, const std::string& world,
                          const cli::Skirmish& skirmish) {
  Must(cli::SendAsset(client, "mannequin", MakeMannequin()));
  Must(client.CreateWorld(
      Text("name: '$' stepped: true tick_rate: $", world, cli::Skirmish::kTickRate)));
  const v1::ApplyResponse reply = Must(client.Apply(world, skirmish.Spawn("mannequin")));
  for (const v1::CommandResult& result : reply.results()) Must(AsResult(result));
}

// Every actor's placement and pose, as bytes to compare.
inline std::string PosesOf(const client::Client& client, const std::string& world) {
  std::string all;
  const v1::ListActorsResponse list = Must(client.ListActors(Text("world: '$'", world)));
  for (const v1::Actor& actor : list.actors()) {
    const Text request("world: '$' actor: $ spaces: SPACE_LOCAL", world, actor.id());
    all += Must(client.GetPose(request)).SerializeAsString();
  }
  return all;
}

// What a step did, without its batch's id, and without answers, which may reach further back than a
// restored world can.
inline std::string OutcomeOf(v1::StepResponse reply) {
  reply.clear_answers();
  reply.mutable_batch()->clear_batch_id();
  reply.mutable_batch()->clear_repeated_batch();
  return reply.SerializeAsString();
}

}  // namespace posed::test

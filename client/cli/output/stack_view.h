// What an actor is doing and why, for people to read.

#pragma once

#include <string>

#include "posed/v1/actor.pb.h"

namespace posed::cli {

// Of the path of a joint or a state: "hand" for "root/arm/hand".
std::string LastName(const std::string& path);

// The parameters, each slot, and every clip that has a part in the pose, on standard output.
void PrintStack(const v1::ActorState& state);

// Likewise the offsets, rotations, IK chains, pose override, garments and sockets that it has.
void PrintProceduralSteps(const v1::ActorState& state);

// In a few printable words: "move: walk + wave", for a state, its heaviest clip, and what plays
// over it for now.
std::string Activity(const v1::ActorState& state);

}  // namespace posed::cli

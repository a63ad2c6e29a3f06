// What a token that names actors lets through. No check depends on whether an actor exists.

#pragma once

#include <optional>
#include <vector>

#include "engine/world/command.h"
#include "posed/v1/query.pb.h"
#include "proto/token/claims.h"

namespace posed {

// Sorted, and each once. Nothing if the holder sees all.
std::optional<std::vector<ActorId>> VisibleActors(const token::Claims& claims);

Status CheckSees(const token::Claims& claims, uint64_t actor);

Status CheckQueries(const token::Claims& claims,
                    const google::protobuf::RepeatedPtrField<v1::Query>& queries);

// Such a holder's batch gets an id that no other subject's can have. Otherwise it could read
// another's results, or take the id first and have the other's batch dropped as a repeat.
Result<Batch> Confine(const token::Claims& claims, Batch batch);

}  // namespace posed

// The entries of a character file's "sockets", "ik_chains", "colliders", "garments" and "hitboxes".

#pragma once

#include "engine/asset/graph_source.h"
#include "engine/format/yaml.h"

namespace posed::character {

Result<written::Socket> ReadSocket(const format::Yaml& entry);
Result<written::Chain> ReadChain(const format::Yaml& entry);
Result<written::Capsule> ReadCapsule(const format::Yaml& entry);
Result<written::Garment> ReadGarment(const format::Yaml& entry);
Result<written::Hitbox> ReadHitbox(const format::Yaml& entry);

}  // namespace posed::character

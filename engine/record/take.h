#pragma once

#include <memory>

#include "engine/asset/source_asset.h"
#include "engine/record/recording.h"

namespace posed::record {

struct TakeOptions {
  ActorId actor{};
  Tick from{};
  Tick to{};
  bool in_place = false;  // Otherwise its way through the world is in its root joints.
};

// What an actor showed, as a clip with a key on every tick, on its skeleton. It begins where the
// actor is first there, and ends early if it is despawned.
Result<SourceAsset> ExtractTake(std::shared_ptr<const Recording> recording,
                                const TakeOptions& options);

}  // namespace posed::record

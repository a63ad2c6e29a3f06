#pragma once

#include "engine/asset/property.h"
#include "engine/world/actor.h"

namespace posed {

// What a key would have to hold to show the actor as it is. A joint's channels come from its local
// pose, and the actor's own from its placement.
Result<PropertyValue> ReadProperty(const Actor& actor, const PropertyName& name);

}  // namespace posed

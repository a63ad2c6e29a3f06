#pragma once

#include <vector>

#include "engine/asset/skeleton.h"
#include "engine/format/yaml.h"

namespace posed::character {

// The skeleton's own fields, with the changes and additions that "components" makes.
Result<std::vector<Field>> ReadComponents(const format::Yaml& components, const Skeleton& skeleton);

// A value of a known type, as a character file writes it.
Result<Value> ReadValue(const format::Yaml& value, ValueType type);

}  // namespace posed::character

// The entries of a character file's "parameters" and "machines".

#pragma once

#include "engine/asset/graph_source.h"
#include "engine/format/yaml.h"

namespace posed::character {

Result<written::Parameter> ReadParameter(const format::Yaml& entry);
Result<written::Machine> ReadMachine(const format::Yaml& entry);

}  // namespace posed::character

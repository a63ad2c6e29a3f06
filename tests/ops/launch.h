#pragma once

#include <string>
#include <vector>

#include "tests/support/process.h"

namespace posed::test {

using Words = std::vector<std::string>;

// The daemon, with more variables. Each is NAME=VALUE.
inline Process PosedWith(Words variables, const Words& flags) {
  variables.emplace_back(POSED_DAEMON);
  variables.insert(variables.end(), flags.begin(), flags.end());
  return {"/usr/bin/env", variables};
}

}  // namespace posed::test

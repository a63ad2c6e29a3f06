#pragma once

namespace posed {

struct AccessOptions {};

}  // namespace posed

#include "server/flags/flags.h"

namespace posed {

void AddAccessFlags(CLI::App& /*app*/, AccessOptions& /*options*/) {}

}  // namespace posed

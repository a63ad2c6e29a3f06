#pragma once

namespace posed::cli {

// From now on Ctrl-C, SIGTERM and SIGHUP only set a flag, so that the command can tidy up. The
// third such signal ends the program at once.
void CatchInterrupts();

bool Interrupted();

}  // namespace posed::cli

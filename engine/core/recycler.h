#pragma once

#include <memory_resource>

namespace posed {

// Memory for small blocks that ticks make and drop all the time, and that any thread may be the
// last to hold. What is freed is handed out again, so once the busiest tick has passed nothing more
// is allocated. Blocks may be aligned to at most 32 bytes.
std::pmr::memory_resource& Recycler();

}  // namespace posed

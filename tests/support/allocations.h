// Linking this replaces operator new, so a test that uses it is a program of its own.

#pragma once

#include <cstddef>

namespace posed::test {

// How many the program has made so far, on all its threads.
size_t AllocationCount();

}  // namespace posed::test

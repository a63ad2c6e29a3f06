#pragma once

#include <string>

#include <gtest/gtest.h>

namespace posed::test {

// Whether `text` is laid out as LDK writes a clip, and keeps every rule that LDK checks on loading.
// It shares no code with the reader, which forgives more.
::testing::AssertionResult LdkAccepts(const std::string& text);

}  // namespace posed::test

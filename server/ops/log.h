// The daemon's log, on standard error. Code writes to it through spdlog.

#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace posed {

enum class LogFormat : uint8_t { kText, kJson };

// From now on no message can pass for two or steer a terminal, and none waits for the log's reader.
void StartLog(LogFormat format, const std::string& least_level, int descriptor = 2);

// Before the process ends. It gives a reader that has stalled a second.
void FlushLog();

// With its newline.
std::string LogLine(LogFormat format, std::chrono::system_clock::time_point time,
                    std::string_view level, std::string_view message);

// Printable, with the characters that break or reorder a line spelled out too.
std::string OnOneLine(std::string_view text);

}  // namespace posed

// Quantities for people to read.

#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace posed::cli {

// "512 B" or "1.5 MB", in powers of 1000.
std::string Bytes(uint64_t bytes);

// "1 clip" or "3 clips".
std::string Counted(uint64_t count, std::string_view noun);

// Those that are not empty, between commas.
std::string Listed(std::initializer_list<std::string> words);

// With that many decimals, and no sign on a zero.
std::string Fixed(double value, int decimals);

// To five decimals, without the zeros at the end.
std::string Short(double value);

// How many a second, or 0 if no time has passed.
double PerSecond(uint64_t count, double seconds);

}  // namespace posed::cli

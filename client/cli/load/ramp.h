#pragma once

#include <cstdint>
#include <optional>

namespace posed::cli {

// Searches for the largest size that passes. It doubles until one fails or it reaches `most`, and
// then halves the interval up to `bisections` times.
class Ramp {
 public:
  // `start` is from 1 to `most`.
  Ramp(uint32_t start, uint32_t most, uint32_t bisections)
      : next_(start), most_(most), bisections_(bisections) {}

  // The size to try, or nothing once the search is over.
  std::optional<uint32_t> next() const { return next_; }

  // Takes the outcome of that size.
  void Record(bool passed);

  std::optional<uint32_t> largest_passed() const { return passed_; }
  std::optional<uint32_t> smallest_failed() const { return failed_; }

 private:
  std::optional<uint32_t> next_;
  uint32_t most_;
  uint32_t bisections_;
  std::optional<uint32_t> passed_;
  std::optional<uint32_t> failed_;
};

}  // namespace posed::cli

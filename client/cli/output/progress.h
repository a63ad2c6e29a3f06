#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace posed::cli {

// A line on standard error that is rewritten as work goes on, and wiped at the end of the scope.
// It shows nothing unless that is a terminal.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { Show(""); }

  void Show(std::string_view text);

  // With a bar in front.
  void Show(std::string_view text, uint64_t done, uint64_t total);

 private:
  std::string shown_;
};

}  // namespace posed::cli

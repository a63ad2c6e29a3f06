#include "client/cli/output/progress.h"

#include <algorithm>

#include <fmt/core.h>

#include "client/cli/output/terminal.h"
#include "engine/core/text.h"

namespace posed::cli {

void Progress::Show(std::string_view text) {
  if (text == shown_ || !IsTerminal(stderr)) return;
  shown_ = text;
  const std::string line =
      fmt::format("\r{}\x1b[K", Clipped(Printable(text), SizeOf(stderr).columns - 1));
  std::fputs(line.c_str(), stderr);
}

void Progress::Show(std::string_view text, uint64_t done, uint64_t total) {
  constexpr uint64_t kBarWidth = 20;
  const uint64_t filled = total == 0 ? kBarWidth : std::min(done, total) * kBarWidth / total;
  Show(fmt::format("[{:{}}] {}", std::string(filled, '#'), kBarWidth, text));
}

}  // namespace posed::cli

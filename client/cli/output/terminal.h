#pragma once

#include <cstdio>
#include <span>
#include <string>
#include <string_view>

namespace posed::cli {

// Whether `stream` leads to a terminal that can move its cursor.
bool IsTerminal(std::FILE* stream);

struct TerminalSize {
  int columns = 80;
  int rows = 24;
};

TerminalSize SizeOf(std::FILE* terminal);

// The columns that printable UTF-8 takes.
int Width(std::string_view text);

// As much of printable UTF-8 as fits.
std::string_view Clipped(std::string_view text, int columns);

// Takes over the terminal on standard output, and gives it back as it was at the end of the scope.
class FullScreen {
 public:
  FullScreen();
  FullScreen(const FullScreen&) = delete;
  FullScreen& operator=(const FullScreen&) = delete;
  ~FullScreen();

  void Draw(std::span<const std::string> lines);
};

}  // namespace posed::cli

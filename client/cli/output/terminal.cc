#include "client/cli/output/terminal.h"

#include <clocale>
#include <cstdlib>
#include <cwchar>

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace posed::cli {
namespace {

struct Character {
  size_t bytes = 1;
  int columns = 1;
};

Character FirstCharacter(std::string_view text) {
  if (static_cast<unsigned char>(text.front()) < 0x80) return {};
  // Names are UTF-8 whatever the user's locale, which the rest of the program ignores.
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(utf8);
  wchar_t code = 0;
  std::mbstate_t state{};
  const size_t bytes = std::mbrtowc(&code, text.data(), text.size(), &state);
  const int columns = wcwidth(code);
  uselocale(before);
  return bytes > text.size() ? Character{} : Character{bytes, columns < 0 ? 1 : columns};
}

// Errors are ignored: a terminal that has gone also sends SIGHUP.
void Send(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

bool IsTerminal(std::FILE* stream) {
  const char* kind = std::getenv("TERM");
  return isatty(fileno(stream)) && !(kind && std::string_view(kind) == "dumb");
}

TerminalSize SizeOf(std::FILE* terminal) {
  winsize size{};
  if (ioctl(fileno(terminal), TIOCGWINSZ, &size) != 0 || !size.ws_col || !size.ws_row) return {};
  return {.columns = size.ws_col, .rows = size.ws_row};
}

int Width(std::string_view text) {
  int width = 0;
  while (!text.empty()) {
    const Character character = FirstCharacter(text);
    width += character.columns;
    text.remove_prefix(character.bytes);
  }
  return width;
}

std::string_view Clipped(std::string_view text, int columns) {
  size_t end = 0;
  while (end < text.size()) {
    const Character character = FirstCharacter(text.substr(end));
    columns -= character.columns;
    if (columns < 0) break;
    end += character.bytes;
  }
  return text.substr(0, end);
}

// The alternate screen, with no cursor and no wrapping.
FullScreen::FullScreen() { Send("\x1b[?1049h\x1b[?25l\x1b[?7l"); }
FullScreen::~FullScreen() { Send("\x1b[?7h\x1b[?25h\x1b[?1049l"); }

void FullScreen::Draw(std::span<const std::string> lines) {
  // Lines are overwritten and then cleared to their ends. Clearing first would flicker.
  std::string text;
  for (size_t row = 0; row < lines.size(); ++row) {
    text += fmt::format("\x1b[{};1H{}\x1b[K", row + 1, lines[row]);
  }
  Send(text);
}

}  // namespace posed::cli
